"""Recovering a leak and strengths from a full table.

With the outcomes in order, normal first, a noisy-MAX has

    P(outcome ≤ k | causes) = leak(≤ k) × product of strength(≤ k) over the causes present

So the row with no cause is the leak, and the row with one cause, divided by it, is that cause's
strength. The table is a noisy-MAX exactly if those few rows give back all the others, as closely as
the rounding of its numbers allows.
"""

import numpy as np

from faultbook.importers.networks.network import Chances

TOLERANCE = 1e-6
"""The least rounding that is assumed. Some tools hold only six or seven digits of a number."""


def rounding_of(table: Chances) -> float:
    """How far each number may be from the one that was meant, to judge by the digits it has."""
    numbers = table[table > 0]
    leading = numbers / 10 ** np.ceil(np.log10(numbers.clip(1e-300)))
    for digits in range(2, 6):
        if np.allclose(leading, leading.round(digits), rtol=0, atol=1e-12):
            return 0.5 / 10.0**digits
    return TOLERANCE


def factors_of(table: Chances, rounding: float) -> list[Chances] | None:
    """The leak's distribution and then each cause's, or None. On every axis, 0 is healthy."""
    at_most = table.cumsum(axis=-1)
    causes, error = table.ndim - 1, _error_of_sums(table, rounding)
    leak = at_most[(0,) * causes]
    factors, product, slack = [leak], leak, np.full_like(leak, error)
    for cause in range(causes):
        factor = factor_of(at_most[tuple(int(axis == cause) for axis in range(causes))], leak)
        factors.append(factor)
        # Each factor brings the rounding of two rows into the product.
        factor_error = error * (1 + factor) / leak.clip(error)
        slack = np.stack([slack, slack * factor + product * factor_error], axis=-2)
        product = np.stack([product, product * factor], axis=-2)
    if np.any(np.abs(product - at_most) > slack + error):
        return None
    return [np.diff(factor, prepend=0) for factor in factors]


def factor_of(alone: Chances, leak: Chances) -> Chances:
    """A cause's strength(≤ k), from P(outcome ≤ k) with that cause alone and with none."""
    # An outcome that the leak always exceeds says nothing of the cause: any value fits.
    ratio = np.divide(alone, leak, out=np.ones_like(leak), where=leak > 0).clip(0, 1)
    return np.minimum.accumulate(ratio[::-1])[::-1]


def normalised(table: Chances) -> Chances:
    return np.asarray(table / table.sum(-1, keepdims=True))


def _error_of_sums(table: Chances, rounding: float) -> float:
    return float(rounding * (table.shape[-1] - 1))


def without_earlier_part(table: Chances, rounding: float) -> Chances | None:
    """A table for when an earlier part of its chain (axis 0) is normal, if worse is passed on."""
    at_most = table.cumsum(axis=-1)
    outcomes = np.arange(table.shape[-1])
    slack = 2 * _error_of_sums(table, rounding)
    if len(table) == len(outcomes) and all(
        np.abs(at_most[earlier] - at_most[0] * (outcomes >= earlier)).max() <= slack
        for earlier in outcomes
    ):
        return np.asarray(table[0])
    return None


def worst_of(first: Chances, second: Chances) -> Chances:
    """The distribution of the worse of two independent outcomes."""
    return np.asarray(np.diff(first.cumsum() * second.cumsum(), prepend=0))
