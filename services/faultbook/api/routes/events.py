"""`POST /events`: CloudEvents over HTTP, in structured, batch and binary mode."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from typing import NoReturn
from urllib.parse import unquote_to_bytes

from anyio import to_thread
from fastapi import APIRouter, Request
from pydantic_core import from_json, to_json

from faultbook import publishing
from faultbook.book import Faultbook
from faultbook.service.access import AsPublisher
from faultbook.service.gate import upload
from faultbook.service.jobs import promptly
from faultbook.service.problems import Denied
from faultbook.store.rejected import keep_rejected
from faultbook_schemas.inbound import Inbound, parse_binary, parse_inbound
from faultbook_schemas.refusal import Clash, Refusal

STRUCTURED = "application/cloudevents+json"
BATCH = "application/cloudevents-batch+json"
MAX_BATCH = 10_000
QUICK_BYTES = 8192

Headers = Sequence[tuple[str, str]]

router = APIRouter(tags=["Publishing"])


@router.post("/events")
async def publish_events(request: Request, book: AsPublisher) -> publishing.Published:
    """Take in machines' downs and ups. The answer comes once they are durable.

    A repeat adds nothing, and one bad event refuses its whole batch. In binary mode the attributes
    are the headers `ce-specversion`, `ce-id`, `ce-source`, `ce-type` and `ce-time`, and the body is
    the event's `data`.
    """
    body = (await upload(request)).removeprefix(BOM_UTF8)
    mode = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    headers = [(name, value) for name, value in request.headers.items() if name.startswith("ce-")]
    # Readings go to the solver, and a long batch takes seconds.
    if b'"readings"' in body or len(body) > QUICK_BYTES:
        published = await promptly(request, _take, mode, headers, body)
    else:
        published = await to_thread.run_sync(_take, book, mode, headers, body)
    counted = request.app.state.metrics.published
    counted.labels("stored").inc(published.stored)
    counted.labels("repeated").inc(published.repeated)
    return published


def _take(book: Faultbook, mode: str, headers: Headers, body: bytes) -> publishing.Published:
    # As the binding says, the media type decides, and only then the headers.
    binary = bool(headers) and not mode.startswith("application/cloudevents")
    shown = to_json(dict(headers)) + b" " if binary else b""
    try:
        sent = [body] if binary else _split(mode, body)
    except Refusal as refusal:
        _reject(book, {0: refusal}, [body])
    events: list[Inbound] = []
    refused: dict[int, Refusal] = {}
    for index, one in enumerate(sent):
        try:
            events.append(parse_binary(_attributes(headers), one) if binary else parse_inbound(one))
        except Refusal as refusal:
            refused[index] = refusal
    if refused := refused or dict(publishing.clashes(book, events)):
        _reject(book, refused, [shown + one for one in sent])
    return publishing.publish(book, events)


def _attributes(headers: Headers) -> dict[str, str]:
    """The attributes in the headers, unquoted and percent-decoded as the HTTP binding says."""
    attributes: dict[str, str] = {}
    for name, value in headers:
        if quoted := re.fullmatch(r'"((?:[^"\\]|\\.)*)"', value):
            value = re.sub(r"\\(.)", r"\1", quoted[1])
        try:
            text = unquote_to_bytes(value.encode("latin-1")).decode()
        except UnicodeDecodeError:
            raise Refusal(f"{name} is not UTF-8; percent-encode the bytes of its UTF-8.") from None
        if attributes.setdefault(name.removeprefix("ce-"), text) != text:
            raise Refusal(f"{name} is given twice; give it once.")
    return attributes


def _split(mode: str, body: bytes) -> list[bytes]:
    if mode in (STRUCTURED, "application/json"):
        return [body]
    if mode != BATCH:
        raise Denied(415, f"Send {STRUCTURED} or {BATCH}, or give the ce- headers of binary mode.")
    try:
        batch = from_json(body, allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(f"The batch is not JSON: {error}.") from None
    if not isinstance(batch, list):
        raise Refusal(f"A batch is a JSON array; send a single event as {STRUCTURED}.")
    if len(batch) > MAX_BATCH:
        raise Denied(413, f"A batch has at most {MAX_BATCH} events; send it in parts.")
    return [to_json(event) for event in batch]


def _reject(book: Faultbook, refused: Mapping[int, Refusal], sent: list[bytes]) -> NoReturn:
    """Keep every bad event for the clean-up list, and tell the sender of the first."""
    reasons = [(str(refusal), sent[index]) for index, refusal in refused.items()]
    keep_rejected(book.folder, reasons, book.actor.id if book.actor else None, book.clock())
    index, first = next(iter(refused.items()))
    if len(sent) == 1:
        raise first
    kind = Clash if isinstance(first, Clash) else Refusal
    raise kind(f"Nothing was stored. Event {index + 1} of {len(sent)}: {first}")
