"""Repairs that fail, and repairs that end a session."""

from collections.abc import Sequence

from pydantic import Field

from faultbook.commands.breakdowns import MarkUp
from faultbook.commands.command import Draft
from faultbook.commands.editor import Editor
from faultbook.commands.session_edits import MayAddCause, add_remedies, link_to_symptom
from faultbook.commands.sessions import Step
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_replay.reliability.outages import outage_at
from faultbook_replay.sessions.advice import untried_remedies
from faultbook_replay.sessions.session import Session, load_session
from faultbook_schemas.events import session as steps
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.model import CauseAdded
from faultbook_schemas.knowledge import Cause, Remedy
from faultbook_schemas.signals import Heard
from faultbook_schemas.values import Instant, Name, name_key

MAX_CAUSES = 20


class FailRepair(MayAddCause):
    """Say that a repair did not fix it. After its last remedy, the cause is ruled out."""

    cause: Name
    remedy: Name | None = Field(None, description="What was done; by default the next remedy")

    def take(self, session: Session, editor: Editor, history: History) -> None:
        cause = self._cause(self.cause, session, editor)
        untried = [remedy.name for remedy in untried_remedies(editor.model, session, cause)]
        tried = self.remedy or next(iter(untried), None)
        editor.do(steps.RepairFailed(cause=cause.id, remedy=tried))
        if all(name_key(remedy) == name_key(tried or "") for remedy in untried):
            editor.do(steps.CauseRuledOut(cause=cause.id, inferred=True))


class RuleOut(Step):
    """Say that the fault is not this cause. It can still be confirmed, as one of two faults."""

    cause: Name

    def take(self, session: Session, editor: Editor, history: History) -> None:
        cause = editor.model.causes.require(self.cause)
        if cause.id not in session.ruled_out:
            editor.do(steps.CauseRuledOut(cause=cause.id))


class ConfirmRepair(MayAddCause):
    """Say which cause, or causes, it was. This ends the session, and the model learns from it."""

    causes: tuple[Name, ...] = Field(min_length=1, max_length=MAX_CAUSES)
    remedy: Name | None = Field(None, description="What fixed the first cause")
    running: bool = Field(False, description="Mark the machine as running too, if it is down")
    since: Instant | None = Field(
        None, description="Since when it runs, which also marks it as running"
    )

    def decide(self, history: History) -> list[Fact | Draft]:
        drafts = super().decide(history)
        machine = history.equipment.machines[load_session(history, self.session).started.machine]
        if not (self.running or self.since) or not outage_at(history, machine.id, history.now):
            return drafts
        seen = history.position if self.seen is None else self.seen
        return drafts + MarkUp(machine=machine.name, time=self.since, seen=seen).decide(history)

    def take(self, session: Session, editor: Editor, history: History) -> None:
        causes = [self._cause(name, session, editor).name for name in self.causes]
        confirm(editor, history, session, causes, self.remedy)


class Close(Step):
    """End a session with no fault found, or abandon it. It teaches nothing."""

    abandoned: bool = Field(False, description="Nobody finished it")

    def take(self, session: Session, editor: Editor, history: History) -> None:
        editor.do(steps.SessionClosed(reason="abandoned" if self.abandoned else "no fault found"))


def confirm(
    editor: Editor, history: History, session: Session, names: Sequence[str], remedy: str | None
) -> None:
    causes = list({cause.id: cause for cause in map(editor.model.causes.require, names)}.values())
    if remedy:
        add_remedies(editor, causes[0], (Remedy(name=remedy),))
    for cause in causes:
        link_to_symptom(editor, session, cause)
    machine = history.equipment.machines[session.started.machine]
    outage = outage_at(history, machine.id, session.events[0].time) or outage_at(
        history, machine.id, session.ended or history.now
    )
    case = _case(editor, session, causes, remedy)
    editor.do(
        steps.RepairConfirmed(
            case=case, machine=machine.name, ticket=outage.ticket if outage else None
        )
    )


def _case(editor: Editor, session: Session, causes: list[Cause], remedy: str | None) -> steps.Case:
    ids = {cause.id for cause in causes}
    evidence, symptom = session.evidence(editor.model), session.symptom(editor.model)
    added = {fact.cause.id for fact in editor.facts if isinstance(fact, CauseAdded)}
    apart = {symptom.test, *(test.id for test in editor.model.tests if test.signal)}
    return steps.Case(
        fixes=tuple(
            steps.Fix(cause=cause.id, name=cause.name, remedy=None if n else remedy)
            for n, cause in enumerate(causes)
        ),
        symptom=symptom.test,
        # A result from after a cause was put right says nothing about that cause.
        results={
            finding.test: finding.outcome
            for finding in evidence.findings
            if finding.test not in apart and not finding.without & ids
        },
        novel=bool(ids & (session.added | added)),
        symptom_level=symptom.level,
        heard=_heard(editor.model, session),
    )


def _heard(model: Model, session: Session) -> Heard | None:
    """What the controller teaches. A signal that somebody answered by hand counts as set aside."""
    if not session.heard or session.sets_aside(set()):
        return None
    answered = (model.tests[test].signal for test in session.answers)
    aside = set[str]().union(*session.aside.values(), *(s.keys for s in answered if s))
    levels = {
        test: level
        for test, level in session.from_controller(model).items()
        if (signal := model.tests[test].signal) and aside.isdisjoint(signal.keys)
    }
    return Heard(reports=session.heard.reports, levels=levels, aside=tuple(sorted(aside)))
