"""Undoing an import: the survey of what rests on it, and then one command."""

from collections.abc import Iterable, Iterator
from typing import cast

from faultbook.book import Faultbook
from faultbook.commands.import_undo import UndoImport
from faultbook.commands.table_import import HoldRows
from faultbook.log.records import Receipt
from faultbook_replay.audit.diff import stated_changes
from faultbook_replay.audit.wording import counted
from faultbook_replay.history import History
from faultbook_replay.holdings import row_stands, runs_of
from faultbook_replay.imports import (
    ROWS,
    Import,
    imported_machines,
    machines_in_use,
    require_import,
    rows_kept,
    standing_rows,
    unnoted_holders,
)
from faultbook_schemas.events.cases import CaseImported
from faultbook_schemas.events.envelope import Event
from faultbook_schemas.events.equipment import MachineEdited, TypeConfigured
from faultbook_schemas.events.model import ModelRestored
from faultbook_schemas.events.outage import OutageImported

NAMES_SHOWN = 10


def undo_import(
    book: Faultbook, equipment_type: str, batch: int, reason: str | None = None
) -> Receipt:
    history = book.history(equipment_type)
    if _has_rows(require_import(history, batch)):
        for holding in _evident_holdings(history, batch):
            book.run(equipment_type, holding)
    return book.run(equipment_type, _surveyed(book.history(equipment_type), batch, reason))


def effects_of_undo(history: History, batch: int) -> list[str]:
    """What undoing an import would do, in sentences. It refuses where the undo would."""
    effects, model = list[str](), history.model
    if _has_rows(require_import(history, batch)):
        effects += _effects_on_rows(history, batch)
    facts = list(_surveyed(history, batch, None).decide(history))
    if machines := [fact.machine.name for fact in facts if isinstance(fact, MachineEdited)]:
        effects.append(_listed(f"The fleet loses {counted(len(machines), 'machine')}", machines))
    if any(isinstance(fact, TypeConfigured) for fact in facts):
        effects.append("The equipment type loses the time zone that this import gave it.")
    restored = model.after(*(fact for fact in facts if isinstance(fact, ModelRestored)))
    changes = [change.words for change in stated_changes(model, restored)]
    if changes:
        effects.append(_listed(f"The model gets {counted(len(changes), 'change')}", changes))
    return effects


def _has_rows(undone: Import) -> bool:
    return undone.kind != "model" and undone.status != "undone"


def _surveyed(history: History, batch: int, reason: str | None) -> UndoImport:
    if not _has_rows(require_import(history, batch)):
        return UndoImport(batch=batch, reason=reason)
    idle = imported_machines(history) - machines_in_use(history, batch)
    return UndoImport(
        batch=batch,
        reason=reason,
        surveyed=history.position,
        idle_machines=tuple(m.id for m in history.equipment.machines if m.id in idle),
    )


def _effects_on_rows(history: History, batch: int) -> Iterator[str]:
    rows = cast(Iterable[Event[OutageImported | CaseImported]], history.events(*ROWS))
    standing = (row for row in rows if row_stands(history, row.position, row.data.batch))
    gone = sum(not row_stands(history, row.position, row.data.batch, batch) for row in standing)
    if (undone := require_import(history, batch)).kind in ("alarm-names", "alarm-history"):
        gone = undone.counts.get("taken", 0)  # Their rows have no events of their own.
    yield f"It takes back {counted(gone, 'row')}, and what the model learned from them."
    if kept := rows_kept(history, batch):
        yield f"Other imports hold {kept:,} of its rows too, so these stay."


def _listed(what: str, names: list[str]) -> str:
    shown = "; ".join(name.removesuffix(".") for name in names[:NAMES_SHOWN])
    return f"{what}: {shown}{'; and more' if names[NAMES_SHOWN:] else ''}."


def _evident_holdings(history: History, batch: int) -> Iterator[HoldRows]:
    """The rows that imports of release 0.1 must have held, since it only counted known rows.

    A table with as many rows as stood held them all.
    """
    for later in unnoted_holders(history, batch):
        rows = standing_rows(history.upto(later.finished_at or later.id)).values()
        if len(rows) == sum(later.counts[fate] for fate in ("taken", "corrected", "known")):
            runs = runs_of(position for row in rows for position in row.positions)
            yield HoldRows(batch=later.id, runs=runs, compared=history.position)
