"""A controller's alarms and tags inform the sessions on its outage, and repairs teach of them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Self

from faultbook.commands.command import Command, Draft
from faultbook.commands.editor import Editor
from faultbook.log.records import Record
from faultbook_engines.bayes.network import Evidence, Finding, ImpossibleEvidence
from faultbook_engines.bayes.ranking import posteriors
from faultbook_replay.alarms.answers import answers
from faultbook_replay.alarms.snapshot import snapshot_of
from faultbook_replay.alarms.texts import texts_of
from faultbook_replay.board import works_on
from faultbook_replay.history import History
from faultbook_replay.reliability.outages import outages_at
from faultbook_replay.sessions.controller import reports_on
from faultbook_replay.sessions.session import load_session
from faultbook_schemas.events.alarms import AlarmsLogged, ControllerHeard, SignalsChosen
from faultbook_schemas.events.envelope import machine_subject, session_subject
from faultbook_schemas.events.model import TestAdded
from faultbook_schemas.events.outage import MachineDown
from faultbook_schemas.knowledge import Test
from faultbook_schemas.refusal import Overtaken
from faultbook_schemas.signals import STOP, Heard

LINKED_FROM, MOST_LINKED = 0.1, 3
"""The causes that the controller alone makes this likely are linked to a typed symptom."""


def reports_now(history: History, machine: str) -> tuple[int, ...]:
    return reports_on(history, machine, outages_at(history, machine, history.now))


def has_signals(history: History) -> bool:
    """Whether a type has signals, or an alarm history that could give it some."""
    return bool(history.model.heard) or any(history.events(AlarmsLogged))


def stop_symptom(editor: Editor) -> Test:
    """The symptom of a session for which only the controller spoke. Every cause can give it."""
    tests = editor.model.tests
    if test := next((test for test in tests if test.signal == STOP), None):
        return test
    known = tests.known_as(str(STOP))
    id = known.id if known and known.name == str(STOP) else tests.next_id()
    editor.do(TestAdded(test=Test(id=id, name=str(STOP), symptom=True, signal=STOP), inferred=True))
    return editor.model.tests[id]


def hear(
    history: History, editor: Editor, reports: tuple[int, ...], symptom: Test, before: Heard | None
) -> None:
    """Give a session what these downs say, unless it has that already."""
    if not reports:
        return
    levels = answers(editor.model, snapshot_of(history, reports), texts_of(history))
    if (heard := Heard(reports=reports, levels=levels)) == before:
        return
    editor.do(ControllerHeard(heard=heard))
    if symptom.signal or symptom.status != "active" or not any(levels.values()):
        return
    # Without a link, the symptom would speak against the very cause that the alarms point to.
    findings = tuple(Finding(test, level) for test, level in levels.items() if level is not None)
    network = editor.model.network
    with suppress(ImpossibleEvidence):
        for id, chance in list(posteriors(network, Evidence(findings)).items())[:MOST_LINKED]:
            is_likely = chance >= max(LINKED_FROM, 2 * network.priors[id])
            if is_likely and (id, symptom.id) not in network.strengths:
                editor.link(editor.model.causes[id], symptom, inferred=True)


class HearControllers(Command):
    """Bring open sessions up to date with later downs, and with signals that were chosen since."""

    sessions: tuple[str, ...]

    @classmethod
    def after(cls, history: History, written: Sequence[Record]) -> Self | None:
        """The command that is due after these events, if any."""
        downs = {record.subject for record in written if record.type == MachineDown.TYPE}
        chosen = [record.event().data for record in written if record.type == SignalsChosen.TYPE]
        for_all = any(isinstance(fact, SignalsChosen) and fact.tests for fact in chosen)
        machines = history.equipment.machines
        sessions = tuple(
            id
            for id, machine in (history.equipment.open_sessions.items() if downs or for_all else ())
            if for_all or machine_subject(machines.today(machine)) in downs
        )
        return cls(sessions=sessions) if sessions else None

    def decide(self, history: History) -> Iterator[Draft]:
        editor = Editor(history.model)
        for id in filter(history.equipment.open_sessions.__contains__, self.sessions):
            session, told = load_session(history, id), len(editor.facts)
            machine = history.equipment.machines.today(session.started.machine)
            outages = outages_at(history, machine, history.now)
            is_its_own = any(works_on(history, session, outage) for outage in outages)
            reports = reports_on(history, machine, outages if is_its_own else ())
            reports = reports or (session.heard.reports if session.heard else ())
            symptom = editor.model.tests[session.started.symptom.test]
            hear(history, editor, reports, symptom, session.heard)
            yield from (Draft(fact, session_subject(id)) for fact in editor.facts[told:])


class ChooseSignals(Command):
    """Record a choice of signals that was worked out at the position `compared`."""

    chosen: SignalsChosen
    compared: int

    @classmethod
    def of(cls, history: History) -> Self:
        from faultbook_replay.signals.choosing import choose_signals  # It loads SciPy.

        return cls(chosen=choose_signals(history), compared=history.position)

    def decide(self, history: History) -> Iterator[SignalsChosen]:
        now, then = history.model, history.upto(self.compared).model
        if (now.tests, now.tallies, now.heard) != (then.tests, then.tallies, then.heard):
            raise Overtaken("The model changed meanwhile", history.position)
        if self.chosen.tests or self.chosen.counts or now.choice_due_in <= 0:
            yield self.chosen
