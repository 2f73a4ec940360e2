"""Choosing, among thousands of yes-or-no findings, the few that tell causes apart.

A finding passes two checks. It must be no *noise*: the Bayes factor for "its rate depends on the
cause" must beat the odds against it, which grow with the number of findings like it. And it must be
no *repetition*: beside those already chosen, it must clearly raise the log probability of the true
causes. The second check keeps the probabilities honest, since a network takes its findings to be
independent.

This is forward selection for naive Bayes (Langley and Sage, 1994), with each gain worked out again
only when it reaches the top of the queue.
"""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln

from faultbook_engines.bayes.network import Floats, Indices

Levels = NDArray[np.int8]
"""A row for each finding and a column for each case: 1 if it showed, 0 if not, -1 if unknown."""

RARE = 0.01
"""The least rate of a finding, and its rate with a cause that nobody knows yet."""
START = 2
"""The cases that each cause, and the unknown one, has before any is counted."""
PASSES = 3
"""A finding may come to matter only beside another, so all are looked at again."""
_CELLS = 1_000_000


class Selection:
    """The findings chosen so far, as the chances that they give each cause in each case."""

    def __init__(self, truth: NDArray[np.bool_]) -> None:
        """`truth` has a row for each case and a column for each cause."""
        self.truth = np.pad(truth, ((0, 0), (0, 1))).astype(np.float64)
        counts = self.truth.sum(axis=0) + START
        self._weights = {
            held_out: ((counts - held_out) * self.truth, counts * (1 - self.truth))
            for held_out in (False, True)
        }
        """Of each case's true causes and of its others, with the case in the counts or held out."""

    def choose(
        self, levels: Levels, log_odds_against: Floats, least_gain: Floats, held_out: bool
    ) -> Iterator[int]:
        """Take findings, best first, for as long as one gains enough. Gives their rows.

        Where cases are not `held_out`, a finding can be taken on the strength of a single case.
        """
        rows = np.arange(len(levels))
        factors = np.hstack([self._log_bayes_factors(levels[some]) for some in self._chunks(rows)])
        rows = rows[factors > log_odds_against]

        def surplus(some: Indices) -> Floats:
            gains: Floats = self._gains(levels[some], held_out) - least_gain[some]
            return gains.round(9)  # So that of two equal findings, the first is taken.

        for _ in range(PASSES):
            gains = np.hstack([surplus(some) for some in self._chunks(rows)])
            queue = [(-gain, row) for gain, row in zip(gains, rows, strict=True) if gain > 0]
            if not queue:
                return
            heapify(queue)
            while queue:
                row = heappop(queue)[1]
                [gain] = surplus(np.array([row]))
                if gain > 0 and queue and (-gain, row) > queue[0]:
                    heappush(queue, (-gain, row))
                elif gain > 0:
                    self.take(levels[row])
                    rows = rows[rows != row]
                    yield int(row)

    def take(self, levels: Levels) -> None:
        """Add one finding, which is given by its row."""
        for held_out, (right, wrong) in self._weights.items():
            for level, others, own in self._likelihoods(levels[None], held_out):
                cases = (levels == level)[:, None]
                np.multiply(right, own, out=right, where=cases)
                np.multiply(wrong, others, out=wrong, where=cases)
            scale = right.sum(axis=1, keepdims=True)
            right /= scale
            wrong /= scale

    def _chunks(self, rows: Indices) -> list[Indices]:
        return np.array_split(rows, 1 + len(rows) * len(self.truth) // _CELLS)

    def _counts(self, levels: Levels) -> tuple[Floats, Floats]:
        """By finding and cause: how often it showed, and how often it did not."""
        return (levels == 1) @ self.truth, (levels == 0) @ self.truth

    def _log_bayes_factors(self, levels: Levels) -> Floats:
        yes, no = self._counts(levels)
        usual = (yes.sum(axis=1, keepdims=True) + 0.5) / ((yes + no).sum(axis=1, keepdims=True) + 1)
        own_rates = betaln(yes + usual, no + 1 - usual) - betaln(usual, 1 - usual)
        factors: Floats = (own_rates - yes * np.log(usual) - no * np.log1p(-usual)).sum(axis=1)
        return factors

    def _likelihoods(self, levels: Levels, held_out: bool) -> Iterator[tuple[int, Floats, Floats]]:
        """For each level: its chance by finding and cause, and that for a case's own cause."""
        yes, no = self._counts(levels)
        seen = yes + no
        usual = (yes.sum(axis=1, keepdims=True) + 10 * RARE) / (seen.sum(axis=1)[:, None] + 10)

        def chance(level: int, less: int) -> Floats:
            rate: Floats = (yes - less * level + usual) / np.maximum(seen - less + 1, 1)
            rate = np.clip(rate, RARE, 1 - RARE)
            rate[:, -1:] = usual if held_out else RARE
            return rate if level else 1 - rate

        return ((level, chance(level, 0), chance(level, held_out)) for level in (0, 1))

    def _gains(self, levels: Levels, held_out: bool) -> Floats:
        """What each finding would add to the log probability of the true causes."""
        right, wrong = self._weights[held_out]
        before = 1 / (1 + wrong.sum(axis=1) / right.sum(axis=1))
        gains = np.zeros(len(levels))
        for level, others, own in self._likelihoods(levels, held_out):
            true = own @ right.T
            after = true / (true + others @ wrong.T)
            gains += (np.log(after / before) * (levels == level)).sum(axis=1)
        return gains
