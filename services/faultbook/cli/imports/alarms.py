"""`faultbook alarms`: tables of alarm texts, and alarm histories."""

import typer

from faultbook.cli.arguments import DryRun, Json, Type
from faultbook.cli.from_fields import with_fields
from faultbook.cli.imports import tables as shared
from faultbook.cli.invocation import invocation
from faultbook.cli.output import progress
from faultbook.importers.alarms.history import HistoryMapping, plan_history_import
from faultbook.importers.alarms.names import NamesMapping, plan_names_import
from faultbook.views.import_plans import alarms_report


@with_fields(NamesMapping, "alarms import-names press alarms.xlsx", **shared.columns(NamesMapping))
def import_names(
    ctx: typer.Context,
    equipment_type: Type,
    asked: NamesMapping,
    file: shared.File,
    fresh: shared.Fresh = False,
    strict: shared.Strict = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Import a table that gives alarm codes and tags their texts."""
    history = invocation(ctx).book.history_or_empty(equipment_type)
    plan = plan_names_import(history, file, asked, fresh=fresh, progress=progress)
    shared.carry_out(
        ctx, equipment_type, plan, plan.preview, alarms_report, strict, dry_run, as_json
    )


@with_fields(
    HistoryMapping,
    "alarms import-history press events.csv --timezone Europe/Berlin",
    **shared.columns(HistoryMapping),
    machine_name="NAME",
    only="COL=VALUE",
    skip="COL=VALUE",
    timezone="ZONE",
)
def import_history(
    ctx: typer.Context,
    equipment_type: Type,
    asked: HistoryMapping,
    file: shared.File,
    fresh: shared.Fresh = False,
    strict: shared.Strict = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Import an alarm history, which gives past cases the alarms around their stops.

    The outages or work orders may be imported before or after it, and exports may overlap.
    """
    history = invocation(ctx).book.history_or_empty(equipment_type)
    plan = plan_history_import(history, file, asked, fresh=fresh, progress=progress)
    shared.carry_out(
        ctx, equipment_type, plan, plan.preview, alarms_report, strict, dry_run, as_json
    )
