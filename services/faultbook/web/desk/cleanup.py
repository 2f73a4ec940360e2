"""One list of what somebody should look at, from the log and from the events that it refused."""

from fastapi import APIRouter, Response

from faultbook.book import Faultbook
from faultbook.ingest.dead_letters import DeadLetter, dead_letters
from faultbook.ingest.inbox import Inbox, has_inbox
from faultbook.store.rejected import clear_rejected, rejected_events
from faultbook.web.desk.desk import Desk, back, shows
from faultbook.web.forms import FromExpert
from faultbook_replay.audit.cleanup import cleanup
from faultbook_schemas.refusal import NotFound, Unavailable

router = APIRouter(prefix="/types/{stream}")


@shows(router, "/cleanup", "auditor")
def to_clean_up(desk: Desk) -> str:
    letters: list[DeadLetter] = []
    unreachable = None
    try:
        letters = _dead_letters(desk.book)
    except (NotFound, Unavailable) as error:
        unreachable = str(error)
    refused = [*rejected_events(desk.book.folder), *letters]
    return desk.draw(
        "cleanup.html",
        found=cleanup(desk.history),
        refused=sorted(refused, key=lambda event: event.time, reverse=True),
        letters=len(letters),
        unreachable=unreachable,
    )


@router.post("/cleanup/clear")
def clear(form: FromExpert) -> Response:
    clear_rejected(form.book.folder)
    return back(form, "The list of rejected events is cleared.")


def _dead_letters(book: Faultbook) -> list[DeadLetter]:
    if not has_inbox(book):
        return []
    with Inbox(book) as inbox:
        return dead_letters(inbox)
