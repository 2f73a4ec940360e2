"""The commits of an outage table's import: its start, its rows a chunk at a time, and its end."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from pydantic import JsonValue

from faultbook.commands.command import Command, Draft
from faultbook.commands.editor import Editor
from faultbook.commands.fleet import Fleet
from faultbook.commands.settings import Configure
from faultbook_replay.history import History
from faultbook_schemas.equipment import Zone
from faultbook_schemas.events.envelope import Fact, machine_subject
from faultbook_schemas.events.imports import ImportFinished, ImportStarted, ImportUndone, RowsHeld
from faultbook_schemas.events.outage import OutageImported
from faultbook_schemas.model_file import CauseEntry
from faultbook_schemas.refusal import Clash
from faultbook_schemas.values import Instant, Name, name_key


class OutageRow(NamedTuple):
    """A row to store. One that corrects a stored row has that row's key."""

    machine: str
    down: datetime
    up: datetime | None
    planned: bool
    reason: str | None
    cause: str | None
    ticket: str | None
    key: str | None = None


class StartDowntimeImport(Command):
    """Open an import. The first time zone that is named becomes the type's."""

    file: Name
    sha256: str
    mapping: dict[str, JsonValue]
    timezone: Zone | None = None

    def decide(self, history: History) -> Iterator[Fact]:
        yield ImportStarted(kind="downtime", **self.model_dump(exclude={"timezone"}))
        if self.timezone and history.equipment.settings.timezone is None:
            yield from Configure(timezone=self.timezone).decide(history)


class HoldRows(Command):
    """Note the rows of an open import's table that it does not store.

    `runs` are stored already, as of the position `compared`. The rows that give no outage show
    when somebody was watching, and which machines ran.
    """

    batch: int
    compared: int
    runs: tuple[tuple[int, int], ...] = ()
    periods: tuple[tuple[Instant, Instant], ...] = ()
    machines: tuple[Name, ...] = ()

    def decide(self, history: History) -> Iterator[Fact]:
        for undo in history.events(ImportUndone, after=self.compared):
            raise Clash(f"Import {undo.data.batch} was undone meanwhile; run this import again.")
        fleet = Fleet(history)
        machines = tuple(fleet.reported(name).id for name in self.machines)
        yield from fleet.added
        yield RowsHeld(batch=self.batch, runs=self.runs, periods=self.periods, machines=machines)


class ImportOutages(Command):
    """Store some rows of an open import, and add the machines that are new."""

    batch: int
    outages: tuple[OutageRow, ...]

    def decide(self, history: History) -> list[Fact | Draft]:
        _require_standing(history, self.batch)
        fleet, rows = Fleet(history), []
        for outage in self.outages:
            machine = fleet.reported(outage.machine).id
            row = OutageImported(
                batch=self.batch,
                key=outage.key or _new_key(machine, outage),
                up=outage.up,
                planned=outage.planned,
                reason=outage.reason,
                cause=outage.cause,
                ticket=outage.ticket,
            )
            rows.append(Draft(row, machine_subject(machine), outage.down))
        return [*fleet.added, *rows]


class FinishDowntimeImport(Command):
    """Close an import, and seed the priors if it counted past causes."""

    batch: int
    counts: dict[str, int]
    past_causes: dict[Name, int] | None = None

    def decide(self, history: History) -> list[Fact]:
        _require_standing(history, self.batch)
        editor = Editor(history.model)
        if self.past_causes is not None:
            seed_priors(editor, self.past_causes)
        return [*editor.facts, ImportFinished(batch=self.batch, counts=self.counts)]


def seed_priors(editor: Editor, past_causes: Mapping[str, int], add: bool = True) -> None:
    """Set each cause's past repairs to its count. Setting, not adding, makes a rerun harmless."""
    repairs: Counter[str] = Counter()
    for name, count in past_causes.items():
        cause = editor.model.causes.known_as(name)
        if add and (cause is None or cause.status == "undone"):
            cause = editor.add_cause(CauseEntry(name=name))
        if cause:
            repairs[cause.id] += count
    for cause in list(editor.model.causes):
        editor.edit_cause(cause, past_repairs=repairs[cause.id])


def _new_key(machine: str, outage: OutageRow) -> str:
    """A new row's key. It follows from the row, so two imports that race store one outage."""
    what = outage.ticket or f"{machine} {outage.down.isoformat()} {outage.reason or ''}"
    identity = f"{name_key(what)}\n{name_key(outage.cause or '')}"
    return sha256(identity.encode()).hexdigest()[:24]


def _require_standing(history: History, batch: int) -> None:
    if batch in history.equipment.undone_imports:
        raise Clash(f"Import {batch} was undone while it ran; run it again if it is wanted.")
