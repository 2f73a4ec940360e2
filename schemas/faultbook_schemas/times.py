"""Times as people give them: ISO 8601, in the equipment type's zone unless they have an offset."""

from datetime import UTC, datetime, timedelta, tzinfo

from faultbook_schemas.refusal import Refusal, Unclear

CLOCK_SLACK = timedelta(minutes=5)
"""How far ahead a time may lie and still count as the present, since a clock may run fast."""


def parse_time(text: str, zone: tzinfo) -> datetime:
    try:
        time = datetime.fromisoformat(text.strip())
    except ValueError:
        raise Refusal(f"{text!r} is no time; write it like 2026-03-02T06:15.") from None
    return instant_of(time, zone)


def instant_of(time: datetime, zone: tzinfo) -> datetime:
    """The instant in UTC. A local time that the clocks show twice, or never, is refused."""
    if not 1900 <= time.year < 2200:
        raise Refusal(f"{time.isoformat()} is out of range; give a year from 1900 to 2199.")
    if time.tzinfo is None:
        first, second = time.replace(tzinfo=zone), time.replace(tzinfo=zone, fold=1)
        if first.utcoffset() != second.utcoffset():
            raise _clocks_change(first, second)
        time = first
    return time.astimezone(UTC)


def _clocks_change(first: datetime, second: datetime) -> Refusal:
    doubt = f"The clocks change around {first:%Y-%m-%d %H:%M} in {first.tzinfo}"
    if first.timestamp() > second.timestamp():
        return Refusal(f"{doubt}, and skip that time; give one before or after the change.")
    choices = {
        first.isoformat(): f"The first {first:%H:%M}, before the clocks went back",
        second.isoformat(): f"The second {first:%H:%M}, after they went back",
    }
    return Unclear(f"{doubt}, and show that time twice", choices)
