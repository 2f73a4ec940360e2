"""The steps that gather evidence in a session, and take it back."""

from faultbook.commands.editor import Editor
from faultbook.commands.sessions import Step
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_replay.model.ranking import result_of
from faultbook_replay.sessions.session import Session
from faultbook_schemas.events import session as steps
from faultbook_schemas.knowledge import Test
from faultbook_schemas.refusal import Clash, Refusal
from faultbook_schemas.values import Name, Text


class Resume(Step):
    """Take over a session that somebody else began."""

    def take(self, session: Session, editor: Editor, history: History) -> None:
        editor.do(steps.SessionResumed())


class SelectCause(Step):
    """Turn to a cause. A test that is added next is linked to it."""

    cause: Name

    def take(self, session: Session, editor: Editor, history: History) -> None:
        editor.do(steps.CauseSelected(cause=editor.model.causes.require(self.cause).id))


class SelectTest(Step):
    """Turn to a test, whether or not it is the one advised."""

    test: Name

    def take(self, session: Session, editor: Editor, history: History) -> None:
        editor.do(steps.TestSelected(test=_test(editor.model, session, self.test).id))


class Observe(Step):
    """Enter a test's outcome, or its reading. A test that is run again keeps the later result."""

    test: Name
    outcome: Name | float

    def take(self, session: Session, editor: Editor, history: History) -> None:
        result = result_of(_test(editor.model, session, self.test), self.outcome)
        editor.do(steps.TestObserved(result=result))


class Skip(Step):
    """Say that a test cannot be run, so that it is no longer advised."""

    test: Name
    reason: Text | None = None

    def take(self, session: Session, editor: Editor, history: History) -> None:
        test = _test(editor.model, session, self.test)
        editor.do(steps.TestSkipped(test=test.id, reason=self.reason))


class Retract(Step):
    """Take back a test's result, or the word that it cannot be run."""

    test: Name

    def take(self, session: Session, editor: Editor, history: History) -> None:
        test = _test(editor.model, session, self.test)
        for recorded in (*session.observations, *sorted(session.skipped)):
            if editor.model.tests.today(recorded) == test.id:
                editor.do(steps.ResultRetracted(test=recorded))
        if not editor.facts:
            raise Refusal(f"{test.name!r} has no result in this session, so none to retract.")


class Undo(Step):
    """Take back the last result, retraction, skipped test, failed repair or ruling out."""

    step: int | None = None
    """The position of the step that is meant, so that a colleague's later one is not undone."""

    def take(self, session: Session, editor: Editor, history: History) -> None:
        if not (last := session.last_step):
            raise Refusal("There is nothing to undo in this session.")
        if self.step not in (None, last[0].position):
            raise Clash("The session has moved on, so nothing was undone; look at it again first.")
        editor.do(steps.StepUndone(positions=tuple(event.position for event in last)))


class LeaveNote(Step):
    """Leave a note for whoever comes next."""

    text: Text

    def take(self, session: Session, editor: Editor, history: History) -> None:
        if not self.text.strip():
            raise Refusal("The note is empty; write something.")
        editor.do(steps.NoteLeft(text=self.text.strip()))


def _test(model: Model, session: Session, name: str) -> Test:
    test = model.tests.require(name)
    if test.id == model.tests.today(session.started.symptom.test):
        raise Refusal(f"{test.name!r} is this session's symptom; if it is gone, end the session.")
    return test
