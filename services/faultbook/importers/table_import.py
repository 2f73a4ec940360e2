"""Importing a table of rows: first a plan, which writes nothing, and then its commits.

The whole file is read and compared before the first commit, so a refusal leaves nothing behind. The
rows then go in a chunk at a time, which leaves the log free for technicians between chunks. If the
import is killed, the same command takes it up again: the rows that were stored are known by then.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from faultbook.book import Faultbook
from faultbook.commands.command import Command
from faultbook.commands.table_import import FinishImport, StartImport
from faultbook.importers.report import TableAccount
from faultbook.publishing import CHUNK
from faultbook_replay.cases.examples import NewNames
from faultbook_replay.history import History
from faultbook_replay.imports import Import, standing_imports
from faultbook_schemas.refusal import Refusal

ROW_CHOICES = ("sheet", "only", "skip", "machine_name")

T = TypeVar("T")


class Progress(Protocol):
    def __call__(
        self, items: Iterable[T], doing: str, total: float | None = None
    ) -> Iterable[T]: ...


def silently(items: Iterable[T], doing: str, total: float | None = None) -> Iterable[T]:
    return items


@dataclass(frozen=True)
class TablePlan(ABC):
    start: StartImport
    table: TableAccount
    held: tuple[tuple[int, int], ...]
    """The runs of stored rows that the table holds too, as of the position `compared`."""
    compared: int
    new_machines: list[str]
    new_names: NewNames
    changes_anything: bool
    resumes: int | None
    """An import of the same file that was cut short."""

    @abstractmethod
    def commits(self, batch: int) -> Iterator[Command]:
        """The commands that store the rows of an open import."""


def import_table(
    book: Faultbook, equipment_type: str, plan: TablePlan, progress: Progress = silently
) -> int | None:
    """Carry out a plan. Gives the import's id, or None if there was nothing to store."""
    if not (plan.changes_anything or plan.resumes):
        return None
    batch = plan.resumes or book.run(equipment_type, plan.start).records[0].position
    chunks = (plan.table.counts["taken"] + plan.table.counts["corrected"]) // CHUNK + 1
    for command in progress(plan.commits(batch), "Storing rows", chunks):
        book.run(equipment_type, command)
    book.teach(equipment_type)
    counts = {str(fate): count for fate, count in plan.table.counts.items()}
    book.run(equipment_type, FinishImport(batch=batch, counts=counts))
    return batch


def chunks_of(rows: Sequence[T], size: int = CHUNK) -> Iterator[tuple[T, ...]]:
    return (tuple(rows[start : start + size]) for start in range(0, len(rows), size))


class SameFile:
    """The standing imports of the file that is being imported, newest first."""

    def __init__(self, history: History, start: StartImport) -> None:
        self._stream, self._start = history.stream, start
        self._imports = [i for i in standing_imports(history, start.kind) if self._is_it(i)]

    @property
    def cut_short(self) -> int | None:
        alike = (i for i in self._imports if i.mapping == self._start.mapping)
        return next((i.id for i in alike if i.status == "unfinished"), None)

    @property
    def is_run_again(self) -> bool:
        """An old export that is run again must not take back what a newer one corrected."""
        last = self._imports[:1]
        return any(i.status == "finished" and i.mapping == self._start.mapping for i in last)

    def refuse_second_reading(self, rows: str) -> None:
        """Read in another zone or by other columns, the same rows would be stored a second time."""
        for earlier in self._imports:
            same = all(earlier.mapping.get(k) == self._start.mapping.get(k) for k in ROW_CHOICES)
            if same and any(earlier.counts.get(fate) for fate in ("taken", "corrected", "known")):
                raise Refusal(
                    f"{self._start.file} was read in another way by import {earlier.id}, so its "
                    f"{rows} would count twice",
                    terminal=f"run `faultbook imports undo {self._stream} {earlier.id}`",
                    page="undo that import first",
                    api=f"POST /imports/undo with the id {earlier.id}",
                )

    def _is_it(self, earlier: Import) -> bool:
        return earlier.sha256 == self._start.sha256
