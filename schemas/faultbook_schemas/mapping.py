"""A mapping file: how a plant's existing JSON messages become downs and ups.

Each setting is a constant, a path into the message such as `$.asset.name`, or a lookup that
translates what a path finds. `[*]` in a path goes through a whole list.
"""

import json
import re
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    Discriminator,
    Field,
    Tag,
    ValidationError,
    field_validator,
    model_validator,
)

from faultbook_schemas.equipment import Zone
from faultbook_schemas.events.outage import MachineDown, MachineReport, MachineUp
from faultbook_schemas.inbound import Identifier, Inbound
from faultbook_schemas.refusal import Refusal, refusal_of
from faultbook_schemas.times import instant_of
from faultbook_schemas.values import Frozen, name_key
from faultbook_schemas.zones import zone_named

EVENTS = {"down": MachineDown.TYPE, "up": MachineUp.TYPE, "ignore": None}
PER_SECOND = {"seconds": 1, "milliseconds": 1000}
KEY = "$key"
_STEP = re.compile(r'\.([^.\[\]]+)|\[([0-9]{1,9})\]|\["([^"]+)"\]|\[\*\]')


@cache
def _steps(path: str) -> tuple[str | int, ...]:
    """A path's keys and indices. The empty key stands for `[*]`."""
    return tuple(int(index) if index else a or b for a, index, b in _STEP.findall(path))


def _path(text: str) -> str:
    if text != KEY and not re.fullmatch(rf"\$(?:{_STEP.pattern})+", text):
        raise ValueError(f"{text!r} is no path; write it like $.asset.name, $.tags[0] or {KEY}")
    return text


def _is_path(setting: object) -> bool:
    return isinstance(setting, str) and setting.startswith("$")


def _spelling(value: object) -> str:
    """A code in a form for comparing: 3, "3" and " 3 " are one, and so are true and "TRUE"."""
    return name_key(value if isinstance(value, str) else json.dumps(value))


Constant = bool | int | str


class Lookup(Frozen):
    path: Annotated[str, AfterValidator(_path)] = Field(alias="from")
    values: dict[str, Constant | None] = Field(description="Letter case does not count")
    otherwise: Constant | None = Field(None, description="Without it, other values are refused")

    @field_validator("values", mode="before")
    @classmethod
    def _by_spelling(cls, values: object) -> object:
        if not isinstance(values, dict):
            return values
        spelt = {_spelling(code): meaning for code, meaning in values.items()}
        if len(spelt) < len(values):
            raise ValueError("two values differ only in letter case or spacing; remove one")
        return spelt

    def meaning(self, found: object) -> Constant | None:
        if (code := _spelling(found)) in self.values:
            return self.values[code]
        if found is None or "otherwise" in self.model_fields_set:
            return self.otherwise
        raise Refusal(f"{self.path} is {found!r:.80}, which the mapping does not list; add it")


def _kind(setting: object) -> str | None:
    """In brackets, so that a refusal does not take it for a key."""
    if isinstance(setting, dict | Lookup):
        return "[lookup]"
    return "[value]" if isinstance(setting, Constant) else None


Setting = Annotated[
    Annotated[Lookup, Tag("[lookup]")]
    | Annotated[Constant, AfterValidator(lambda v: _path(v) if _is_path(v) else v), Tag("[value]")],
    Discriminator(
        _kind,
        custom_error_type="in_words",
        custom_error_message="give a constant, a path such as $.name, or `from` and `values`",
    ),
]


