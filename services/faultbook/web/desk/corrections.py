"""Putting a confirmed repair right."""

from fastapi import APIRouter, Response

from faultbook.commands.corrections import CorrectRepair
from faultbook.web.desk.desk import back
from faultbook.web.forms import FromExpert
from faultbook_replay.sessions.session import stream_of_session

router = APIRouter()


@router.post("/sessions/{id}/correct")
def correct(form: FromExpert, id: str) -> Response:
    causes = tuple(form.all("cause"))
    command = CorrectRepair(session=id, causes=causes, reason=form.optional("reason"))
    form.run(stream_of_session(id), command)
    return back(form, "The repair is corrected." if causes else "The repair is withdrawn.")
