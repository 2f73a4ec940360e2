"""A workbook's sheets as grids, whichever kind of Excel file holds them."""

import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from faultbook.importers.tables.cells import Grid, quoted
from faultbook.importers.tables.workbooks.sheet import Damaged, Sheet, TooLarge
from faultbook.importers.tables.workbooks.xls import read_xls
from faultbook.importers.tables.workbooks.xlsx import read_xlsx
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import name_key


def sheet_grids(path: Path, wanted: str | None) -> list[Grid]:
    """The sheet with this name, or else every visible one."""
    try:
        sheets = _reader(path)(path, partial(_chosen, path, wanted))
    except TooLarge as limit:
        raise Refusal(f"{path.name} {limit}; split it, or save the table as CSV.") from None
    except Damaged:
        raise Refusal(
            f"{path.name} cannot be read as a workbook; save it again as .xlsx, with no password."
        ) from None
    return [Grid(sheet.rows, f"sheet {quoted(name)}", name) for name, sheet in sheets.items()]


def sheet_names(path: Path) -> list[str]:
    """The visible sheets. A file that cannot be read has none."""
    names: list[str] = []

    def note(visible: dict[str, bool]) -> list[str]:
        names.extend(_chosen(path, None, visible))
        return []

    with suppress(TooLarge, Damaged):
        _reader(path)(path, note)
    return names


def _reader(path: Path) -> Callable[..., dict[str, Sheet]]:
    return read_xlsx if zipfile.is_zipfile(path) else read_xls


def _chosen(path: Path, wanted: str | None, visible: dict[str, bool]) -> list[str]:
    if wanted is None:
        return [name for name, shown in visible.items() if shown]
    if named := [name for name in visible if name_key(name) == name_key(wanted)]:
        return named
    known = ", ".join(map(quoted, visible))
    raise Refusal(f"{path.name} has no sheet {quoted(wanted)}; its sheets are {known}.")
