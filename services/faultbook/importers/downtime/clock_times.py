"""An outage's end that is only a time of day, as shift logs give it.

An end that is earlier than its start may be on the next day. It may as well be a typing slip, or be
read from a 12-hour clock, and then the next day would add up to 24 hours that never were. So the
row's duration decides where it has one, and otherwise only a likely night is taken.
"""

from datetime import datetime, timedelta

from faultbook.importers.tables.cells import quoted
from faultbook.importers.tables.times import at_clock

_DAY = timedelta(days=1)
_ROUNDING = timedelta(minutes=6)
"""How far a duration may be off, since it is often given in tenths of an hour."""


def up_at_clock(clock: str, down: datetime, duration: timedelta | None) -> datetime:
    """When a machine ran again. Both times are as written, and so may have no offset."""
    up = at_clock(down.date(), clock)
    up = up.replace(tzinfo=up.tzinfo or down.tzinfo)
    length = up.replace(tzinfo=None) - down.replace(tzinfo=None)
    if duration is not None:
        days = round((duration - length) / _DAY) * _DAY
        afternoon = [_DAY / 2] if length < timedelta() and up.hour < 12 else []
        for later in (days, *afternoon):
            if length + later >= timedelta() and abs(length + later - duration) <= _ROUNDING:
                return up + later
    if length >= timedelta():
        return up
    overnight = length + _DAY
    if duration is None:
        if overnight <= _DAY / 2 or (down.hour > 12 > up.hour):
            return up + _DAY
        doubt = f"the next day would make it {overnight / timedelta(hours=1):.1f} hours"
    elif overnight / 2 <= duration <= overnight * 2:  # A duration may leave out breaks.
        return up + _DAY
    else:
        doubt = "its duration does not fit the next day"
    raise ValueError(
        f"the up time {quoted(clock)} is before the down time, and {doubt}; "
        "correct it, or add its date"
    )
