"""What a workbook's cells mean, in both kinds of Excel file."""

import tracemalloc
from datetime import datetime

import openpyxl
import pytest
import xlwt
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from faultbook.importers.tables.workbooks.grids import sheet_grids
from tests.importers.outages import hours, spans
from tests.importers.tables import saved
from tests.importers.workbooks import workbook_with

HEADER = ["Machine", "Start", "End"]
STOP = ["P", "2026-03-02 06:00", "2026-03-02 08:00"]


def formatted(path, rows, merged=()):
    """A cell is a value, or a value and its format. A merge is its top, bottom, left and right."""
    cells = {
        (row, column): cell if isinstance(cell, tuple) else (cell, "General")
        for row, line in enumerate(rows)
        for column, cell in enumerate(line)
    }
    if path.suffix == ".xls":
        sheet = (book := xlwt.Workbook()).add_sheet("Stops", cell_overwrite_ok=True)
        for merge in merged:
            sheet.merge(*merge)
        for place, (value, code) in cells.items():
            sheet.write(*place, value, xlwt.easyxf(num_format_str=code))
    else:
        sheet = (book := openpyxl.Workbook()).active
        for (row, column), (value, code) in cells.items():
            sheet.cell(row + 1, column + 1, value).number_format = code
        for top, bottom, left, right in merged:
            sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    book.save(path)
    return path


def cells_of(path):
    [grid] = sheet_grids(path, None)
    return [cells for _, cells in grid.rows()]


@pytest.fixture(params=["a.xlsx", "a.xls"])
def path(request, tmp_path):
    return tmp_path / request.param


def test_a_number_is_read_as_its_format_means_it(path):
    meanings = {
        (7, "0000"): "0007",
        (12345, "0000"): "12345",
        (7, '"P-"00'): "P-07",
        (1207, "00\\-00"): "12-07",
        (7.5, "0000"): "7.5",
        (1234.567, '#,##0.0 "hours"'): "1234.567",
        (2, "[Red]0.00"): "2",
        (46083.25, "m/d/yy h:mm"): "2026-03-02T06:00:00",
        (46083.25, "h:mm"): "2026-03-02T06:00:00",
        (46083, "[$-407]d. mmmm yyyy;@"): "2026-03-02",
        (0.25, "h:mm AM/PM"): "06:00:00",
        (1.5625, "h:mm"): "37:30:00",
        (1.5625, "[mm]:ss"): "37:30:00",
        (True, "General"): "True",
    }
    assert cells_of(formatted(path, [list(meanings)])) == [list(meanings.values())]


def test_a_machine_keeps_its_zeros_and_a_duration_its_days(path):
    rows = [["Machine", "Start", "Duration"], [(7, "0000"), STOP[1], (1.5625, "h:mm")]]
    assert spans(formatted(path, rows))[0][0] == "0007"
    assert hours(path) == ([37.5], {})


@pytest.mark.parametrize("day", [0, 1, 2, 25569, 2958465])
def test_a_placeholder_in_a_date_format_is_no_end(path, day):
    rows = [HEADER, STOP, [*STOP[:2], (day, "yyyy-mm-dd hh:mm")]]
    assert hours(formatted(path, rows)) == ([2, None], {})


def test_a_header_may_be_merged_over_two_rows(path):
    rows = [
        ["Machine", "Start", "", "End", ""],
        ["", "Date", "Time", "Date", "Time"],
        ["P", "2026-03-02", "22:00", "2026-03-03", "01:00"],
        ["", "2026-03-04", "07:00", "2026-03-04", "09:00"],
    ]
    merged = [(0, 1, 0, 0), (0, 0, 1, 2), (0, 0, 3, 4), (2, 3, 0, 0)]
    assert hours(formatted(path, rows, merged)) == ([3, 2], {})


def test_days_may_count_from_1904(tmp_path):
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904
    book.active.append([datetime.fromisoformat("2026-03-02 06:15")])
    book.save(tmp_path / "a.xlsx")
    assert cells_of(tmp_path / "a.xlsx") == [["2026-03-02T06:15:00"]]


def test_a_formula_without_a_value_costs_its_row_only_where_it_is_read(tmp_path):
    rows = [[*HEADER, "Cost"], [*STOP, "=1+1"], [*STOP[:2], "=B3+1/24", 2]]
    lengths, rejected = hours(saved(tmp_path, rows, "a.xlsx"))
    assert lengths == [2] and "formula under 'End' has no stored value" in rejected[3]


@pytest.mark.parametrize(
    ("cell", "settings", "text"),
    [
        ("<c><f>A2</f><v>0</v></c>", "", "0"),
        ("<c><f>A2</f><v>0</v></c>", '<calcPr fullCalcOnLoad="1"/>', "#UNCALCULATED!"),
        ('<c t="str"><f>A2</f></c>', "", "#UNCALCULATED!"),
        ('<c t="str"><f>""</f><v></v></c>', "", ""),
        ('<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', "", "#DIV/0!"),
        ('<c t="s"><v>0</v></c>', "", "Worn\r\nseal"),
        ('<x:c xmlns:x="x" t="s"><x:v>1</x:v></x:c>', "", "故障"),
    ],
)
def test_cells_as_other_programs_write_them(tmp_path, cell, settings, text):
    strings = [
        "<r><t>Worn_x000D_\n</t></r><r><rPr><b/></rPr><t>seal</t></r>",
        "<t>故障</t><rPh><t>コショウ</t></rPh>",
    ]
    rows = f"<row>{cell}<c><v>1</v></c></row>"
    assert cells_of(workbook_with(tmp_path / "a.xlsx", rows, strings, settings)) == [[text, "1"]]


def test_a_stray_cell_in_the_far_corner_costs_neither_the_table_nor_memory(tmp_path):
    book = openpyxl.load_workbook(saved(tmp_path, [HEADER, STOP], "a.xlsx"))
    book.active["AB1048576"] = book.active["XFD1048575"] = "stray"
    book.save(tmp_path / "a.xlsx")
    tracemalloc.start()
    try:
        assert hours(tmp_path / "a.xlsx") == ([2], {})
        assert tracemalloc.get_traced_memory()[1] < 20 * 10**6
    finally:
        tracemalloc.stop()
