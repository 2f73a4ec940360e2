"""`faultbook machine down` and `up`, for plants with no feed."""

import typer

from faultbook.cli.arguments import Json, Type
from faultbook.cli.from_fields import with_fields
from faultbook.cli.invocation import invocation, run
from faultbook.cli.output import say_done, warn
from faultbook.cli.sessions.steps import mention_if_new
from faultbook.commands.breakdowns import MarkDown, MarkUp
from faultbook_replay.reliability.outages import outage_by_name


@with_fields(MarkDown, "machine down press P-07 --time 2026-03-02T06:15")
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
