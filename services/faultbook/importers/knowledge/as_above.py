"""Blank cells that mean "as above".

A sheet is an outline: the columns that group its rows (components, symptom, cause) nest from left
to right. A blank in one of them repeats the cell above, unless a column that encloses it has just
changed. A blank in any other column is a blank: filling it would give a cause another's remedy.
That holds for alarm codes too, wherever they stand, since many faults raise no alarm.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from faultbook.importers.tables.cells import Row
from faultbook.importers.tables.headings import words_of
from faultbook_schemas.values import name_key

_DITTO = re.compile(r"""["“”〃]|''|-"-|ditto|idem|same|(same as|as|see) above""")
_CODE = re.compile(r"[A-Z]{0,5}[-_ #.]?\d[\dA-F]*([-_./]\d+)*|0x[\dA-Fa-f]+")
_CODE_WORDS = {"alarm", "alarms", "code", "codes", "dtc", "alarmcode", "errorcode", "fehlercode"}


class Filled(NamedTuple):
    row: int
    place: int
    value: str


def holds_codes(heading: str, cells: Iterable[str]) -> bool:
    """Whether a column is one of alarm codes, such as E101."""
    coded = [bool(_CODE.fullmatch(cell)) for cell in cells if cell]
    return not _CODE_WORDS.isdisjoint(words_of(heading)) or sum(coded) * 2 > len(coded)


def fill_down(
    rows: Iterable[Row],
    outline: list[list[int]],
    details: list[int],
    codes: list[int],
    filled: list[Filled],
) -> Iterator[Row]:
    """The rows with their blanks and ditto marks filled in. Each such cell is added to `filled`.

    `outline` has the columns of each level of grouping, outermost first. Those among them that
    hold `codes` are filled only in a row that adds nothing but details to the row above.
    """
    above: dict[int, str] = defaultdict(str)
    for row, cells in rows:
        same_group = True
        says_more = any(cells[place] for level in outline for place in level)
        no_code = [place for place in codes if says_more and not cells[place]]
        for level in (*outline, details):
            for place in level:
                blank = not cells[place] and same_group and level is not details
                if place in no_code:
                    above[place] = ""
                elif blank or _DITTO.fullmatch(name_key(cells[place]).rstrip(".")):
                    cells[place] = above[place]
                    if cells[place]:
                        filled.append(Filled(row, place, cells[place]))
            same_group &= all(name_key(cells[at]) == name_key(above[at]) for at in level)
            above.update((place, cells[place]) for place in level)
        yield row, cells