class MessageMapping(Frozen):
    """How the JSON messages on one topic become downs and ups."""

    topic: str | None = Field(
        None, pattern=r"^[A-Za-z0-9._-]{1,249}$", description="By default, the inbox"
    )
    source: Identifier = Field(description="Names the sender, as a CloudEvent's source does")
    id: Setting | None = Field(None, description="By default, a hash of the mapped event")
    event: Setting = Field(description="Comes to down, up or ignore")
    time: Annotated[str, AfterValidator(_path)]
    time_format: str = Field(
        "iso", description="iso, seconds or milliseconds since 1970, or a strptime pattern"
    )
    timezone: Zone | None = Field(None, description="For times that have no offset")
    equipment_type: Setting
    machine: Setting
    outage: Setting | None = None
    symptom: Setting | None = None
    planned: Setting | None = None
    device: Setting | None = None
    readings: Setting | None = None
    alarms: Setting | None = None

    @field_validator("id", "machine", "outage", "readings", "alarms")
    @classmethod
    def _not_a_forgotten_path(cls, setting: object) -> object:
        """Refuse a constant: `machine: name` would give every outage to a machine "name"."""
        if not (setting is None or isinstance(setting, Lookup) or _is_path(setting)):
            raise ValueError(f"this differs between messages, so give a path, as in $.{setting}")
        return setting

    @model_validator(mode="after")
    def _can_be_applied(self) -> Self:
        if self.time_format not in ("iso", *PER_SECOND) and not re.search(
            "%[Yy]", self.time_format
        ):
            raise ValueError("time_format is iso, seconds, milliseconds or like %d.%m.%Y %H:%M")
        if isinstance(self.event, Lookup):
            meanings = {*self.event.values.values(), self.event.otherwise} - {None}
        else:
            meanings = set() if _is_path(self.event) else {self.event}
        if not set(map(_spelling, meanings)) <= EVENTS.keys():
            raise ValueError("event must come to down, up or ignore")
        return self

    def event_of(self, message: object, key: str | None = None) -> Inbound | None:
        """The down or up that a message stands for, or None if the mapping ignores it."""

        def value(field: str, needed: bool = False) -> Any:
            setting = getattr(self, field)
            path = setting.path if isinstance(setting, Lookup) else setting
            found = _find(path, message, key) if _is_path(path) else setting
            found = setting.meaning(found) if isinstance(setting, Lookup) else found
            if needed and found is None:
                raise Refusal(f"the message has nothing at {path}, where {field} should be")
            return found

        if (event := _spelling(value("event", needed=True))) not in EVENTS:
            raise Refusal(f"the event is {event!r:.80}; translate it to down, up or ignore")
        if not EVENTS[event]:
            return None
        fields = MachineReport.model_fields.items()
        data = {f: v for f, field in fields if (v := value(f, field.is_required())) is not None}
        if event == "up" or "readings" not in data:
            data = {f: v for f, v in data.items() if f not in ("device", "readings")}
        if event == "up":
            data.pop("alarms", None)
        time = self._instant(value("time", needed=True))
        id = value("id", needed=True) if self.id else "hashed below"
        envelope = {"specversion": "1.0", "id": id, "source": self.source, "type": EVENTS[event]}
        try:
            mapped = Inbound.model_validate({**envelope, "time": time, "data": data})
        except ValidationError as error:
            raise refusal_of(error, "_") from None
        return mapped if self.id else mapped.model_copy(update={"id": _hash(mapped)})

    def _instant(self, written: Any) -> datetime:
        try:
            if self.time_format in PER_SECOND:
                time = datetime.fromtimestamp(float(written) / PER_SECOND[self.time_format], UTC)
                # Seconds that are read as milliseconds fall into January 1970.
                if not 1971 <= time.year < 2200:
                    raise ValueError
            elif self.time_format == "iso":
                time = datetime.fromisoformat(written.strip())
            else:
                time = datetime.strptime(str(written).strip(), self.time_format)  # noqa: DTZ007
        except (ValueError, TypeError, AttributeError, OverflowError, OSError, re.error):
            expected = f"the mapping's time_format, {self.time_format}"
            raise Refusal(f"the time {written!r:.80} does not fit {expected}") from None
        if not time.tzinfo and not self.timezone:
            raise Refusal(f"the time {written!r:.80} has no offset; give the mapping a timezone")
        return instant_of(time, zone_named(self.timezone or "UTC"))


def _find(path: str, message: Any, key: str | None) -> object:
    """The value at a path. Null, empty text and a missing key all give None."""
    return _follow(_steps(path), key if path == KEY else message)


def _follow(steps: tuple[str | int, ...], found: Any) -> object:
    for n, step in enumerate(steps, 1):
        if step == "":
            return [_follow(steps[n:], each) for each in found] if isinstance(found, list) else None
        if isinstance(step, int):
            found = found[step] if isinstance(found, list) and step < len(found) else None
        else:
            found = found.get(step) if isinstance(found, dict) else None
    return None if isinstance(found, str) and not found.strip() else found


def _hash(event: Inbound) -> str:
    """An id that a repeat of the message gets too, in every release."""
    said = [event.type, event.time.isoformat(), event.data.model_dump(exclude_none=True)]
    return sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()[:32]
