"""YAML as people mean it, within bounds.

Scalars follow YAML 1.2, so `on`, `off`, `no`, `1:30`, `007` and dates stay text, and `1e-3` is a
number. A key that is given twice is refused, because the first value would be lost in silence.
"""

import re
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

import yaml

from faultbook.importers.text_files import read_bytes
from faultbook_schemas.refusal import Refusal

MAX_MEGABYTES = 20
MAX_DEPTH = 30
MAX_VALUES = 1_000_000  # counted with every alias written out

_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]{0,99})",
    "float": r"[-+]?((\.[0-9]+|[0-9]+\.[0-9]*)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)",
    "merge": r"<<",
}


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {  # noqa: RUF012
        None: [
            (f"tag:yaml.org,2002:{kind}", re.compile(rf"(?:{pattern})\Z"))
            for kind, pattern in _SCALARS.items()
        ]
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _fault("a key must be a name or a number", key)
            if key.value in seen:
                raise _fault(f"{key.value!r} is given twice; remove one", key)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def load_yaml(path: Path) -> object:
    """The one document in a file, as plain lists, dicts, text and numbers."""
    raw = read_bytes(path, MAX_MEGABYTES)
    try:
        _check_bounds(yaml.parse(raw, _Loader))
        return yaml.load(raw, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = " ".join(filter(None, (error.context, error.problem)))
        raise Refusal(f"{path.name}, line {line}: {problem}.") from None
    except yaml.YAMLError:
        raise Refusal(f"{path.name} is not UTF-8 text; save it as UTF-8.") from None


def line_of(path: Path, place: Iterable[str | int]) -> int:
    """The line that a trail of keys and indexes leads to, in a file that `load_yaml` took."""
    node, line = yaml.compose(path.read_bytes(), _Loader), 0
    for step in place:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == str(step):
                    node, line = value, key.start_mark.line
        elif isinstance(node, yaml.SequenceNode) and step in range(len(node.value)):
            node = node.value[int(step)]
            line = node.start_mark.line
    return line + 1


def _check_bounds(events: Iterable[yaml.Event]) -> None:
    """Measure the document before anything is built from it."""
    values = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in events:
        if getattr(event, "tag", None):
            raise _fault("text that starts with ! needs quotes around it", event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in sizes:
                raise _fault(f"*{event.anchor} names nothing above it; if text, quote it", event)
            values += sizes[event.anchor]
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
            values += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        if len(opened) > MAX_DEPTH:
            raise _fault(f"nested more than {MAX_DEPTH} deep; flatten it", event)
        if values > MAX_VALUES:
            raise _fault(f"more than {MAX_VALUES:,} values, counting aliases; split it", event)


def _fault(problem: str, where: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=where.start_mark)
