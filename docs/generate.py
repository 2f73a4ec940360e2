"""Write the reference pages from the code: `python -m docs.generate`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import typer

from faultbook.cli.main import application
from faultbook_schemas.events.catalog import STORED

NOTICE = "<!-- Written by `make generated`. Change the code, not this page. -->"


def commands() -> Iterator[str]:
    root = typer.main.get_command(application())
    yield from (NOTICE, "", "# Commands", "")
    yield "Exit status: 0 when done, 1 when refused (one line says why), 2 on wrong usage. With"
    yield "`--json`, standard output holds JSON alone. A `POINT` is a position or a time, and a"
    yield "`TIME` is ISO 8601, in the equipment type's zone unless it has an offset."
    yield from ("", "These options go before the command.", "", *_options(root))
    for words, command in leaves(root):
        text, example = described(command)
        arguments = (_argument(p) for p in command.params if p.param_type_name == "argument")
        yield from (f"## {' '.join(words)}", "", f"`{' '.join(('faultbook', *words, *arguments))}`")
        yield from ("", text, "", *_options(command), "```console", example, "```", "")


def leaves(command, words=()):
    if not hasattr(command, "commands"):
        yield words, command
    for name, child in getattr(command, "commands", {}).items():
        yield from leaves(child, (*words, name))


def described(command) -> tuple[str, str]:
    """A command's help, and its example on one line."""
    text, _, example = inspect.cleandoc(command.help).partition("Example:")
    return text.strip(), " ".join(example.split())


def _argument(parameter) -> str:
    name = parameter.metavar or parameter.name.upper()
    return name if parameter.required or name.startswith("[") else f"[{name}]"


def _options(command) -> list[str]:
    rows = []
    for option in command.params:
        if option.param_type_name == "option":
            value = "" if option.is_flag else f" {option.metavar or option.name.upper()}"
            notes = [option.help or ""]
            if option.required:
                notes.append("Required.")
            elif option.default and not option.is_flag:
                notes.append(f"Default: {option.default}.")
            if option.envvar:
                notes.append(f"Or set `{option.envvar}`.")
            names = ", ".join((*option.opts, *option.secondary_opts))
            rows.append(_row(f"`{names}{value}`", " ".join(notes)))
    return ["| Option | Meaning |", "|---|---|", *rows, ""] if rows else []


def events() -> Iterator[str]:
    yield from (NOTICE, "", "# Events", "")
    yield "The `data` of every event type. [Architecture](architecture.md) describes the envelope,"
    yield "and `schemas/json/` has the exact JSON Schemas. A field with no value is left out."
    for name, fact in STORED.items():
        schema = fact.model_json_schema()
        yield from ("", f"## {name}", "", schema["description"])
        if fields := schema["properties"]:
            yield from ("", "| Field | Type | Meaning |", "|---|---|---|")
            for field, shape in fields.items():
                optional = "" if field in schema.get("required", ()) else ", optional"
                yield _row(f"`{field}`", _type(shape) + optional, shape.get("description", ""))


def _type(shape: dict) -> str:
    if "$ref" in shape:
        return shape["$ref"].rpartition("/")[2]
    if choices := shape.get("anyOf"):
        return " or ".join(dict.fromkeys(_type(c) for c in choices if c.get("type") != "null"))
    if "enum" in shape:
        return " or ".join(f"`{value}`" for value in shape["enum"])
    if "items" in shape:
        return f"list of {_type(shape['items'])}"
    return shape.get("format") or shape.get("type", "any")


def _row(*cells: str) -> str:
    return "| " + " | ".join(re.sub(r"\|", r"\\|", cell.strip()) for cell in cells) + " |"


def pages() -> dict[Path, str]:
    here = Path(__file__).parent
    return {
        here / f"{page.__name__}.md": "\n".join(page()).strip() + "\n"
        for page in (commands, events)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
