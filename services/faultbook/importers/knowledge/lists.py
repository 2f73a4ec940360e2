"""Several things in one cell.

Semicolons, bullets and numbers always separate items, and so does a new line unless it only wraps.
A comma may be a list ("Loss of power, fire") or part of one name ("Bearing worn, drive end"), and
the column tells which: where commas make lists, their items also turn up as cells of their own.
"""

import re
from collections.abc import Iterable

from faultbook_schemas.values import name_key

_BULLET = r"(?:[-*•·▪–]\s|•|\(?\d\d?[.)]\s|\(?[a-z]\)\s)"
_NOT_IN_BRACKETS = r"(?![^()]{0,200}\))"
_BREAK = re.compile(rf";{_NOT_IN_BRACKETS}|•")
_BULLETED = re.compile(_BULLET)
_UNFINISHED = re.compile(
    r"(?:[/&<>=]|\w-|\b(?:an?|the|of|at|to|by|for|from|with|and|or|not|no|than|above|below))$"
)
_NUMBER = re.compile(r"(?:^|\s)\(?\d\d?[.)]\s")
_COMMA = re.compile(
    rf"(?:(?<!\d),|,(?!\d)){_NOT_IN_BRACKETS}(?!\s?(?:but|which|so|then|when|if|e\.g|i\.e|etc)\b)"
)
_SENTENCE = re.compile(r"(?:(?<=[a-z]{4})(?<!approx)|(?<=\bhrs))\. ?(?=[A-Z][a-z])")
_LEAD_IN = re.compile(rf"^(?:{_BULLET}|(?:and|or)\s)\s*")


def items_of(cell: str, *, commas: bool = False, sentences: bool = False) -> list[str]:
    breaks = [_BREAK]
    breaks += [_NUMBER] if re.match(r"\(?1[.)]\s", cell) else []
    breaks += [_COMMA] if commas else []
    breaks += [_SENTENCE] if sentences else []
    items = _unwrapped(cell)
    for pattern in breaks:
        items = [part for item in items for part in pattern.split(item)]
    return [item for item in map(tidy, items) if item]


def _unwrapped(cell: str) -> list[str]:
    """A cell's lines, with each that only goes on with the line above joined to it."""
    first, *others = [line.strip() for line in cell.splitlines() if line.strip()] or [""]
    items = [first]
    for line in others:
        above = items[-1]
        goes_on = (
            _BULLETED.match(above)
            or line[0].islower()
            or line[0] in "([&/<>="
            or _UNFINISHED.search(above[-10:])
            or above.count("(") > above.count(")")
        )
        if goes_on and not _BULLETED.match(line):
            items[-1] = f"{above} {line}"
        else:
            items.append(line)
    return items


def tidy(item: str) -> str:
    """An item without its bullet, and without the punctuation that ended it."""
    return _LEAD_IN.sub("", " ".join(item.split())).rstrip(" ,.;")


def has_commas(cells: Iterable[str]) -> bool:
    return any(len(items_of(cell, commas=True)) > len(items_of(cell)) for cell in cells)


def commas_make_lists(cells: Iterable[str]) -> bool:
    """Whether at least two of the cells with commas, and a quarter of them, hold a known item."""
    whole = {name_key(item) for cell in set(cells) for item in items_of(cell)}
    lists = [items for text in whole if len(items := items_of(text, commas=True)) > 1]
    proven = sum(not whole.isdisjoint(items) for items in lists)
    return proven >= max(2, len(lists) / 4)
