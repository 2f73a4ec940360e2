"""Reverting a change and rolling a model back, each after a preview."""

from fastapi import APIRouter, Request, Response

from faultbook.commands.restoring import Revert, Rollback
from faultbook.web.desk.desk import Desk, at_length, back, shows
from faultbook.web.forms import Form, FromExpert
from faultbook_replay.audit import restoring
from faultbook_replay.audit.diff import stated_changes
from faultbook_schemas.events.model import ModelChange, ModelRestored
from faultbook_schemas.refusal import Clash

router = APIRouter(prefix="/types/{stream}")


@shows(router, "/revert", "expert")
def revert_sheet(desk: Desk) -> str:
    return _preview(desk, "revert", restoring.revert(desk.history, desk.form.position("position")))


@shows(router, "/rollback", "expert")
def rollback_sheet(desk: Desk) -> str:
    point = desk.history.at(desk.form.position("position")).position
    return _preview(desk, "rollback", restoring.rollback(desk.history, point))


def _preview(desk: Desk, action: str, restored: ModelRestored | None) -> str:
    now, then = desk.history.model, desk.history.model.fork()
    if restored:
        then.take(restored)
    return desk.draw("restore.html", action=action, changes=stated_changes(now, then))


@router.post("/revert")
async def revert(request: Request, form: FromExpert, stream: str) -> Response:
    await at_length(request, form, _revert, stream)
    return back(form, "The change is reverted.")


@router.post("/rollback")
async def rollback(request: Request, form: FromExpert, stream: str) -> Response:
    await at_length(request, form, _rollback, stream)
    return back(form, f"The model is rolled back to position {form.position('position')}.")


def _revert(form: Form, stream: str) -> None:
    form.run(stream, Revert(position=form.position("position"), reason=form.optional("reason")))


def _rollback(form: Form, stream: str) -> None:
    command = Rollback(point=form.position("position"), reason=form.optional("reason"))
    unseen = form.book.history(stream).events(ModelChange, after=form.position("shown"))
    if any(event.request != form.request("Rollback") for event in unseen):
        raise Clash("The model has changed since you looked, and that would be lost; look again.")
    form.run(stream, command)
