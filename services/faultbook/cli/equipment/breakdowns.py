"""`faultbook machine down` and `up`, for plants with no feed."""

from typing import Annotated

import typer

from faultbook.cli.arguments import Json, Seen, Type
from faultbook.cli.invocation import invocation, run
from faultbook.cli.output import say_done, warn
from faultbook.cli.sessions.steps import mention_if_new, time_of
from faultbook.commands.breakdowns import MarkDown, MarkUp
from faultbook_replay.reliability.outages import outage_by_name

Time = Annotated[str | None, typer.Option(metavar="TIME", help="When; by default now.")]


def down(
    ctx: typer.Context,
    equipment_type: Type,
    machine: str,
    time: Time = None,
    symptom: Annotated[str | None, typer.Option(help="What is wrong.")] = None,
    planned: Annotated[bool, typer.Option("--planned", help="It is no failure.")] = False,
    seen: Seen = None,
    as_json: Json = False,
) -> None:
    """Mark a machine as down.

    Example: faultbook machine down press P-07 --time 2026-03-02T06:15
    """
    before = invocation(ctx).book.history_or_empty(equipment_type)
    command = MarkDown(
        machine=machine, time=time_of(time, before), seen=seen, symptom=symptom, planned=planned
    )
    say_done(run(ctx, equipment_type, command), f"{command.machine} is down.", as_json)
    mention_if_new(before.equipment.machines, machine)
    if outage_by_name(before, machine, command.time):
        warn("It was already down then, so that outage goes on.")
    if not outage_by_name(invocation(ctx).book.history(equipment_type), machine):
        warn("A later up is on record and ends this outage, so the machine counts as running now.")


def up(
    ctx: typer.Context,
    equipment_type: Type,
    machine: str,
    time: Time = None,
    seen: Seen = None,
    as_json: Json = False,
) -> None:
    """Mark a machine as running again.

    Example: faultbook machine up press P-07
    """
    before = invocation(ctx).book.history_or_empty(equipment_type)
    command = MarkUp(machine=machine, time=time_of(time, before), seen=seen)
    say_done(run(ctx, equipment_type, command), f"{command.machine} is up.", as_json)
    mention_if_new(before.equipment.machines, machine)
    if not outage_by_name(before, machine, command.time):
        warn("It was not down then, so no outage ends; `machine down --time` can backdate one.")
