"""One member of ingest's consumer group, with kafka-python's weak spots covered."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

from kafka import ConsumerRebalanceListener, OffsetAndMetadata, TopicPartition, errors

from faultbook.ingest.inbox import Inbox
from faultbook.ingest.messages import Message

BATCH = 2000
POLL_MS = 250
SESSION_MS = 10_000
"""How long a member that was killed keeps its partitions."""
JOIN_SECONDS = 45
_UNREADABLE = (errors.CorruptRecordError, UnicodeDecodeError)


class Unreadable(Exception):
    """Some partition has a record that cannot be decoded. The member cannot poll again."""


class Member(ConsumerRebalanceListener):  # type: ignore[misc]  # kafka-python has no types.
    def __init__(self, inbox: Inbox, topics: Sequence[str]) -> None:
        self._brokers, self._topics = inbox.brokers, topics
        self._committed: dict[Any, int] = {}
        self.joining_since: float | None = time.monotonic()
        self._consumer = inbox.brokers.consumer(
            group_id=inbox.group,
            auto_offset_reset="earliest",
            session_timeout_ms=SESSION_MS,
            heartbeat_interval_ms=SESSION_MS // 10,
            max_poll_records=BATCH,
            fetch_max_wait_ms=POLL_MS // 2,
        )

    def close(self) -> None:
        self._consumer.close()

    def on_partitions_revoked(self, _: object) -> None:
        self.joining_since = time.monotonic()

    def on_partitions_assigned(self, _: object) -> None:
        self.joining_since, self._committed = None, {}

    def poll(self) -> list[Message]:
        """While it is joining, call again at once: a join that ends between two polls is lost."""
        if not self._consumer.subscription():
            self._consumer.subscribe(self._topics, listener=self)
            # Without knowing the partitions, it would join for none of them and then again.
            self._consumer.topics()
        if self.joining_since and time.monotonic() > self.joining_since + JOIN_SECONDS:
            raise errors.KafkaTimeoutError
        try:
            polled = self._consumer.poll(POLL_MS)
        except _UNREADABLE:
            raise Unreadable from None
        return [Message.of(record) for records in polled.values() for record in records]

    def commit(self) -> None:
        """All that was polled, and the markers of senders' transactions, which are no messages."""
        if not self.joining_since and (positions := self._positions()) != self._committed:
            self.commit_at(positions)

    def commit_at(self, positions: dict[Any, int]) -> None:
        offsets = {partition: OffsetAndMetadata(at, "", -1) for partition, at in positions.items()}
        # After a rebalance these messages are another member's, who will find them stored.
        with suppress(errors.CommitFailedError, errors.RebalanceInProgressError):
            self._consumer.commit(offsets, self._consumer.config["request_timeout_ms"])
            self._committed = positions

    def unreadable(self) -> Iterator[tuple[TopicPartition, int]]:
        """The offsets that stand in the way. kafka-python does not say, so each is tried."""
        for partition, start in self._positions().items():
            for offset in range(start, self._consumer.highwater(partition) or 0):
                if self._is_readable(partition, offset):
                    break
                yield partition, offset

    def _is_readable(self, partition: TopicPartition, offset: int) -> bool:
        with closing(self._brokers.consumer()) as probe:
            probe.assign([partition])
            probe.seek(partition, offset)
            try:
                probe.poll(probe.config["request_timeout_ms"], max_records=1)
            except _UNREADABLE:
                return False
        return True

    def _positions(self) -> dict[Any, int]:
        known = ((p, self._consumer.position(p, 0)) for p in self._consumer.assignment())
        return {partition: offset for partition, offset in known if offset is not None}
