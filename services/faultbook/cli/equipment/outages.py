"""`faultbook outage`: what the figures counted and left out, and putting it right."""

from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, Reason, Type
from faultbook.cli.invocation import history, run
from faultbook.cli.output import clock, say, say_done, say_json, say_table
from faultbook.cli.replay.periods import End, Start, read_breakdowns
from faultbook.commands.outages import CorrectOutage, VoidOutage
from faultbook_replay.reliability.listing import outage_lines, stray_ups
from faultbook_replay.reliability.wording import number
from faultbook_schemas.times import parse_time

OutageId = Annotated[int, typer.Argument(metavar="ID", help="As `outage list` shows it.")]
Time = Annotated[str | None, typer.Option(metavar="TIME")]


def list_outages(
    ctx: typer.Context,
    equipment_type: Type,
    start: Start = None,
    end: End = None,
    machine: Annotated[str | None, typer.Option(help="Only this machine's.")] = None,
    at: At = None,
    as_json: Json = False,
) -> None:
    """List a period's outages, each with what it adds to the figures or why it is left out.

    Example: faultbook outage list press --from 2026-03-01 --to 2026-04-01
    """
    breakdowns = read_breakdowns(ctx, equipment_type, at)
    lines = outage_lines(breakdowns, start, end, machine)
    strays = stray_ups(breakdowns, start, end, machine)
    if as_json:
        say_json({"outages": lines, "stray_ups": strays, "basis": breakdowns.basis})
        return
    say_table(
        (">Id", "Machine", "Down", "Up", "Reason", "Cause", "Counts as", ">Hours", "Notes"),
        (
            (
                line.id,
                line.machine,
                clock(line.down),
                clock(line.up) or line.state,
                line.reason,
                line.cause or " and ".join(line.confirmed_causes) or None,
                line.counts_as,
                number(line.downtime_hours, 2),
                "; ".join(line.notes),
            )
            for line in lines
        ),
    )
    if strays:
        say("\nUps that closed no outage, and add to no figure:\n")
        say_table((">Id", "Machine", "Time"), ((u.id, u.machine, clock(u.time)) for u in strays))


def correct(
    ctx: typer.Context,
    equipment_type: Type,
    outage: OutageId,
    down: Time = None,
    up: Time = None,
    planned: Annotated[bool | None, typer.Option("--planned/--failure")] = None,
    reason: Reason = None,
    as_json: Json = False,
) -> None:
    """Correct an outage's times or kind, or bring back one that was voided.

    Example: faultbook outage correct press 4 --up 2026-03-02T07:40 --reason "Marked up late"
    """
    zone = history(ctx, equipment_type).equipment.zone
    start, end = (None if time is None else parse_time(time, zone) for time in (down, up))
    command = CorrectOutage(outage=outage, down=start, up=end, planned=planned, reason=reason)
    say_done(run(ctx, equipment_type, command), f"Outage {outage} is corrected.", as_json)


def void(
    ctx: typer.Context,
    equipment_type: Type,
    outage: OutageId,
    reason: Reason = None,
    as_json: Json = False,
) -> None:
    """Say that an outage, or an up that closed none, never happened.

    Example: faultbook outage void press 4 --reason "A test of the feed"
    """
    command = VoidOutage(outage=outage, reason=reason)
    say_done(run(ctx, equipment_type, command), f"Outage {outage} is void.", as_json)
