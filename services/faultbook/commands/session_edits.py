"""The steps that build the model during a session, and the links that are inferred from them."""

from faultbook.commands.editor import Editor
from faultbook.commands.knowledge import PutLink, RemoveLink
from faultbook.commands.sessions import Step
from faultbook_replay.history import History
from faultbook_replay.sessions.session import Session
from faultbook_schemas.events.session import CauseSelected, TestSelected
from faultbook_schemas.knowledge import Cause, Chances, Limits, Outcomes, Remedy, Word
from faultbook_schemas.model_file import CauseEntry, TestEntry
from faultbook_schemas.values import Minutes, Money, Name, Probability, Text, name_key


class AddCause(Step):
    """Add a cause, link it to the symptom and select it. A known name is not added twice."""

    name: Name
    remedies: tuple[Remedy, ...] = ()

    def take(self, session: Session, editor: Editor, history: History) -> None:
        if cause := editor.model.causes.find(self.name):
            add_remedies(editor, cause, self.remedies)
        else:
            cause = editor.add_cause(CauseEntry(name=self.name, remedies=self.remedies))
        link_to_symptom(editor, session, cause)
        editor.do(CauseSelected(cause=cause.id))


class AddTest(Step):
    """Add a test, link it to the selected cause and select it. A known name is not added twice."""

    name: Name
    cause: Name | None = None
    """In place of the selected one."""
    strength: Probability | Chances | Word | None = None
    outcomes: Outcomes | None = None
    limits: Limits | None = None
    instructions: Text | None = None
    warning: Text | None = None
    minutes: Minutes | None = None
    cost: Money | None = None

    def take(self, session: Session, editor: Editor, history: History) -> None:
        entry = TestEntry(**self.model_dump(exclude={"session", "cause", "strength"}))
        if test := editor.model.tests.find(self.name):
            editor.update_test(test, entry)
        else:
            test = editor.add_test(entry)
        causes = editor.model.causes
        if self.cause:
            editor.link(causes.require(self.cause), test, self.strength)
        elif session.selected_cause and causes[session.selected_cause].status == "active":
            editor.link(causes[session.selected_cause], test, self.strength, inferred=True)
        if test.id != editor.model.tests.today(session.started.symptom.test):
            editor.do(TestSelected(test=test.id))


class AddLink(Step):
    """Link a cause to a test, or say again how often the one shows in the other."""

    cause: Name
    test: Name
    strength: Probability | Chances | Word | None = None

    def take(self, session: Session, editor: Editor, history: History) -> None:
        PutLink(cause=self.cause, test=self.test, strength=self.strength).edit(editor)


class Unlink(Step):
    """Remove the link between a cause and a test."""

    cause: Name
    test: Name

    def take(self, session: Session, editor: Editor, history: History) -> None:
        RemoveLink(cause=self.cause, test=self.test).edit(editor)


def link_to_symptom(editor: Editor, session: Session, cause: Cause) -> None:
    editor.link(cause, editor.model.tests[session.started.symptom.test], inferred=True)


def add_remedies(editor: Editor, cause: Cause, remedies: tuple[Remedy, ...]) -> None:
    known = {name_key(remedy.name) for remedy in cause.remedies}
    new = (remedy for remedy in remedies if name_key(remedy.name) not in known)
    editor.edit_cause(cause, remedies=(*cause.remedies, *new))
