"""`faultbook outage correct` and `void`"""

from typing import Annotated

import typer

from faultbook.cli.arguments import Json, Type
from faultbook.cli.from_fields import from_fields, with_fields
from faultbook.cli.invocation import history, run
from faultbook.cli.output import say_done
from faultbook.commands.outages import CorrectOutage, VoidOutage

OutageId = Annotated[int, typer.Argument(metavar="ID", help="As `outage list` shows it.")]


@with_fields(
    CorrectOutage,
    'outage correct press 4 --up 2026-03-02T07:40 --reason "Marked up late"',
    outage=OutageId,
    planned=Annotated[bool | None, typer.Option("--planned/--failure")],
)
def correct(
    ctx: typer.Context, equipment_type: Type, command: CorrectOutage, as_json: Json = False
) -> None:
    stream = history(ctx, equipment_type).stream
    say_done(run(ctx, stream, command), f"Outage {command.outage} is corrected.", as_json)


void = from_fields(
    VoidOutage, "Outage {outage} is void.", 'outage void press 4 --reason "A test"', outage=OutageId
)
