"""A file of readings: one `{"readings": {"NET": 1, ...}}` to a line. Other keys are ignored."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError

from faultbook.importers.text_files import read_text
from faultbook_engines.devices.readings import Instruments
from faultbook_schemas.device import Reading
from faultbook_schemas.refusal import Refusal

_FORM = 'write one {"readings": {"NET": 1}} to a line'


class _Line(BaseModel):
    readings: dict[str, Reading]


def read_readings(
    path: Path, instruments: Instruments, also: Mapping[str, Reading]
) -> list[dict[str, Reading]]:
    """Each line's readings, with `also` added. All are checked before any is returned."""
    lines = []
    for number, text in enumerate(read_text(path, megabytes=100).split("\n"), start=1):
        if text.strip():
            try:
                lines.append(_readings(text) | dict(also))
                instruments.take(lines[-1])
            except Refusal as refusal:
                raise Refusal(f"{path.name}, line {number}: {refusal}") from None
    if not lines:
        raise Refusal(f"{path.name} is empty; {_FORM}.")
    return lines


def _readings(text: str) -> dict[str, Reading]:
    try:
        return _Line.model_validate_json(text).readings
    except ValidationError as error:
        match error.errors()[0]:
            case {"loc": ("readings", net, *_)}:
                raise Refusal(f"The reading {net!r} must be a number, a word or null.") from None
            case {"type": "json_invalid", "msg": problem}:
                raise Refusal(f"{problem.replace(' line 1', '')}; {_FORM}.") from None
        raise Refusal(f"It has no readings; {_FORM}.") from None
