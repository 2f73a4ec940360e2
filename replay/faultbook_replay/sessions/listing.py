"""Sessions at a glance."""

from datetime import datetime

from faultbook_engines.reliability.periods import Period
from faultbook_replay.history import History
from faultbook_replay.sessions.session import Session, all_sessions, load_session
from faultbook_schemas.events.session import AdviceShown, SessionStarted
from faultbook_schemas.values import Frozen


class SessionSummary(Frozen):
    session: str
    machine: str
    symptom: str
    state: str
    started: datetime
    ended: datetime | None
    holder: str | None
    tests_run: int
    confirmed: tuple[str, ...]
    remedies: tuple[str, ...]
    actors: tuple[str, ...]
    """Everybody who took a step in it, in order."""


def summary(history: History, session: Session) -> SessionSummary:
    fixes = session.case.fixes if session.case else ()
    # Advice is recorded under whoever looks at a session, and looking is no work on it.
    steps = (event for event in session.events if not isinstance(event.data, AdviceShown))
    return SessionSummary(
        session=session.id,
        machine=history.equipment.machines[session.started.machine].name,
        symptom=history.model.tests[session.started.symptom.test].name,
        state=session.state,
        started=session.events[0].time,
        ended=session.ended,
        holder=session.holder,
        tests_run=len(session.observations),
        confirmed=tuple(history.model.causes[fix.cause].name for fix in fixes),
        remedies=tuple(fix.remedy for fix in fixes if fix.remedy),
        actors=tuple(dict.fromkeys(event.actor for event in steps if event.actor)),
    )


def open_sessions(history: History) -> list[SessionSummary]:
    return [summary(history, load_session(history, id)) for id in history.equipment.open_sessions]


def sessions_started(
    history: History, period: Period, machine: str | None, symptom: str | None
) -> list[str]:
    """The ids of the sessions that began in a period, perhaps on one machine or symptom."""
    machines, tests = history.equipment.machines, history.model.tests
    on = machine and machines.require(machine).id
    opened_by = symptom and (tests.known_as(symptom) or tests.require(symptom)).id
    return [
        start.session or ""
        for start in history.events(SessionStarted)
        if period.holds(start.time)
        and on in (None, machines.today(start.data.machine))
        and opened_by in (None, tests.today(start.data.symptom.test))
    ]


def every_session(history: History) -> list[SessionSummary]:
    return [summary(history, session) for session in all_sessions(history)]
