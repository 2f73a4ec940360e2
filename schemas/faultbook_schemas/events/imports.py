"""The beginning, end and undoing of a file's import."""

from typing import Literal

from pydantic import Field, JsonValue

from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.values import Instant, Name, Text

ImportKind = Literal["downtime", "model", "cases", "alarm-names", "alarm-history"]


class ImportStarted(Fact, type="import.started.v1"):
    """An import began. Its position identifies it."""

    kind: ImportKind
    file: Name = Field(description="The file's name, without its folder")
    sha256: str
    mapping: dict[str, JsonValue] = Field({}, description="How its columns were read")


class RowsHeld(Fact, type="import.rows-held.v1"):
    """An import's table holds rows that it does not store: known ones, and those of no outage.

    What they say stands as long as the import does.
    """

    batch: int = Field(description="The position where the import started")
    runs: tuple[tuple[int, int], ...] = Field(
        description="Known rows' positions, rising: the first and the last of each unbroken run"
    )
    periods: tuple[tuple[Instant, Instant], ...] = Field(
        (), description="Rows that give no outage: the first and the last time of each run"
    )
    machines: tuple[str, ...] = Field((), description="The ids of machines that it shows running")


class ImportFinished(Fact, type="import.finished.v1"):
    """An import ended, and all of it is in the log."""

    batch: int = Field(description="The position where the import started")
    counts: dict[str, int]


class ImportUndone(Fact, type="import.undone.v1"):
    """An import was undone. Its rows no longer count, unless another import holds them."""

    batch: int
    reason: Text | None = None
