"""Whether a model agrees with a person's choice: consistency, as query-based diagnostics has it.

A model is cause-consistent with a choice if the confirmed causes lead its posteriors, and
test-consistent if the chosen test leads its ranking by information. A tie is no disagreement.
"""

from dataclasses import dataclass
from typing import Literal

from faultbook_engines.bayes.network import Evidence, Network
from faultbook_engines.bayes.ranking import posteriors, rank

Kind = Literal["cause", "test"]

TIE = 1e-9
"""The accuracy of the rankings. Values that are closer than this are equal."""


@dataclass(frozen=True)
class Choice:
    """The confirmed causes, or the one test that was run, on this evidence."""

    kind: Kind
    evidence: Evidence
    chosen: tuple[str, ...]
    unavailable: frozenset[str] = frozenset()
    """Causes that were ruled out, or tests that could not be run. They are no rivals."""


@dataclass(frozen=True)
class Standing:
    """Where the weakest of the chosen stands among its rivals, in probability or in bits."""

    chosen: str
    value: float
    rivals: dict[str, float]
    """The value of each rival, best first."""
    causes: dict[str, float]
    """The posteriors behind it."""

    @property
    def rank(self) -> int:
        return 1 + sum(rival > self.value + TIE for rival in self.rivals.values())

    @property
    def best_rival(self) -> str | None:
        return next(iter(self.rivals), None)

    @property
    def margin(self) -> float:
        """Its lead over the best rival; negative when it is behind."""
        return self.value - next(iter(self.rivals.values()), 0.0)


def standing(network: Network, choice: Choice) -> Standing:
    if choice.kind == "cause":
        values = causes = posteriors(network, choice.evidence)
    else:
        ranking = rank(network, choice.evidence)
        values, causes = ranking.tests, ranking.causes
    weakest = min(choice.chosen, key=values.__getitem__)
    others = choice.unavailable.union(choice.chosen)
    rivals = {name: value for name, value in values.items() if name not in others}
    return Standing(weakest, values[weakest], rivals, causes)
