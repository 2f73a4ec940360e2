"""A chance in brackets after a name, as in `leak (0.9), noise (10%)`."""

import re
from collections.abc import Iterable

_WEIGHTED = re.compile(
    r"(?P<name>.*\S) ?[(\[] ?(?:p ?= ?)?"
    r"(?:(?P<share>0?[.,]\d+|1[.,]0+|[01])|(?P<percent>100|\d\d?(?:[.,]\d+)?) ?%) ?[)\]]"
)


def name_and_weight(item: str) -> tuple[str, float | None]:
    if not (found := _WEIGHTED.fullmatch(item)):
        return item, None
    number = float((found["share"] or found["percent"]).replace(",", "."))
    return found["name"], number if found["share"] else number / 100


def lists_chances(cell: str) -> bool:
    """Whether a comma follows a chance, and so ends an item."""
    return bool(re.search(r"[\d%] ?[)\]] ?,", cell))


def are_weighted(items: Iterable[str]) -> bool:
    """Whether a column gives chances. A lone `Stalls under load (80%)` or `Pump (1)` is a name."""
    found = [_WEIGHTED.fullmatch(item) for item in set(items)]
    fractions = sum(len(match["share"] or "") > 1 for match in found if match)
    percentages = sum(bool(match["percent"]) for match in found if match)
    return fractions > 1 or (fractions + percentages) * 2 > len(found)
