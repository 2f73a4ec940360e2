"""Addresses, times and numbers as the pages write them."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo
from urllib.parse import quote, urlencode

from faultbook_replay.reliability.wording import NO_FIGURE


def url(*parts: object, **query: object) -> str:
    """An address on this service. What is None or empty stays out of the query."""
    path = "".join(f"/{quote(str(part), safe='')}" for part in parts) or "/"
    given = urlencode({key: value for key, value in query.items() if value not in (None, "")})
    return f"{path}?{given}" if given else path


def own(address: str) -> str:
    """An address that came with a request. A link must not lead through us to another site."""
    return address if re.fullmatch(r"/(?!/)[^\\\s]*", address) else "/"


def percent(probability: float | None) -> str:
    """Rounding never turns a doubt into a certainty."""
    if probability is None:
        return NO_FIGURE
    if 0 < probability < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= probability < 1 else f"{probability:.0%}"


def duration(span: timedelta | float) -> str:
    """A span, or a number of minutes, in the two units that matter."""
    minutes = span / timedelta(minutes=1) if isinstance(span, timedelta) else span
    hours, minutes = divmod(max(round(minutes), 0), 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days} d {hours} h".removesuffix(" 0 h")
    if hours:
        return f"{hours} h {minutes} min".removesuffix(" 0 min")
    return f"{minutes or '<1'} min"


def clock(time: datetime, zone: tzinfo, now: datetime) -> str:
    """The time of day, with its date unless that is today."""
    then, today = time.astimezone(zone), now.astimezone(zone)
    if then.date() == today.date():
        return f"{then:%H:%M}"
    year = "" if then.year == today.year else f" {then.year}"
    return f"{then.day} {then:%b}{year}, {then:%H:%M}"


def stamp(time: datetime | None, zone: tzinfo) -> str:
    return f"{time.astimezone(zone):%Y-%m-%d %H:%M}" if time else NO_FIGURE


def chances(numbers: Sequence[float] | None) -> str:
    """A number of the model. A strength or leak has one for each abnormal outcome."""
    return " / ".join(f"{100 * number:.3g}%" for number in numbers) if numbers else NO_FIGURE
