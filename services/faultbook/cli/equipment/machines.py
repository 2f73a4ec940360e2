"""`faultbook machine`: the register of a type's machines."""

from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, Type, time_or_none
from faultbook.cli.equipment.types import PutAway
from faultbook.cli.from_fields import from_fields, with_fields
from faultbook.cli.invocation import history, run
from faultbook.cli.output import say_done, say_json, say_table
from faultbook.commands.machines import (
    AddMachines,
    BringBackMachine,
    MergeMachines,
    PutAwayMachine,
    RenameMachine,
    SetServiceDates,
    UnmergeMachine,
)
from faultbook.views.formats import stamp


def list_machines(
    ctx: typer.Context,
    equipment_type: Type,
    at: At = None,
    away: PutAway = False,
    as_json: Json = False,
) -> None:
    """List a type's machines, with their service dates.

    Example: faultbook machine list press
    """
    equipment = history(ctx, equipment_type, at).equipment
    machines = sorted(
        equipment.machines.retired() if away else equipment.machines,
        key=lambda machine: machine.name,
    )
    if as_json:
        say_json({"machines": [m.model_dump(exclude={"status", "merged_into"}) for m in machines]})
        return
    say_table(
        ("Machine", "In service from", "Until"),
        (
            (
                m.name,
                stamp(m.in_service_from, equipment.zone),
                stamp(m.in_service_until, equipment.zone),
            )
            for m in machines
        ),
    )


@with_fields(AddMachines, "machine add press P-08 P-09", machines="MACHINE...")
def add(ctx: typer.Context, equipment_type: Type, new: AddMachines, as_json: Json = False) -> None:
    receipt = run(ctx, equipment_type, new)
    say_done(receipt, f"Machines added: {len(receipt.records)}.", as_json)


rename = from_fields(RenameMachine, "It is now called {to}.", 'machine rename press P-09 "Press 9"')
merge = from_fields(
    MergeMachines, "{machine} is now another name of {into}.", "machine merge press P07 P-07"
)
unmerge = from_fields(UnmergeMachine, "{machine} stands alone again.", "machine unmerge press P07")
put_away = from_fields(
    PutAwayMachine,
    "{machine} is put away; `faultbook machine bring-back` undoes that.",
    "machine put-away press TEST",
)
bring_back = from_fields(
    BringBackMachine, "{machine} is in the fleet.", "machine bring-back press TEST"
)


def service(
    ctx: typer.Context,
    equipment_type: Type,
    machine: str,
    start: Annotated[
        str | None, typer.Option("--from", metavar="TIME|none", help="When it joined the fleet.")
    ] = None,
    end: Annotated[
        str | None, typer.Option("--until", metavar="TIME|none", help="When it left.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Set a machine's service dates. Outside them it adds neither uptime nor failures.

    Example: faultbook machine service press P-08 --from 2026-02-01
    """
    zone = history(ctx, equipment_type).equipment.zone
    texts = {"in_service_from": start, "in_service_until": end}
    dates = {field: time_or_none(text, zone) for field, text in texts.items() if text is not None}
    command = SetServiceDates(machine=machine, **dates)
    say_done(run(ctx, equipment_type, command), "Saved.", as_json)
