"""The chance that every coupled finding was triggered, by a recursion over the shared causes.

The state is which of the open findings have been triggered so far. A finding opens at its first
shared cause, with the chance that its leak or a cause of its own triggered it. It closes after its
last, where only "triggered" is kept. Unlike the textbook sum over subsets of findings, no term is
negative, so nothing cancels. The cost is exponential only in the findings open at once, and the
causes are ordered to keep those few.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from faultbook_engines.bayes.conditioning import Coupling
from faultbook_engines.bayes.network import Floats, chance_of

MOST_OPEN = 20


@dataclass(frozen=True)
class _Step:
    cause: int
    hazards: dict[int, float]
    opens: list[int]
    closes: list[int]


class Recursion:
    """The recursion. `work` is its cost for one set of priors, and `size` its memory."""

    def __init__(self, couplings: Sequence[Coupling], causes: int) -> None:
        findings_of = np.zeros(causes, dtype=np.intp)
        for coupling in couplings:
            findings_of[coupling.causes] += 1
        hazards: dict[int, dict[int, float]] = defaultdict(dict)
        for finding, coupling in enumerate(couplings):
            shared = findings_of[coupling.causes] > 1
            pairs = coupling.causes[shared].tolist(), coupling.hazards[shared].tolist()
            for cause, hazard in zip(*pairs, strict=True):
                hazards[cause][finding] = hazard
        self.work, self.size = 0.0, 1
        self._steps = self._schedule(hazards)
        self.causes = np.array([step.cause for step in self._steps], dtype=np.intp)
        opened = {finding for step in self._steps for finding in step.opens}
        self._apart = [finding for finding in range(len(couplings)) if finding not in opened]

    def _schedule(self, hazards: dict[int, dict[int, float]]) -> list[_Step]:
        """Order the causes greedily: next is the one that leaves the fewest findings open.

        Among those, it is the one that touches the most that are open.
        """
        waiting: dict[int, set[int]] = defaultdict(set)
        for cause, findings in hazards.items():
            for finding in findings:
                waiting[finding].add(cause)
        opened: set[int] = set()

        def growth(cause: int) -> tuple[int, int, int]:
            new = len(hazards[cause].keys() - opened)
            last = sum(len(waiting[finding]) == 1 for finding in hazards[cause])
            return new - last, new - len(hazards[cause]), cause

        growths = {cause: growth(cause) for cause in hazards}
        steps = []
        while growths:
            cause = min(growths.values())[-1]
            del growths[cause]
            opens = [finding for finding in hazards[cause] if finding not in opened]
            opened.update(opens)
            if len(opened) > MOST_OPEN:
                self.work = math.inf
                break
            self.size = max(self.size, 2 ** len(opened))
            self.work += 2 ** len(opened) * (3 + len(hazards[cause]))
            for finding in hazards[cause]:
                waiting[finding].remove(cause)
            closes = [finding for finding in hazards[cause] if not waiting[finding]]
            opened.difference_update(closes)
            for finding in hazards[cause]:
                if finding in opens or len(waiting[finding]) == 1:
                    growths.update({other: growth(other) for other in waiting[finding]})
            steps.append(_Step(cause, hazards[cause], opens, closes))
        return steps

    def log_likelihood(self, present: Floats, hazard: Floats) -> Floats:
        """The log chance of the findings, for each column of both arguments.

        `present` has the chances of `causes`, and `hazard` each finding's hazard from all else.
        """
        triggered, quiet = chance_of(hazard), np.exp(-hazard)
        columns = hazard.shape[1]
        log_scale: Floats = np.log(triggered[self._apart]).sum(axis=0)
        state = np.ones((1, columns))
        axes: list[int] = []
        for step, chance in zip(self._steps, present, strict=True):
            for finding in step.opens:
                state = np.concatenate((state * quiet[finding], state * triggered[finding]))
                axes.insert(0, finding)
            fired = state * chance
            for finding, link in step.hazards.items():
                firing = np.array(((math.exp(-link), 0.0), (-math.expm1(-link), 1.0)))
                fired = firing @ fired.reshape(2 ** axes.index(finding), 2, -1)
            state *= 1 - chance
            state += fired.reshape(-1, columns)
            for finding in step.closes:
                state = state.reshape(2 ** axes.index(finding), 2, -1)[:, 1].reshape(-1, columns)
                axes.remove(finding)
            if step.closes:  # Many unlikely findings would otherwise underflow.
                total = state.sum(axis=0)
                log_scale += np.log(total)
                state = state / np.maximum(total, 1e-300)
        return log_scale
