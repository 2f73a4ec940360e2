"""Accepting a suggested symptom or cause, or passing it over. The cases are then taught again."""

from fastapi import APIRouter, Request, Response

from faultbook.commands.groups import AcceptGroup, PassOverGroup
from faultbook.web.desk.desk import at_length, back
from faultbook.web.forms import Form, FromExpert

router = APIRouter(prefix="/types/{stream}")


@router.post("/suggestions/settle")
async def settle(request: Request, form: FromExpert, stream: str) -> Response:
    return back(form, await at_length(request, form, _settle, stream))


def _settle(form: Form, stream: str) -> str:
    stream, wordings = form.book.history(stream).stream, form.lines("wordings")
    if form.optional("pass_over"):
        passing = form.command(PassOverGroup, wordings=wordings)
        return form.notice(stream, passing, "Passed over. Its cases can still be searched.")
    command = form.command(AcceptGroup, wordings=wordings)
    return form.notice(stream, command, f"These cases now count for “{command.name}”.")
