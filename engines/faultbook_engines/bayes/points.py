"""Measuring points: tests whose outcomes follow from a circuit, and not from the network.

A point is valued as if one cause were the fault. It tells

    bits = H(value) − Σ P(cause) × H(value | cause)
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from faultbook_engines.bayes.network import entropy


@dataclass(frozen=True)
class Point:
    """The chance of each of its values: by the cause that is the fault, and with any other."""

    chances: Mapping[str, Sequence[float]]
    otherwise: Sequence[float]
    minutes: float

    def bits(self, causes: Mapping[str, float], unknown: float) -> float:
        blame = np.array([*causes.values(), unknown])
        if not blame.any():
            return 0.0
        rows = np.array([*(self.chances.get(c, self.otherwise) for c in causes), self.otherwise])
        blame /= blame.sum()
        return round(float(entropy(blame @ rows) - blame @ entropy(rows)), 12)
