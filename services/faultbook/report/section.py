"""One part of the report, as the template takes it."""

from dataclasses import dataclass
from typing import NamedTuple

from faultbook_replay.reliability.tables import Table


class Picture(NamedTuple):
    svg: str
    caption: str


class Appendix(NamedTuple):
    """A long table, folded away until the reader asks for it."""

    title: str
    table: Table


@dataclass(frozen=True)
class Section:
    title: str
    parts: list[str | Picture | Table | Appendix]
    """In the order of reading. A string is a paragraph."""
