"""The small types that events, files and commands share."""

import unicodedata
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

MAX_NAME = 500
MAX_TEXT = 10_000


class Frozen(BaseModel):
    """An immutable value. NaN is refused, since JSON could not give it back."""

    # Validators are built on first use, so a command pays only for the types that it meets.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def name_key(name: str) -> str:
    """A name in the form in which names are compared: letter case and spacing do not count."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def _one_line(name: str) -> str:
    name = " ".join(name.split())
    if not name:
        raise ValueError("a name cannot be empty")
    if not name.isprintable() and any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise ValueError("a name cannot hold control characters")
    return name


def _in_utc(time: datetime) -> datetime:
    if not 1900 <= time.year < 2200:
        raise ValueError("the year must lie between 1900 and 2199")
    return time.astimezone(UTC)


Name = Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_one_line)]
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Instant = Annotated[AwareDatetime, AfterValidator(_in_utc)]
Probability = Annotated[float, Field(ge=0, le=1)]
Minutes = Annotated[float, Field(gt=0, le=1_000_000)]
Money = Annotated[float, Field(ge=0, le=1e12)]
"""An amount in the one currency that the plant uses."""
Role = Literal["publisher", "technician", "expert", "auditor", "admin"]


class Entry(Frozen):
    """Something with a stable id and a name that may change. Entries are never deleted."""

    id: str
    name: Name
    status: Literal["active", "retired", "merged", "undone"] = "active"
    merged_into: str | None = None
