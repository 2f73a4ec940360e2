"""What is done to a machine from the board: start a session, mark it down, mark it running."""

from datetime import datetime

from fastapi import APIRouter, Request, Response

from faultbook.commands.breakdowns import MarkDown, MarkUp
from faultbook.commands.session_steps import Resume
from faultbook.commands.sessions import StartSession
from faultbook.service.access import AsTechnician
from faultbook.web.forms import Form, FromTechnician, Question
from faultbook.web.page import go, page
from faultbook.web.words import url
from faultbook_engines.reliability.outages import SAME_BREAKDOWN, Outage
from faultbook_replay.board import works_on
from faultbook_replay.history import History
from faultbook_replay.reliability.outages import events_of, outage_at, outages_of
from faultbook_replay.sessions.session import Session, load_session
from faultbook_schemas.refusal import Clash

router = APIRouter(prefix="/types/{stream}")


@router.get("/start")
def start_form(request: Request, book: AsTechnician, stream: str, machine: str = "") -> Response:
    history = book.history(stream)
    outage = outage_of(history, machine)
    return page(request, "floor/start.html", history=history, machine=machine, outage=outage)


@router.post("/start")
def start(form: FromTechnician, stream: str) -> Response:
    history = form.book.history(stream)
    machine = form.name("machine", history.equipment.machines)
    symptom = form.optional("known") or form.name("symptom", history.model.tests)
    outage = outage_of(history, machine)
    if session := _under_way(history, machine, symptom, outage):
        return _join(form, history, session)
    command = StartSession(
        machine=machine, symptom=symptom, outcome=_outcome(form, history, symptom)
    )
    if form.optional("stopped") and not outage:
        since = _down_since(form, history, machine)
        form.run(stream, MarkDown(machine=machine, symptom=symptom, time=since))
    position = form.run(stream, command)
    return go(url("sessions", form.book.history(stream).event(position).session))


@router.post("/resume")
def resume(form: FromTechnician, stream: str) -> Response:
    history = form.book.history(stream)
    return _join(form, history, load_session(history, form.text("session")))


@router.get("/mark")
def mark_form(request: Request, book: AsTechnician, stream: str, machine: str) -> Response:
    history = book.history(stream)
    name = history.equipment.machines.require(machine).name
    outage = outage_of(history, name)
    return page(request, "floor/mark.html", history=history, machine=name, outage=outage)


@router.post("/down")
def down(form: FromTechnician, stream: str) -> Response:
    history = form.book.history(stream)
    machine = history.equipment.machines.require(form.text("machine")).name
    if not outage_of(history, machine):
        planned, since = bool(form.optional("planned")), _down_since(form, history, machine)
        form.run(stream, MarkDown(machine=machine, planned=planned, time=since))
    return go("/", f"{machine} is marked down.")


@router.post("/up")
def up(form: FromTechnician, stream: str) -> Response:
    history = form.book.history(stream)
    machine = history.equipment.machines.require(form.text("machine")).name
    if outage := outage_of(history, machine):
        if outage.id != form.position("outage"):
            raise Clash(f"{machine} has gone down again since you looked; check the board first.")
        if (time := form.when(history)) < outage.down:
            raise Clash(f"{machine} went down after that time; give a later one.")
        form.run(stream, MarkUp(machine=machine, time=time))
    return go("/", f"{machine} is marked as running.")


def outage_of(history: History, machine: str) -> Outage | None:
    """The outage that the machine of this name is in now."""
    known = history.equipment.machines.find(machine)
    return outage_at(history, known.id, history.now) if known else None


def _down_since(form: Form, history: History, machine: str) -> datetime:
    """A down from before the last up would only stretch that outage, and leave it running."""
    time, known = form.when(history), history.equipment.machines.find(machine)
    if known and not form.was_run(history, MarkDown):
        events, _ = events_of(history, known.id, latest=32)
        ups = [o.up for o in outages_of(events, history).outages if o.up and o.up <= history.now]
        if ups and time < max(ups):
            ran = max(ups).astimezone(history.equipment.zone)
            raise Clash(f"{machine} ran again at {ran:%H:%M on %Y-%m-%d}; give a later time.")
    return time


def _under_way(
    history: History, machine: str, symptom: str, outage: Outage | None
) -> Session | None:
    """Two people who tap Start on one breakdown should meet in one session."""
    machines, tests = history.equipment.machines, history.model.tests
    for id, on in history.equipment.open_sessions.items():
        if machines[on] == machines.find(machine):
            session = load_session(history, id)
            is_recent = session.events[0].time > history.now - SAME_BREAKDOWN
            is_current = works_on(session, outage) if outage else is_recent
            if is_current and tests[session.started.symptom.test] == tests.find(symptom):
                return session
    return None


def _join(form: Form, history: History, session: Session) -> Response:
    actor = form.book.actor
    if actor and actor.id != session.holder and not session.ending:
        form.run(history.stream, Resume(session=session.id))
    return go(url("sessions", session.id))


def _outcome(form: Form, history: History, symptom: str) -> str | None:
    test, outcome = history.model.tests.find(symptom), form.optional("outcome")
    if test and len(test.outcomes) > 2 and not outcome:
        raise Question(f"{test.name}: which way?", "outcome", test.outcomes[1:], form.content)
    return outcome
