"""Undoing an import. Its events stay in the log; from here on, they no longer count."""

from collections.abc import Iterator

from faultbook.commands.command import Command
from faultbook.commands.settings import Configure
from faultbook_replay.audit.restoring import revert_range
from faultbook_replay.history import History
from faultbook_replay.imports import Import, machines_in_use, require_import, standing_imports
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.equipment import MachineEdited, TypeConfigured
from faultbook_schemas.events.imports import ImportKind, ImportUndone
from faultbook_schemas.values import Text

TIMED: tuple[ImportKind, ...] = "downtime", "cases", "alarm-history"
"""The kinds of import that read times."""


class UndoImport(Command):
    """Take back an import, with the machines and time zone that rest on it alone.

    Finding those reads every outage, so it is done beforehand, at the position `surveyed`.
    """

    CHANGES_CASES = True
    batch: int
    reason: Text | None = None
    surveyed: int = 0
    idle_machines: tuple[str, ...] = ()

    def decide(self, history: History) -> Iterator[Fact]:
        undone = require_import(history, self.batch)
        if undone.status == "undone":
            return
        yield ImportUndone(batch=self.batch, reason=self.reason)
        if undone.kind == "model":
            last = undone.finished_at or self.batch
            yield from filter(None, [revert_range(history, self.batch, last, self.reason)])
            return
        used_since = machines_in_use(history, self.batch, after=self.surveyed)
        for id in self.idle_machines:
            if id not in used_since:
                machine = history.equipment.machines[id]
                yield MachineEdited(machine=machine.model_copy(update={"status": "undone"}))
        if _zone_rests_on(history, undone):
            yield from Configure(timezone=None).decide(history)


def _zone_rests_on(history: History, undone: Import) -> bool:
    """Whether the import set the type's time zone, and neither a table nor a person has used it."""
    changes = [event.position for event in history.events(TypeConfigured, after=undone.id)]
    return (
        changes == [undone.id + 1]
        and history.event(undone.id + 1).request == history.event(undone.id).request
        and [i for kind in TIMED for i in standing_imports(history, kind)] == [undone]
    )
