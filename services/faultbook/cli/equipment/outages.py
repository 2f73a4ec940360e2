"""`faultbook outage list`: what the figures counted and left out."""

from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.output import clock, say, say_json, say_table
from faultbook.cli.replay.periods import End, Start, read_breakdowns
from faultbook_replay.reliability.listing import outage_lines, stray_ups
from faultbook_replay.reliability.wording import number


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
