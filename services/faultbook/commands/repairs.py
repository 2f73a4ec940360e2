"""Repairs that fail, repairs that end a session, and putting a confirmed repair right later."""

from collections.abc import Iterator, Sequence
from itertools import islice

from pydantic import Field

from faultbook.commands.command import Command, Draft
from faultbook.commands.editor import Editor
from faultbook.commands.session_edits import add_remedies, link_to_symptom
from faultbook.commands.sessions import Step
from faultbook_replay.history import History
from faultbook_replay.reliability.outages import outage_at
from faultbook_replay.sessions.advice import untried_remedies
from faultbook_replay.sessions.session import Session, load_session
from faultbook_schemas.events import session as steps
from faultbook_schemas.events.envelope import session_subject
from faultbook_schemas.events.model import Linked, Unlinked
from faultbook_schemas.knowledge import Cause, Link, Remedy
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import Name, Text, name_key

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
        _confirm(editor, history, session, self.causes, self.remedy)


class Close(Step):
    """End a session with no fault found, or abandon it. It teaches nothing."""

    abandoned: bool = False

    def take(self, session: Session, editor: Editor, history: History) -> None:
        editor.do(steps.SessionClosed(reason="abandoned" if self.abandoned else "no fault found"))


class CorrectRepair(Command):
    """Withdraw an ended session's repair, and confirm these causes instead, if any are given."""

    session: Name
    causes: tuple[Name, ...] = Field((), max_length=MAX_CAUSES)
    reason: Text | None = None

    def decide(self, history: History) -> Iterator[Draft]:
        session, editor = load_session(history, self.session), Editor(history.model)
        if not session.ending:
            raise Refusal(f"Session {session.id} is still open; confirm its repair instead.")
        if case := session.case:
            repair = session.ending.position
            editor.do(steps.RepairWithdrawn(repair=repair, case=case, reason=self.reason))
            _unlink_what_it_inferred(editor, history, case)
        elif not self.causes:
            raise Refusal(f"Session {session.id} has no confirmed repair to withdraw.")
        if self.causes:
            _confirm(editor, history, session, self.causes, None)
        for fact in editor.facts:
            # The repair happened when the session ended, however late it is put right.
            time = session.ended if isinstance(fact, steps.RepairConfirmed) else None
            yield Draft(fact, session_subject(session.id), time)


def _confirm(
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


def _unlink_what_it_inferred(editor: Editor, history: History, withdrawn: steps.Case) -> None:
    """A link to the symptom that only withdrawn repairs vouched for goes with the last of them."""
    model = editor.model
    symptom = model.tests.today(withdrawn.symptom)
    for cause in dict.fromkeys(model.causes.today(fix.cause) for fix in withdrawn.fixes):
        openings = (item for tally in model.sessions_of(cause) for item in tally.openings.items())
        vouched = any(model.tests.today(id) == symptom and any(seen) for id, seen in openings)
        link = model.link(cause, symptom)
        if link and link.status == "guessed" and not vouched and _came_with_a_repair(history, link):
            editor.do(Unlinked(cause=cause, test=symptom, inferred=True))


def _came_with_a_repair(history: History, link: Link) -> bool:
    pair = link.cause, link.test
    made = [e for e in history.events(Linked) if (e.data.link.cause, e.data.link.test) == pair]
    repairs = history.events(steps.RepairConfirmed, after=made[-1].position) if made else ()
    return any(repair.request == made[-1].request for repair in islice(repairs, 1))
