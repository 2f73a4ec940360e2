"""`faultbook downtime import`: an outage table, as a maintenance system exports it."""

from datetime import datetime, tzinfo
from functools import partial
from typing import Annotated

import typer

from faultbook.cli.arguments import DryRun, Json, Type
from faultbook.cli.from_fields import with_fields
from faultbook.cli.imports import tables as shared
from faultbook.cli.invocation import invocation
from faultbook.cli.output import progress, say, say_table
from faultbook.importers.downtime.importing import DowntimePlan, plan_downtime_import
from faultbook.importers.downtime.mapping import OutageMapping
from faultbook_schemas.zones import zone_named


@with_fields(
    OutageMapping,
    "downtime import press stops.xlsx --planned Cleaning --timezone Europe/Berlin",
    **shared.columns(OutageMapping),
    seed_priors=Annotated[
        bool | None,
        typer.Option("--seed-priors/--no-seed-priors", help="Causes teach, unless you say no."),
    ],
    machine_name="NAME",
    down_state="STATE",
    planned="REASON",
    only="COL=VALUE",
    skip="COL=VALUE",
    timezone="ZONE",
)
def import_(
    ctx: typer.Context,
    equipment_type: Type,
    asked: OutageMapping,
    file: shared.File,
    fresh: shared.Fresh = False,
    strict: shared.Strict = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Import outages from a CSV, TSV, Excel or JSON Lines table.

    Obvious columns are recognised, and what you give is remembered for the next table with the same
    columns. Rows that are already known add nothing, so exports may overlap.
    """
    history = invocation(ctx).book.history_or_empty(equipment_type)
    plan = plan_downtime_import(history, file, asked, fresh=fresh, progress=progress)
    preview = [outage._asdict() for outage in plan.outages[: shared.PREVIEW]]
    shown = partial(_say_preview, plan)
    shared.carry_out(ctx, equipment_type, plan, preview, shown, strict, dry_run, as_json)


def _say_preview(plan: DowntimePlan) -> None:
    zone = zone_named(str(plan.table.mapping.get("timezone", "UTC")))
    say(f"\nThe first outages, in {zone}:\n")
    say_table(
        ["Machine", "Down", "Up", "Planned", "Reason"],
        (
            (
                o.machine,
                _when(o.down, zone),
                _when(o.up, zone),
                "yes" if o.planned else "",
                o.reason,
            )
            for o in plan.outages[: shared.PREVIEW]
        ),
    )
    say()


def _when(time: datetime | None, zone: tzinfo) -> str:
    """A time with its month as a word, so that a wrong date order shows."""
    return f"{time.astimezone(zone):%d %b %Y %H:%M:%S}" if time else "still down"
