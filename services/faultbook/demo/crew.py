"""How the simulated crew finds a fault, with Faultbook or without.

Each knows some of the faults. Unaided, one checks those in turn, first those behind the alarms, now
and then changes a part on a hunch, and fetches help when they run out. With Faultbook, one follows
its advice for as long as it has any, then searches in the same way and enters what the model lacks.
Every entry costs time. Nothing else differs, so any gain comes from the advice.

The work is a generator that yields the minutes that each job takes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random

from faultbook.book import Faultbook
from faultbook.commands import repairs
from faultbook.commands.session_edits import AddCause, AddTest
from faultbook.commands.session_steps import Observe
from faultbook.commands.sessions import StartSession, Step
from faultbook.demo.truth import Breakdown, Fault, Truth
from faultbook.devices.measuring import Measure
from faultbook_replay.sessions.guidance import Guidance
from faultbook_schemas.values import Role

MINUTES_TO_FETCH_HELP = 90
HUNCHES = 0.3
"""How often an unaided worker tries a remedy of up to an hour without testing first."""
MINUTES_TO_TAP = 0.25
MINUTES_TO_TYPE = 1.5
DILIGENCE = 0.4
PATIENCE = 0.5
"""The chance of "something else" at which a worker drops the advice."""

Work = Iterator[float]


@dataclass(frozen=True)
class Worker:
    name: str
    role: Role
    knows: frozenset[str]


def hire(truth: Truth, random: Random) -> list[Worker]:
    """Draw a crew. Each worker is likelier to know a frequent fault than a rare one."""
    posts: list[tuple[str, Role, float]] = [("expert", "expert", 60)] * 2
    posts += [("technician", "technician", 12)] * 4
    return [
        Worker(
            f"Simulated {title} {number}",
            role,
            frozenset(
                f for n, f in enumerate(truth.faults) if random.random() < reach / (reach + n)
            ),
        )
        for number, (title, role, reach) in enumerate(posts, 1)
    ]


class Unaided:
    def __init__(self, worker: Worker, breakdown: Breakdown) -> None:
        self.worker, self.breakdown, self.truth = worker, breakdown, breakdown.truth

    def work(self) -> Work:
        breakdown = self.breakdown
        suspects = [f for f in self.truth.faults.values() if breakdown.symptom in f.symptoms]
        breakdown.random.shuffle(suspects)
        suspects.sort(key=lambda fault: all(fault.name not in a.faults for a in breakdown.alarms))
        yield from self.check([fault for fault in suspects if fault.name in self.worker.knows])
        if not breakdown.fixed:
            yield breakdown.about(MINUTES_TO_FETCH_HELP)
            yield from self.check(suspects)
        if breakdown.fault and not breakdown.fixed:  # Its test misled them, so all is done again.
            breakdown.abnormal.clear()
            yield from self.work()

    def check(self, suspects: list[Fault]) -> Work:
        breakdown = self.breakdown
        for fault in suspects:
            if breakdown.fixed or fault.name in breakdown.tried:
                continue
            yield from self.suspect(fault)
            test = next(iter(fault.strengths))
            hunch = (fault.remedy.minutes or 0) <= 60 and breakdown.random.random() < HUNCHES
            if test not in breakdown.abnormal and not hunch:
                yield from self.test(test)
            if breakdown.abnormal.get(test, hunch):
                yield from self.repair(fault)

    def suspect(self, fault: Fault) -> Work:
        yield from ()

    def test(self, name: str) -> Work:
        entry = self.truth.tests.get(name)
        yield self.breakdown.about(entry.minutes if entry else None)
        yield from self.found(name, self.breakdown.run(name))

    def found(self, test: str, outcome: str | float) -> Work:
        yield from ()

    def repair(self, fault: Fault) -> Work:
        yield self.breakdown.about(fault.remedy.minutes)
        self.breakdown.repair(fault.name)


class Guided(Unaided):
    guidance: Guidance

    def __init__(
        self, worker: Worker, breakdown: Breakdown, book: Faultbook, equipment_type: str
    ) -> None:
        super().__init__(worker, breakdown)
        self.book = book.acting_as(book.people.enrol(worker.name, worker.role))
        self.equipment_type = equipment_type
        self.unentered: dict[str, str | float] = {}
        """Results of tests that the model does not have."""

    def start(self, machine: str) -> None:
        command = StartSession(machine=machine, symptom=self.breakdown.symptom)
        self.guidance = self.book.start(self.equipment_type, command)
        self.session = self.guidance.session

    def session_on(self, machine: str) -> Work:
        self.start(machine)
        while not self.breakdown.fixed and (self.guidance.something_else or 0) < PATIENCE:
            if self.guidance.question:
                yield from self.answer(self.guidance.question.name)
            elif self.guidance.next_test:
                yield from self.test(self.guidance.next_test.name)
            elif move := self.guidance.next_measurement:
                readings = {move.net: self.breakdown.measure(move.net)}
                step = Measure(session=self.session, readings=readings)
                yield from self.enter(step, self.breakdown.about(move.minutes))
            elif self.guidance.next_repair:
                yield from self.repair(self.truth.faults[self.guidance.next_repair])
            else:
                break
        if not self.breakdown.fixed:
            yield from self.work()
        if not self.breakdown.fixed:
            yield from self.enter(repairs.Close(session=self.session))

    def answer(self, symptom: str) -> Work:
        """Say no to a question, since a simulated breakdown shows just one symptom."""
        yield from self.enter(Observe(session=self.session, test=symptom, outcome="no"))

    def enter(self, step: Step, minutes: float = MINUTES_TO_TAP) -> Work:
        yield minutes
        self.guidance = self.book.step(step)

    def suspect(self, fault: Fault) -> Work:
        """Perhaps enter a suspected cause. Only an expert does so, and not every time."""
        if self.worker.role == "expert" and self.breakdown.random.random() < DILIGENCE:
            yield from self.describe(fault)

    def describe(self, fault: Fault) -> Work:
        """Enter what the model lacks about a fault. An expert knows all of its tests."""
        model, session = self.book.history(self.equipment_type).model, self.session
        cause, symptom = model.causes.find(fault.name), model.tests.require(self.breakdown.symptom)
        if not (cause and cause.remedies and model.link(cause.id, symptom.id)):
            step = AddCause(session=session, name=fault.name, remedies=(fault.remedy,))
            yield from self.enter(step, MINUTES_TO_TYPE)
        known = None if self.worker.role == "expert" else 1
        for name, strength in islice(fault.strengths.items(), known):
            if not (cause and (test := model.tests.find(name)) and model.link(cause.id, test.id)):
                yield from self.enter(self._new_test(name, fault, strength), MINUTES_TO_TYPE)
            if name in self.unentered:
                yield from self.found(name, self.unentered.pop(name))

    def _new_test(self, name: str, fault: Fault, strength: float) -> Step:
        return AddTest(
            session=self.session,
            cause=None if self.guidance.selected_cause == fault.name else fault.name,
            strength="always" if strength > 0.95 else "usually",
            **self.truth.tests[name].model_dump(exclude_defaults=True),
        )

    def found(self, test: str, outcome: str | float) -> Work:
        if self.book.history(self.equipment_type).model.tests.find(test):
            yield from self.enter(Observe(session=self.session, test=test, outcome=outcome))
        else:
            self.unentered[test] = outcome

    def repair(self, fault: Fault) -> Work:
        yield from self.describe(fault)
        yield from super().repair(fault)
        if self.breakdown.fixed:
            yield from self.enter(repairs.ConfirmRepair(session=self.session, causes=(fault.name,)))
        else:
            yield from self.enter(repairs.FailRepair(session=self.session, cause=fault.name))
