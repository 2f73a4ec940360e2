"""`faultbook replay growth` and `cleanup`"""

from collections.abc import Sequence

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.output import clock, say, say_json, say_table
from faultbook.cli.progress import watched
from faultbook_replay.audit.cleanup import cleanup
from faultbook_replay.audit.growth import growth
from faultbook_replay.audit.wording import counted

ROWS = 16


def show_growth(
    ctx: typer.Context, equipment_type: Type, at: At = None, as_json: Json = False
) -> None:
    """Count the steps that built the model against those that used it, and say if it saturates.

    Example: faultbook replay growth press
    """
    found = growth(watched(ctx, equipment_type, at))
    if as_json:
        say_json(found)
        return
    say(found.words)
    say(
        f"It has {counted(found.causes, 'cause')}, {counted(found.tests, 'test')} and "
        f"{counted(found.links, 'link')}, and has learned from {counted(found.repairs, 'repair')}."
    )
    if outside := found.added_outside_sessions:
        say(f"Left out below: {counted(outside, 'addition')} by import or at the desk.")
    if found.sessions:
        every = -(-len(found.sessions) // ROWS)
        say()
        say_table(
            [">Up to session", "Started", ">Building steps", ">Diagnostic steps"],
            (
                (row.number, clock(row.started), row.total_building, row.total_diagnostic)
                for row in reversed(found.sessions[::-every])
            ),
        )


def show_cleanup(
    ctx: typer.Context, equipment_type: Type, at: At = None, as_json: Json = False
) -> None:
    """List likely duplicates, causes that no test tells apart, and what was left open.

    Example: faultbook replay cleanup press
    """
    found = cleanup(watched(ctx, equipment_type, at))
    if as_json:
        say_json(found)
        return
    if found.is_empty:
        say("There is nothing to clean up.")
    _section(
        "Likely duplicates. `model merge` or `machine merge` makes them one.",
        ["Kind", "Name", "May be the same as"],
        [(pair.kind, pair.name, pair.into) for pair in found.duplicates],
    )
    _section(
        "Causes that no test tells apart. Add a test, and link it to some of them.",
        ["Causes", "All show in"],
        [("\n".join(group.causes), "\n".join(group.tests) or None) for group in found.look_alikes],
    )
    _section(
        "Outages that were never closed. `outage correct --up` gives them an end.",
        [">Id", "Machine", "Down", "Reason"],
        [(line.id, line.machine, clock(line.down), line.reason) for line in found.never_closed],
    )
    _section(
        "Outages that count in full, though an up may be missing. `outage correct --up` gives it.",
        [">Id", "Machine", "Down", "Up", "Reason"],
        [(o.id, o.machine, clock(o.down), clock(o.up) or o.state, o.reason) for o in found.overdue],
    )
    _section(
        "Outages dated far before everything else. They count after `outage correct --down`.",
        [">Id", "Machine", "Down", "Reason"],
        [(line.id, line.machine, clock(line.down), line.reason) for line in found.misdated],
    )
    _section(
        "Ups that closed nothing, perhaps from a wrong clock. `outage void` takes them back.",
        [">Id", "Machine", "Time"],
        [(up.id, up.machine, clock(up.time)) for up in found.stray_ups],
    )
    _section(
        "Sessions that were left open. `session repair` or `session close` ends them.",
        ["Session", "Machine", "Symptom", "Last step"],
        [
            (idle.session, idle.machine, idle.symptom, clock(idle.last_step))
            for idle in found.idle_sessions
        ],
    )


def _section(title: str, headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        say(f"{title}\n")
        say_table(headers, rows)
        say()
