"""The steps of a session. Each runs its command and goes back to the screen."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, Response

from faultbook.commands import repairs, session_edits, session_steps
from faultbook.commands.breakdowns import MarkUp
from faultbook.commands.sessions import Step
from faultbook.web.floor.machines import outage_of
from faultbook.web.floor.session import opened
from faultbook.web.forms import Form, FromTechnician
from faultbook.web.page import go
from faultbook.web.words import url
from faultbook_replay.model.model import Model
from faultbook_replay.sessions.session import stream_of_session
from faultbook_schemas.knowledge import Remedy

router = APIRouter(prefix="/sessions/{id}")


@router.post("/observe")
def observe(form: FromTechnician, id: str) -> Response:
    test, outcome = form.text("test"), form.text("outcome")
    return _take(form, session_steps.Observe(session=id, test=test, outcome=outcome))


@router.post("/skip")
def skip(form: FromTechnician, id: str) -> Response:
    return _take(form, session_steps.Skip(session=id, test=form.text("test")))


@router.post("/retract")
def retract(form: FromTechnician, id: str) -> Response:
    return _take(form, session_steps.Retract(session=id, test=form.text("test")))


@router.post("/undo")
def undo(form: FromTechnician, id: str) -> Response:
    return _take(form, session_steps.Undo(session=id, step=form.position("step")))


@router.post("/select-test")
def select_test(form: FromTechnician, id: str) -> Response:
    return _take(form, session_steps.SelectTest(session=id, test=form.text("test")))


@router.post("/rule-out")
def rule_out(form: FromTechnician, id: str) -> Response:
    return _take(form, repairs.RuleOut(session=id, cause=form.text("cause")))


@router.post("/add/note")
def add_note(form: FromTechnician, id: str) -> Response:
    return _take(form, session_steps.LeaveNote(session=id, text=form.text("note")), "Note saved.")


@router.post("/add/cause")
def add_cause(form: FromTechnician, id: str) -> Response:
    name, remedy = form.name("name", _model(form, id).causes), form.optional("remedy")
    remedies = (Remedy(name=remedy, **_effort(form)),) if remedy else ()
    step = session_edits.AddCause(session=id, name=name, remedies=remedies)
    return _take(form, step, f"“{name}” is now among the causes.")


@router.post("/add/test")
def add_test(form: FromTechnician, id: str) -> Response:
    model = _model(form, id)
    name, cause = form.name("name", model.tests), form.name("cause", model.causes)
    texts = {field: form.optional(field) for field in ("strength", "instructions", "warning")}
    step = session_edits.AddTest(
        session=id, name=name, cause=cause, **_effort(form), **texts, **_scale(form)
    )
    _add_if_new(form, id, [cause])
    return _take(form, step)


@router.post("/add/link")
def add_link(form: FromTechnician, id: str) -> Response:
    fields = {field: form.text(field) for field in ("cause", "test", "strength")}
    return _take(form, session_edits.AddLink(session=id, **fields), "Link saved.")


@router.post("/unlink")
def unlink(form: FromTechnician, id: str) -> Response:
    step = session_edits.Unlink(session=id, cause=form.text("cause"), test=form.text("test"))
    return _take(form, step, f"“{step.cause}” is no longer linked to “{step.test}”.")


@router.post("/not-fixed")
def not_fixed(form: FromTechnician, id: str) -> Response:
    cause = form.name("cause", _model(form, id).causes)
    step = repairs.FailRepair(session=id, cause=cause, remedy=_remedy(form))
    _add_if_new(form, id, [cause])
    return _take(form, step)


@router.post("/repair")
def repair(form: FromTechnician, id: str) -> Response:
    fields = ["cause", "second_cause"] if form.optional("second_cause") else ["cause"]
    causes = tuple(form.name(field, _model(form, id).causes) for field in fields)
    step = repairs.ConfirmRepair(session=id, causes=causes, remedy=_remedy(form))
    _add_if_new(form, id, causes)
    response = _take(form, step)
    if form.optional("running"):
        at = opened(form.book, id)
        machine = at.history.equipment.machines[at.session.started.machine].name
        outage = outage_of(at.history, machine)
        if outage and outage.id == form.position("running"):
            form.run(at.history.stream, MarkUp(machine=machine, time=form.when(at.history)))
    return response


@router.post("/close")
def close(form: FromTechnician, id: str) -> Response:
    return _take(form, repairs.Close(session=id, abandoned=form.text("reason") == "abandoned"))


def _take(form: Form, step: Step, notice: str = "") -> Response:
    form.run(stream_of_session(step.session), step)
    return go(url("sessions", step.session), notice)


def _model(form: Form, id: str) -> Model:
    return form.book.history(stream_of_session(id)).model


def _add_if_new(form: Form, id: str, causes: Sequence[str]) -> None:
    for n, name in enumerate(causes):
        if not _model(form, id).causes.find(name):
            form.run(stream_of_session(id), session_edits.AddCause(session=id, name=name), str(n))


def _remedy(form: Form) -> str | None:
    return form.optional("other_remedy") or form.optional("remedy")


def _effort(form: Form) -> dict[str, Any]:
    return {field: form.number(field) for field in ("minutes", "cost")}


def _scale(form: Form) -> dict[str, Any]:
    if limits := form.limits():
        return {"limits": limits}
    if abnormal := form.optional("abnormal"):
        words = filter(str.strip, abnormal.split(","))
        return {"outcomes": (form.optional("normal") or "normal", *words)}
    return {}
