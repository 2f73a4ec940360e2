"""Repairs that fail, and repairs that end a session."""

from collections.abc import Sequence

from pydantic import Field

from faultbook.commands.editor import Editor
from faultbook.commands.session_edits import add_remedies, link_to_symptom
from faultbook.commands.sessions import Step
from faultbook_replay.history import History
from faultbook_replay.reliability.outages import outage_at
from faultbook_replay.sessions.advice import untried_remedies
from faultbook_replay.sessions.session import Session
from faultbook_schemas.events import session as steps
from faultbook_schemas.knowledge import Cause, Remedy
from faultbook_schemas.values import Name, name_key

MAX_CAUSES = 20


class FailRepair(Step):
    """Say that a repair did not fix it. After its last remedy, the cause is ruled out."""

    cause: Name
    remedy: Name | None = None
    """By default, the first that has not been tried."""

    def take(self, session: Session, editor: Editor, history: History) -> None:
        cause = editor.model.causes.require(self.cause)
        untried = [remedy.name for remedy in untried_remedies(editor.model, session, cause)]
        tried = self.remedy or next(iter(untried), None)
        editor.do(steps.RepairFailed(cause=cause.id, remedy=tried))
        if all(name_key(remedy) == name_key(tried or "") for remedy in untried):
            editor.do(steps.CauseRuledOut(cause=cause.id, inferred=True))


class RuleOut(Step):
    """Say that the fault is not this cause. It can still be confirmed, as one of two faults."""

    cause: Name

    def take(self, session: Session, editor: Editor, history: History) -> None:
        editor.do(steps.CauseRuledOut(cause=editor.model.causes.require(self.cause).id))


class ConfirmRepair(Step):
    """Say which causes it was. This ends the session, and the model learns from it."""

    causes: tuple[Name, ...] = Field(min_length=1, max_length=MAX_CAUSES)
    remedy: Name | None = None
    """What fixed the first cause. One that is new joins its remedies."""

    def take(self, session: Session, editor: Editor, history: History) -> None:
        confirm(editor, history, session, self.causes, self.remedy)


class Close(Step):
    """End a session with no fault found, or abandon it. It teaches nothing."""

    abandoned: bool = False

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
    evidence = session.evidence(editor.model)
    return steps.Case(
        fixes=tuple(
            steps.Fix(cause=cause.id, name=cause.name, remedy=None if n else remedy)
            for n, cause in enumerate(causes)
        ),
        symptom=editor.model.tests.today(session.started.symptom.test),
        # A result from after a cause was put right says nothing about that cause.
        results={
            finding.test: finding.outcome
            for finding in evidence.findings
            if finding.test != evidence.symptom and not finding.without & ids
        },
        novel=bool(ids & session.added),
        symptom_level=session.started.symptom.level,
    )
