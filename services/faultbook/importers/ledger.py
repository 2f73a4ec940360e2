"""The account of an import: what became of every row of its table."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from faultbook_schemas.refusal import Refusal

Fate = Literal["taken", "corrected", "known", "merged", "filtered", "rejected"]
FATES: tuple[Fate, ...] = get_args(Fate)


class Rejection(NamedTuple):
    row: int
    reason: str


@dataclass
class Ledger:
    """Each row that holds anything has exactly one fate, so the counts add up to the table."""

    counts: Counter[Fate] = field(default_factory=Counter)
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def reject(self, row: int, reason: str) -> None:
        self.counts["rejected"] += 1
        self.rejections.append(Rejection(row, reason))

    def nothing_usable(self, file: str) -> Refusal:
        """The refusal of a table that gave no row at all."""
        if self.rejections:
            row, reason = min(self.rejections)
            return Refusal(f"{file}, row {row}: {reason}. No row can be taken; correct the file.")
        return Refusal(f"{file}: every row is filtered out; check --only and --skip.")
