"""A workbook from its XML, for what openpyxl does not write."""

from zipfile import ZIP_DEFLATED, ZipFile

KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def _references(**targets):
    lines = (
        f'<Relationship Id="{k}" Type="{KINDS}/{k}" Target="{t}"/>' for k, t in targets.items()
    )
    return f"<Relationships>{''.join(lines)}</Relationships>"


def workbook_with(path, rows, strings=(), settings=""):
    """`rows` and `settings` are XML, and so is each shared string that starts with a tag."""
    items = "".join(f"<si>{s if s.startswith('<') else f'<t>{s}</t>'}</si>" for s in strings)
    sheets = f'<sheets><sheet xmlns:r="{KINDS}" name="Stops" r:id="worksheet"/></sheets>'
    parts = {
        "_rels/.rels": _references(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _references(worksheet="/xl/a.xml", sharedStrings="s.xml"),
        "xl/workbook.xml": f"<workbook>{sheets}{settings}</workbook>",
        "xl/a.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        "xl/s.xml": f"<sst>{items}</sst>",
    }
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return path
