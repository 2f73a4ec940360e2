"""Which imports hold which rows of tables.

Exports overlap, and a row is stored only by the first import that brings it. Each later one notes
that it holds the row too. A row stands until every import that holds it is undone.
"""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import itemgetter

from faultbook_replay.history import History
from faultbook_replay.projection import Projection
from faultbook_schemas.events.envelope import AnyEvent
from faultbook_schemas.events.imports import RowsHeld


@dataclass
class Holdings(Projection):
    VERSION = 2
    FOLDS = (RowsHeld,)

    held: list[RowsHeld] = field(default_factory=list)

    def apply(self, event: AnyEvent) -> None:
        if isinstance(event.data, RowsHeld):
            self.held.append(event.data)


def holdings(history: History, without: int | None = None) -> list[RowsHeld]:
    """The rows held by the imports that stand, leaving out the import `without`."""
    undone = {without, *history.equipment.undone_imports}
    return [held for held in history.fold(Holdings).held if held.batch not in undone]


def row_stands(history: History, position: int, batch: int, without: int | None = None) -> bool:
    """Whether the row that an import stored at a position still counts."""
    if batch != without and batch not in history.equipment.undone_imports:
        return True
    return any(_holds(held, position) for held in holdings(history, without))


def runs_of(positions: Iterable[int]) -> tuple[tuple[int, int], ...]:
    """Positions as unbroken runs, each its first and last. A few runs name thousands of rows."""
    runs: list[tuple[int, int]] = []
    for position in sorted(set(positions)):
        first = runs.pop()[0] if runs and runs[-1][1] == position - 1 else position
        runs.append((first, position))
    return tuple(runs)


def _holds(held: RowsHeld, position: int) -> bool:
    begun = bisect_right(held.runs, position, key=itemgetter(0))
    return begun > 0 and position <= held.runs[begun - 1][1]
