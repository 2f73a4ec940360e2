"""Scenarios by sequential Monte Carlo, for evidence that is too entangled for an exact answer.

Many chains start from the prior. The abnormal findings are brought in gradually, by raising their
likelihood to a power that grows to 1, and chains that explain them better are copied over the
others. Between steps each chain makes a Gibbs move: it drops
one of its faults or none, and then takes any one cause or none. So one explanation can replace its
rival in a single move.

The seed and the number of moves are fixed, so the same evidence always gives the same answer.
"""

import numpy as np
from numpy.typing import NDArray

from faultbook_engines.bayes.network import Floats, chance_of
from faultbook_engines.bayes.scenarios import Scenarios, States, Weighing

POWERS = np.geomspace(0.02, 1, 30)
SAMPLES, MOVES_APART = 40, 12
"""At the full power, each chain gives so many samples, with so many moves before each."""
WORK = 2e5
"""Chains times links and causes, at which the whole takes about a second."""

_FACTORS = 8  # So many of a cause's factors are multiplied before a logarithm, and cannot overflow.
_FLOOR = 1e-30  # The hazard of a finding that nothing explains, so that chains can leave it.


def sampled(weighing: Weighing, effort: float = 1.0) -> Scenarios:
    size = np.count_nonzero(weighing.hazards) + len(weighing.causes)
    chains = _Chains(weighing, 2 * int(np.clip(WORK / size, 60, 1000) / 2))
    for power, rise in zip(POWERS, np.diff(POWERS, prepend=0.0), strict=True):
        chains.resample(rise)
        chains.move(power, 2)
    apart = max(round(effort * MOVES_APART), 1)
    samples = np.array([np.packbits(chains.move(1.0, apart), axis=1) for _ in range(SAMPLES)])
    first, which = _distinct(samples.reshape(-1, samples.shape[2]))
    packed = samples.reshape(-1, samples.shape[2])[first]
    states = np.unpackbits(packed, axis=1, count=len(weighing.causes)).astype(np.bool_)
    log_weights = states @ weighing.log_odds + chains.log_likelihood(states)
    one, other = (
        np.bincount(half.ravel(), minlength=len(states)).astype(np.float64)
        for half in np.hsplit(which.reshape(SAMPLES, -1), 2)
    )
    weights = _sharpened(one, other > 0, log_weights) + _sharpened(other, one > 0, log_weights)
    return weighing.scenarios(states, weights, exact=False)


def _sharpened(counts: Floats, known: States, log_weights: Floats) -> Floats:
    """Counts, with those of the scenarios that other chains found shared out by their true weights.

    Chains cross slowly between explanations that have nothing in common, and this corrects for it.
    """
    true = np.exp(np.where(known, log_weights - log_weights[known].max(), -np.inf))
    return np.where(known, true * counts[known].sum() / true.sum(), counts)


class _Chains:
    def __init__(self, weighing: Weighing, count: int) -> None:
        self._weighing, self._random = weighing, np.random.Generator(np.random.PCG64(0))
        self._states = self._random.random((count, len(weighing.causes))) < weighing.chance
        # Round n holds the nth link of each cause that has so many.
        cause, finding = weighing.hazards.nonzero()
        strength = chance_of(weighing.hazards[cause, finding])[:, None]
        place = np.arange(len(cause)) - cause.searchsorted(cause)
        self._rounds = [
            (cause[nth], finding[nth], strength[nth])
            for nth in (place == n for n in range(place.max(initial=-1) + 1))
        ]

    def log_likelihood(self, states: States) -> Floats:
        logs: Floats = np.log(chance_of(self._hazard(states))).sum(axis=1)
        return logs

    def resample(self, rise: float) -> None:
        logs, count = rise * self.log_likelihood(self._states), len(self._states)
        shares = np.exp(logs - logs.max()).cumsum()
        marks = (np.arange(count) + self._random.random()) / count * shares[-1]
        self._states = self._states[shares.searchsorted(marks)]

    def move(self, power: float, times: int) -> States:
        for _ in range(times):
            self._move(power)
        return self._states

    def _move(self, power: float) -> None:
        states, count = self._states, len(self._states)
        chain, cause = states.nonzero()
        faults = np.bincount(chain, minlength=count)
        drawn = (self._random.random(count) * (faults + 1)).astype(np.intp)
        dropped = (faults.cumsum() - faults + drawn)[drawn < faults]
        states[chain[dropped], cause[dropped]] = False

        first, which = _distinct(np.packbits(states, axis=1))
        choices = self._choices(states[first], power)
        marks = (choices + np.arange(len(first))[:, None]).ravel()
        taken = marks.searchsorted(which + self._random.random(count)) - which * choices.shape[1]
        adding = np.flatnonzero((taken >= 0) & (taken < states.shape[1]))
        states[adding, taken[adding]] = True

    def _choices(self, states: States, power: float) -> Floats:
        """For each state, the cumulative chances of adding each cause, and then of adding none."""
        unexplained = np.ascontiguousarray(1 / np.expm1(np.minimum(self._hazard(states), 60.0)).T)
        gains = np.zeros(states.shape[::-1])
        for start in range(0, len(self._rounds), _FACTORS):
            product, rounds = np.ones_like(gains), self._rounds[start : start + _FACTORS]
            for causes, findings, strengths in rounds:
                product[causes] *= 1 + unexplained[findings] * strengths
            gains[rounds[0][0]] += np.log(product[rounds[0][0]])
        logs = self._weighing.log_odds + power * gains.T
        logs[states] = -np.inf
        # A state with one more fault has one more way to move, so each way is less often taken.
        faults = states.sum(axis=1, keepdims=True)
        logs = np.hstack((logs, np.log((faults + 2) / (faults + 1))))
        chances: Floats = np.exp(logs - logs.max(axis=1, keepdims=True)).cumsum(axis=1)
        return chances / chances[:, -1:]

    def _hazard(self, states: States) -> Floats:
        return np.maximum(states @ self._weighing.hazards + self._weighing.always, _FLOOR)


def _distinct(rows: NDArray[np.uint8]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each distinct row first stands, and which of them each row is."""
    keys = np.ascontiguousarray(rows).view(f"V{rows.shape[1]}").ravel()
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return first, which
