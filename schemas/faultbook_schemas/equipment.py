"""Equipment types and their machines."""

import re
from datetime import date
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field

from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import Entry, Frozen, Instant, name_key


def stream_of(equipment_type: str) -> str:
    """A type's stream. It is part of session ids and addresses, hence the few characters."""
    stream = name_key(equipment_type).replace(" ", "-")
    if not re.fullmatch(r"\w[\w.-]{0,63}", stream):
        raise Refusal(
            f"{equipment_type[:80]!r} cannot name an equipment type; "
            "use up to 64 letters, digits, spaces, '-', '_' and '.'."
        )
    return stream


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is no time zone; use a name such as Europe/Berlin") from None
    return name


Zone = Annotated[str, AfterValidator(_known_zone)]


class Machine(Entry):
    in_service_from: Instant | None = None
    in_service_until: Instant | None = None


class TypeSettings(Frozen):
    timezone: Zone | None = Field(None, description="UTC until it is set")
    closed_dates: tuple[date, ...] = ()
