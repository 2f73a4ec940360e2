"""Whole models as files: Faultbook's own in JSON or YAML, and the networks of other tools."""

import json
import re
from collections import Counter
from pathlib import Path

import yaml
from pydantic import ValidationError

from faultbook.importers.networks.bif import bif_lines, read_bif
from faultbook.importers.networks.flattening import Loss, flattened
from faultbook.importers.networks.from_model import network_of
from faultbook.importers.networks.hugin import net_lines, read_net
from faultbook.importers.networks.network import NetworkFile, NotFlat, Unfit
from faultbook.importers.networks.to_model import model_of
from faultbook.importers.networks.xdsl import read_xdsl, xdsl_lines
from faultbook.importers.text_files import read_bytes, read_text
from faultbook.importers.yaml_text import line_of, load_yaml
from faultbook.whole_files import whole_file
from faultbook_schemas.model_file import ModelFile
from faultbook_schemas.refusal import Refusal, first_place, first_problem

MAX_MEGABYTES = 50

_YAML = (".yaml", ".yml")
_NETWORK_WRITERS = {".bif": bif_lines, ".xdsl": xdsl_lines, ".net": net_lines}
NETWORK_ENDINGS = tuple(_NETWORK_WRITERS)
MODEL_ENDINGS = (".json", *_YAML, *NETWORK_ENDINGS)


def read_model_file(path: Path, encoding: str | None = None) -> ModelFile:
    """The model in a file of any of the `MODEL_ENDINGS`. YAML and XDSL show their own encoding."""
    ending = _ending(path)
    if ending in NETWORK_ENDINGS:
        return read_network(path, encoding)[0]
    content = load_yaml(path) if ending in _YAML else _json(path, encoding)
    if not isinstance(content, dict):
        raise Refusal(f"{path.name} holds no model; it needs 'causes', 'tests' and 'links'.")
    try:
        return ModelFile.model_validate(content)
    except ValidationError as error:
        place = first_place(error)
        line = f", line {line_of(path, place)}" if place and ending in _YAML else ""
        raise Refusal(f"{path.name}{line}: {first_problem(error)}.") from None


def read_network(
    path: Path, encoding: str | None = None, *, flatten: bool = False
) -> tuple[ModelFile, Loss | None]:
    """The model in a network file and, if it had to be flattened, what that lost."""
    try:
        network = _network(path, _ending(path), encoding)
        try:
            return model_of(network), None
        except NotFlat:
            if not flatten:
                raise
        return flattened(network)
    except NotFlat as reason:
        raise Refusal(
            f"{path.name}: {reason}. Faultbook takes two layers, causes and their tests",
            terminal="import it with --flatten, and add --dry-run to see what that loses",
            page='import it with "Flatten" ticked, and the preview shows what that loses',
            api="import it with ?flatten=true, and add &dry_run=true to see what that loses",
        ) from None
    except Unfit as reason:
        raise Refusal(f"{path.name}: {reason}.") from None


def write_model_file(model: ModelFile, path: Path) -> None:
    """Write a model in the format that the path's ending names."""
    ending = _ending(path)
    content = model.written()
    if ending in NETWORK_ENDINGS:
        lines = _NETWORK_WRITERS[ending](network_of(model, symmetric=ending == ".xdsl"))
        text = "\n".join(lines) + "\n"
    elif ending in _YAML:
        text = yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    else:
        text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    with whole_file(path) as file:
        file.write(text.encode())


class _Dumper(yaml.SafeDumper):
    """A YAML writer that quotes a name such as 1e3, which YAML 1.2 would take for a number."""


_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]+([eE][-+]?\d+)?$"), list("-+.0123456789")
)


def _ending(path: Path) -> str:
    if path.suffix.lower() not in MODEL_ENDINGS:
        raise Refusal(f"{path.name}: a model file ends in one of {', '.join(MODEL_ENDINGS)}.")
    return path.suffix.lower()


def _network(path: Path, ending: str, encoding: str | None) -> NetworkFile:
    if ending == ".xdsl":
        return read_xdsl(read_bytes(path, MAX_MEGABYTES))
    return (read_bif if ending == ".bif" else read_net)(read_text(path, MAX_MEGABYTES, encoding))


def _json(path: Path, encoding: str | None) -> object:
    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(content := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise Refusal(f"{path.name}: {key!r} is given twice in one object; remove one.")
        return content

    text = read_text(path, MAX_MEGABYTES, encoding)
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise Refusal(f"{path.name}, line {error.lineno}: not JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise Refusal(f"{path.name} has deeper nesting or longer numbers than a model.") from None
