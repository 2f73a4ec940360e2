"""`faultbook ingest`: a member of the consumer group that moves the inbox into the log.

An offset is committed only after its message is in the log or among the dead letters. After a crash
or a rebalance some messages come twice, and the log knows them by their source and id.
"""

import time
from collections import Counter
from collections.abc import Iterable
from contextlib import closing, suppress
from threading import Event
from typing import Any

from kafka import OffsetAndMetadata, TopicPartition, errors

from faultbook.book import Faultbook
from faultbook.ingest.dead_letters import bury
from faultbook.ingest.inbox import Inbox
from faultbook.ingest.intake import logger, take_in
from faultbook.ingest.messages import Message, by_topic
from faultbook.log.kafka import topics
from faultbook.log.kafka.connection import Line
from faultbook_schemas.mapping import MessageMapping
from faultbook_schemas.refusal import NotFound, Unavailable

BATCH = 2000
POLL_MS = 250
SESSION_MS = 10_000
"""How long a member that was killed keeps its partitions."""
PAUSE_SECONDS = 1
CHECK_SECONDS = 30
OUTCOMES = ("stored", "repeated", "ignored", "dead")
_UNREADABLE = (errors.CorruptRecordError, UnicodeDecodeError)


class Ingest:
    def __init__(
        self, book: Faultbook, inbox: Inbox, mappings: Iterable[MessageMapping] = ()
    ) -> None:
        self._book, self._inbox = book, inbox
        self._mappings = by_topic(mappings, inbox.address.inbox)
        self.topics = sorted({inbox.address.inbox, *self._mappings})
        self.counts = Counter(dict.fromkeys(OUTCOMES, 0))
        self.stop = Event()
        self._member = Line(inbox.brokers, self._join)
        self._committed: dict[Any, int] = {}

    def run(self, until_idle: bool = False) -> None:
        """Work until `stop` is set, and outlast any outage; or until the group has no lag."""
        self._prepare()
        checked = time.monotonic()
        with closing(self._member):
            while not self.stop.is_set():
                try:
                    busy = self._take_batch()
                    # An idle consumer says nothing of a broker that is away, but this does.
                    if not busy and (until_idle or time.monotonic() > checked + CHECK_SECONDS):
                        checked = time.monotonic()
                        if not any(self._inbox.lag(self.topics).values()) and until_idle:
                            return
                except Unavailable as error:
                    if until_idle:
                        raise
                    logger.warning("%s Ingest will try again.", error)
                    # The next member starts from the committed offsets.
                    self._member.close()
                    self.stop.wait(PAUSE_SECONDS)

    def _prepare(self) -> None:
        self._book.log.catch_up()
        topics.create(self._inbox.brokers, log=False)
        for name in self._mappings.keys() - {self._inbox.address.inbox}:
            if not topics.find(self._inbox.brokers, name):
                raise NotFound(f"There is no topic {name}; check the mapping's `topic`.")
        logger.info("Reading %s as group %s.", ", ".join(self.topics), self._inbox.group)

    def _join(self) -> Any:
        member = self._inbox.brokers.consumer(
            group_id=self._inbox.group,
            auto_offset_reset="earliest",
            session_timeout_ms=SESSION_MS,
            heartbeat_interval_ms=SESSION_MS // 10,
            max_poll_records=BATCH,
            fetch_max_wait_ms=POLL_MS // 2,
        )
        member.subscribe(self.topics)
        return member

    def _take_batch(self) -> bool:
        messages = self._member.ask(self._poll)
        if messages:
            intake = take_in(self._book, messages, self._mappings)
            bury(self._inbox, intake.refused)
            self.counts.update(intake.counts)
            if intake.refused:
                logger.warning(
                    "New dead letters: %d. %s", len(intake.refused), intake.refused[0][1]
                )
        self._member.ask(self._commit)
        return bool(messages)

    def _poll(self, member: Any) -> list[Message]:
        try:
            return [Message.of(r) for records in member.poll(POLL_MS).values() for r in records]
        except _UNREADABLE:
            self._step_over_unreadable(member)
            return []

    def _commit(self, member: Any) -> None:
        """Positions also pass the markers of senders' transactions, which are no messages."""
        if (positions := _positions(member)) != self._committed:
            with suppress(errors.CommitFailedError, errors.RebalanceInProgressError):
                _commit_offsets(member, positions)
                self._committed = positions

    def _step_over_unreadable(self, member: Any) -> None:
        """Brokers take records that kafka-python cannot decode, and it does not say which."""
        reason = "its batch cannot be decoded; a header's name may not be UTF-8"
        for partition, start in _positions(member).items():
            for offset in range(start, member.highwater(partition) or 0):
                if self._is_readable(partition, offset):
                    break
                message = Message(partition.topic, partition.partition, offset, 0, None, b"", [])
                bury(self._inbox, [(message, reason)], whole=False)
                _commit_offsets(member, {partition: offset + 1})
                self.counts["dead"] += 1
        # A client cannot go on after such a record.
        self._member.close()

    def _is_readable(self, partition: TopicPartition, offset: int) -> bool:
        with closing(self._inbox.brokers.consumer()) as probe:
            probe.assign([partition])
            probe.seek(partition, offset)
            try:
                probe.poll(probe.config["request_timeout_ms"], max_records=1)
            except _UNREADABLE:
                return False
        return True


def _commit_offsets(member: Any, positions: dict[Any, int]) -> None:
    offsets = {partition: OffsetAndMetadata(at, "", -1) for partition, at in positions.items()}
    member.commit(offsets, timeout_ms=member.config["request_timeout_ms"])


def _positions(member: Any) -> dict[Any, int]:
    """By assigned partition: the offset after the last message that a poll has handed over."""
    known = ((partition, member.position(partition, 0)) for partition in member.assignment())
    return {partition: offset for partition, offset in known if offset is not None}
