"""A sheet in memory: only the rows that hold anything, so that a stray cell costs one row."""

from collections.abc import Callable, Iterator
from pathlib import Path

from faultbook.importers.tables.cells import MAX_COLUMNS, Row

MAX_CELLS = 30_000_000
MAX_UNPACKED_MEGABYTES = 500
MAX_PACKING = 200
"""How many times its own size a workbook may unpack to."""

Choice = Callable[[dict[str, bool]], list[str]]
"""Picks the sheets to read, given whether each is visible."""


class Damaged(Exception):
    """A file that is no workbook, or has a password."""


class TooLarge(Exception):
    """A workbook past a limit. The message completes a sentence that starts with its name."""


class Extent:
    """How much the sheets of one workbook hold so far, and may hold.

    A workbook stores a text once, however many cells repeat it. Here each of them counts.
    """

    def __init__(self, path: Path) -> None:
        self._most = min(MAX_UNPACKED_MEGABYTES * 10**6, MAX_PACKING * path.stat().st_size + 10**7)
        self._cells = self._characters = 0

    def add(self, cells: int, characters: int) -> None:
        self._cells += cells
        self._characters += characters
        if self._cells > MAX_CELLS:
            raise TooLarge(f"spans more than {MAX_CELLS:,} cells")
        self.allow(self._cells + self._characters)

    def allow(self, size: int) -> None:
        if size > self._most:
            raise TooLarge(f"unpacks to more than {self._most // 10**6} MB")


class Sheet:
    """The cells of one sheet. Rows count from 1 and columns from 0."""

    def __init__(self, extent: Extent) -> None:
        self._extent = extent
        self._rows: dict[int, list[str]] = {}
        self._merges: dict[int, dict[int, int]] = {}

    def put(self, row: int, column: int, cell: str) -> None:
        if cell:
            # One column past the limit is enough to show that a header is too wide.
            column = min(column, MAX_COLUMNS)
            cells = self._rows.setdefault(row, [])
            more = max(column + 1 - len(cells), 0)
            self._extent.add(more, len(cell))
            cells += [""] * more
            cells[column] = cell

    def merge(self, column: int, top: int, bottom: int) -> None:
        self._merges.setdefault(top, {})[column] = bottom

    def rows(self) -> Iterator[Row]:
        """The rows in order. A cell that is merged over several rows belongs to each of them."""
        running: dict[int, tuple[int, str]] = {}
        for row in sorted(self._rows):
            cells = self._rows[row].copy()
            running = {column: run for column, run in running.items() if row <= run[0]}
            for column, (_, cell) in running.items():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = cell
            for column, bottom in self._merges.get(row, {}).items():
                if column < len(cells):
                    running[column] = bottom, cells[column]
            yield row, cells
