"""Sessions at a glance."""

from datetime import datetime

from faultbook_replay.history import History
from faultbook_replay.sessions.session import Session, all_sessions, load_session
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


def summary(history: History, session: Session) -> SessionSummary:
    fixes = session.case.fixes if session.case else ()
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
    )


def open_sessions(history: History) -> list[SessionSummary]:
    return [summary(history, load_session(history, id)) for id in history.equipment.open_sessions]


def every_session(history: History) -> list[SessionSummary]:
    return [summary(history, session) for session in all_sessions(history)]
