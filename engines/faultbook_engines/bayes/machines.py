"""How one machine's odds differ from its fleet's.

Each machine has each cause at the fleet's rate times a factor of its own. The factors are drawn
from a gamma distribution with mean 1 and shape k, so with n repairs where e were to be expected,

    factor = (k + n) / (k + e)

A small k says that machines differ much. The fleet's own repairs tell which k it has: the factors
under several values are averaged by the likelihood of those repairs.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import lgamma

import numpy as np

SHAPES = np.array([0.25, 0.5, 1, 2, 4, 8, 16, 64, 256])
NOT_HELD = 0.25
"""The factor on the odds of a cause whose repair did not hold, before any such case is known."""


def own_factors(
    shares: Mapping[str, float], fleet: Sequence[Mapping[str, int]], own: Mapping[str, float]
) -> dict[str, float]:
    """A machine's factor for each cause, from the causes' shares and each machine's repairs."""
    expected = sum(own.values()) * np.array(list(shares.values()))
    repairs = np.array([own.get(cause, 0.0) for cause in shares])
    factors = (SHAPES[:, None] + repairs) / (SHAPES[:, None] + expected)
    return dict(zip(shares, (_belief_in_shapes(shares, fleet) @ factors).tolist(), strict=True))


def _belief_in_shapes(
    shares: Mapping[str, float], fleet: Sequence[Mapping[str, int]]
) -> np.ndarray:
    """The negative binomial likelihood of each shape, with like terms gathered."""
    logs, every = np.zeros(len(SHAPES)), np.array(list(shares.values()))
    sizes = [sum(machine.values()) for machine in fleet]
    for size, machines in Counter(sizes).items():
        logs -= machines * SHAPES * np.log1p(size * every / SHAPES[:, None]).sum(axis=1)
    cells = Counter(
        (repairs, size * shares[cause])
        for machine, size in zip(fleet, sizes, strict=True)
        for cause, repairs in machine.items()
    )
    rising = {n: np.array([lgamma(k + n) - lgamma(k) for k in SHAPES]) for n, _ in set(cells)}
    for (repairs, expected), count in cells.items():
        logs += count * (rising[repairs] - repairs * np.log(SHAPES + expected))
    belief = np.exp(logs - logs.max())
    return np.asarray(belief / belief.sum())


def not_held_factor(returns: Iterable[tuple[float, bool]]) -> float:
    """The factor on the odds of the cause that was just repaired, when the fault comes back.

    Each earlier return gives the usual chance of that cause, and whether it was the cause again.
    This is their odds ratio by Mantel and Haenszel's formula, and never more than 1.
    """
    again, other = NOT_HELD, 1.0
    for chance, same in returns:
        again, other = again + same * (1 - chance), other + (not same) * chance
    return min(again / other, 1.0)
