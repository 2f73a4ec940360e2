"""Where to put causes and tests, in two columns, so that the links between them stay short.

Reverse Cuthill-McKee gives a first order in which linked names lie close. Then each column in turn
moves to the mean height of its neighbours (the barycentre method), and is spaced out with the
least movement, which is an isotonic regression.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression
from scipy.sparse import block_array, csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

SWEEPS = 30
Heights = NDArray[np.float64]


def rows_of(linked: NDArray[np.bool_]) -> tuple[Heights, Heights]:
    """For a causes × tests table of links, the height of each, at least one row from the next."""
    causes, tests = linked.shape
    if not linked.any():
        return np.arange(causes, dtype=float), np.arange(tests, dtype=float)
    table = csr_array(linked)
    graph = block_array([[None, table], [table.T, None]], format="csr")
    last = max(causes, tests) - 1
    start = np.argsort(reverse_cuthill_mckee(graph, symmetric_mode=True)) * last / (causes + tests)
    left, right = start[:causes], start[causes:]
    for _ in range(SWEEPS):
        left = _spaced(_barycentres(linked, right, last), last)
        right = _spaced(_barycentres(linked.T, left, last), last)
    return left, right


def _barycentres(linked: NDArray[np.bool_], others: Heights, last: int) -> Heights:
    """The mean height of each one's links. What has no links goes to the foot."""
    links = linked.sum(axis=1)
    return np.where(links, linked @ others / links.clip(min=1), last + 1)


def _spaced(wanted: Heights, last: int) -> Heights:
    order, steps = np.argsort(wanted, kind="stable"), np.arange(len(wanted))
    slack = isotonic_regression(wanted[order] - steps).x.clip(0, last - steps[-1])
    heights = np.empty_like(wanted)
    heights[order] = slack + steps
    return heights
