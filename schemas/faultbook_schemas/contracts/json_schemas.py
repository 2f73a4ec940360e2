"""One JSON Schema for each thing that is sent to Faultbook, stored by it or read from a file."""

from inspect import getdoc
from typing import Any

from pydantic import BaseModel

from faultbook_schemas.commit import CommitHeading
from faultbook_schemas.device_file import DeviceFile
from faultbook_schemas.events.catalog import FACTS, event_class
from faultbook_schemas.events.outage import MachineReport
from faultbook_schemas.inbound import Inbound
from faultbook_schemas.mapping import MessageMapping
from faultbook_schemas.model_file import ModelFile

Schema = dict[str, Any]

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def json_schemas() -> dict[str, Schema]:
    """By path in the folder of contracts."""
    return {
        "json/inbound.json": _inbound(),
        "json/commit.json": _of(CommitHeading),
        "json/model-file.json": _of(ModelFile),
        "json/device-file.json": _of(DeviceFile),
        "json/mapping-file.json": _of(MessageMapping),
        **{path_of(event_type): _stored(event_type) for event_type in sorted(FACTS)},
    }


def path_of(event_type: str) -> str:
    return f"json/events/{event_type}.json"


def _of(model: type[BaseModel]) -> Schema:
    return {"$schema": DIALECT, **model.model_json_schema()}


def _inbound() -> Schema:
    schema = _of(Inbound)
    # A sender's own fields are dropped before the model sees them.
    schema["$defs"][MachineReport.__name__]["additionalProperties"] = True
    return schema


def _stored(event_type: str) -> Schema:
    schema = _of(event_class(event_type))
    schema["properties"]["type"] = {"const": event_type, "type": "string"}
    return schema | {"title": event_type, "description": getdoc(FACTS[event_type])}
