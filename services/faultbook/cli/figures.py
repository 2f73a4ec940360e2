"""The options and the small print that the reliability commands share."""

from collections.abc import Iterable
from datetime import datetime, tzinfo
from typing import Annotated

import typer

from faultbook.cli.output import warn
from faultbook_schemas.times import parse_time

Start = Annotated[
    str | None, typer.Option("--from", metavar="TIME", help="By default, the first day observed.")
]
End = Annotated[
    str | None,
    typer.Option("--to", metavar="TIME", help="Excluded; by default, the last observed."),
]


def is_none(option: str) -> bool:
    return option.strip().lower() == "none"


def time_or_none(option: str, zone: tzinfo) -> datetime | None:
    return None if is_none(option) else parse_time(option, zone)


def clock(time: datetime | None, zone: tzinfo | None = None) -> str | None:
    return f"{time.astimezone(zone or time.tzinfo):%Y-%m-%d %H:%M}" if time else None


def warn_of(warnings: Iterable[str]) -> None:
    for warning in warnings:
        warn(f"Warning: {warning}")
