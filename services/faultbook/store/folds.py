"""Keeps projections caught up, so that each event is folded once however often it is asked for."""

from collections import deque
from dataclasses import dataclass, field
from functools import cache
from threading import Lock
from typing import TypeVar, cast

from faultbook.log.table import EventTable
from faultbook.store.snapshots import Folded, Snapshots
from faultbook_replay.projection import Projection
from faultbook_schemas.events.catalog import FACTS
from faultbook_schemas.events.envelope import Fact

P = TypeVar("P", bound=Projection)

SNAPSHOT_EVERY = 500
RECENT = 16
"""Threads read at slightly different positions, so the last few versions are kept."""


@dataclass
class _Versions:
    recent: deque[Folded] = field(default_factory=lambda: deque(maxlen=RECENT))
    saved: int = 0
    lock: Lock = field(default_factory=Lock)


class Folds:
    def __init__(self, table: EventTable, snapshots: Snapshots) -> None:
        self._table, self._snapshots = table, snapshots
        self._versions: dict[tuple[str, type[Projection]], _Versions] = {}

    def current(self, stream: str, kind: type[P], position: int) -> P:
        """The projection at a position that is, or just was, the stream's last."""
        versions = self._versions.setdefault((stream, kind), _Versions())
        with versions.lock:
            start = self._nearest(stream, kind, position)
            folded = self._advance(stream, start, position)
            if not versions.recent:
                versions.saved = start.position
            if not versions.recent or position > versions.recent[-1].position:
                versions.recent.append(folded)
            if position - versions.saved >= SNAPSHOT_EVERY:
                self._snapshots.save(stream, folded)
                versions.saved = position
        return cast(P, folded.projection)

    def past(self, stream: str, kind: type[P], position: int) -> P:
        """The projection at any position. It leaves no trace, and holds nobody up."""
        return cast(P, self._advance(stream, self._nearest(stream, kind, position), position)[1])

    def _nearest(self, stream: str, kind: type[Projection], position: int) -> Folded:
        versions = self._versions.get((stream, kind))
        for folded in reversed(versions.recent.copy() if versions else ()):
            if folded.position <= position:
                return folded
        return self._snapshots.load(stream, kind, position) or Folded(0, kind())

    def _advance(self, stream: str, start: Folded, position: int) -> Folded:
        projection = start.projection
        for event in self._table.events(
            stream, start.position, position, types_of(projection.FOLDS)
        ):
            if projection is start.projection:
                projection = projection.fork()
            projection.apply(event)
        return Folded(position, projection)


@cache
def types_of(kinds: tuple[type[Fact], ...]) -> frozenset[str]:
    """The stored types of these facts and of their subclasses."""
    return frozenset(name for name, fact in FACTS.items() if issubclass(fact, kinds))
