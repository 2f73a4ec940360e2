"""`faultbook outage correct` and `void`"""

from typing import Annotated

import typer

from faultbook.cli.arguments import Json, Reason, Seen, Type
from faultbook.cli.from_fields import from_fields
from faultbook.cli.invocation import history, run
from faultbook.cli.output import say_done
from faultbook.commands.outages import CorrectOutage, VoidOutage
from faultbook_schemas.times import parse_time

OutageId = Annotated[int, typer.Argument(metavar="ID", help="As `outage list` shows it.")]
Time = Annotated[str | None, typer.Option(metavar="TIME")]


def correct(
    ctx: typer.Context,
    equipment_type: Type,
    outage: OutageId,
    down: Time = None,
    up: Time = None,
    planned: Annotated[bool | None, typer.Option("--planned/--failure")] = None,
    reason: Reason = None,
    seen: Seen = None,
    as_json: Json = False,
) -> None:
    """Correct an outage's times or kind, or bring back one that was voided.

    Example: faultbook outage correct press 4 --up 2026-03-02T07:40 --reason "Marked up late"
    """
    zone = history(ctx, equipment_type).equipment.zone
    start, end = (None if time is None else parse_time(time, zone) for time in (down, up))
    command = CorrectOutage(
        outage=outage, down=start, up=end, planned=planned, reason=reason, seen=seen
    )
    say_done(run(ctx, equipment_type, command), f"Outage {outage} is corrected.", as_json)


void = from_fields(
    VoidOutage, "Outage {outage} is void.", 'outage void press 4 --reason "A test"', outage=OutageId
)
