"""Where ingest goes on reading, and which messages it can no longer get.

A group's offset says that the store holds every message before it. That stops being true when the
store is restored from a backup, or the topic is made again. So each offset is committed with a
bookmark, which names the topic and the store's latest events. If the bookmark no longer fits, the
partition is read from its start, and the log knows the repeats.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from kafka import TopicPartition
from pydantic import ValidationError

from faultbook.book import Faultbook
from faultbook.ingest.inbox import Inbox
from faultbook.ingest.intake import are_stored, logger
from faultbook.ingest.member import Unreadable, peek
from faultbook.log.kafka import topics
from faultbook.log.records import Head
from faultbook_schemas.mapping import MessageMapping
from faultbook_schemas.refusal import NotFound
from faultbook_schemas.values import Frozen

STREAMS = 10
"""The most streams in one bookmark, which Kafka limits to 4 KiB.

Those written to last are named, since a restore takes away the latest events first.
"""
SAMPLE = 100
"""How many messages are looked up in the store where there is no bookmark."""


class Bookmark(Frozen):
    topic_id: str
    heads: dict[str, tuple[int, str]]
    """By stream: its last position, and the start of the digest there."""


class Gap(NamedTuple):
    """Messages that Kafka has deleted, and that the store is not known to hold."""

    topic: str
    partition: int
    offsets: range
    group: str

    def __str__(self) -> str:
        return (
            f"offsets {self.offsets[0]} to {self.offsets[-1]} of {self.topic}, partition "
            f"{self.partition}, have expired, and the store of group {self.group} may lack them; "
            "have their senders repeat them"
        )


class Bookmarks:
    def __init__(
        self, book: Faultbook, inbox: Inbox, mappings: Mapping[str, MessageMapping]
    ) -> None:
        self._book, self._inbox, self._mappings = book, inbox, mappings
        self._topics: dict[str, topics.Topic] = {}

    def follow(self, names: Collection[str]) -> bool:
        """Look these topics up. Say whether one has changed since the last look."""
        before = dict(self._topics)
        for name in names:
            if not (topic := topics.find(self._inbox.brokers, name)):
                raise NotFound(f"There is no topic {name}; check the mapping's `topic`.")
            self._topics[name] = topic
        return self._topics != before

    def now(self, topic: str) -> str:
        """The bookmark for offsets whose messages have just been stored."""
        table = self._book.log.table
        heads = {stream: table.head(stream) for stream in table.streams()}
        latest = sorted(heads, key=lambda stream: heads[stream].recorded)[-STREAMS:]
        ends = {stream: _short(heads[stream]) for stream in latest}
        return Bookmark(topic_id=self._topics[topic].id, heads=ends).model_dump_json()

    def starts(
        self, partitions: Collection[TopicPartition]
    ) -> tuple[dict[TopicPartition, int], list[Gap]]:
        """The offset to read next from each partition, and the gaps before those."""
        commits = self._inbox.commits()
        self._book.types()  # It catches up, and refuses a store that is still being restored.
        offsets, gaps = {}, []
        for partition, kept in self._inbox.brokers.kept(sorted(partitions)).items():
            commit = commits.get(partition)
            if commit and self._fits(commit, partition, kept):
                done = commit.offset
            elif commit or self._is_owed(partition.topic):
                # The store holds what has expired if it holds the oldest event that is left.
                holds = kept.start and next(self._stored(partition, kept[:SAMPLE]), False)
                done = kept.start if holds else 0
            else:
                done = kept.start
            if commit and done < commit.offset:
                logger.info("Reading %s, partition %d, again from its start.", *partition)
            if done < kept.start:
                missed = range(done, kept.start)
                gaps.append(Gap(partition.topic, partition.partition, missed, self._inbox.group))
            offsets[partition] = max(done, kept.start)
        return offsets, gaps

    def _fits(self, commit: Any, partition: TopicPartition, kept: range) -> bool:
        if commit.offset > kept.stop:
            return False
        try:
            mark = Bookmark.model_validate_json(commit.metadata or "")
        except ValidationError:
            # An earlier release committed this offset, or one of Kafka's own tools.
            return all(self._stored(partition, range(kept.start, commit.offset)[-SAMPLE:]))
        table = self._book.log.table
        return mark.topic_id == self._topics[partition.topic].id and all(
            _short(table.head(stream, end[0])) == end for stream, end in mark.heads.items()
        )

    def _is_owed(self, topic: str) -> bool:
        """Whether a topic's past belongs in the store. That of a newly mapped topic does not.

        A missing offset does not show that a topic is new, since Kafka forgets an idle group.
        """
        if topic == self._inbox.address.inbox:
            return True
        return self._book.log.table.has_source(self._mappings[topic].source)

    def _stored(self, partition: TopicPartition, offsets: range) -> Iterator[bool]:
        """Whether the store holds each of the events at these offsets."""
        if offsets:
            with suppress(Unreadable):
                found = peek(self._inbox.brokers, partition, offsets.start, len(offsets))
                messages = [message for message in found if message.offset in offsets]
                yield from are_stored(self._book, messages, self._mappings)


def _short(head: Head) -> tuple[int, str]:
    return head.position, head.digest.hex()[:16]
