"""A posterior as a list of scenarios: which causes are present, with the chance of each.

In a dense network every finding is tied to every other, and the methods of `posterior` grow dear.
But faults are rare, so a few thousand scenarios often hold all the probability that there is.
`listed` finds them and proves that. Where it cannot, `sampling` draws them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faultbook_engines.bayes.conditioning import Conditioned
from faultbook_engines.bayes.network import (
    CERTAIN,
    Floats,
    Indices,
    Network,
    chance_of,
    entropy,
    spans,
)

States = NDArray[np.bool_]
"""A row for each scenario and a column for each cause."""

NEGLIGIBLE = 1e-12
"""The most probability that a list may leave out, for each number of faults."""
_CELLS = 2**18  # Numbers that are worked on at once.


class Weighing:
    """Conditioned evidence as matrices, over the causes that are neither certain nor excluded."""

    def __init__(self, conditioned: Conditioned) -> None:
        hazards = np.zeros((len(conditioned.present), len(conditioned.couplings)))
        for n, coupling in enumerate(conditioned.couplings):
            hazards[coupling.causes, n] = coupling.hazards
        undecided = np.flatnonzero((conditioned.present > 0) & (conditioned.present < 1))
        self.causes = undecided[np.argsort(-conditioned.present[undecided], kind="stable")]
        """The numbers of those causes, likeliest first."""
        self.certain = conditioned.present >= 1
        self.chance = conditioned.present[self.causes]
        self.log_odds: Floats = np.log(self.chance) - np.log1p(-self.chance)
        self.hazards: Floats = hazards[self.causes]
        self.always: Floats = self.certain @ hazards + [each.leak for each in conditioned.couplings]
        self._symptom_leak = conditioned.couplings[0].leak if conditioned.has_symptom else None

    def scenarios(self, states: States, weights: Floats, exact: bool) -> "Scenarios":
        order = np.argsort(-weights, kind="stable")
        states, weights = states[order], weights[order] / weights.sum()
        something_else = None
        if (leak := self._symptom_leak) is not None:
            hazard = np.maximum(states @ self.hazards[:, 0] + self.always[0], 1e-300)
            by_leak_alone = np.exp(leak - hazard) * -np.expm1(-leak) / chance_of(hazard)
            something_else = min(float(weights @ by_leak_alone), 1.0)
        whole = np.tile(self.certain, (len(states), 1))
        whole[:, self.causes] = states
        return Scenarios(whole, weights, something_else, exact)


@dataclass(frozen=True)
class Scenarios:
    """Scenarios with their weights, likeliest first. The weights add up to 1."""

    states: States
    weights: Floats
    something_else: float | None
    exact: bool

    def causes(self) -> Floats:
        scenario, cause = self.states.nonzero()
        return np.bincount(cause, self.weights[scenario], self.states.shape[1]).astype(np.float64)

    def thinned(self, count: int) -> "Scenarios":
        """About `count` scenarios: the likeliest, and an evenly spaced sample of the rest."""
        heavy = count // 2
        if len(self.weights) <= count or not (rest := self.weights[heavy:].cumsum())[-1]:
            return self
        marks = (np.arange(heavy) + 0.5) * rest[-1] / heavy
        kept = np.concatenate((np.arange(heavy), heavy + rest.searchsorted(marks)))
        weights = np.append(self.weights[:heavy], np.full(heavy, rest[-1] / heavy))
        return Scenarios(self.states[kept], weights, self.something_else, self.exact)

    def holding(self, share: float) -> int:
        """How many scenarios it takes to hold this share of the probability."""
        return int(self.weights.cumsum().searchsorted(share)) + 1

    def outcomes(self, network: Network, tests: Indices, ruled_out: frozenset[str]) -> Floats:
        """The chance of each outcome of these tests. The axes are scenario, test and outcome."""
        column, links = spans(network.first_link[tests], network.width[tests])
        logs = np.zeros((len(network.causes), len(tests), network.most_outcomes - 1))
        logs[network.link_cause[links], column] = network.link.log_at_most[links, :-1]
        logs[network.marking(ruled_out)] = 0.0
        at_most = np.exp(np.tensordot(self.states, np.maximum(logs, -CERTAIN), 1))
        return np.diff(at_most * network.leak.at_most[tests, :-1], prepend=0.0, append=1.0)

    def bits(self, network: Network, tests: Indices, ruled_out: frozenset[str]) -> Floats:
        """Each test's mutual information with the causes."""
        bits, width = np.zeros(len(tests)), max(1, _CELLS // len(self.weights))
        for start in range(0, len(tests), width):
            outcomes = self.outcomes(network, tests[start : start + width], ruled_out)
            overall = np.tensordot(self.weights, outcomes, 1)
            bits[start : start + width] = entropy(overall) - self.weights @ entropy(outcomes)
        return np.where(bits > 1e-13, bits, 0.0)


def listed(weighing: Weighing, most: float) -> Scenarios | None:
    """Every scenario that matters, or None if that takes more than so many.

    Scenarios grow by one fault at a time, each rarer than the last. No scenario makes the findings
    more than certain, so its prior odds bound all that can grow from it.
    """
    odds, count = weighing.log_odds, len(weighing.causes)
    rarer = np.append(np.logaddexp(0, odds)[::-1].cumsum()[::-1], 0.0)[1:]
    states, hazard = np.zeros((1, count), dtype=np.bool_), weighing.always[None]
    log_prior, following = np.zeros(1), np.zeros(1, dtype=np.intp)
    found: list[tuple[States, Floats]] = []
    log_total = -np.inf
    while len(states):
        with np.errstate(divide="ignore"):
            log_weights = log_prior + np.log(chance_of(hazard)).sum(axis=1)
        found.append((states, log_weights))
        log_total = np.logaddexp(log_total, np.logaddexp.reduce(log_weights))
        if (count - following).sum() > 4 * most:
            return None
        parent, cause = spans(following, count - following)
        log_prior = log_prior[parent] + odds[cause]
        kept = _that_matter(log_prior + rarer[cause] - log_total)
        if (most := most - len(kept)) < 0:
            return None
        parent, cause, log_prior = parent[kept], cause[kept], log_prior[kept]
        states, hazard, following = (
            states[parent],
            hazard[parent] + weighing.hazards[cause],
            cause + 1,
        )
        states[np.arange(len(states)), cause] = True
    weights = np.exp(np.concatenate([logs for _, logs in found]) - log_total)
    return weighing.scenarios(np.concatenate([each for each, _ in found]), weights, exact=True)


def _that_matter(log_shares: Floats) -> Indices:
    """All but the smallest shares, which are negligible together."""
    rising = np.sort(log_shares)
    dropped = np.exp(np.minimum(rising, 0.0)).cumsum().searchsorted(NEGLIGIBLE)
    return np.flatnonzero(log_shares >= np.append(rising, np.inf)[dropped])
