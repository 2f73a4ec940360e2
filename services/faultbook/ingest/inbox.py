"""The inbox topic, and the consumer group that reads it for one store."""

import os
import socket
from collections.abc import Collection
from hashlib import sha256
from typing import Self

from faultbook.book import Faultbook
from faultbook.log.kafka import topics
from faultbook.log.kafka.address import SCHEME, Address
from faultbook.log.kafka.connection import Brokers
from faultbook_schemas.refusal import Refusal


def has_inbox(book: Faultbook) -> bool:
    return bool(_inbox_of(book))


class Inbox:
    """The one that is named, else FAULTBOOK_INBOX, else the Kafka store's own."""

    def __init__(self, book: Faultbook, named: str | None = None, group: str | None = None) -> None:
        if not (text := named or _inbox_of(book)):
            raise Refusal("This store has no inbox; name one with --inbox kafka://HOST:PORT/NAME.")
        self.address = Address.parse(text)
        self.brokers = Brokers(self.address)
        self.group = group or os.environ.get("FAULTBOOK_INGEST_GROUP") or self._group_of(book)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.brokers.close()

    def lag(self, also: Collection[str] = ()) -> dict[tuple[str, int], int]:
        """By topic and partition: how many offsets the group has yet to commit."""
        groups = self.brokers.admin.ask(lambda admin: admin.list_group_offsets(self.group))
        committed = {place: at.offset for place, at in groups[self.group].items()}
        lag = {}
        for name in sorted({self.address.inbox, *also, *(topic for topic, _ in committed)}):
            if topic := topics.find(self.brokers, name):
                starts = self.brokers.starts(name, topic.partitions)
                for partition, end in enumerate(self.brokers.ends(name, topic.partitions)):
                    done = max(starts[partition], committed.get((name, partition), 0))
                    lag[name, partition] = max(0, end - done)
        return lag

    def _group_of(self, book: Faultbook) -> str:
        """Members of a group share out its messages, so two stores must never share a group."""
        group = f"{self.address.name}.ingest"
        if not book.store.startswith(SCHEME):
            store = f"{socket.gethostname()}:{book.folder.resolve()}"
        elif (address := Address.parse(book.store)) != self.address:
            store = f"{','.join(address.servers)}/{address.name}"
        else:
            return group
        return f"{group}.{sha256(os.fsencode(store)).hexdigest()[:12]}"


def _inbox_of(book: Faultbook) -> str | None:
    own = book.store if book.store.startswith(SCHEME) else None
    return os.environ.get("FAULTBOOK_INBOX") or own
