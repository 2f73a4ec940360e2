"""The account of an import: what became of every row of its table."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, get_args

from faultbook_schemas.refusal import Refusal

Fate = Literal["taken", "corrected", "known", "merged", "filtered", "rejected"]
FATES: tuple[Fate, ...] = get_args(Fate)
FEW_ROWS = 2
"""How many rejected rows are too few to say anything about the rest, even in a short table."""


@dataclass
class Ledger:
    """The fates of a table's rows. Each row that holds anything has one, so the counts add up."""

    counts: Counter[Fate] = field(default_factory=Counter)
    rejections: list[tuple[int, str]] = field(default_factory=list)
    """The number of each rejected row, and the reason."""
    notes: list[str] = field(default_factory=list)

    def reject(self, row: int, reason: str) -> None:
        self.counts["rejected"] += 1
        self.rejections.append((row, reason))

    def refuse_if_unusable(self, file: str, pending: int = 0) -> None:
        """Refuse a table that gives nothing, or that is mostly rejected and so likely misread.

        `pending` rows are usable, though they have no fate yet or are filtered out.
        """
        rejected = len(self.rejections)
        usable = pending + self.counts.total() - self.counts["filtered"] - rejected
        if rejected > (max(usable, FEW_ROWS) if usable else 0):
            row, reason = min(self.rejections)
            raise Refusal(
                f"{file}, row {row}: {reason}. Nothing is imported, since {rejected:,} of "
                f"{rejected + usable:,} rows are rejected; correct them, or check the options."
            )
        if not usable:
            raise Refusal(f"{file}: every row is filtered out; check --only and --skip.")
