"""What every log promises.

Positions in a stream are 1, 2, 3, … without gaps. An append is atomic, and durable when it returns.
An append refuses a `(source, id)` that another event has, in whichever stream. Back ends differ
only in how they decide a race for the next position; all reading is from `table`.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import datetime

from faultbook.log.records import Head, NewEvent, Record, seal
from faultbook.log.table import EventTable
from faultbook_schemas.events.envelope import OWN_SOURCE, AnyEvent
from faultbook_schemas.refusal import Clash


class StalePosition(Exception):
    """Somebody else appended first, and nothing was stored. Catch up and decide again."""


class Log(ABC):
    """An append-only log of streams, on any back end."""

    table: EventTable

    @abstractmethod
    def catch_up(self) -> None:
        """Make `table` hold all that any writer had been promised before this call."""

    @abstractmethod
    def turn(self, stream: str) -> AbstractContextManager[object]:
        """Keep other writers out, as far as this back end can. Appends are durable when it ends."""

    @abstractmethod
    def commit(self, records: Sequence[Record], after: Head) -> None:
        """Store sealed records of one stream, all or none, if `after` is still its head."""

    def allow_new_start(self) -> None:  # noqa: B027
        """Accept that the log is missing, even where there are signs that one was lost."""

    def reread(self) -> None:
        """Catch up, and where `table` is only a copy, refuse unless it equals its original."""
        self.catch_up()

    def close(self) -> None:
        self.table.database.close()

    def append(
        self, stream: str, events: Sequence[NewEvent], expected_position: int, now: datetime
    ) -> list[Record]:
        """Store the events and return their records. A repeat is acknowledged, not stored."""
        with self.turn(stream):
            head = self.table.head(stream)
            stored = self.known(stream, events)
            fresh: dict[tuple[str, str], NewEvent] = {}
            for event in events:
                key = event.source, event.id
                first = stored[key].event() if key in stored else fresh.setdefault(key, event)
                refuse_unless_repeat(event, first, stream)
            if fresh:
                if head.position != expected_position:
                    raise StalePosition
                records = seal(stream, list(fresh.values()), head, now)
                self.commit(records, head)
                stored.update(zip(fresh, records, strict=True))
        return [stored[event.source, event.id] for event in events]

    def known(self, stream: str, events: Sequence[NewEvent]) -> dict[tuple[str, str], Record]:
        """By source and id: the records that these events for a stream repeat or clash with."""
        ids = defaultdict(list)
        for event in events:
            ids[event.source].append(event.id)
        found = []
        for source in ids:
            streams = [stream] if source == OWN_SOURCE else self.table.streams()
            found += self.table.find(streams, source, ids[source])
        # Release 0.1 may have stored one id in several streams. Then the stream's own counts.
        found.sort(key=lambda record: record.stream == stream)
        return {(record.source, record.id): record for record in found}


def refuse_unless_repeat(event: NewEvent, first: NewEvent | AnyEvent, stream: str) -> None:
    if first is event:
        return
    if not isinstance(first, NewEvent) and first.stream != stream:
        how = f"for the equipment type {first.stream!r}"
    elif not event.repeats(first):
        how = "with other content"
    else:
        return
    raise Clash(
        f"The event {event.id!r} from {event.source!r} is already known {how}; "
        "give a new event a new id."
    )
