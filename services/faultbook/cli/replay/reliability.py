"""`faultbook replay reliability`."""

from typing import Annotated, Literal

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.output import say, say_json, say_table
from faultbook.cli.replay.periods import End, Start, read_breakdowns, warn_of
from faultbook_replay.reliability import tables
from faultbook_replay.reliability.summary import reliability
from faultbook_replay.reliability.wording import small_print

VIEWS = {
    "week": tables.weeks,
    "machine": tables.machines,
    "cause": tables.causes,
    "repeat": tables.repeats,
    "session": tables.sessions,
}


def replay(
    ctx: typer.Context,
    equipment_type: Type,
    start: Start = None,
    end: End = None,
    by: Annotated[
        Literal["week", "machine", "cause", "repeat", "session"] | None,
        typer.Option(help="Add this table. The JSON holds all of them."),
    ] = None,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Give a period's failures, downtime, MTTR, MTBF and availability.

    `faultbook outage list` shows the outages behind them.

    Example: faultbook replay reliability press --from 2026-03-01 --to 2026-04-01 --by cause
    """
    found = reliability(read_breakdowns(ctx, equipment_type, at), start, end)
    warn_of(found.warnings)
    if as_json:
        say_json(found)
        return
    for table in (tables.overview(found), *([VIEWS[by](found)] if by else [])):
        say_table(*table)
        say()
    say("\n".join(small_print(found.basis)))
