"""`faultbook machine down` and `up`, for plants with no feed."""

from typing import Annotated

import typer

from faultbook.cli.arguments import Json, Type
from faultbook.cli.from_fields import with_fields
from faultbook.cli.invocation import invocation, run
from faultbook.cli.output import say_done, warn
from faultbook.cli.sessions.steps import mention_if_new
from faultbook.commands.breakdowns import MarkDown, MarkUp
from faultbook_replay.reliability.outages import outage_by_name
from faultbook_schemas.numerals import read_number
from faultbook_schemas.values import name_key


def _tags_of(
    reading: Annotated[
        list[str] | None,
        typer.Option(metavar="TAG=VALUE", help="A tag of the controller; repeat it for each."),
    ] = None,
) -> dict[str, object] | None:
    tags: dict[str, object] = {}
    for tag, _, value in (text.partition("=") for text in reading or ()):
        if not value.strip():
            raise typer.BadParameter(f"give {tag!r} its value, as in --reading Pressure=92")
        state = {"true": True, "on": True, "false": False, "off": False}.get(name_key(value))
        tags[tag] = next(v for v in (state, read_number(value), value) if v is not None)
    return tags or None


@with_fields(
    MarkDown,
    "machine down press P-07 --time 2026-03-02T06:15 --alarm E101",
    alarms=Annotated[
        list[str] | None,
        typer.Option("--alarm", metavar="CODE", help="An alarm that is on; repeat it for each."),
    ],
    readings=_tags_of,
)
def down(ctx: typer.Context, equipment_type: Type, mark: MarkDown, as_json: Json = False) -> None:
    before = invocation(ctx).book.history_or_empty(equipment_type)
    say_done(run(ctx, equipment_type, mark), f"{mark.machine} is down.", as_json)
    mention_if_new(before.equipment.machines, mark.machine)
    if outage_by_name(before, mark.machine, mark.time):
        warn("It was already down then, so that outage goes on.")
    if not outage_by_name(invocation(ctx).book.history(equipment_type), mark.machine):
        warn("A later up is on record and ends this outage, so the machine counts as running now.")


@with_fields(MarkUp, "machine up press P-07")
def up(ctx: typer.Context, equipment_type: Type, mark: MarkUp, as_json: Json = False) -> None:
    before = invocation(ctx).book.history_or_empty(equipment_type)
    say_done(run(ctx, equipment_type, mark), f"{mark.machine} is up.", as_json)
    mention_if_new(before.equipment.machines, mark.machine)
    if not outage_by_name(before, mark.machine, mark.time):
        warn("It was not down then, so no outage ends; `machine down --time` can backdate one.")
