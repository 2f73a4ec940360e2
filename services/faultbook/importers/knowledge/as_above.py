"""Blank cells that mean "as above".

A sheet is an outline: the columns that group its rows (components, symptom, cause) nest from left
to right. A blank in one of them repeats the cell above, unless a column that encloses it has just
changed. A blank in any other column is a blank: filling it would give a cause another's remedy.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from faultbook.importers.tables.cells import Row
from faultbook_schemas.values import name_key

_DITTO = re.compile(r"""["“”〃]|''|-"-|ditto|idem|same|(same as|as|see) above""")


class Filled(NamedTuple):
    row: int
    place: int
    value: str


def fill_down(
    rows: Iterable[Row], outline: list[list[int]], details: list[int], filled: list[Filled]
) -> Iterator[Row]:
    """The rows with their blanks and ditto marks filled in. Each such cell is added to `filled`.

    `outline` has the columns of each level of grouping, outermost first.
    """
    above: dict[int, str] = defaultdict(str)
    for row, cells in rows:
        same_group = True
        for level in (*outline, details):
            for place in level:
                blank = not cells[place] and same_group and level is not details
                if blank or _DITTO.fullmatch(name_key(cells[place]).rstrip(".")):
                    cells[place] = above[place]
                    if cells[place]:
                        filled.append(Filled(row, place, cells[place]))
            same_group &= all(name_key(cells[at]) == name_key(above[at]) for at in level)
            above.update((place, cells[place]) for place in level)
        yield row, cells
