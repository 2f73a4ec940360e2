"""Write the contracts into a folder: `python -m faultbook_schemas.contracts schemas`."""

import argparse
import json
import sys
from pathlib import Path

from faultbook_schemas.contracts.asyncapi import asyncapi
from faultbook_schemas.contracts.compatibility import breaks
from faultbook_schemas.contracts.json_schemas import json_schemas

RELEASED = "released.jsonl"
"""Each schema as it was at the last release, one a line."""


def files() -> dict[str, str]:
    """The text of each contract, by its path."""
    documents = {**json_schemas(), "asyncapi.json": asyncapi()}
    return {path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()}


def breaks_since_release(folder: Path) -> list[str]:
    lines = (folder / RELEASED).read_text().splitlines()
    return list(breaks(dict(map(json.loads, lines)), json.loads(json.dumps(json_schemas()))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--release", action="store_true", help="hold later changes to these")
    given = parser.parse_args()
    folder, released = given.folder, given.folder / RELEASED
    if released.exists() and (broken := breaks_since_release(folder)):
        sys.exit("\n".join([*broken, "These break a released schema; add a new version instead."]))
    for stale in list(folder.glob("json/**/*.json")):
        stale.unlink()
    for path, text in files().items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    if given.release:
        released.write_text("".join(json.dumps(pair) + "\n" for pair in json_schemas().items()))


if __name__ == "__main__":
    main()
