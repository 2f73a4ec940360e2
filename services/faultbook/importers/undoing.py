"""Undoing an import: the survey of what rests on it, and then one command."""

from faultbook.book import Faultbook, Receipt
from faultbook.commands.import_undo import UndoImport
from faultbook_replay.history import History
from faultbook_replay.imports import (
    imported_machines,
    machines_in_use,
    past_causes,
    require_import,
    seeds_priors,
    standing_rows,
)


def undo_import(
    book: Faultbook,
    equipment_type: str,
    batch: int,
    reason: str | None = None,
) -> Receipt:
    history = book.history(equipment_type)
    command = UndoImport(batch=batch, reason=reason)
    if require_import(history, batch).kind == "downtime":
        idle = imported_machines(history) - machines_in_use(history, batch)
        command = UndoImport(
            batch=batch,
            reason=reason,
            surveyed=history.position,
            idle_machines=tuple(m.id for m in history.plant.machines if m.id in idle),
            past_causes=_past_causes_without(history, batch),
        )
    return book.run(equipment_type, command)


def _past_causes_without(history: History, batch: int) -> dict[str, int] | None:
    """None if no import seeded the priors, so that there is nothing to count again."""
    if seeds_priors(history, without=batch):
        return past_causes(history, standing_rows(history, without=batch).values())
    return {} if seeds_priors(history) else None
