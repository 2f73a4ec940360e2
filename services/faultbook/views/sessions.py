"""A type's sessions at a glance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from faultbook.views.cells import SessionLink, Styled, state
from faultbook.views.parts import Empty, Part, Row, Table
from faultbook.views.question import Ask, Context, Question
from faultbook_replay.audit.wording import counted
from faultbook_replay.history import History
from faultbook_replay.sessions.listing import SessionSummary, open_sessions, summary
from faultbook_replay.sessions.session import load_session, session_id


@dataclass(frozen=True)
class _Summaries(Sequence[SessionSummary]):
    """Sessions by their numbers. Each is read when it is needed, so a page reads only its own."""

    history: History
    numbers: range

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return _Summaries(self.history, self.numbers[index])
        id = session_id(self.history.stream, self.numbers[index])
        return summary(self.history, load_session(self.history, id))


class OpenSessions(Question):
    """List a type's open sessions.

    Example: faultbook session list press --all
    """

    SLOW = False

    machine: Annotated[str | None, Ask("Only this machine's.", "NAME")] = None
    ended: Annotated[bool, Ask("Ended ones, too.", name="all", terminal_only=True)] = False

    def query(self, context: Context) -> Sequence[SessionSummary]:
        history = context.history
        every = _Summaries(history, range(1, history.equipment.sessions_started + 1))
        found = every if self.ended else open_sessions(history)
        if self.machine is None:
            return found
        name = history.equipment.machines.require(self.machine).name
        return [session for session in found if session.machine == name]

    def printed(self, found: Sequence[SessionSummary], context: Context) -> object:
        return {"sessions": list(found)}

    def view(self, found: Sequence[SessionSummary], context: Context) -> Iterator[Part]:
        yield Table(found[::-1], _row, paged=True, story=True)
        if not found:
            title = "No sessions yet" if self.ended else "No open sessions"
            yield Empty(title, "A technician starts one from the board.")


class EverySession(OpenSessions):
    """List every session."""

    TITLE = "Sessions"
    PURPOSE = "Every time that somebody looked for a fault, newest first."
    SLOW = True

    ended: bool = True


def _row(session: SessionSummary) -> Row:
    return {
        "Session": SessionLink(session.session),
        "Started": session.started,
        "Machine": Styled(session.machine, "brief"),
        "Symptom": session.symptom,
        "State": state(session.state),
        "Cause": " and ".join(session.confirmed),
        "Ran": Styled(counted(session.tests_run, "test"), "figure"),
        "Took": session.ended - session.started if session.ended else None,
    }
