"""What the figures rest on: a type's outages, its machines and its settings."""

from fastapi import APIRouter, Response

from faultbook.commands.machines import (
    AddMachines,
    BringBackMachine,
    MergeMachines,
    PutAwayMachine,
    RenameMachine,
)
from faultbook.commands.outages import CorrectOutage, VoidOutage
from faultbook.commands.settings import Configure
from faultbook.commands.types import BringBackType, PutAwayType
from faultbook.web.desk.desk import Desk, back, shows
from faultbook.web.forms import FromExpert
from faultbook_replay.reliability.breakdowns import Breakdowns
from faultbook_replay.reliability.listing import outage_lines
from faultbook_schemas.refusal import NotFound
from faultbook_schemas.working_hours import parse_hours, parse_since
from faultbook_schemas.zones import zone_names

router = APIRouter(prefix="/types/{stream}")


@shows(router, "/outages", "auditor")
def outages(desk: Desk) -> str:
    asked = map(desk.asked, ("from", "to", "machine"))
    lines = outage_lines(Breakdowns(desk.history), *asked)
    return desk.draw("outages.html", listing=desk.listing(lines[::-1]))


@shows(router, "/outage", "expert")
def outage_sheet(desk: Desk) -> str:
    id = desk.form.position("id")
    for line in outage_lines(Breakdowns(desk.history), machine=desk.form.text("machine")):
        if line.id == id:
            return desk.draw("outage.html", outage=line)
    raise NotFound(f"That machine has no outage {id}; look at the list again.")


@router.post("/outage/correct")
def correct_outage(form: FromExpert, stream: str) -> Response:
    history = form.book.history(stream)
    # The form shows whole minutes, so a time that was left alone must not be sent back rounded.
    times = {
        end: form.time(end, history)
        for end in ("down", "up")
        if form.optional(end) != form.optional(f"shown_{end}")
    }
    id, planned = form.position("outage"), bool(form.optional("planned"))
    form.run(
        stream, CorrectOutage(outage=id, planned=planned, reason=form.optional("reason"), **times)
    )
    return back(form, f"Outage {id} is corrected.")


@router.post("/outage/void")
def void_outage(form: FromExpert, stream: str) -> Response:
    id = form.position("outage")
    form.run(stream, VoidOutage(outage=id, reason=form.optional("reason")))
    return back(form, f"Outage {id} no longer counts. Correcting it brings it back.")


@shows(router, "/machines", "reader")
def machines(desk: Desk) -> str:
    rows = sorted(desk.history.equipment.machines, key=lambda machine: machine.name.casefold())
    put_away = desk.history.equipment.machines.retired()
    return desk.draw("machines.html", rows=rows, put_away=put_away, zones=zone_names())


@router.post("/machines/add")
def add_machines(form: FromExpert, stream: str) -> Response:
    form.run(form.book.history(stream).stream, AddMachines(machines=form.lines("machines")))
    return back(form, "The machines are in the register.")


@router.post("/machines/rename")
def rename_machine(form: FromExpert, stream: str) -> Response:
    form.run(stream, RenameMachine(machine=form.text("name"), to=form.text("new_name")))
    return back(form, "Renamed. Factory systems may go on using the old name.")


@router.post("/machines/merge")
def merge_machines(form: FromExpert, stream: str) -> Response:
    command = MergeMachines(machine=form.text("name"), into=form.text("into"))
    form.run(stream, command)
    return back(form, f"{command.machine} is merged; `faultbook machine unmerge` takes that back.")


@router.post("/machines/put-away")
def put_machine_away(form: FromExpert, stream: str) -> Response:
    form.run(stream, PutAwayMachine(machine=form.text("stray")))
    return back(form, "The machine is put away, and its outages no longer count.")


@router.post("/machines/bring-back")
def bring_machine_back(form: FromExpert, stream: str) -> Response:
    form.run(stream, BringBackMachine(machine=form.text("away")))
    return back(form, "The machine is in the fleet again.")


@router.post("/put-away")
def put_type_away(form: FromExpert, stream: str) -> Response:
    form.run(stream, PutAwayType())
    return back(form, "The equipment type is put away.")


@router.post("/bring-back")
def bring_type_back(form: FromExpert, stream: str) -> Response:
    form.run(stream, BringBackType())
    return back(form, "The equipment type is in use again.")


@router.post("/settings")
def configure(form: FromExpert, stream: str) -> Response:
    since = form.optional("always") or form.optional("hours_from")
    command = Configure(
        timezone=form.optional("timezone"),
        working_hours=tuple(map(parse_hours, form.lines("hours"))),
        hours_from=parse_since(since) if since else None,
        shortest_failure_minutes=form.number("shortest") or None,
        hour_cost=form.number("hour_cost") or None,
    )
    form.run(form.book.history(stream).stream, command)
    return back(form, "The settings are saved.")
