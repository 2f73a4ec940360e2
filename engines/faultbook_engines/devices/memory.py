"""What a device's diagnoses leave behind: the rule cache, the error count and the learning switch.

The log's fold and the engine both keep it with these same methods.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, Self

from faultbook_schemas.rules import Contradiction, Cover, Lesson, Prediction, Rule, Strategy

MAX_BULK = 60_000
"""The cache's bound, in steps and names: about 2 MB."""

RELEARNING = 10
"""How many diagnoses go to the model after a repair that no candidate covered."""


class Kept(NamedTuple):
    """A rule in the cache, with the position that taught it and how it has been used."""

    rule: Rule
    taught_by: int
    hits: int
    last_used: int


def bulk(rule: Rule) -> int:
    """A rule's size, in steps and names."""
    match rule:
        case Prediction():
            return 5 + len(rule.steps)
        case Contradiction():
            return 5 + len(rule.when) + len(rule.conflict)
        case Cover():
            return 5 + sum(map(len, rule.conflicts + rule.candidates))
    return 5 + len(rule.when) + len(rule.also_read) + sum(map(len, rule.candidates))


def is_p_rule(rule: Rule) -> bool:
    return isinstance(rule, Prediction | Contradiction)


@dataclass
class Memory:
    strategy: Strategy = field(default_factory=Strategy)
    rules: dict[str, Kept] = field(default_factory=dict)
    bulk: int = 0
    lessons: int = 0
    proven: bool = False
    """Whether the p-rules find every conflict when just the inputs and outputs are read."""
    answers: int = 0
    problems: int = 0
    errors: int = 0
    """Since the strategy was chosen: all diagnoses, those checked, and those found wrong."""
    relearning: int = 0

    def __copy__(self) -> Self:
        return replace(self, rules=dict(self.rules))

    @property
    def learning(self) -> bool:
        """Whether EBL(p) must learn. Rules answer alone while errors < (1 − p) × problems."""
        share, whole = _tolerated(self.strategy.p)
        return self.relearning > 0 or self.errors * whole >= share * self.problems

    def choose(self, strategy: Strategy) -> None:
        self.strategy = strategy
        self.answers = self.problems = self.errors = self.relearning = 0

    def count_answer(self, checked: bool) -> None:
        self.answers += 1
        if checked:
            self.problems += 1
            if self.relearning:
                self.relearning -= 1

    def count_check(self, wrong: bool) -> None:
        self.problems += 1
        self.errors += wrong

    def absorb(self, lesson: Lesson, taught_by: int = 0) -> None:
        """Apply a lesson. Two writers may teach or forget one rule, so a repeat changes nothing."""
        self.lessons += 1
        for id, rule in lesson.learned.items():
            if id not in self.rules:
                self.rules[id] = Kept(rule, taught_by, 0, self.lessons)
                self.bulk += bulk(rule)
        for id in lesson.hits:
            if kept := self.rules.get(id):
                self.rules[id] = Kept(kept.rule, kept.taught_by, kept.hits + 1, self.lessons)
        for id in lesson.forgotten:
            if kept := self.rules.pop(id, None):
                self.bulk -= bulk(kept.rule)
                self.proven = self.proven and not is_p_rule(kept.rule)

    def to_forget(self, new: Iterable[Rule]) -> tuple[str, ...]:
        """The ids of the rules to drop when new ones overfill the cache.

        Those unused for longest go first, and STATIC's p-rules last.
        """
        excess = self.bulk + sum(map(bulk, new)) - MAX_BULK
        if excess <= 0:
            return ()
        excess += MAX_BULK // 10  # Make room for a while, since forgetting means compiling again.
        static = self.strategy.name == "static"
        order = sorted(
            (static and is_p_rule(k.rule), k.last_used, id) for id, k in self.rules.items()
        )
        forgotten = []
        for _, _, id in order:
            if excess > 0:
                forgotten.append(id)
                excess -= bulk(self.rules[id].rule)
        return tuple(forgotten)


@lru_cache
def _tolerated(p: float) -> tuple[int, int]:
    # In floating point, (1 − 0.7) × 10 is a little more than 3.
    return (1 - Fraction(str(p))).as_integer_ratio()
