"""Numbers and durations as people spell them.

A cell that cannot be read raises `ValueError`, which costs its row. A spelling that could mean two
things raises `Ambiguous`, which stops the import until somebody says which is meant.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import cached_property
from typing import Literal

from faultbook.importers.tables.cells import Number, quoted
from faultbook.importers.tables.headings import words_of
from faultbook_schemas.numerals import LONGEST, DecimalMark, meanings

Unit = Literal["seconds", "minutes", "hours", "days"]

_SECONDS: dict[Unit, int] = {"seconds": 1, "minutes": 60, "hours": 3_600, "days": 86_400}
_SPELLINGS: dict[Unit, str] = {
    "seconds": "s sec secs second seconds sek",
    "minutes": "m min mins minute minutes minuten",
    "hours": "h hr hrs hour hours std stunden",
    "days": "d day days tage",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_AMOUNT = re.compile(r"(\d[\d.,]*|[.,]\d+) ?([a-z]+)\.?,? ?")
_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?")


class Ambiguous(Exception):
    """A cell that can be read in two ways. The message names the flag that settles it."""


class Numbers:
    """Reads one column's numbers. Whether 1,234 is a thousand is settled by its other cells."""

    def __init__(self, column: Callable[[], Iterable[str]], mark: DecimalMark | None) -> None:
        self._column = column
        self._stated = mark

    def read(self, cell: str) -> float:
        readings = _readings(cell)
        if not readings:
            raise ValueError(f"{quoted(cell)} is not a number of zero or more")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if self._mark is None:
            raise Ambiguous(
                f"{quoted(cell)} may be {readings['point']:g} or {readings['comma']:g}; "
                "say which with --decimal point or --decimal comma"
            )
        return readings[self._mark]

    @cached_property
    def _mark(self) -> DecimalMark | None:
        if self._stated:
            return self._stated
        numerals = (n for cell in self._column() for n in re.findall(r"\d[\d.,]*\d", cell))
        shown = {mark for found in map(_readings, numerals) if len(found) == 1 for mark in found}
        return shown.pop() if len(shown) == 1 else None


def _readings(cell: str) -> dict[DecimalMark, float]:
    return {
        mark: number
        for mark, number in meanings(cell).items()
        if number >= 0 and (mark == "point" or not isinstance(cell, Number))
    }


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).lower() if len(cell) <= LONGEST else ""


def unit_in(heading: str) -> Unit | None:
    """The unit that a heading such as `Duration (min)` names."""
    units = {_UNITS[word] for word in words_of(heading) if word in _UNITS}
    return units.pop() if len(units) == 1 else None


def read_duration(cell: str, unit: Unit | None, numbers: Numbers) -> timedelta:
    """Read `90`, `1:30`, `1 h 30 min`, `PT1H30M` or `0 days 01:30:00`."""
    text = _plain(cell)
    if iso := re.fullmatch(r"p(\d+d)?(?:t(.+))?", text):
        text = "".join(iso.groups(""))
    seconds, place = 0.0, 0
    while (amount := _AMOUNT.match(text, place)) and amount[2] in _UNITS:
        seconds += numbers.read(amount[1]) * _SECONDS[_UNITS[amount[2]]]
        place = amount.end()
    if clock := _CLOCK.fullmatch(text, place):
        seconds += _clock_seconds(clock, unit)
    elif not place and _readings(cell):
        if unit is None:
            raise Ambiguous(
                f"the duration {quoted(cell)} has no unit; name it, as in --duration-unit minutes"
            )
        seconds = numbers.read(cell) * _SECONDS[unit]
    elif not place or place < len(text):
        raise ValueError(f"{quoted(cell)} is not a duration")
    if seconds > 100 * 365 * _SECONDS["days"]:
        raise ValueError(f"{quoted(cell)} is longer than a century")
    return timedelta(seconds=round(seconds, 3))


def _clock_seconds(clock: re.Match[str], unit: Unit | None) -> float:
    """The seconds in `1:30`: an hour and a half, except in a column of minutes or seconds."""
    if clock[3] is None and unit in ("minutes", "seconds"):
        return int(clock[1]) * 60 + int(clock[2])
    return int(clock[1]) * 3_600 + int(clock[2]) * 60 + float((clock[3] or "0").replace(",", "."))
