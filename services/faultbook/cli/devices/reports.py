"""What the log says about devices: `device list`, `device show`, `replay rules` and the rest."""

import time
from typing import Annotated

import typer

from faultbook.cli.arguments import At, DeviceName, Json, Type
from faultbook.cli.invocation import history
from faultbook.cli.output import clock, percent, progress, say, say_json, say_table, warn
from faultbook.devices.diagnosing import SECONDS
from faultbook_engines.devices.static import TooLarge
from faultbook_replay.devices import reports
from faultbook_replay.devices.reports import DeviceStatus
from faultbook_replay.devices.rerun import Rerunner
from faultbook_schemas.rules import Strategy

USUAL = ("mbd", "ebl", "static", "ebl:0.9", "ebl:0.6")


def list_devices(
    ctx: typer.Context, equipment_type: Type, at: At = None, as_json: Json = False
) -> None:
    """List a type's devices.

    Example: faultbook device list press
    """
    devices = reports.device_list(history(ctx, equipment_type, at))
    if as_json:
        say_json({"devices": devices})
    else:
        rows = ((d.name, d.components, d.strategy, d.diagnoses) for d in devices)
        say_table(["Device", ">Components", "Strategy", ">Diagnoses"], rows)


def show(
    ctx: typer.Context,
    equipment_type: Type,
    device: DeviceName,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Show a device's components, their confirmed failures, and the readings that it takes.

    Example: faultbook device show press starter
    """
    sheet = reports.device_sheet(history(ctx, equipment_type, at), device)
    if as_json:
        say_json(sheet)
        return
    _show_status(sheet.device)
    say(f"{sheet.description or ''} Readings must be of a steady state.\n".lstrip())
    parts = ((c.name, c.part, c.cause, f"{c.failures:g}") for c in sheet.components)
    say_table(["Component", "Part", "Cause", ">Failures"], parts)
    say()
    nets = ((net.name, net.tag, net.takes, net.unit) for net in sheet.usually_read)
    say_table(["Reading", "Tag", "Takes", "Unit"], nets)


def rules(
    ctx: typer.Context,
    equipment_type: Type,
    device: DeviceName,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Show the rules that a device has learned, each with what taught it and its hits.

    Example: faultbook replay rules press starter
    """
    report = reports.rule_report(history(ctx, equipment_type, at), device)
    if as_json:
        say_json(report)
        return
    _show_status(report.device)
    for kind, lines in (("p-rule", report.p_rules), ("d-rule", report.d_rules)):
        say()
        rows = ((line.hits, line.taught_by, line.text) for line in lines)
        say_table([">Hits", ">Taught by", f"{len(lines)} {kind}{'s' * (len(lines) != 1)}"], rows)


def diagnoses(
    ctx: typer.Context,
    equipment_type: Type,
    device: DeviceName,
    latest: Annotated[int, typer.Option(min=1, max=100_000, help="How many to show.")] = 20,
    at: At = None,
    as_json: Json = False,
) -> None:
    """List a device's latest diagnoses.

    Example: faultbook replay diagnoses press starter
    """
    past = history(ctx, equipment_type, at)
    found = reports.past_diagnoses(past, device, latest)
    if as_json:
        say_json({"diagnoses": found})
        return
    rows = (
        (
            d.position,
            clock(d.time, past.equipment.zone),
            d.route,
            f"{d.count:,}{'' if d.complete else '?'}",
            (" + ".join(d.leading[0].components) or "(healthy)") if d.leading else None,
        )
        for d in found
    )
    say_table([">Position", "Time", "From", ">Candidates", "Likeliest"], rows)


def strategies(
    ctx: typer.Context,
    equipment_type: Type,
    device: DeviceName,
    strategy: Annotated[
        list[str] | None, typer.Option(help=f"May be repeated; by default {', '.join(USUAL)}.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=0.001, help="The time for each search.")] = SECONDS,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Run a device's recorded readings again under other strategies, for accuracy and cost.

    Example: faultbook replay strategies press starter --strategy mbd --strategy ebl:0.8
    """
    chosen = [Strategy.parse(name) for name in strategy or USUAL]
    rerunner = Rerunner.of(history(ctx, equipment_type, at), device, time.thread_time, seconds)
    results = []
    for one in progress(chosen, "Running again"):
        try:
            results.append(rerunner.under(one))
        except TooLarge as refusal:
            if strategy:
                raise
            warn(str(refusal))
    if as_json:
        say_json({"strategies": results})
        return
    say(f"Diagnoses run again from an empty cache: {len(rerunner.problems):,}")
    rows = (
        (
            r.strategy,
            percent(r.accuracy),
            r.unchecked,
            f"{r.seconds * 1000:,.1f}",
            r.p_rules,
            r.d_rules,
        )
        for r in results
    )
    say_table(["Strategy", ">Accuracy", ">Unchecked", ">CPU ms", ">p-rules", ">d-rules"], rows)


def _show_status(device: DeviceStatus) -> None:
    say(
        f"{device.name}, version {device.version}: {device.strategy}, {device.diagnoses} diagnosed."
    )
    if device.strategy.startswith("EBL("):
        switch = "on" if device.learning else "off"
        say(f"Errors: {device.errors} in {device.problems} checked. Learning is {switch}.")
    for found in device.uncovered_repairs:
        causes = ", ".join(found.causes)
        say(f"No candidate of diagnosis {found.diagnosis} covered {causes} in {found.session}.")
