"""An importer's options as the controls of a form, and the form's answers as options again."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal, get_origin

from faultbook.importers.report import reworded
from faultbook.importers.tables.mapping import TableMapping
from faultbook.importers.tables.table import WORKBOOKS, Table
from faultbook.importers.tables.workbooks.grids import sheet_names
from faultbook.importers.text_files import ENCODINGS
from faultbook.web.forms import Form
from faultbook_schemas.values import MAX_NAME, Frozen
from faultbook_schemas.zones import zone_names

Options = dict[str, Any]
"""Options as JSON, without those that have their default."""
Shape = Literal["column", "filter", "values", "choice", "tick", "name", "lines"]

FILTERS = ("only", "skip")
SAMPLES, SAMPLE_LENGTH = 3, 28
VALUES_SHOWN, VALUES_WITHIN = 60, 200_000


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    hint: str
    shape: Shape
    values: Sequence[str]
    many: bool
    choices: Mapping[str, str] = field(default_factory=dict)
    """What may be chosen, each with the words beside it."""


def controls(kind: type[Frozen], shown: Options, file: Path, table: Table | None) -> list[Control]:
    """One for each option. Until a table can be read, only those that help to read it."""
    columns = _samples(table) if table else {}
    found = []
    for name, schema in _schemas(kind).items():
        values, choices = list(map(str, _listed(shown.get(name)))), dict[str, str]()
        shape: Shape = "lines" if schema.get("type") == "array" else "name"
        if name == "sheet":
            if file.suffix.lower() not in WORKBOOKS:
                continue
            shape, choices = "choice", {sheet: sheet for sheet in sheet_names(file)}
        elif name == "encoding":
            if file.suffix.lower() in WORKBOOKS:
                continue
            shape, choices = "choice", {code: f"{of} ({code})" for code, of in ENCODINGS.items()}
        elif issubclass(kind, TableMapping) and not table:
            continue
        elif table and issubclass(kind, TableMapping) and name in kind.column_fields():
            shape, choices = "column", columns
            values = [table.heading(column) for column in values if table.has(column)]
        elif name in FILTERS:
            shape, choices = "filter", columns
        elif table and issubclass(kind, TableMapping) and name in kind.VALUES:
            sources = [c for source in kind.VALUES[name] for c in _listed(shown.get(source))]
            shape, choices = "values", _values_in(table, sources, values)
            values = [value for value in choices if value in values]
        elif name == "timezone":
            choices = dict.fromkeys(zone_names(), "")
        elif "enum" in schema:
            shape, choices = "choice", {v: v.replace("-", " ").capitalize() for v in schema["enum"]}
        elif schema.get("type") == "boolean":
            is_tick = kind.model_fields[name].default is False
            shape, choices = "tick" if is_tick else "choice", {"True": "Yes", "False": "No"}
        hint = re.sub(
            r"`(\w+)`", lambda m: f"“{_label(kind, m[1])}”", schema.get("description", "")
        )
        hint = hint.replace("repeat it", "choose more")
        many = get_origin(kind.model_fields[name].annotation) is tuple
        found.append(Control(name, _label(kind, name), hint, shape, values, many, choices))
    return found


def as_controls_give(offered: list[Control], shown: Options) -> Options:
    """Options in the spelling and order of their controls, as an untouched form sends them."""
    spelt = {c.name: c for c in offered if c.shape in ("column", "values")}
    kept = {name: value for name, value in shown.items() if name not in spelt}
    return kept | {c.name: c.values if c.many else c.values[0] for c in spelt.values() if c.values}


def answered(kind: type[Frozen], form: Form, shown: Options) -> Options:
    """The options that a form gives, which showed those in `shown`."""
    given: Options = {}
    for name, schema in _schemas(kind).items():
        values = [line.strip() for text in form.all(name) for line in text.splitlines()]
        if name in FILTERS:
            columns, cells = ([v for k, v in form.fields if k == n] for n in (name, f"{name}_is"))
            values = [f"{c}={v.strip()}" for c, v in zip(columns, cells, strict=False) if c]
        if values := list(dict.fromkeys(filter(None, values))):
            given[name] = values if schema.get("type") == "array" else values[0]
            if schema.get("type") == "boolean":
                given[name] = values[0] == "True"
    return _after_changes(kind, given, shown) if issubclass(kind, TableMapping) else given


def _after_changes(kind: type[TableMapping], given: Options, shown: Options) -> Options:
    """Drop what described a choice that has since been changed."""
    if given.get("sheet") != shown.get("sheet"):
        return {"sheet": given["sheet"]} if "sheet" in given else {}
    for name, described in kind.DEPENDS.items():
        if given.get(name) == shown.get(name) and given.get(described) != shown.get(described):
            given.pop(name, None)
    before, now = ([c for f in kind.HEADINGS for c in _listed(o.get(f))] for o in (shown, given))
    # Or a column that was taken away would be recognised again.
    ignored = [c for c in dict.fromkeys((*given.pop("ignore", ()), *before)) if c not in now]
    return given | ({"ignore": ignored} if ignored else {})


def in_labels(kind: type[Frozen], text: str) -> str:
    """An importer's words, with each option as the label of its control."""

    def label(name: str, value: str | None) -> str:
        chosen = f": {value.replace('-', ' ')}" if value and value[0] not in "'\"" else ""
        return f"“{_label(kind, name)}{chosen}”{f' for {value}' if value and not chosen else ''}"

    # The form lists the columns and the encodings itself.
    return re.sub(r"(; its columns are |(?<=“Encoding”): ).*", ".", reworded(text, label))


def is_usual(kind: type[Frozen], control: Control, shown: Options) -> bool:
    """Whether a control is always in view. The others are folded away."""
    if control.values or not issubclass(kind, TableMapping):
        return True
    if control.shape == "values":
        return bool(control.choices)
    return control.name in kind.main_fields() and not kind.has_rival(control.name, shown)


def _label(kind: type[Frozen], name: str) -> str:
    if name == "fresh":
        return "Start afresh"
    known = kind.model_fields.get(name)
    return (known and known.title) or name.replace("_", " ").capitalize()


def _schemas(kind: type[Frozen]) -> dict[str, dict[str, Any]]:
    """Each option's JSON Schema without its null. Inherited ones come last."""
    stated = kind.model_json_schema()["properties"]
    names = sorted(stated, key=lambda name: name in TableMapping.model_fields)
    return {name: stated[name].get("anyOf", [{}])[0] | stated[name] for name in names}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _samples(table: Table) -> dict[str, str]:
    """The first few different cells of each column."""

    def cells(place: int) -> Iterator[str]:
        for cell in dict.fromkeys(
            " ".join(row[place].split()) for row in table.sample if row[place]
        ):
            yield cell if len(cell) <= SAMPLE_LENGTH else f"{cell[: SAMPLE_LENGTH - 1]}…"

    return {
        column: " · ".join(islice(cells(place), SAMPLES)) or "empty at first"
        for place, column in enumerate(table.columns)
        if column
    }


def _values_in(table: Table, columns: list[str], chosen: list[str]) -> dict[str, str]:
    """The commonest cells of these columns, with their counts, and any others that are chosen."""
    places = [table.index(column) for column in columns if table.has(column)]
    rows = islice(table.rows(), VALUES_WITHIN if places else 0)
    counts = Counter(" ".join(cells[place].split()) for _, cells in rows for place in places)
    common = (cell for cell, _ in counts.most_common(VALUES_SHOWN) if 0 < len(cell) <= MAX_NAME)
    return {cell: f"{counts[cell]:,}" if counts[cell] else "" for cell in (*common, *chosen)}
