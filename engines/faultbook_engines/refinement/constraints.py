"""A decision as a demand on the model: what was chosen is to lead all its rivals, by a margin."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faultbook_engines.bayes.choices import TIE, Choice, Standing, standing
from faultbook_engines.bayes.network import Floats, Network

MARGIN = math.log(1.05)
"""A lead of 5% of the rival's probability or information."""


@dataclass(frozen=True)
class Constraint:
    choice: Choice
    sessions: float
    """How many sessions it counts as. The choices of test in one session share that session."""
    original: Standing

    @property
    def held(self) -> bool:
        return self.original.rank == 1

    @property
    def led(self) -> bool:
        """Whether the choice came first in the original model, and not merely as a tie."""
        return self.original.margin > TIE

    @property
    def target(self) -> float:
        return min(lead(self.original), MARGIN) if self.held else MARGIN


@dataclass(frozen=True)
class Trial:
    """A network, and how each constraint stands in it by exact inference."""

    network: Network
    standings: list[Standing]

    @staticmethod
    def of(network: Network, constraints: Sequence[Constraint]) -> "Trial":
        return Trial(network, [standing(network, each.choice) for each in constraints])

    @property
    def holds(self) -> NDArray[np.bool_]:
        return np.array([found.rank == 1 for found in self.standings])

    @property
    def leads(self) -> Floats:
        return np.array([lead(found) for found in self.standings])


def lead(found: Standing) -> float:
    return lead_over(found, next(iter(found.rivals.values()), 0.0))


def lead_over(found: Standing, rival: float) -> float:
    """The lead over a rival, as a log ratio, so that probabilities and bits are on one scale."""
    return math.log(max(found.value, 1e-12) / max(rival, 1e-12))
