"""The binary workbooks of Excel 97 to 2003."""

import io
from pathlib import Path

import xlrd

from faultbook.importers.tables.cells import Number
from faultbook.importers.tables.workbooks.number_formats import Reading, reading_of
from faultbook.importers.tables.workbooks.sheet import Choice, Damaged, Extent, Sheet


def read_xls(path: Path, choose: Choice) -> dict[str, Sheet]:
    try:
        book = xlrd.open_workbook(
            file_contents=path.read_bytes(),
            logfile=io.StringIO(),
            formatting_info=True,
            ragged_rows=True,
        )
        formats = [book.format_map[style.format_key] for style in book.xf_list]
    except Exception as error:  # xlrd meets a damaged file with whichever error comes first.
        raise Damaged from error
    readings = {
        style: reading_of(format.format_key, format.format_str, bool(book.datemode))
        for style, format in enumerate(formats)
    }
    names = choose({sheet.name: not sheet.visibility for sheet in book.sheets()})
    extent = Extent(path)
    return {name: _sheet(book.sheet_by_name(name), readings, extent) for name in names}


def _sheet(source: xlrd.sheet.Sheet, readings: dict[int, Reading], extent: Extent) -> Sheet:
    sheet = Sheet(extent)
    for row, cells in enumerate(source.get_rows(), 1):
        for column, cell in enumerate(cells):
            sheet.put(row, column, _text(cell, readings))
    for above, bottom, column, _ in source.merged_cells:
        sheet.merge(column, above + 1, bottom)
    return sheet


def _text(cell: xlrd.sheet.Cell, readings: dict[int, Reading]) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
            return readings.get(cell.xf_index or 0, Number.of)(float(cell.value))
        case xlrd.XL_CELL_BOOLEAN:
            return str(bool(cell.value))
        case xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(int(cell.value), "#VALUE!")
    return str(cell.value).strip()
