"""Recovering a leak and strengths from a full table.

With the outcomes in order, normal first, a noisy-MAX has

    P(outcome ≤ k | causes) = leak(≤ k) × product of strength(≤ k) over the causes present

So the row with no cause is the leak, and the row with one cause, divided by it, is that cause's
strength. The table is a noisy-MAX exactly if those few rows give back all the others.
"""

import numpy as np

from faultbook.importers.networks.network import Chances

TOLERANCE = 1e-6
"""Other tools write six or seven digits."""


def factors_of(table: Chances) -> list[Chances] | None:
    """The leak's distribution and then each cause's, or None. On every axis, 0 is healthy."""
    at_most = table.cumsum(axis=-1)
    causes = table.ndim - 1
    leak = at_most[(0,) * causes]
    factors, product = [leak], leak
    for cause in range(causes):
        alone = at_most[tuple(int(axis == cause) for axis in range(causes))]
        # An outcome that the leak always exceeds says nothing of the cause: any value fits.
        ratio = np.divide(alone, leak, out=np.ones_like(leak), where=leak > 0).clip(0, 1)
        factor = np.minimum.accumulate(ratio[::-1])[::-1]
        factors.append(factor)
        product = np.stack([product, product * factor], axis=-2)
    if np.abs(product - at_most).max() > TOLERANCE:
        return None
    return [np.diff(factor, prepend=0) for factor in factors]


def without_earlier_part(table: Chances) -> Chances | None:
    """A table for when an earlier part of its chain (axis 0) is normal, if worse is passed on."""
    at_most = table.cumsum(axis=-1)
    outcomes = np.arange(table.shape[-1])
    if len(table) == len(outcomes) and all(
        np.abs(at_most[earlier] - at_most[0] * (outcomes >= earlier)).max() <= TOLERANCE
        for earlier in outcomes
    ):
        return np.asarray(table[0])
    return None


def worst_of(first: Chances, second: Chances) -> Chances:
    """The distribution of the worse of two independent outcomes."""
    return np.asarray(np.diff(first.cumsum() * second.cumsum(), prepend=0))
