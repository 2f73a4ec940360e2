"""Time zones, with the rules of the `tzdata` package.

`ZoneInfo(name)` prefers the system's own files, which on a plant's server may be years old. Two
hosts would then read one local time as two instants.
"""

from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo  # noqa: TID251


class _PackagedZone(ZoneInfo):
    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the zone by its name. One that was read from a file cannot be pickled itself."""
        return zone_named, (self.key,)


@cache
def zone_names() -> tuple[str, ...]:
    return tuple(sorted(files("tzdata").joinpath("zones").read_text(encoding="utf-8").split()))


@cache
def zone_named(name: str) -> ZoneInfo:
    if name not in zone_names():
        return ZoneInfo(name)  # A log may hold a name that only the system knows: `localtime`.
    with files("tzdata.zoneinfo").joinpath(name).open("rb") as rules:
        return _PackagedZone.from_file(rules, key=name)
