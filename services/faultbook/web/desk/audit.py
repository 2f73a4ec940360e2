"""Who changed the model, and what differs between two points."""

from datetime import timedelta

from fastapi import APIRouter

from faultbook.web.desk.desk import Desk, shows
from faultbook_replay.audit.blame import blame
from faultbook_replay.audit.changes import model_history
from faultbook_replay.audit.diff import diff

router = APIRouter(prefix="/types/{stream}")


@shows(router, "/history", "auditor")
def history(desk: Desk) -> str:
    found = model_history(desk.history, desk.asked("cause"), desk.asked("test"))
    return desk.draw("history.html", listing=desk.listing(found.changes[::-1]))


@shows(router, "/diff", "auditor")
def difference(desk: Desk) -> str:
    since = desk.asked("since") or desk.history.now - timedelta(weeks=1)
    return desk.draw("diff.html", diff=diff(desk.history, since))


@shows(router, "/blame", "auditor")
def numbers(desk: Desk) -> str:
    found = blame(desk.history, desk.asked("cause"), desk.asked("test"))
    return desk.draw("blame.html", blame=found, listing=desk.listing(found.numbers))
