"""The CloudEvents that factory systems publish: a machine's down and its up, and nothing else."""

import re
from base64 import b64decode
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, model_validator
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import from_json

from faultbook_schemas.equipment import stream_of
from faultbook_schemas.events.envelope import OWN_SOURCE
from faultbook_schemas.events.outage import Alarms, MachineDown, MachineReport, MachineUp
from faultbook_schemas.refusal import Refusal, refusal_of
from faultbook_schemas.values import MAX_NAME, Frozen, Instant

MAX_EVENT_BYTES = 256 * 1024
Identifier = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]


def _data_or_base64(schema: dict[str, Any]) -> None:
    encoded = {"type": "string", "description": "In place of data: its JSON, in Base64"}
    schema["properties"]["data_base64"] = encoded
    schema["required"].remove("data")
    schema["anyOf"] = [{"required": ["data"]}, {"required": ["data_base64"]}]


class Inbound(Frozen):
    """A down or an up, as a factory system sends it.

    Other attributes are dropped, so a sender cannot set `actor` or `recordedtime`.
    """

    model_config = ConfigDict(
        extra="ignore", coerce_numbers_to_str=True, json_schema_extra=_data_or_base64
    )

    specversion: Literal["1.0"]
    id: Identifier
    source: Identifier
    type: Literal["faultbook.machine.down.v1", "faultbook.machine.up.v1"]
    time: Instant
    data: MachineReport
    dropped: SkipJsonSchema[tuple[str, ...]] = Field((), exclude=True)
    """The fields in `data` that are the sender's own or of no use, so that it can be told."""

    @model_validator(mode="before")
    @classmethod
    def _without_the_senders_own_fields(cls, event: object) -> object:
        """Drop the fields that a sender added, but refuse one that misspells a known field."""
        if not isinstance(event, dict):
            return event
        if not isinstance(data := _data_of(event), dict):
            return event | {"data": data, "dropped": ()}
        known = MachineReport.model_fields
        dropped = tuple(sorted(data.keys() - known.keys()))
        # Release 0.1 left `alarm` and `alarms` to the sender, so neither ever costs it a down.
        missing = known.keys() - data.keys() - {"alarms"}
        for field in dropped:
            if meant := get_close_matches(field.lower(), missing, 1, 0.85):
                raise ValueError(f"{field!r} is no field of 'data'; did you mean {meant[0]!r}?")
        kept = {field: value for field, value in data.items() if field in known and value != ""}
        if isinstance(kept.get("readings"), dict) and not kept.get("device"):
            kept["readings"] = dict(_tags(kept["readings"]))
        try:
            kept["alarms"] = _codes(kept.get("alarms"))
        except ValidationError:
            kept["alarms"], dropped = None, (*dropped, "alarms")
        return event | {"data": kept, "dropped": dropped}

    @model_validator(mode="after")
    def _can_be_stored(self) -> Self:
        if self.source == OWN_SOURCE:
            raise ValueError(f"the source {OWN_SOURCE!r} is Faultbook's own; name the sender")
        if self.data.device and self.data.readings is None:
            raise ValueError("'device' needs 'readings'; give both")
        try:
            stream_of(self.data.equipment_type)
        except Refusal as refusal:
            raise ValueError(f"check 'equipment_type': {refusal}") from None
        return self

    @property
    def fact(self) -> MachineReport:
        kind = MachineDown if self.type == MachineDown.TYPE else MachineUp
        return kind(**vars(self.data))


def parse_inbound(event: str | bytes) -> Inbound:
    """Read one CloudEvent in structured mode."""
    _refuse_large(event)
    try:
        return Inbound.model_validate_json(event)
    except ValidationError as error:
        raise refusal_of(error, "_") from None


def parse_binary(attributes: Mapping[str, str], body: bytes) -> Inbound:
    """Read one CloudEvent in binary mode: its attributes without their prefix, and its data."""
    _refuse_large(body)
    try:
        return Inbound.model_validate({**attributes, "data": from_json(body, allow_inf_nan=False)})
    except ValidationError as error:
        raise refusal_of(error, "_") from None
    except ValueError as error:
        raise Refusal(f"'data' must be JSON ({error}).") from None


def _data_of(event: Mapping[str, Any]) -> object:
    """An event's `data`, or its decoded `data_base64`, which the JSON format allows instead."""
    data, encoded = event.get("data"), event.get("data_base64")
    if (data is None) == (encoded is None):
        raise ValueError("give the event either data or data_base64")
    if encoded is None:
        return data
    try:
        decoded = b64decode(encoded, validate=True)
        return from_json(decoded.removeprefix(BOM_UTF8), allow_inf_nan=False)
    except (ValueError, TypeError) as error:
        raise ValueError(f"data_base64 must be JSON, in Base64 ({error})") from None


def _codes(alarms: object) -> tuple[str, ...] | None:
    """Alarm codes from a list, or from one text that parts them by commas or semicolons."""
    if alarms is None:
        return None
    if not isinstance(alarms, list | tuple):
        alarms = re.split("[,;]", alarms) if isinstance(alarms, str) else [alarms]
    whole = (int(a) if isinstance(a, float) and a.is_integer() else a for a in alarms)
    given = [code for code in whole if code is not None and str(code).strip()]
    return tuple(dict.fromkeys(_alarms().validate_python(given)))


@cache
def _alarms() -> TypeAdapter[Alarms]:
    return TypeAdapter(Alarms, config=ConfigDict(coerce_numbers_to_str=True))


def _tags(structure: dict[str, Any] | list[Any], path: str = "") -> Iterator[tuple[str, object]]:
    """Tags as controllers send them: nested, and with texts that are blank, padded or long."""
    for key, value in structure.items() if isinstance(structure, dict) else enumerate(structure):
        if isinstance(value, dict | list):
            yield from _tags(value, f"{path}{key}.")
        elif isinstance(value, str):
            text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", value).strip()
            yield f"{path}{key}", text[:MAX_NAME] or None
        else:
            yield f"{path}{key}", value


def _refuse_large(event: str | bytes) -> None:
    if len(event) > MAX_EVENT_BYTES:
        raise Refusal(f"the event is larger than {MAX_EVENT_BYTES // 1024} KiB")
