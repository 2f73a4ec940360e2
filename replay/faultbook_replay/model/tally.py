"""Whole-number counts of confirmed cases, so that a withdrawn case is unlearned exactly."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from faultbook_schemas.events.cases import CasesTaught, Example
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.session import Case, RepairConfirmed, RepairWithdrawn

Counts = dict[str, tuple[int, ...]]
"""By test: how often each level was seen, up to the highest one seen."""


@dataclass(frozen=True, slots=True)
class Tally:
    """The repairs of just these causes. Ids are as recorded, before any merge."""

    causes: tuple[str, ...]
    past: bool = False
    """Whether they are past cases, and not sessions."""
    sessions: int = 0
    novel: int = 0
    results: Counts = field(default_factory=dict)
    openings: Counts = field(default_factory=dict)
    """The symptoms that opened them. Level 0 counts those whose case does not give the level."""

    def counting(self, case: Case | Example, times: int) -> "Tally":
        opening = {case.symptom: case.symptom_level or 0} if case.symptom else {}
        return Tally(
            self.causes,
            self.past,
            self.sessions + times,
            self.novel + times * case.novel,
            _adding(self.results, case.results, times),
            _adding(self.openings, opening, times),
        )


def cases_in(fact: Fact) -> list[tuple[Case | Example, int]]:
    """What a fact teaches, and how many times. What it withdraws has a negative count."""
    match fact:
        case RepairConfirmed(case=case):
            return [(case, 1)]
        case RepairWithdrawn(case=case):
            return [(case, -1)]
        case CasesTaught():
            signed = ((-1, fact.withdrawn), (1, fact.taught))
            return [(e, sign * len(e.cases)) for sign, examples in signed for e in examples]
    return []


def count(tallies: dict[str, Tally], case: Case | Example, times: int = 1) -> None:
    """Add a case to the tally of its causes."""
    causes, past = tuple(sorted(case.causes)), isinstance(case, Example)
    key = "+".join(causes) + (" past" if past else "")
    tallies[key] = tallies.get(key, Tally(causes, past)).counting(case, times)


def _adding(before: Counts, levels: Mapping[str, int], times: int) -> Counts:
    after = dict(before)
    for test, level in levels.items():
        counts = list(after.get(test, ()))
        counts += [0] * (level + 1 - len(counts))
        counts[level] += times
        after[test] = tuple(counts)
    return after
