"""The simulated shop's own tables: work orders as its crew writes them, and its alarm texts."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from faultbook.book import Faultbook
from faultbook.demo.truth import Breakdown, Truth
from faultbook.importers.alarms.names import NamesMapping, plan_names_import
from faultbook.importers.cases.importing import plan_cases_import
from faultbook.importers.cases.mapping import CaseMapping
from faultbook.importers.table_import import import_table

SLIPS = 0.15
"""The share of work orders in which a letter is lost."""


class Paperwork:
    """Work orders have free text and no cause, so the model learns nothing from them by itself."""

    def __init__(self, truth: Truth, random: Random) -> None:
        self._truth, self._random = truth, random
        self._orders = [("Work order", "Date", "Machine", "Problem", "Action")]

    def write(self, ticket: str, day: datetime, machine: str, breakdown: Breakdown) -> None:
        problem = self._random.choice(self._truth.wordings[breakdown.symptom])
        if self._random.random() < SLIPS:
            lost = self._random.randrange(len(problem))
            problem = problem[:lost] + problem[lost + 1 :]
        action = breakdown.fault.remedy.name if breakdown.fault else "Checked, ran again"
        self._orders.append((ticket, day.date().isoformat(), machine, problem, action))

    def hand_to(self, book: Faultbook, equipment_type: str) -> None:
        texts = [("Code", "Text"), *((alarm.code, alarm.text) for alarm in self._truth.alarms)]
        with _saved("simulated-alarms.csv", texts) as path:
            names = plan_names_import(book.history(equipment_type), path, NamesMapping())
            import_table(book, equipment_type, names)
        with _saved("simulated-orders.csv", self._orders) as path:
            orders = plan_cases_import(book.history(equipment_type), path, CaseMapping())
            import_table(book, equipment_type, orders)


@contextmanager
def _saved(name: str, rows: Iterable[Sequence[str]]) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        with (path := Path(folder, name)).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        yield path
