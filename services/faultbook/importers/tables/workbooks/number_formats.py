"""What a workbook's number means, which only the format of its cell tells.

Dates, times of day and durations are all counts of days, and machine 0007 is the number 7.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

from faultbook.importers.tables.cells import Number

Reading = Callable[[float], str]

_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_DAYS_TO_1904 = 1_462
_LONGEST_DURATION = 10_000
"""The most days that are read as a duration. As a date, that is in 1927."""
_LAST_DAY = 2_958_466

# The formats that a workbook gives only by their number. Those from 27 are East Asian dates.
_BUILT_IN = {
    **dict.fromkeys([*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),
    **dict.fromkeys([*range(18, 22), *range(32, 36), 45, 47], "h:mm:ss"),
    46: "[h]:mm:ss",
}
_TEXT = r'"[^"]*"|\\.'
_NO_FIELD = re.compile(rf"{_TEXT}|[_*].|\[(?![hms]+\])[^\]]*\]|general", re.IGNORECASE)
_CODE = re.compile(rf"(?:{_TEXT}|[-/: 0])*0")


def reading_of(format_id: int, code: str | None, from_1904: bool) -> Reading:
    """How to give a number of this format as text. `from_1904` is an old Mac's count of days."""
    code = (code or _BUILT_IN.get(format_id, "")).partition(";")[0][:255]
    fields = _NO_FIELD.sub("", code).lower()
    if re.search("[ydhms]", fields):
        has_date = bool(re.search("[yd]", fields))
        return partial(_time, has_date=has_date, shift=_DAYS_TO_1904 * from_1904)
    if code != "0" and _CODE.fullmatch(code):
        return partial(_code, re.findall(rf"{_TEXT}|.", code))
    return Number.of


def _time(days: float, has_date: bool, shift: int) -> str:
    if not 0 <= days < _LAST_DAY - shift or (has_date and not days):
        return Number.of(days)
    span = timedelta(milliseconds=round(days * 86_400_000))
    if days >= _LONGEST_DURATION or (has_date and days.is_integer()):
        moment = (_DAY_ZERO + timedelta(shift) + span).replace(tzinfo=None)
        return moment.isoformat().removesuffix("T00:00:00")
    minutes, seconds = divmod(span.total_seconds(), 60)
    return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")


def _code(pattern: list[str], value: float) -> str:
    """A whole number as a pattern such as `0000` or `"P-"00` shows it."""
    if value < 0 or not value.is_integer():
        return Number.of(value)
    digits = f"{value:0{pattern.count('0')}.0f}"
    surplus = len(digits) - pattern.count("0")
    places = iter([digits[: surplus + 1], *digits[surplus + 1 :]])
    parts = (next(places) if p == "0" else p.removeprefix("\\").strip('"') for p in pattern)
    return "".join(parts).strip()
