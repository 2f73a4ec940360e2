"""Past sessions and their transcripts."""

from fastapi import APIRouter

from faultbook.web.desk.desk import Desk, shows
from faultbook_replay.audit.transcript import transcript
from faultbook_replay.sessions.listing import summary
from faultbook_replay.sessions.session import load_session, session_id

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
