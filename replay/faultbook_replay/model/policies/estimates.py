"""What a policy gives: each number in use, with the start and the counts that it is a mean of.

The start counts as so many cases, its *worth*. That makes the number a posterior mean under a
Dirichlet prior, and is the reason why one odd case cannot swing a model.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from faultbook_engines.bayes.network import Network
from faultbook_replay.model.knowledge import Pair

Numbers = tuple[float, ...]
"""One chance for each abnormal outcome of a test."""

Source = tuple[str | None, str]
"""A link as its cause and test, or a leak as None and its test."""


class Estimate(NamedTuple):
    """A strength or a leak."""

    start: Numbers
    worth: float | None = None
    """The cases that the start counts as. None where the number stays at its start."""
    seen: Sequence[float] = ()
    """How often each outcome was seen, normal first."""
    silent: float = 0
    """The sessions of its cause that have no result of the test."""
    silence: float = 0
    """How much of a normal result each of those counts as."""

    @property
    def in_use(self) -> Numbers:
        cases = sum(self.seen) + self.silence * self.silent
        if self.worth is None or not cases:
            return self.start
        pairs = zip_longest(self.start, self.seen[1:], fillvalue=0)
        return tuple((self.worth * p + count) / (self.worth + cases) for p, count in pairs)

    def absorbing(self, results: Sequence[int]) -> "Estimate":
        """The estimate, with the results that a refined start reflects moved into its worth."""
        if self.worth is None or not results:
            return self
        new = [max(now - old, 0) for now, old in zip_longest(self.seen, results, fillvalue=0)]
        return self._replace(worth=self.worth + sum(results), seen=new)


@dataclass(frozen=True)
class Estimates:
    priors: dict[str, float]
    priors_worth: float
    strengths: dict[Pair, Estimate]
    leaks: dict[str, Estimate]
    taught: Callable[[Collection[str], str, bool], Sequence[Source]]
    """The numbers that a result counts for, given the confirmed causes, test and abnormality."""
    counts_openings: bool = False
    """Whether the symptom that opened a session counts as one of its results."""

    def of(self, cause: str | None, test: str) -> Estimate:
        """A link's strength, or without a cause the test's leak."""
        return self.strengths[cause, test] if cause else self.leaks[test]

    def network(self) -> Network:
        return Network(
            self.priors,
            {test: leak.in_use for test, leak in self.leaks.items()},
            {pair: strength.in_use for pair, strength in self.strengths.items()},
        )
