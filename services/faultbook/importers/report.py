"""What an import did, or in a dry run would do."""

import re
from collections.abc import Callable
from hashlib import file_digest
from pathlib import Path
from typing import Self

from pydantic import Field, JsonValue

from faultbook.importers.ledger import FATES, Fate, Ledger
from faultbook_schemas.values import Frozen

# Quoted text is the file's own, and is matched so that it stays as it is.
_QUOTED = "'[^']*'|\"[^\"]*\""
_VALUE = rf"{_QUOTED}|[A-Z][\w/]*|\w+-first|(?:point|comma|first|second|minutes)\b"
_OPTION = re.compile(rf"(?<!\w)({_QUOTED})|(?<![\w-])--([a-z][a-z-]*)(?: ({_VALUE}))?")


class RejectedRow(Frozen):
    row: int
    reason: str


class TableAccount(Frozen):
    """How a table was read, and what became of its rows."""

    read_as: str
    mapping: dict[str, JsonValue]
    rows: int = Field(description="Those that hold anything; the counts add up to it")
    counts: dict[Fate, int]
    rejected: list[RejectedRow]
    notes: list[str]

    @classmethod
    def of(cls, ledger: Ledger, read_as: str, mapping: dict[str, JsonValue]) -> Self:
        return cls(
            read_as=read_as,
            mapping=mapping,
            rows=ledger.counts.total(),
            counts={fate: ledger.counts[fate] for fate in FATES},
            rejected=[RejectedRow(row=row, reason=why) for row, why in sorted(ledger.rejections)],
            notes=ledger.notes,
        )

    def worded(self, reword: Callable[[str], str]) -> Self:
        rejected = [RejectedRow(row=row.row, reason=reword(row.reason)) for row in self.rejected]
        return self.model_copy(update={"rejected": rejected, "notes": [*map(reword, self.notes)]})


def reworded(text: str, option: Callable[[str, str | None], str]) -> str:
    """An importer's words for another front end, which words each option and its value."""
    return _OPTION.sub(lambda found: found[1] or option(found[2].replace("-", "_"), found[3]), text)


def options_in(text: str) -> set[str]:
    """The fields that an importer's words ask for."""
    return {found[2].replace("-", "_") for found in _OPTION.finditer(text) if found[2]}


def source_of(path: Path) -> tuple[str, str]:
    """A file's name, fit to be stored, and its SHA-256."""
    name = "".join(c if c.isprintable() else "?" for c in path.name).strip()
    with path.open("rb") as file:
        return name or "?", file_digest(file, "sha256").hexdigest()
