"""Importing a device, choosing its strategy, and recording what its solver found.

The solver has run before any of these decides, so each checks only that its inputs still hold.
"""

from collections.abc import Iterator
from hashlib import sha256

from faultbook.commands.command import Command, Draft
from faultbook.commands.editor import Editor
from faultbook.commands.suspects import diagnosis_of, request_of, tell_open_sessions
from faultbook_engines.devices.revisions import keeps_rules
from faultbook_replay.devices.projection import Devices, KnownDevice
from faultbook_replay.history import History
from faultbook_schemas.device import Device, Table
from faultbook_schemas.events import device as facts
from faultbook_schemas.events.device import device_subject
from faultbook_schemas.events.envelope import OWN_SOURCE, Fact, own_id
from faultbook_schemas.model_file import CauseEntry
from faultbook_schemas.refusal import Clash
from faultbook_schemas.rules import Strategy
from faultbook_schemas.values import Name


class ImportDevice(Command):
    """Add a device or replace its design. The causes that it names join the model."""

    name: Name
    design: Device

    def decide(self, history: History) -> Iterator[Fact | Draft]:
        former = history.fold(Devices).find(self.name)
        if former and former.design == self.design:
            return
        name = former.name if former else self.name
        revision = former is not None and keeps_rules(former.design, self.design)
        imported = facts.DeviceImported(device=name, design=self.design, revision=revision)
        yield Draft(imported, device_subject(name))
        editor = Editor(history.model)
        for failure in self.design.failures:
            if failure.cause and not editor.model.causes.known_as(failure.cause):
                editor.add_cause(CauseEntry(name=failure.cause, weight=failure.weight))
        yield from editor.facts


class AddWays(Command):
    """Give a design from before parts had ways to fail those of the shipped parts that it uses."""

    name: Name
    shipped: tuple[Table, ...]

    def decide(self, history: History) -> Iterator[Draft]:
        device = history.fold(Devices).require(self.name)
        today = {table.model_copy(update={"ways": None}): table for table in self.shipped}
        tables = tuple(
            today.get(table) or table.model_copy(update={"ways": table.ways or ()})
            for table in device.design.tables
        )
        if tables != device.design.tables:
            design = device.design.model_copy(update={"tables": tables})
            revised = facts.DeviceImported(device=device.name, design=design, revision=True)
            yield Draft(revised, device_subject(device.name))


class ChooseStrategy(Command):
    name: Name
    strategy: Strategy

    def decide(self, history: History) -> Iterator[Draft]:
        device = history.fold(Devices).require(self.name)
        if device.memory.strategy != self.strategy:
            chosen = facts.StrategyChosen(device=device.name, strategy=self.strategy)
            yield Draft(chosen, device_subject(device.name))


class RecordRules(Command):
    """Record one part of a compilation. The proof holds only once the cache has every part."""

    compiled: facts.RulesCompiled
    whole: frozenset[str]

    def decide(self, history: History) -> Iterator[Draft]:
        memory = _unchanged(history, self.compiled).memory
        learned = self.compiled.lesson.learned if self.compiled.lesson else {}
        held = self.whole <= memory.rules.keys() | learned.keys()
        proven = self.compiled.proven and held
        if not learned.keys() <= memory.rules.keys() or proven > memory.proven:
            compiled = self.compiled.model_copy(update={"proven": proven})
            yield Draft(compiled, device_subject(compiled.device))


class RecordDiagnosis(Command):
    diagnosed: facts.DeviceDiagnosed
    design: str | None = None
    """The digest of the design that was diagnosed, since a revision keeps the version."""

    def decide(self, history: History) -> Iterator[Draft]:
        device, report = _unchanged(history, self.diagnosed, self.design), self.diagnosed.report
        subject = device_subject(device.name)
        if report is None:
            yield Draft(self.diagnosed, subject)
        elif not diagnosis_of(history, report):
            id = own_id(history.stream, request_of(report))
            yield Draft(self.diagnosed, subject, origin=(OWN_SOURCE, id))
            yield from tell_open_sessions(history, self.diagnosed, report, history.position + 1)

    def signature(self) -> str:
        """A hash of the question alone, since a repeat finds the cache changed."""
        fields = {"device", "readings", "earlier", "asked"}
        question = self.diagnosed.model_dump_json(include=fields, exclude_defaults=True)
        return f"recorddiagnosis:{sha256(question.encode()).hexdigest()[:12]}"


class RecordCheck(Command):
    checked: facts.DiagnosisChecked

    def decide(self, history: History) -> Iterator[Draft]:
        device = history.fold(Devices).require(self.checked.device)
        if self.checked.diagnosis in device.unchecked:
            yield Draft(self.checked, device_subject(device.name))


def _unchanged(history: History, fact: facts.Taught, design: str | None = None) -> KnownDevice:
    device = history.fold(Devices).require(fact.device)
    if device.version != fact.version or design not in (None, device.digest):
        raise Clash(f"{device.name!r} got a new design meanwhile; try again.")
    return device
