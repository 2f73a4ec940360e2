"""Exact inference in a network of any depth, for many cases at once.

The case is one more variable, and what is known of a node in each case is one more factor. One run
of variable elimination, over pgmpy's factors, then answers a question for all the cases. The order
of elimination is chosen here, so that its cost is known before it starts.
"""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from math import prod

import numpy as np
from numpy.typing import NDArray

from faultbook.importers.networks.network import (
    MAX_NUMBERS,
    Chances,
    NetworkFile,
    Node,
    NoisyMax,
    Unfit,
)
from faultbook.importers.networks.noisy_max import normalised

States = dict[str, NDArray[np.intp]]
"""For some nodes, the number of the state that each is in, case by case."""

MAX_NODES = 300
MAX_STEP = 50_000_000
"""The most numbers in the table of one step."""
MAX_WORK = 2_000_000_000
"""The most in all the steps of one round of questions."""

_CASE = "\0case"
_TOO_LARGE = "for exact inference; split it into smaller networks, and import each"


class Inference:
    def __init__(self, network: NetworkFile) -> None:
        if len(network) > MAX_NODES:
            raise Unfit(f"it has more than {MAX_NODES} nodes, too many {_TOO_LARGE}")
        sizes = (prod(len(network[n].states) for n in (*v.parents, v.id)) for v in network.values())
        if sum(sizes) > MAX_NUMBERS:
            raise Unfit(f"its nodes have too many parents {_TOO_LARGE}")
        try:
            order = TopologicalSorter({n.id: n.parents for n in network.values()}).static_order()
            self._nodes = [network[node] for node in order]
        except CycleError as error:
            raise Unfit(f"the node {error.args[1][0]!r} descends from itself; cut an arc") from None
        self._sizes = {node.id: len(node.states) for node in self._nodes}
        self._steps = _elimination(self._nodes, self._sizes)
        self.tables = {node.id: _full_table(node) for node in self._nodes}

    def posteriors(self, nodes: Sequence[str], given: States) -> dict[str, Chances]:
        """The distribution of each of these nodes, with a row for each case."""
        cases = len(next(iter(given.values())))
        largest = max(self._steps.values()) * max(self._sizes[node] for node in nodes) * cases
        if largest > MAX_STEP or sum(self._steps.values()) * cases * len(nodes) > MAX_WORK:
            raise Unfit(f"its nodes are too densely linked {_TOO_LARGE}")
        from pgmpy.factors import factor_sum_product
        from pgmpy.factors.discrete import DiscreteFactor

        terms = [(self.tables[node.id], [*node.parents, node.id]) for node in self._nodes]
        terms += [(np.eye(self._sizes[n])[states], [_CASE, n]) for n, states in given.items()]
        whole = [DiscreteFactor(axes, table.shape, table) for table, axes in terms]

        def posterior(node: str) -> Chances:
            factors = whole
            for other in (other for other in self._steps if other != node):
                holding = [factor for factor in factors if other in factor.variables]
                kept = sorted({v for factor in holding for v in factor.variables} - {other})
                factors = [factor for factor in factors if other not in factor.variables]
                factors += [factor_sum_product(kept, holding)] if kept else []
            return normalised(factor_sum_product([_CASE, node], factors).values)

        return {node: posterior(node) for node in nodes}

    def sampled(self, given: States, count: int, rng: np.random.Generator) -> States:
        """Random cases of the whole network, in which these roots have these states."""
        states = dict(given)
        for node in self._nodes:
            if node.id not in given:
                rows = self.tables[node.id][tuple(states[parent] for parent in node.parents)]
                states[node.id] = drawn(rows, count, rng)
        return states


def drawn(chances: Chances, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """A state for each case, from one distribution or from a row for each."""
    return np.asarray(rng.multinomial(1, chances, size=count).argmax(-1))


def _elimination(nodes: list[Node], sizes: dict[str, int]) -> dict[str, int]:
    """An order in which to sum the nodes out, cheapest first, with each step's table size."""
    touching: dict[str, set[str]] = {node.id: set() for node in nodes}
    for node in nodes:
        for member in (family := {node.id, *node.parents}):
            touching[member] |= family
    steps = {}
    while touching:
        size, cheapest = min((prod(map(sizes.__getitem__, s)), n) for n, s in touching.items())
        steps[cheapest], joined = size, touching.pop(cheapest)
        for other in joined - {cheapest}:
            touching[other] = (touching[other] | joined) - {cheapest}
    return steps


def _full_table(node: Node) -> Chances:
    if len(set(node.parents)) < len(node.parents):
        raise Unfit(f"the node {node.id!r} has the same parent twice; remove one")
    if not isinstance(node.table, NoisyMax):
        return normalised(np.asarray(node.table))
    at_most = node.table.leak[::-1].cumsum()
    for by_state in node.table.effects:
        at_most = at_most[..., np.newaxis, :] * by_state[:, ::-1].cumsum(-1)
    return normalised(np.diff(at_most, prepend=0)[..., ::-1])
