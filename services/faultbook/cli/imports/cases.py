"""`faultbook cases import`: work orders, as a maintenance system exports them."""

import typer

from faultbook.cli.arguments import DryRun, Json, Type
from faultbook.cli.from_fields import with_fields
from faultbook.cli.imports import tables as shared
from faultbook.cli.invocation import invocation
from faultbook.cli.output import progress
from faultbook.importers.cases.importing import plan_cases_import
from faultbook.importers.cases.mapping import CaseMapping
from faultbook.views.import_plans import PREVIEW, cases_report


@with_fields(
    CaseMapping,
    'cases import press orders.xlsx --problem "Short text" --cause Part',
    **shared.columns(CaseMapping),
    only="COL=VALUE",
    skip="COL=VALUE",
    timezone="ZONE",
)
def import_(
    ctx: typer.Context,
    equipment_type: Type,
    asked: CaseMapping,
    file: shared.File,
    fresh: shared.Fresh = False,
    strict: shared.Strict = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Import work orders, or cases with a column for each finding, from a table.

    All of them can be searched, and those that name a cause teach the model. Rows that are already
    known add nothing, so exports may overlap.
    """
    history = invocation(ctx).book.history_or_empty(equipment_type)
    plan = plan_cases_import(history, file, asked, fresh=fresh, progress=progress)
    preview = [row.order for row in plan.orders[:PREVIEW]]
    shared.carry_out(ctx, equipment_type, plan, preview, cases_report, strict, dry_run, as_json)
