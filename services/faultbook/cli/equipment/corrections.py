"""`faultbook outage correct` and `void`, and a technician's corrections under `machine`"""

from typing import Annotated

import typer

from faultbook.cli.arguments import Json, Type
from faultbook.cli.from_fields import from_fields, with_fields
from faultbook.cli.invocation import history, run
from faultbook.cli.output import say_done
from faultbook.commands.outages import CorrectOutage, VoidOutage
from faultbook.commands.stops import AddStop, CorrectMark, TakeBackMark

OutageId = Annotated[int, typer.Argument(metavar="ID", help="As `outage list` shows it.")]
Planned = Annotated[bool | None, typer.Option("--planned/--failure")]


@with_fields(
    CorrectOutage,
    'outage correct press 4 --up 2026-03-02T07:40 --reason "Marked up late"',
    outage=OutageId,
    planned=Planned,
)
def correct(
    ctx: typer.Context, equipment_type: Type, command: CorrectOutage, as_json: Json = False
) -> None:
    stream = history(ctx, equipment_type).stream
    say_done(run(ctx, stream, command), f"Outage {command.outage} is corrected.", as_json)


void = from_fields(
    VoidOutage, "Outage {outage} is void.", 'outage void press 4 --reason "A test"', outage=OutageId
)

correct_mark = from_fields(
    CorrectMark,
    "The stop of {machine} is corrected.",
    "machine correct-mark press P-07 --down 2026-03-02T05:50",
    planned=Planned,
)
take_back_mark = from_fields(
    TakeBackMark, "That stop of {machine} is taken back.", "machine take-back press P-07"
)
add_stop = from_fields(
    AddStop,
    "The stop of {machine} is on record.",
    "machine add-stop press P-07 2026-03-02T02:10 2026-03-02T02:45",
    down=Annotated[str, typer.Argument(help="When it stopped.")],
    up=Annotated[str, typer.Argument(help="When it ran again.")],
)
