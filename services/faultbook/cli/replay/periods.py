"""What the reliability commands share: a period, its breakdowns, and times as options."""

from collections.abc import Iterable
from datetime import datetime, tzinfo
from typing import Annotated

import typer

from faultbook.cli.invocation import history
from faultbook.cli.output import progress, warn
from faultbook_replay.reliability.breakdowns import Breakdowns
from faultbook_schemas.times import parse_time

Start = Annotated[
    str | None, typer.Option("--from", metavar="TIME", help="By default, the first day observed.")
]
End = Annotated[
    str | None,
    typer.Option("--to", metavar="TIME", help="Excluded; by default, the last observed."),
]


def read_breakdowns(ctx: typer.Context, equipment_type: str, at: str | None) -> Breakdowns:
    return Breakdowns(
        history(ctx, equipment_type, at), lambda events: progress(events, "Reading outages")
    )


def is_none(option: str) -> bool:
    return option.strip().lower() == "none"


def time_or_none(option: str, zone: tzinfo) -> datetime | None:
    return None if is_none(option) else parse_time(option, zone)


def warn_of(warnings: Iterable[str]) -> None:
    for warning in warnings:
        warn(f"Warning: {warning}")
