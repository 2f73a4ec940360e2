"""Reverting a change and rolling a model back, each after a preview."""

from fastapi import APIRouter, Request, Response

from faultbook.commands.restoring import Revert, Rollback
from faultbook.views.changes import point_words
from faultbook.views.question import Context
from faultbook.views.restoring import PreviewRevert, PreviewRollback
from faultbook.web.desk.desk import Desk, at_length, back, shows
from faultbook.web.forms import Form, FromExpert

router = APIRouter(prefix="/types/{stream}")


@shows(router, "/revert", "expert")
def revert_sheet(desk: Desk) -> str:
    return _sheet(desk, "revert", PreviewRevert(position=desk.form.position("position")))


@shows(router, "/rollback", "expert")
def rollback_sheet(desk: Desk) -> str:
    return _sheet(desk, "rollback", PreviewRollback(point=desk.form.text("position")))


def _sheet(desk: Desk, action: str, preview: PreviewRevert | PreviewRollback) -> str:
    found = preview.query(desk.context)
    parts, point = preview.view(found, desk.context), point_words(desk.context, found.point)
    return desk.draw("restore.html", action=action, found=found, parts=parts, point=point)


@router.post("/revert")
async def revert(request: Request, form: FromExpert, stream: str) -> Response:
    return back(form, await at_length(request, form, _revert, stream))


@router.post("/rollback")
async def rollback(request: Request, form: FromExpert, stream: str) -> Response:
    return back(form, await at_length(request, form, _rollback, stream))


def _revert(form: Form, stream: str) -> str:
    command = Revert(position=form.position("position"), reason=form.optional("reason"))
    return form.notice(stream, command, "The change is reverted.")


def _rollback(form: Form, stream: str) -> str:
    point = form.position("position")
    command = Rollback(point=point, reason=form.optional("reason"), seen=form.seen)
    then = point_words(Context(form.book, form.book.history(stream)), point)
    return form.notice(stream, command, f"The model is rolled back to {then}.")
