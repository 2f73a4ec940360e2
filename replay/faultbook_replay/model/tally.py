"""Whole-number counts of confirmed cases, so that a withdrawn case is unlearned exactly."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from faultbook_schemas.events.session import Case

Counts = dict[str, tuple[int, ...]]
"""By test: how often each level was seen, up to the highest one seen."""


@dataclass(frozen=True, slots=True)
class Tally:
    """The sessions that confirmed just these causes. Ids are as recorded, before any merge."""

    causes: tuple[str, ...]
    sessions: int = 0
    novel: int = 0
    results: Counts = field(default_factory=dict)
    openings: Counts = field(default_factory=dict)
    """The symptoms that opened them. Level 0 counts those whose case does not give the level."""

    def counting(self, case: Case, sign: int) -> "Tally":
        return Tally(
            self.causes,
            self.sessions + sign,
            self.novel + sign * case.novel,
            _adding(self.results, case.results, sign),
            _adding(self.openings, {case.symptom: case.symptom_level or 0}, sign),
        )


def count(tallies: dict[str, Tally], case: Case, sign: int = 1) -> None:
    """Add a case to the tally of its causes, or take it out with a sign of -1."""
    causes = tuple(sorted(fix.cause for fix in case.fixes))
    key = "+".join(causes)
    tallies[key] = tallies.get(key, Tally(causes)).counting(case, sign)


def _adding(before: Counts, levels: Mapping[str, int], sign: int) -> Counts:
    after = dict(before)
    for test, level in levels.items():
        counts = list(after.get(test, ()))
        counts += [0] * (level + 1 - len(counts))
        counts[level] += sign
        after[test] = tuple(counts)
    return after
