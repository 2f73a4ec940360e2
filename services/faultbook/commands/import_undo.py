"""Undoing an import. Its events stay in the log; from here on, they no longer count."""

from collections.abc import Iterator

from faultbook.commands.command import Command
from faultbook.commands.downtime_import import seed_priors
from faultbook.commands.editor import Editor
from faultbook.commands.settings import Configure
from faultbook_replay.audit.restoring import revert_range
from faultbook_replay.history import History
from faultbook_replay.imports import Import, machines_in_use, require_import, standing_imports
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.equipment import MachineEdited, TypeConfigured
from faultbook_schemas.events.imports import ImportFinished, ImportStarted, ImportUndone
from faultbook_schemas.events.model import CauseAdded, ModelRestored
from faultbook_schemas.values import Name, Text


class UndoImport(Command):
    """Take back an import, with the machines, priors and time zone that rest on it alone.

    Finding those reads every outage, so it is done beforehand, at the position `surveyed`.
    """

    batch: int
    reason: Text | None = None
    surveyed: int = 0
    idle_machines: tuple[str, ...] = ()
    past_causes: dict[Name, int] | None = None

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
        if self.past_causes is not None:
            yield from _reseeded(history, self.past_causes, self.batch)
        if _zone_rests_on(history, undone):
            yield from Configure(timezone=None).decide(history)


def _reseeded(history: History, past_causes: dict[str, int], batch: int) -> Iterator[Fact]:
    """Count the past causes again, and drop those that only such a count had brought in."""
    editor = Editor(history.model)
    seed_priors(editor, past_causes, add=False)
    yield from editor.facts
    model = editor.model
    tables = {event.request for event in history.events(ImportFinished)}
    tables -= {event.request for event in history.events(ImportStarted)}
    seeded = {e.data.cause.id for e in history.events(CauseAdded) if e.request in tables}
    seeded -= {link.cause for link in model.links.values()}
    seeded -= {cause for tally in model.tallies.values() for cause in tally.causes}
    seeded -= {cause.merged_into for cause in model.causes.entries.values()}
    idle = [c for c in model.causes if c.id in seeded and not c.past_repairs and not c.remedies]
    if idle:
        gone = tuple(cause.model_copy(update={"status": "undone"}) for cause in idle)
        yield ModelRestored(causes=gone, reverts=batch)


def _zone_rests_on(history: History, undone: Import) -> bool:
    """Whether the import set the type's time zone, and neither a table nor a person has used it."""
    changes = [event.position for event in history.events(TypeConfigured, after=undone.id)]
    return (
        changes == [undone.id + 1]
        and history.event(undone.id + 1).request == history.event(undone.id).request
        and standing_imports(history, "downtime") == [undone]
    )
