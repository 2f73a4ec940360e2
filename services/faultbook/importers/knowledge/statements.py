"""What each row of a knowledge table says: these causes show as these symptoms and tests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from faultbook.importers.knowledge.as_above import Filled, fill_down, holds_codes
from faultbook.importers.knowledge.lists import commas_make_lists, has_commas, items_of, tidy
from faultbook.importers.knowledge.mapping import KnowledgeMapping
from faultbook.importers.knowledge.weights import are_weighted, lists_chances, name_and_weight
from faultbook.importers.ledger import Ledger
from faultbook.importers.tables.cells import Row, holds_nothing, name_in, quoted
from faultbook.importers.tables.quantities import Ambiguous, Numbers
from faultbook.importers.tables.table import Table
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import name_key

MAX_ROWS = 100_000
MAX_CELL = 5_000
MAX_ITEMS = 50

_PLACEHOLDER = re.compile(
    r"unknown|not (applicable|available|known|required)|to be (determined|defined|confirmed)"
    r"|no(ne)?( current(ly)?| known| further)?( (control|test|check|action|effect)s?)"
    r"( in place| required| needed)?|none (required|needed|known|in place)"
)
# Waiting for the failure, or swapping the part by the calendar, is a control but tells nothing.
_NO_TEST = re.compile(
    r"run to failure|(investigated?|replaced?|repaired?) (up)?on (\w+ )?failure"
    r"|scheduled (\w+ )?(change|replacement)\b.*|(changed|replaced) (out )?(at|with|every|on)\b.*"
)
_ASIDE = re.compile(r"\([^()]*\)")
_RATINGS = {
    "remote": 1,
    "very low": 1,
    "low": 2,
    "medium": 5,
    "moderate": 5,
    "high": 8,
    "very high": 10,
}


@dataclass(frozen=True)
class Statement:
    row: int
    component: tuple[str, ...]
    causes: list[str]
    symptoms: dict[str, float | None]
    tests: dict[str, float | None]
    """The tests, each with the chance that the causes show there, if the table gives one."""
    remedies: list[str]
    occurrence: float | None


class StatementReader:
    """Reads a table by a complete mapping. Rows that say nothing are entered in the ledger."""

    def __init__(self, table: Table, mapping: KnowledgeMapping, ledger: Ledger) -> None:
        self._table, self._mapping, self._ledger = table, mapping, ledger
        self._placeholders = {name_key(tidy(text)) for text in mapping.placeholder}
        self._whole = {table.index(column) for column in mapping.whole if table.has(column)}
        self._split = {table.index(column) for column in mapping.split if table.has(column)}
        self._no_code_hint = ""
        self.filled: list[Filled] = []
        self.set_aside: dict[str, None] = {}
        self._place = {column: table.index(column) for column in mapping.columns()}
        outline = self._outline()
        self._components = [at for at, *_ in outline if at in self._places("component")]
        details = self._places("test", "remedy", "occurrence")
        self._rows = list(self._content())
        self._rows = list(fill_down(self._rows, outline, details, self._codes(), self.filled))
        self._numbers = Numbers(lambda: self._cells(*self._places("occurrence")), None)
        self._weighted = set(filter(self._gives_chances, self._places("symptom", "cause", "test")))
        for place in self._places("symptom", "cause"):
            self._judge_commas(place)

    def statements(self) -> Iterator[Statement]:
        for row, cells in self._rows:
            try:
                yield self._statement(row, cells)
            except ValueError as problem:
                self._ledger.reject(row, str(problem))

    def _places(self, *fields: str) -> list[int]:
        return [self._place[column] for column in self._mapping.columns(*fields)]

    def _cells(self, place: int) -> set[str]:
        return {cells[place] for _, cells in self._rows}

    def _outline(self) -> list[list[int]]:
        """The grouping columns, outermost first. A sheet may also run from right to left."""
        components, [symptom, cause] = self._places("component"), self._places("symptom", "cause")
        mirrored = cause < symptom < min(components, default=-1)
        places = sorted({*components, symptom, cause}, reverse=mirrored)
        if components and set(places[-2:]) == {symptom, cause}:
            # Within a component, one cause spans several effects as often as the other way round.
            return [*([place] for place in places[:-2]), places[-2:]]
        return [[place] for place in places]

    def _content(self) -> Iterator[Row]:
        rows = self._mapping.body(self._table, self._ledger)
        for row, cells in islice(rows, MAX_ROWS):
            if any(len(cells[place]) > MAX_CELL for place in self._place.values()):
                self._ledger.reject(row, f"a cell is longer than {MAX_CELL:,} characters")
            else:
                yield row, cells
        if next(rows, None):
            raise Refusal(f"{self._table.name} has more than {MAX_ROWS:,} rows; split it by type.")

    def _codes(self) -> list[int]:
        """The symptom's column, if it holds alarm codes and a blank there means no alarm."""
        [place] = self._places("symptom")
        heading, cells = self._table.columns[place], self._cells(place)
        grouping = place in map(self._table.index, filter(self._table.has, self._mapping.as_above))
        if grouping or "" not in cells or not holds_codes(heading, cells):
            return []
        self._no_code_hint = (
            f"; if its blank means the code above, give --as-above {quoted(heading)}"
        )
        self._ledger.notes.append(f"A blank {quoted(heading)} is no alarm{self._no_code_hint}.")
        return [place]

    def _gives_chances(self, place: int) -> bool:
        items = (item for cell in self._cells(place) for item in items_of(cell, commas=True))
        if place in self._whole or not are_weighted(items):
            return False
        column = quoted(self._table.columns[place])
        way_out = f"--whole {column} keeps them as part of the names."
        if place in self._places("cause"):
            raise Refusal(
                f"{self._table.name}: the causes have chances in brackets, which may mean several "
                f"things; move them to a column for --occurrence. Or {way_out}"
            )
        if any(map(lists_chances, self._cells(place))):
            self._split.add(place)
        self._ledger.notes.append(f"Chances in {column} are the strengths of links; {way_out}")
        return True

    def _judge_commas(self, place: int) -> None:
        if place in self._whole or place in self._split or not has_commas(self._cells(place)):
            return
        column = quoted(self._table.columns[place])
        if commas_make_lists(self._cells(place)):
            self._split.add(place)
            note = f"Commas in {column} separate items; --whole {column} keeps each cell whole."
        else:
            note = f"Commas in {column} are part of the names; --split {column} splits at them."
        self._ledger.notes.append(note)

    def _statement(self, row: int, cells: list[str]) -> Statement:
        causes, symptoms, tests, remedies = (
            self._items(field, cells) for field in ("cause", "symptom", "test", "remedy")
        )
        if not causes:
            raise ValueError("no cause")
        for name in (*causes, *symptoms):
            if _ASIDE.fullmatch(name):
                raise ValueError(
                    f"{quoted(name)} is only a remark; join it to the name it is about"
                )
        if not symptoms and not tests:
            raise ValueError(f"no symptom or test that would show its cause{self._no_code_hint}")
        parts = (name_in(cells[at]) for at in self._components if not holds_nothing(cells[at]))
        component = tuple(filter(None, parts))
        return Statement(
            row, component, list(causes), symptoms, tests, list(remedies), self._rating(row, cells)
        )

    def _items(self, field: str, cells: list[str]) -> dict[str, float | None]:
        """The names in a cell, each with its weight."""
        names = {}
        for place in self._places(field):
            cell, commas = cells[place], place in self._split
            if place in self._whole:
                items = [tidy(cell)]
            else:
                items = items_of(cell, commas=commas, sentences=field in ("test", "remedy"))
            if len(items) > MAX_ITEMS:
                raise ValueError(f"more than {MAX_ITEMS} items in one cell")
            for item in items:
                text, weight = name_and_weight(item) if place in self._weighted else (item, None)
                if not self._is_placeholder(field, text) and (name := name_in(text)):
                    names[name] = weight
        return names

    def _is_placeholder(self, field: str, item: str) -> bool:
        key = name_key(item)
        if holds_nothing(item):
            return True
        stated = key in self._placeholders
        if stated or _PLACEHOLDER.fullmatch(key) or (field == "test" and _NO_TEST.fullmatch(key)):
            self.set_aside[item] = None
            return True
        return False

    def _rating(self, row: int, cells: list[str]) -> float | None:
        """A row's occurrence rating. One that cannot be read is left out, and the row is kept."""
        cell = next((cells[place] for place in self._places("occurrence")), "")
        if holds_nothing(cell):
            return None
        try:
            return _RATINGS.get(name_key(cell)) or self._numbers.read(cell) or None
        except (ValueError, Ambiguous):
            self._ledger.notes.append(f"Row {row}: the occurrence {quoted(cell)} is not used.")
            return None
