"""A discrete Bayesian network, as every format has it."""

from dataclasses import dataclass
from math import prod
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Chances = NDArray[np.float64]

MAX_DEPTH = 50
MAX_STATES = 1_000
MAX_NUMBERS = 2**23
"""The most numbers in all the tables of a network."""

# How the nodes that only help to build a test are named: its id, one of these, and a number.
SO_FAR, EFFECT = "__upto", "__by"
NAMESAKE = " (test)"
"""Added to the label of a test that is named like a cause, as other tools need labels to differ."""


class Unfit(Exception):
    """A network that cannot be read, or is not of Faultbook's form. Names the node or the line."""


class NotFlat(Unfit):
    """A sound network that has not Faultbook's two layers, and can be flattened."""


@dataclass(frozen=True)
class NoisyMax:
    """A node's distribution by each parent alone. Its last state is the normal one."""

    effects: list[Chances]
    """For each parent, one distribution over the node's states for each of the parent's."""
    leak: Chances


@dataclass
class Node:
    id: str
    states: tuple[str, ...]
    parents: tuple[str, ...] = ()
    table: Chances | NoisyMax | None = None
    """Its chances. An array has an axis for each parent, in order, and last one for the node."""
    label: str | None = None
    role: Literal["fault", "observation"] | None = None
    healthy: str | None = None
    """The state in which nothing is wrong, where the file marks one."""
    details: str | None = None
    """What Faultbook knows and a network cannot say, such as remedies, as percent-encoded JSON."""


class NetworkFile(dict[str, Node]):
    _numbers = 0

    def add(self, node: Node) -> None:
        if node.id in self:
            raise Unfit(f"the node {node.id!r} is declared twice; remove one")
        if not 0 < len(set(node.states)) == len(node.states) <= MAX_STATES:
            raise Unfit(f"the node {node.id!r} needs 1 to {MAX_STATES:,} different states")
        self[node.id] = node

    def __missing__(self, node: str) -> Node:
        raise Unfit(f"the node {node!r} is used but not declared; declare it first")

    def room_for(self, node: Node) -> tuple[int, ...]:
        """The shape of a node's table, which from now on counts towards the limit."""
        shape = (*(len(self[parent].states) for parent in node.parents), len(node.states))
        self._numbers += prod(shape[:32])
        if len(shape) > 32 or self._numbers > MAX_NUMBERS:
            raise Unfit(
                f"the table of {node.id!r} takes the network past {MAX_NUMBERS:,} numbers; "
                "make it a noisy-MAX node in an XDSL file"
            )
        return shape


def numbers_of(node: Node, words: list[str], shape: tuple[int, ...]) -> Chances:
    if len(words) != prod(shape):
        raise Unfit(f"the node {node.id!r} has {len(words)} numbers where it needs {prod(shape)}")
    try:
        return np.array(words, dtype=np.float64).reshape(shape)
    except ValueError:
        raise Unfit(f"the table of {node.id!r} holds something that is not a number") from None


def rows_of(node: Node) -> list[list[str]]:
    """A full table as text: a row for each case of the parents, the last changing fastest."""
    assert isinstance(node.table, np.ndarray)
    return [list(map(repr, row)) for row in node.table.reshape(-1, len(node.states)).tolist()]
