"""Small tables, and the ways that people save them."""

import csv
import io
import json

import openpyxl
import xlwt


def text_of(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def saved(folder, rows, name="table.csv", encoding="utf-8", **dialect):
    path = folder / name
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    elif name.endswith(".xls") and not isinstance(rows, str):
        book = xlwt.Workbook()
        sheet = book.add_sheet("Sheet")
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                sheet.write(row, column, cell)
        book.save(path)
    elif name.endswith(".jsonl"):
        records = (dict(zip(rows[0], row, strict=True)) for row in rows[1:])
        path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    else:
        text = rows if isinstance(rows, str) else text_of(rows, **dialect)
        path.write_bytes(text.encode(encoding))
    return path


def _titled(rows):
    return [["Plant 2 export"], ["Made by:", "Maintenance"], [], *rows]


WAYS = {
    "semicolons": lambda at, rows: saved(at, rows, delimiter=";"),
    "tabs": lambda at, rows: saved(at, rows, "table.tsv", delimiter="\t"),
    "bars": lambda at, rows: saved(at, rows, delimiter="|"),
    "all quoted": lambda at, rows: saved(at, rows, delimiter=";", quoting=csv.QUOTE_ALL),
    "old Mac line ends": lambda at, rows: saved(at, rows, lineterminator="\r"),
    "a BOM": lambda at, rows: saved(at, rows, encoding="utf-8-sig"),
    "UTF-16": lambda at, rows: saved(at, rows, "table.txt", "utf-16", delimiter="\t"),
    "title rows": lambda at, rows: saved(at, _titled(rows)),
    "a separator hint": lambda at, rows: saved(at, "sep=;\n" + text_of(rows, delimiter=";")),
    "empty rows": lambda at, rows: saved(at, [*rows[:2], [], ["", ""], *rows[2:], []]),
    "loud headings": lambda at, rows: saved(at, [[f" {h.upper()} " for h in rows[0]], *rows[1:]]),
    "reversed columns": lambda at, rows: saved(at, [row[::-1] for row in rows]),
    "a ruled line": lambda at, rows: saved(at, [rows[0], ["---"] * len(rows[0]), *rows[1:]]),
    "a total": lambda at, rows: saved(at, [*rows, ["Total", "", "12"]]),
    "the header on each page": lambda at, rows: saved(at, [*rows[:2], rows[0], *rows[2:]]),
    "a workbook": lambda at, rows: saved(at, rows, "table.xlsx"),
    "a workbook with a title": lambda at, rows: saved(
        at, [[], *([None, *row] for row in _titled(rows))], "table.xlsx"
    ),
    "an old workbook": lambda at, rows: saved(at, rows, "table.xls"),
    "a separator after each row": lambda at, rows: saved(
        at, [rows[0], *([*row, ""] for row in rows[1:])]
    ),
    "a banner over the header": lambda at, rows: saved(at, [["", "Step 1", "", "Step 2"], *rows]),
    "JSON Lines": lambda at, rows: saved(at, rows, "table.jsonl"),
}


def damaged(content, rng):
    """The bytes with a few pieces dropped, repeated or overwritten."""
    content = bytearray(content)
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 1, 1, 3, 20])
        junk = rng.choice(
            [b"", content[start:end] * 2, bytes([rng.choice(b'"(){};,|<>\n-09e.:\xff')])]
        )
        content[start:end] = junk
    return bytes(content)
