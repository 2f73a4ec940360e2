"""Reading one Kafka message: a CloudEvent in either mode, or a plant's own JSON."""

from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import ValidationError
from pydantic_core import from_json

from faultbook.importers.yaml_text import line_of, load_yaml
from faultbook_schemas.inbound import MAX_EVENT_BYTES, Inbound, parse_binary, parse_inbound
from faultbook_schemas.mapping import MessageMapping
from faultbook_schemas.refusal import Refusal, first_place, first_problem

FIRST_TOPIC = "faultbook_topic"
"""A header on a message that was sent again: where it first arrived, hence which mapping it has."""


class Message(NamedTuple):
    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes
    headers: list[tuple[str, bytes]]

    @classmethod
    def of(cls, record: Any) -> Self:
        headers = [(name, value or b"") for name, value in record.headers]
        place = record.topic, record.partition, record.offset
        return cls(*place, record.timestamp, record.key, record.value or b"", headers)

    def header(self, name: str) -> str | None:
        found = dict(self.headers).get(name)
        return None if found is None else found.decode(errors="replace")

    @property
    def first_topic(self) -> str:
        return self.header(FIRST_TOPIC) or self.topic


def read_message(message: Message, mapping: MessageMapping | None = None) -> Inbound | None:
    """The down or up in a message, or None if it is ignored. Faultbook's types need no mapping."""
    body = message.value.removeprefix(BOM_UTF8)
    try:
        attributes = {k[3:]: value.decode() for k, value in message.headers if k[:3] == "ce_"}
    except UnicodeDecodeError:
        raise Refusal("a ce_ header is not UTF-8") from None
    if mapping and not _is_ours(attributes) and not _is_ours(parsed := _json(body)):
        # A key may be any bytes. One that is not UTF-8 is refused only if the mapping uses it.
        key = None if message.key is None else message.key.decode(errors="surrogateescape")
        return mapping.event_of(parsed, key)
    media_type = (message.header("content-type") or "").lower()
    structured = media_type.startswith("application/cloudevents")
    return parse_binary(attributes, body) if attributes and not structured else parse_inbound(body)


def read_mapping(path: Path) -> MessageMapping:
    if not isinstance(settings := load_yaml(path), dict):
        raise Refusal(f"{path.name} is no mapping; write one setting a line, as `source: mes`.")
    try:
        return MessageMapping.model_validate(settings)
    except ValidationError as error:
        line = line_of(path, first_place(error))
        raise Refusal(f"{path.name}, line {line}: {first_problem(error)}.") from None


def by_topic(mappings: Iterable[MessageMapping], inbox: str) -> dict[str, MessageMapping]:
    found: dict[str, MessageMapping] = {}
    for mapping in mappings:
        if found.setdefault(topic := mapping.topic or inbox, mapping) is not mapping:
            raise Refusal(f"Two mappings are for the topic {topic}; give each its own `topic`.")
    return found


def _is_ours(event: object) -> bool:
    return isinstance(event, dict) and str(event.get("type")).startswith("faultbook.")


def _json(body: bytes) -> object:
    if len(body) > MAX_EVENT_BYTES:
        raise Refusal(f"the message is larger than {MAX_EVENT_BYTES // 1024} KiB")
    try:
        return from_json(body, allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(f"Invalid JSON: {error}") from None
