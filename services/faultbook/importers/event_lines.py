"""A file of CloudEvents, one a line."""

from codecs import BOM_UTF8
from typing import BinaryIO

from faultbook_schemas.inbound import MAX_EVENT_BYTES, Inbound, parse_inbound
from faultbook_schemas.refusal import Refusal

MAX_LINES = 1_000_000


def read_events(file: BinaryIO) -> dict[int, Inbound]:
    """The events in a file, by line number."""
    events = {}
    for number, line in enumerate(iter(lambda: file.readline(MAX_EVENT_BYTES + 1), b""), 1):
        if number > MAX_LINES:
            raise Refusal(f"The file has more than {MAX_LINES:,} lines; split it.")
        if b"\0" in line:
            raise Refusal("The file is not UTF-8, which JSON must be; save it as UTF-8.")
        # A line past the limit keeps its length, so that it is refused and not read in pieces.
        text = line if len(line) > MAX_EVENT_BYTES else line.removeprefix(BOM_UTF8).strip()
        if text:
            try:
                events[number] = parse_inbound(text)
            except Refusal as refusal:
                cause = str(refusal).rstrip(".")
                if not (text.startswith(b"{") and text.endswith(b"}")):
                    cause += "; each line must hold one whole event"
                raise Refusal(f"Line {number}: {cause}. Nothing was stored.") from None
    return events
