"""Past sessions, their transcripts, and putting a confirmed repair right."""

from fastapi import APIRouter, Response

from faultbook.commands.corrections import CorrectRepair
from faultbook.web.desk.desk import Desk, back, shows
from faultbook.web.forms import FromExpert
from faultbook_replay.audit.transcript import transcript
from faultbook_replay.sessions.listing import summary
from faultbook_replay.sessions.session import load_session, session_id, stream_of_session

router = APIRouter()


@shows(router, "/types/{stream}/sessions", "reader")
def sessions(desk: Desk) -> str:
    history = desk.history
    listing = desk.listing(range(history.equipment.sessions_started, 0, -1))
    rows = [
        summary(history, load_session(history, session_id(desk.stream, n))) for n in listing.rows
    ]
    return desk.draw("sessions.html", listing=listing, rows=rows)


@shows(router, "/sessions/{id}/transcript", "auditor")
def session_transcript(desk: Desk) -> str:
    return desk.draw("transcript.html", transcript=transcript(desk.history, desk.frame.parts["id"]))


@router.post("/sessions/{id}/correct")
def correct(form: FromExpert, id: str) -> Response:
    causes = tuple(form.all("cause"))
    command = CorrectRepair(session=id, causes=causes, reason=form.optional("reason"))
    form.run(stream_of_session(id), command)
    return back(form, "The repair is corrected." if causes else "The repair is withdrawn.")
