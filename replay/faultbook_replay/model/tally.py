"""Whole-number counts of confirmed cases, so that a withdrawn case is unlearned exactly."""

from dataclasses import dataclass, field

from faultbook_schemas.events.session import Case


@dataclass(frozen=True, slots=True)
class Tally:
    """The sessions that confirmed just these causes. Ids are as recorded, before any merge."""

    causes: tuple[str, ...]
    sessions: int = 0
    novel: int = 0
    results: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """By test: how often each level was seen, up to the highest one seen."""

    def counting(self, case: Case, sign: int) -> "Tally":
        results = dict(self.results)
        for test, level in case.results.items():
            counts = list(results.get(test, ()))
            counts += [0] * (level + 1 - len(counts))
            counts[level] += sign
            results[test] = tuple(counts)
        return Tally(self.causes, self.sessions + sign, self.novel + sign * case.novel, results)
