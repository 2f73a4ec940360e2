"""Undoing an import: the survey of what rests on it, and then one command."""

from collections.abc import Iterator

from faultbook.book import Faultbook, Receipt
from faultbook.commands.import_undo import UndoImport
from faultbook.commands.table_import import HoldRows
from faultbook_replay.history import History
from faultbook_replay.holdings import runs_of
from faultbook_replay.imports import (
    imported_machines,
    machines_in_use,
    require_import,
    standing_rows,
    unnoted_holders,
)


def undo_import(
    book: Faultbook, equipment_type: str, batch: int, reason: str | None = None
) -> Receipt:
    history = book.history(equipment_type)
    undone = require_import(history, batch)
    if undone.kind == "model" or undone.status == "undone":
        return book.run(equipment_type, UndoImport(batch=batch, reason=reason))
    for holding in _evident_holdings(history, batch):
        book.run(equipment_type, holding)
    history = book.history(equipment_type)
    idle = imported_machines(history) - machines_in_use(history, batch)
    command = UndoImport(
        batch=batch,
        reason=reason,
        surveyed=history.position,
        idle_machines=tuple(m.id for m in history.equipment.machines if m.id in idle),
    )
    return book.run(equipment_type, command)


def _evident_holdings(history: History, batch: int) -> Iterator[HoldRows]:
    """The rows that imports of release 0.1 must have held, since it only counted known rows.

    A table with as many rows as stood held them all.
    """
    for later in unnoted_holders(history, batch):
        rows = standing_rows(history.upto(later.finished_at or later.id)).values()
        if len(rows) == sum(later.counts[fate] for fate in ("taken", "corrected", "known")):
            runs = runs_of(position for row in rows for position in row.positions)
            yield HoldRows(batch=later.id, runs=runs, compared=history.position)
