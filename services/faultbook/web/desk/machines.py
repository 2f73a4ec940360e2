"""The register of machines: adding, renaming, dating, merging and putting away."""

from fastapi import APIRouter, Response

from faultbook.commands import machines
from faultbook.views.parts import Table
from faultbook.views.retired import retired_row
from faultbook.web.desk.desk import Desk, carry_out, shows
from faultbook.web.forms import FromExpert
from faultbook_replay.audit.retired import retired
from faultbook_schemas.working_hours import date_runs
from faultbook_schemas.zones import zone_names

router = APIRouter(prefix="/types/{stream}")


@shows(router, "/machines", "reader")
def register(desk: Desk) -> str:
    equipment = desk.history.equipment
    gone = [entry for entry in retired(desk.history) if entry.kind == "machine"]
    return desk.draw(
        "machines.html",
        rows=sorted(equipment.machines, key=lambda machine: machine.name.casefold()),
        gone=Table(gone, lambda entry: {**retired_row(entry), "Kind": None}, story=True),
        closed=list(date_runs(equipment.settings.closed_dates)),
        zones=zone_names(),
    )


@shows(router, "/edit-machine", "expert")
def one(desk: Desk) -> str:
    machine = desk.history.equipment.machines.require(desk.form.text("name"))
    return desk.draw("edit_machine.html", machine=machine)


@router.post("/machines/add")
def add(form: FromExpert, stream: str) -> Response:
    command = machines.AddMachines(machines=form.lines("machines"))
    return carry_out(form, stream, command, "The machines are in the register.")


@router.post("/machines/rename")
def rename(form: FromExpert, stream: str) -> Response:
    command = form.command(machines.RenameMachine, to=form.text("new_name"))
    done = "Renamed. Factory systems may go on using the old name."
    return carry_out(form, stream, command, done)


@router.post("/machines/service")
def service(form: FromExpert, stream: str) -> Response:
    seen, name = form.book.history(stream, form.seen).equipment, form.text("machine")
    fields = "in_service_from", "in_service_until"
    dates = form.edited_times(seen.machines.require(name), seen.zone, *fields)
    command = machines.SetServiceDates(machine=name, seen=form.seen, **dates)
    return carry_out(form, stream, command, "The service dates are saved.")


@router.post("/machines/merge")
def merge(form: FromExpert, stream: str) -> Response:
    command = form.command(machines.MergeMachines)
    done = f"{command.machine} is merged into {command.into}. You can take that back on this page."
    return carry_out(form, stream, command, done)


@router.post("/machines/unmerge")
def unmerge(form: FromExpert, stream: str) -> Response:
    command = form.command(machines.UnmergeMachine)
    return carry_out(form, stream, command, f"{command.machine} stands alone again.")


@router.post("/machines/put-away")
def put_away(form: FromExpert, stream: str) -> Response:
    command = form.command(machines.PutAwayMachine)
    effect = (
        "It leaves the board, and all its outages leave the figures, past ones too. "
        "For a machine that was sold or scrapped, give the end of its service instead."
    )
    form.confirm(f"Put {command.machine} away?", effect, "Put it away")
    done = "The machine is put away, and its outages no longer count."
    return carry_out(form, stream, command, done)


@router.post("/machines/bring-back")
def bring_back(form: FromExpert, stream: str) -> Response:
    command = form.command(machines.BringBackMachine)
    return carry_out(form, stream, command, "The machine is in the fleet again.")
