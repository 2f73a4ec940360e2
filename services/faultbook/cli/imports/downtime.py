"""`faultbook downtime import`: an outage table, as a maintenance system exports it."""

from typing import Annotated

import typer

from faultbook.cli.arguments import DryRun, Json, Type
from faultbook.cli.from_fields import with_fields
from faultbook.cli.imports import tables as shared
from faultbook.cli.invocation import invocation
from faultbook.cli.output import progress
from faultbook.importers.downtime.importing import plan_downtime_import
from faultbook.importers.downtime.mapping import OutageMapping
from faultbook.views.import_plans import PREVIEW, outages_report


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
    preview = [outage._asdict() for outage in plan.outages[:PREVIEW]]
    shared.carry_out(ctx, equipment_type, plan, preview, outages_report, strict, dry_run, as_json)
