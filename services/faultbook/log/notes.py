"""Reading and adding the notes that a log keeps about its own store.

They lie in the log so that every host of a store sees them. They are no part of its history: a list
of streams, a checkpoint and the events of an export all leave them out.
"""

from contextlib import suppress
from datetime import datetime
from typing import TypeVar
from uuid import uuid4

from faultbook.log.contract import Log, StalePosition
from faultbook.log.records import NewEvent
from faultbook_schemas.events.envelope import OWN_SOURCE
from faultbook_schemas.events.store import RestoreBegan, StoreNote
from faultbook_schemas.refusal import Unavailable

N = TypeVar("N", bound=StoreNote)


def standing_note(log: Log, kind: type[N]) -> N | None:
    """The last note in a kind's stream, as far as this host has read, if it is of that kind."""
    if not (position := log.table.head(kind.STREAM).position):
        return None
    [event] = log.table.events(kind.STREAM, position - 1, position)
    return event.data if isinstance(event.data, kind) else None


def add_note(log: Log, note: N, now: datetime, replacing: N | None = None) -> None:
    """Add a note, unless another writer has changed the standing one that it is `replacing`."""
    event = NewEvent(OWN_SOURCE, f"{uuid4().hex}/0", now, note)
    while True:
        with suppress(StalePosition), log.turn(note.STREAM):
            position = log.table.head(note.STREAM).position
            if standing_note(log, type(note)) == replacing:
                log.append(note.STREAM, [event], position, now)
            return


def refuse_if_half_restored(log: Log) -> None:
    # Beginnings and ends take turns, so this question, which every read asks, decodes nothing.
    if log.table.head(RestoreBegan.STREAM).position % 2:
        raise Unavailable(
            "A restore into this store has not ended; wait for it, or if it was stopped, "
            "restore the same file again."
        )
