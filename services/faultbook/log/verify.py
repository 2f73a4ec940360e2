"""Checking a log against its own digests, and against a checkpoint that was kept elsewhere.

The chain exposes any change to one event. It cannot expose a cut tail, or a chain that was
computed again from the change onwards: only a checkpoint can.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from pydantic import Field

from faultbook.log.contract import Log
from faultbook.log.records import Head, Record, chain, record_of
from faultbook.log.table import EventTable
from faultbook_schemas.events.store import NOTES
from faultbook_schemas.refusal import Damaged
from faultbook_schemas.values import Frozen


class StreamEnd(Frozen):
    position: int
    digest: str


class Checkpoint(Frozen):
    """Where every stream ended at one time."""

    faultbook_checkpoint: Literal[1]
    taken: datetime
    streams: dict[str, StreamEnd]

    def as_file(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"


class Flaw(Frozen):
    stream: str
    position: int
    kind: Literal["altered", "missing", "reordered", "cut", "rewritten"]

    def __str__(self) -> str:
        return f"In {self.stream!r}, " + {
            "altered": "event {} was altered.",
            "missing": "event {} is missing.",
            "reordered": "event {} is out of its place.",
            "cut": "the events from {} on were cut off since the checkpoint.",
            "rewritten": "the events up to {} were rewritten since the checkpoint.",
        }[self.kind].format(self.position)


class Verified(Frozen):
    sound: bool
    flaws: tuple[Flaw, ...]
    checkpoint: Checkpoint | None = Field(description="Keep it elsewhere, for the next check")

    def vouched(self) -> Checkpoint:
        if not self.checkpoint:
            raise Damaged(f"{self.flaws[0]} No checkpoint was written.")
        return self.checkpoint


def verified(log: Log, now: datetime, kept: Checkpoint | None = None) -> Verified:
    """Check every event. The checkpoint is taken first, so it vouches for no unchecked one."""
    log.reread()
    ends = checkpoint(log.table, now)
    found = tuple(flaws(log.table, kept))
    return Verified(sound=not found, flaws=found, checkpoint=None if found else ends)


def checkpoint(table: EventTable, now: datetime) -> Checkpoint:
    heads = {stream: table.head(stream) for stream in table.streams()}
    ends = {s: StreamEnd(position=h.position, digest=h.digest.hex()) for s, h in heads.items()}
    return Checkpoint(faultbook_checkpoint=1, taken=now, streams=ends)


def flaws(table: EventTable, kept: Checkpoint | None = None) -> Iterator[Flaw]:
    """The first flaw of each stream that has one."""
    ends = kept.streams if kept else {}
    for stream in sorted({*table.streams(), *ends, *(note.STREAM for note in NOTES.values())}):
        flaw = _in_chain(table, stream)
        if not flaw and stream in ends:
            flaw = _since(table, stream, ends[stream])
        if flaw:
            yield flaw
    if (verdict := table.database.query("PRAGMA integrity_check(1)")) not in ([], [("ok",)]):
        raise Damaged(f"{table.database.path} is damaged ({verdict[0][0]}); restore a backup.")


def _in_chain(table: EventTable, stream: str) -> Flaw | None:
    head = Head()
    for record in table.records(stream):
        position = head.position + 1
        if record.position != position:
            return Flaw(stream=stream, position=position, kind="missing")
        if (
            chain(head.digest, record.body) != record.digest
            or record_of(record.body, head.digest) != record
            or record.recorded < head.recorded
        ):
            return Flaw(stream=stream, position=position, kind=_how(table, record))
        head = record.head
    return None


def _how(table: EventTable, record: Record) -> Literal["altered", "missing", "reordered"]:
    """The kind of flaw at a record. Its own position tells a moved event from a changed one."""
    if _claimed(record) in (record.position, None):
        return "altered"
    later = table.records(record.stream, after=record.position)
    return "reordered" if record.position in map(_claimed, later) else "missing"


def _claimed(record: Record) -> int | None:
    try:
        return record_of(record.body, b"").position
    except Damaged:
        return None


def _since(table: EventTable, stream: str, end: StreamEnd) -> Flaw | None:
    head = table.head(stream, end.position)
    if head.position < end.position:
        return Flaw(stream=stream, position=head.position + 1, kind="cut")
    if head.digest.hex() != end.digest:
        return Flaw(stream=stream, position=end.position, kind="rewritten")
    return None
