"""Signals: the yes-or-no facts about a stop that a machine's controller can answer."""

from functools import lru_cache
from typing import Literal

from pydantic import Field, StrictBool, StrictInt

from faultbook_schemas.numerals import plain
from faultbook_schemas.values import Frozen, name_key


@lru_cache(maxsize=2**16)
def code_key(code: str) -> str:
    """An alarm's code or a tag's name in the form in which they are compared: 0042 is 42."""
    key = name_key(code)
    return key.lstrip("0") or "0" if key.isdecimal() else key


class Signal(Frozen):
    """An alarm, a state of a tag, or two on/off tags that disagree. `stop` is any stop at all."""

    kind: Literal["stop", "alarm", "is", "above", "below", "differs from", "equals"]
    name: str = Field("", description="The alarm's code, or the tag")
    value: StrictBool | StrictInt | float | str | None = Field(
        None, description="The tag's state, its limit, or the other tag"
    )

    @property
    def is_pair(self) -> bool:
        return self.kind in ("differs from", "equals")

    @property
    def keys(self) -> set[str]:
        """Those of the alarm or the tags that it is about."""
        return {code_key(self.name), code_key(str(self.value) if self.is_pair else self.name)}

    def __str__(self) -> str:
        if self.kind in ("stop", "alarm"):
            return f"Alarm {self.name}" if self.name else "Controller reports a fault"
        return f"{self.name} {self.kind} {value_words(self.value)}"


STOP = Signal(kind="stop")
"""The symptom of a session for which the controller spoke, and nobody typed one."""


def value_words(value: float | str | None) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return plain(value) if isinstance(value, int | float) else value or ""


class Heard(Frozen):
    """What a machine's controller said about one breakdown. Its own words stay in the downs."""

    reports: tuple[int, ...] = Field(description="The positions of the downs")
    levels: dict[str, int | None] = Field(
        description="By test: its outcome, or null where a signal already says the same"
    )
    aside: tuple[str, ...] = Field((), description="The alarms and tags that do not count")
