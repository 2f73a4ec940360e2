"""`faultbook downtime import`: an outage table, as a maintenance system exports it."""

from datetime import datetime, tzinfo
from typing import Annotated

import typer

from faultbook.cli.arguments import DryRun, Json, Type, given
from faultbook.cli.imports import tables as shared
from faultbook.cli.imports.tables import column
from faultbook.cli.invocation import invocation
from faultbook.cli.output import progress, say, say_json, say_table
from faultbook.importers.downtime.importing import (
    DowntimePlan,
    import_downtime,
    plan_downtime_import,
)
from faultbook.importers.downtime.mapping import OutageMapping
from faultbook.importers.tables.quantities import DecimalMark, Unit
from faultbook.importers.tables.times import DateOrder, RepeatedHour
from faultbook_schemas.zones import zone_named

PREVIEW = 10


def import_(
    ctx: typer.Context,
    equipment_type: Type,
    file: shared.File,
    machine: Annotated[list[str] | None, column("The machine; repeat it to join columns.")] = None,
    machine_name: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one machine that the table is about.")
    ] = None,
    down: Annotated[str | None, column("When it stopped.")] = None,
    down_time: Annotated[str | None, column("The time of day, if --down is only a date.")] = None,
    up: Annotated[str | None, column("When it ran again; empty while it is down.")] = None,
    up_time: Annotated[str | None, column("The time of day, if --up is only a date.")] = None,
    duration: Annotated[str | None, column("How long it was down, in place of --up.")] = None,
    duration_unit: Annotated[Unit | None, typer.Option(help="For bare numbers.")] = None,
    state: Annotated[
        str | None, column("A machine's state, which lasts until its next row; in place of --up.")
    ] = None,
    down_state: Annotated[
        list[str] | None, typer.Option(metavar="STATE", help="A state in which a machine is down.")
    ] = None,
    reason: Annotated[str | None, column("Why it stopped, as it was reported.")] = None,
    cause: Annotated[str | None, column("What was found to be wrong.")] = None,
    seed_priors: Annotated[
        bool, typer.Option("--seed-priors", help="Count the past causes towards the priors.")
    ] = False,
    id: Annotated[str | None, column("What identifies an outage from export to export.")] = None,
    planned: Annotated[
        list[str] | None, typer.Option(metavar="REASON", help="A reason that is no failure.")
    ] = None,
    planned_column: Annotated[str | None, column("Says yes or no to being planned.")] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="COL=VALUE", help="Take only such rows; * stands for any text."),
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="COL=VALUE", help="Leave such rows out.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Of times that have no offset.")
    ] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 02/03/2026.")] = None,
    repeated_hour: Annotated[
        RepeatedHour | None, typer.Option(help="For times that came twice as the clocks went back.")
    ] = None,
    decimal: Annotated[DecimalMark | None, typer.Option(help="How to read 1,234.")] = None,
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    ignore: shared.Ignore = None,
    fresh: shared.Fresh = False,
    strict: shared.Strict = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Import outages from a CSV, TSV, Excel or JSON Lines table.

    Obvious columns are recognised, and what you give is remembered for the next table with the same
    columns. Rows that are already known add nothing, so exports may overlap.

    Example: faultbook downtime import press stops.xlsx --planned Cleaning --timezone Europe/Berlin
    """
    asked = OutageMapping(
        **given(**{name: ctx.params[name] for name in OutageMapping.model_fields})
    )
    history = invocation(ctx).book.history_or_empty(equipment_type)
    plan = plan_downtime_import(history, file, asked, fresh=fresh, progress=progress)
    if strict:
        shared.refuse_rejections(file, plan.table)
    batch = None
    if not dry_run:
        batch = import_downtime(invocation(ctx).writer, equipment_type, plan, progress)
    shared.warn_of(plan.table)
    if as_json:
        preview = [outage._asdict() for outage in plan.outages[:PREVIEW]]
        news = {"new_machines": plan.new_machines, "new_causes": plan.new_causes}
        say_json(
            {"import": batch, "dry_run": dry_run, **dict(plan.table), **news, "preview": preview}
        )
        return
    shared.say_account(file, plan.table)
    if dry_run and plan.outages:
        _say_preview(plan)
    shared.say_names("New machines", plan.new_machines)
    shared.say_names("New causes", plan.new_causes)
    if plan.past_causes is not None:
        say(f"{plan.past_causes.total():,} past failures count towards the priors.")
    shared.say_outcome(history.stream, batch, dry_run)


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
            for o in plan.outages[:PREVIEW]
        ),
    )
    say()


def _when(time: datetime | None, zone: tzinfo) -> str:
    """A time with its month as a word, so that a wrong date order shows."""
    return f"{time.astimezone(zone):%d %b %Y %H:%M:%S}" if time else "still down"
