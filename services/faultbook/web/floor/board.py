"""The board of every equipment type, and the first steps in an empty store."""

from hashlib import sha256

from fastapi import APIRouter, Request, Response

from faultbook.commands.machines import AddMachines
from faultbook.commands.types import CreateType
from faultbook.service.access import AsReader, AsTechnician
from faultbook.web.forms import FromTechnician
from faultbook.web.page import go, page
from faultbook_replay.board import LiveBoard
from faultbook_replay.register import Register
from faultbook_schemas.equipment import stream_of
from faultbook_schemas.values import Entry
from faultbook_schemas.zones import zone_names

router = APIRouter()


@router.get("/")
def board(request: Request, book: AsReader, seen: str = "") -> Response:
    """The board, or 204 if the version `seen` on somebody's screen is still the latest."""
    histories = book.histories()
    # Minutes are shown, so the board changes with the clock as well.
    state = f"{[history.digest for history in histories]} {book.clock():%F %R}"
    version = sha256(state.encode()).hexdigest()[:16]
    if seen == version:
        return Response(status_code=204)
    if not histories:
        return page(request, "floor/welcome.html", zones=zone_names())
    watches: dict[str, LiveBoard] = request.app.state.watches
    boards = [(h, watches.setdefault(h.stream, LiveBoard()).board(h)) for h in histories]
    stopped = [(history, down) for history, board in boards for down in board.stopped]
    # What nobody has taken up comes first, and planned stops last.
    stopped.sort(key=lambda row: (row[1].planned, bool(row[1].sessions), row[1].since))
    return page(
        request,
        "floor/board.html",
        boards=boards,
        stopped=stopped,
        others=[(history, other) for history, board in boards for other in board.other_sessions],
        version=version,
        people=book.people.names(),
    )


@router.get("/new-type")
def new_type_form(request: Request, book: AsTechnician) -> Response:
    return page(request, "floor/new_type.html", zones=zone_names())


@router.post("/new-type")
def add_type(form: FromTechnician) -> Response:
    types = Register[Entry]("equipment type")
    for known in form.book.histories():
        types.put(Entry(id=known.stream, name=known.equipment.name))
    name = form.name("name", types)
    created = CreateType(name=name, timezone=form.optional("timezone"))
    for command in (created, AddMachines(machines=form.lines("machines"))):
        form.run(stream_of(name), command)
    zone = form.book.history(name).equipment.zone
    return go("/", f"{name} is on the board, in {zone} time. Tap Start when a machine has a fault.")
