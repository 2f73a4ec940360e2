"""Tables saved as Excel workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import date, time, timedelta
from functools import partial
from pathlib import Path
from typing import IO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from faultbook.importers.tables.cells import Grid, Number, Row, quoted
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import name_key

MAX_UNPACKED_MEGABYTES = 500
MAX_PACKING = 200
"""Times its own size that a workbook may unpack to."""
MAX_CELLS = 30_000_000

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")


def sheet_grids(path: Path, wanted: str | None) -> list[Grid]:
    """The sheet with this name, or else every visible one."""
    try:
        if zipfile.is_zipfile(path):
            _check_extent(path)
        with CalamineWorkbook.from_path(path) as book:
            names = _names(path, book, wanted)
            sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
    except PasswordError:
        raise Refusal(f"{path.name} has a password; save a copy without it.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError):
        raise Refusal(
            f"{path.name} cannot be read as a workbook; save it again as .xlsx."
        ) from None
    return [
        Grid(partial(_rows, sheet), f"sheet {quoted(sheet.name)}", sheet.name)
        for sheet in sheets
        if sheet.height
    ]


def _names(path: Path, book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if named := [sheet.name for sheet in sheets if name_key(sheet.name) == name_key(wanted)]:
        return named
    known = ", ".join(quoted(sheet.name) for sheet in sheets)
    raise Refusal(f"{path.name} has no sheet {quoted(wanted)}; its sheets are {known}.")


def _check_extent(path: Path) -> None:
    """A sheet is loaded as one rectangle, so a single cell in its far corner would fill memory."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        most = min(MAX_UNPACKED_MEGABYTES * 10**6, MAX_PACKING * path.stat().st_size + 10**7)
        if sum(part.file_size for part in parts) > most:
            raise Refusal(f"{path.name} unpacks to more than {most // 10**6} MB; save it as CSV.")
        cells = 0
        for part in parts:
            with archive.open(part) as xml:
                cells += _cells_spanned(xml)
            if cells > MAX_CELLS:
                raise Refusal(
                    f"{path.name} spans more than {MAX_CELLS:,} cells; delete stray cells far "
                    "from the table, or save it as CSV."
                )


def _cells_spanned(xml: IO[bytes]) -> int:
    height, width, tail = 0, 0, b""
    while (block := xml.read(2**22)) and height * width <= MAX_CELLS:
        if places := _FILLED_CELL.findall(tail + block):
            columns, rows = zip(*places, strict=True)
            height = max(height, *map(int, rows))
            width = max(width, *map(_column_number, set(columns)))
        tail = block[-1000:]
    return height * width


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """A cell that is merged over several rows belongs to each of them."""
    left = sheet.start[1] if sheet.start else 0
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        merges.setdefault(top, []).append((column - left, bottom))
    running: dict[int, tuple[int, str]] = {}
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for index, values in enumerate(rows):
        cells = [_cell(value) for value in values]
        for column, (bottom, cell) in running.items():
            if index <= bottom:
                cells[column] = cell
        for column, bottom in merges.get(index, ()):
            if 0 <= column < len(cells):
                running[column] = bottom, cells[column]
        yield index + 1, cells


def _cell(value: object) -> str:
    match value:
        case str() | bool():
            return str(value).strip()
        case int() | float():
            return Number.of(value)
        case date() | time():
            return value.isoformat()
        case timedelta():
            return _elapsed(value)
        case CellError():
            return value.value
    return ""


def _elapsed(span: timedelta) -> str:
    minutes, seconds = divmod(round(span.total_seconds(), 3), 60)
    return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
