"""Numbers, shares and times as text, the same in every front end."""

from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo

from faultbook_replay.formats import NO_FIGURE as NO_FIGURE
from faultbook_replay.formats import change as change
from faultbook_replay.formats import period as period
from faultbook_replay.formats import share as share
from faultbook_replay.formats import stamp as stamp
from faultbook_schemas.numerals import plain


def number(value: float | None, decimals: int = 0) -> str:
    return NO_FIGURE if value is None else f"{value:z,.{decimals}f}"


def significant(value: float | None) -> str:
    """A number of any size, with at least three digits."""
    return number(value) if value is None or value >= 100 else f"{value:.3g}"


def chances(numbers: Sequence[float] | float | None) -> str:
    """A number of the model. A strength or leak has one for each abnormal outcome."""
    if isinstance(numbers, float | int):
        numbers = [numbers]
    return " / ".join(f"{100 * chance:.3g}%" for chance in numbers) if numbers else NO_FIGURE


def points(difference: float) -> str:
    """The difference between two chances, in percentage points."""
    return f"{'−' if difference < 0 else '+'}{plain(float(f'{100 * abs(difference):.2g}'))} points"


def hours(value: float | None) -> str:
    return NO_FIGURE if value is None else f"{number(value, 2 if value < 10 else 1)} h"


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


def exact(value: float) -> str:
    """A number that somebody gave, with all of its digits. Spaces group them, as all can read."""
    whole, point, part = plain(value).partition(".")
    return f"{int(whole):,}".replace(",", "\u202f") + point + part if value >= 1e4 else plain(value)


def in_field(time: datetime | None, zone: tzinfo | None) -> str:
    """A time as a form's field holds it: to the minute, and only the date at midnight."""
    return stamp(time, zone).replace(" ", "T").removesuffix("T00:00") if time else ""


def in_address(time: datetime) -> str:
    """A time in the equipment type's zone, in full unless its date says it all."""
    return time.isoformat() if any((*time.timetuple()[3:6], time.microsecond)) else str(time.date())
