"""A session in plain words, with the advice as it was recorded and not as it would be today."""

from collections.abc import Iterable, Iterator
from heapq import merge

from faultbook_replay.audit.changes import Stamp
from faultbook_replay.audit.edits import Moment, moments, walk
from faultbook_replay.audit.reasons import Reason, reason_for
from faultbook_replay.audit.wording import NamesAtEvent, event_words
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_replay.model.ranking import RankedCause, RankedTest
from faultbook_replay.sessions.listing import SessionSummary, summary
from faultbook_replay.sessions.session import Session, load_session
from faultbook_schemas.events import session as steps
from faultbook_schemas.events.catalog import FACTS
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.values import Frozen


class RecordedAdvice(Frozen):
    as_of: int
    """The position of the model and the evidence behind the advice."""
    causes: tuple[RankedCause, ...]
    tests: tuple[RankedTest, ...]
    something_else: float | None
    question: str | None
    next_test: str | None
    next_measurement: steps.Measurement | None
    next_repair: str | None
    by_minutes: bool
    minutes_left: float | None
    exact: bool


class Line(Stamp):
    type: str
    words: str
    undone: bool
    cause: str | None = None
    test: str | None = None
    outcome: str | None = None
    reading: float | None = None
    advice: RecordedAdvice | None = None
    """The advice, on a line that gives some. It stands until the next such line."""
    reason: Reason | None = None
    """Why that step was advised."""
    as_advised: bool | None = None
    """On a test's result: whether that was the test which the standing advice asked for."""


class Transcript(SessionSummary):
    """A session, line by line. The summary has today's names; each line has those of its time."""

    lines: tuple[Line, ...]


def transcript(history: History, session_id: str) -> Transcript:
    session = load_session(history, session_id)
    reasons = {
        event.position: reason_for(history, session.id, event.data)
        for event in session.events
        if isinstance(event.data, steps.AdviceShown)
    }
    lines = (
        line.model_copy(update={"reason": reasons.get(line.position)})
        for line in _lines(_moments(history, session), history, session.undone)
    )
    return Transcript(lines=tuple(lines), **dict(summary(history, session)))


def every_line(history: History) -> Iterator[Line]:
    """The lines of all sessions, in log order."""
    undone = {position for e in history.events(steps.StepUndone) for position in e.data.positions}
    kinds = (fact for type, fact in FACTS.items() if type.startswith("faultbook.session."))
    return _lines((m for m in moments(history, *kinds) if m.event.session), history, undone)


def _lines(moments: Iterable[Moment], history: History, undone: set[int]) -> Iterator[Line]:
    zone = history.equipment.zone
    advised: dict[str | None, set[str | None]] = {}
    for moment in moments:
        event, fact = moment.event, moment.event.data
        details = _details(fact, NamesAtEvent(moment.model, history))
        if isinstance(fact, steps.AdviceShown):
            advised[event.session] = {fact.question, fact.next_test}
        elif isinstance(fact, steps.TestObserved) and event.session in advised:
            details["as_advised"] = fact.result.test in advised[event.session]
        words, is_undone = event_words(moment, history), event.position in undone
        yield Line.of(event, zone, type=event.type, words=words, undone=is_undone, **details)


def _details(fact: Fact, names: NamesAtEvent) -> dict[str, object]:
    match fact:
        case steps.AdviceShown():
            return {"advice": _by_name(fact, names)}
        case steps.TestObserved(result=seen) | steps.SessionStarted(symptom=seen):
            name = names.test(seen.test)
            return {"test": name, "outcome": seen.outcome, "reading": seen.reading}
        case steps.TestSelected() | steps.TestSkipped() | steps.ResultRetracted():
            return {"test": names.test(fact.test)}
        case steps.CauseSelected() | steps.RepairFailed() | steps.CauseRuledOut():
            return {"cause": names.cause(fact.cause)}
    return {}


def _moments(history: History, session: Session) -> Iterator[Moment]:
    """A session's events, each with the model of its time, which others may have changed too."""
    before, last = session.events[0].position - 1, session.events[-1].position
    changes = history.upto(last).events(*Model.FOLDS, after=before)
    own = (event for event in session.events if not isinstance(event.data, Model.FOLDS))
    events = merge(changes, own, key=lambda event: event.position)
    return (m for m in walk(history.upto(before).model, events) if m.event.session == session.id)


def _by_name(advice: steps.AdviceShown, names: NamesAtEvent) -> RecordedAdvice:
    return RecordedAdvice(
        causes=tuple(
            RankedCause(name=names.cause(id), probability=p) for id, p in advice.causes.items()
        ),
        tests=tuple(
            RankedTest(name=names.test(id), information=i) for id, i in advice.tests.items()
        ),
        question=advice.question and names.test(advice.question),
        next_test=advice.next_test and names.test(advice.next_test),
        next_measurement=advice.next_measurement,
        next_repair=advice.next_repair and names.cause(advice.next_repair),
        **advice.model_dump(
            include={"as_of", "something_else", "by_minutes", "minutes_left", "exact"}
        ),
    )
