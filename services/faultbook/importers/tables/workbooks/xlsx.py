"""Office Open XML workbooks (ECMA-376), read in one pass over each sheet.

A cell is read right only with its number format, its merged range, and whether its formula has a
stored value. No library gives all three without holding a whole sheet's rectangle or object tree.
"""

import posixpath
import re
import zlib
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from faultbook.importers.tables.cells import UNCALCULATED, Number
from faultbook.importers.tables.workbooks.number_formats import Reading, reading_of
from faultbook.importers.tables.workbooks.sheet import Choice, Damaged, Extent, Sheet

MAX_DEPTH = 50

Attributes = dict[str, str]

_YES = ("1", "true")
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
_DAMAGE = (BadZipFile, zlib.error, expat.ExpatError, OSError, EOFError, RuntimeError, LookupError)


def read_xlsx(path: Path, choose: Choice) -> dict[str, Sheet]:
    try:
        with ZipFile(path) as archive:
            extent = Extent(path)
            extent.allow(sum(part.file_size for part in archive.infolist()))
            book = _Workbook(archive, extent)
            return {name: book.sheet(name) for name in choose(book.visible)}
    except (*_DAMAGE, ValueError) as error:
        raise Damaged from error


class _Workbook:
    def __init__(self, archive: ZipFile, extent: Extent) -> None:
        self._archive, self._extent = archive, extent
        self._files = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        [main] = self._related("", "officeDocument").values()
        book = self._attributes(main, "workbook/workbookPr", "workbook/calcPr", "sheets/sheet")
        from_1904 = any(found.get("date1904") in _YES for found in book["workbook/workbookPr"])
        # Programs that cannot calculate store 0 for every formula, and set this flag.
        self._zeros_are_stale = any(
            c.get("fullCalcOnLoad") in _YES for c in book["workbook/calcPr"]
        )
        parts = self._related(main, "worksheet")
        sheets = [sheet for sheet in book["sheets/sheet"] if sheet["id"] in parts]
        self._parts = {sheet["name"]: parts[sheet["id"]] for sheet in sheets}
        self.visible = {s["name"]: s.get("state", "visible") == "visible" for s in sheets}
        self._strings: list[str] = []
        for part in self._related(main, "sharedStrings").values():
            self._read_strings(part)
        self._readings: list[Reading] = []
        for part in self._related(main, "styles").values():
            self._read_styles(part, from_1904)
        self._number = lru_cache(maxsize=2**12)(self._number_as_text)

    def sheet(self, name: str) -> Sheet:
        sheet, row, column = Sheet(self._extent), 0, -1
        values: list[str] = []
        has_formula = False

        def on_start(tag: str, attributes: Attributes) -> None:
            nonlocal row, column, has_formula
            if tag == "c":
                column = _column(attributes["r"]) if "r" in attributes else column + 1
                has_formula = False
                values.clear()
            elif tag == "row":
                row, column = int(attributes.get("r", row + 1)), -1
            elif tag == "f":
                has_formula = True
            elif tag == "mergeCell":
                corners = attributes["ref"].split(":")
                rows = [int(re.sub(r"\D", "", corner)) for corner in corners]
                sheet.merge(_column(corners[0]), rows[0], rows[-1])

        def on_end(parent: str, tag: str, attributes: Attributes, text: str) -> None:
            if tag == "v" or (tag == "t" and parent != "rPh"):
                values.append(text)
            elif tag == "c":
                sheet.put(row, column, self._cell(attributes, values, has_formula))

        self._parse(self._parts[name], on_end, on_start)
        return sheet

    def _cell(self, attributes: Attributes, values: list[str], has_formula: bool) -> str:
        kind, value = attributes.get("t", "n"), "".join(values)
        stale = kind == "n" and (not value or (value == "0" and self._zeros_are_stale))
        if has_formula and (stale or not values):
            return UNCALCULATED
        if not value.strip():
            return ""
        match kind:
            case "n":
                return self._number(value, int(attributes.get("s", 0)))
            case "s":
                return self._strings[int(value)]
            case "b":
                return str(value in _YES)
        return _unescaped(value)

    def _number_as_text(self, value: str, style: int) -> str:
        try:
            number = float(value)
        except ValueError:
            return value.strip()  # Some programs leave out that a cell holds text.
        return (self._readings[style] if style < len(self._readings) else Number.of)(number)

    def _read_strings(self, part: str) -> None:
        runs: list[str] = []

        def on_end(parent: str, tag: str, attributes: Attributes, text: str) -> None:
            if tag == "t" and parent != "rPh":  # That is how Japanese text is pronounced.
                runs.append(text)
            elif tag == "si":
                self._strings.append(_unescaped("".join(runs)))
                runs.clear()

        self._parse(part, on_end)

    def _read_styles(self, part: str, from_1904: bool) -> None:
        styles = self._attributes(part, "numFmts/numFmt", "cellXfs/xf")
        codes = {int(own["numFmtId"]): own.get("formatCode") for own in styles["numFmts/numFmt"]}
        reading = cache(lambda format_id: reading_of(format_id, codes.get(format_id), from_1904))
        self._readings = [reading(int(style.get("numFmtId", 0))) for style in styles["cellXfs/xf"]]

    def _related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part refers to, by the id of the reference."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        [found] = self._attributes(listing, "Relationships/Relationship").values()
        targets = {r["Id"]: r["Target"] for r in found if r["Type"].endswith(f"/{kind}")}
        parts = {
            id: posixpath.normpath(posixpath.join("/", folder, t)) for id, t in targets.items()
        }
        return {id: part[1:] for id, part in parts.items() if part[1:].lower() in self._files}

    def _attributes(self, part: str, *wanted: str) -> dict[str, list[Attributes]]:
        """The attributes of the elements that each `parent/tag` names, without prefixes."""
        found: dict[str, list[Attributes]] = {place: [] for place in wanted}

        def on_end(parent: str, tag: str, attributes: Attributes, text: str) -> None:
            if (place := f"{parent}/{tag}") in found:
                self._extent.add(cells=30, characters=0)  # About what it takes in memory.
                found[place].append({_local(key): value for key, value in attributes.items()})

        self._parse(part, on_end)
        return found

    def _parse(
        self,
        part: str,
        on_end: Callable[[str, str, Attributes, str], None],
        on_start: Callable[[str, Attributes], None] | None = None,
    ) -> None:
        """Walk through a part's elements. `on_end` gets the parent, tag, attributes and text."""
        opened: list[tuple[str, Attributes]] = [("", {})]
        text: list[str] = []

        def start(name: str, attributes: Attributes) -> None:
            opened.append((tag := _local(name), attributes))
            text.clear()
            if len(opened) > MAX_DEPTH:
                raise Damaged
            if on_start:
                on_start(tag, attributes)

        def end(name: str) -> None:
            tag, attributes = opened.pop()
            on_end(opened[-1][0], tag, attributes, "".join(text))
            text.clear()

        def doctype(*declaration: object) -> None:
            raise Damaged  # Its entities could multiply the text without limit.

        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text.append, doctype
        with self._archive.open(self._files[part.lower()]) as xml:
            while block := xml.read(2**22):
                parser.Parse(block)
        parser.Parse(b"", True)


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _column(reference: str) -> int:
    """The column of a cell such as `AB12`."""
    number = 0
    for letter in reference.rstrip("0123456789")[:4]:
        number = number * 26 + int(letter, 36) - 9
    return max(number - 1, 0)


def _unescaped(text: str) -> str:
    """Text without Excel's escapes, such as `_x000D_`, for what XML cannot hold."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text).strip()
