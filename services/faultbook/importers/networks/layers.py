"""Whether a network has Faultbook's shape: independent two-state causes, and tests beneath them."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from faultbook.importers.networks.network import (
    EFFECT,
    SO_FAR,
    Chances,
    NetworkFile,
    Node,
    NoisyMax,
    NotFlat,
    Unfit,
)
from faultbook.importers.networks.noisy_max import rounding_of
from faultbook_schemas.knowledge import MAX_OUTCOMES

_PART = re.compile(rf".+({SO_FAR}|{EFFECT})\d+")


@dataclass(frozen=True)
class Layers:
    causes: list[Node]
    tests: list[list[Node]]
    """Each test, followed by the parts of its chain if it was exported as one."""


def layers_of(network: NetworkFile) -> Layers:
    check_numbers(network)
    children = defaultdict(list)
    for node in network.values():
        for parent in node.parents:
            children[parent].append(node.id)
    parts = {n for n in network if _PART.fullmatch(n) and len(children[n]) == 1}
    for node in network.values():
        if node.parents and children[node.id] and node.id not in parts:
            raise NotFlat(
                f"the node {node.id!r} has both a parent, {node.parents[0]!r}, and a child, "
                f"{children[node.id][0]!r}, which makes a third layer"
            )
    causes, tests = [], []
    for node in network.values():
        if node.id in parts:
            continue
        if node.parents or (node.role == "observation" and not children[node.id]):
            tests.append(_chain(network, as_test(node), parts))
        else:
            causes.append(_as_cause(node))
    if loose := parts - {part.id for chain in tests for part in chain}:
        raise NotFlat(f"the node {min(loose)!r} leads to no test")
    return Layers(causes, tests)


def _as_cause(node: Node) -> Node:
    if node.role == "observation":
        raise NotFlat(f"the node {node.id!r} is an observation with children")
    if len(node.states) != 2:
        raise NotFlat(f"the node {node.id!r} has {len(node.states)} states, and a cause has two")
    return node


def as_test(node: Node) -> Node:
    if node.role == "fault":
        raise NotFlat(f"the node {node.id!r} is a fault with parents")
    if not 2 <= len(node.states) <= MAX_OUTCOMES:
        raise Unfit(f"the node {node.id!r} needs 2 to {MAX_OUTCOMES} states to be a test")
    return node


def _chain(network: NetworkFile, test: Node, parts: set[str]) -> list[Node]:
    chain = [test]
    for node in chain:
        chain += [network[parent] for parent in node.parents if parent in parts]
        if len(node.states) != len(test.states):
            raise NotFlat(f"the node {node.id!r} lacks the states of {test.id!r}")
    causes = [parent for node in chain for parent in node.parents]
    if len(set(causes)) < len(causes):
        raise Unfit(f"the node {test.id!r} has the same parent twice; remove one")
    return chain


def check_numbers(network: NetworkFile) -> None:
    if not network:
        raise Unfit("it holds no nodes; export it again")
    for node in network.values():
        _check_table(node)


def _check_table(node: Node) -> None:
    if node.table is None:
        raise Unfit(f"the node {node.id!r} has no probabilities; give it a table")
    noisy = node.table if isinstance(node.table, NoisyMax) else None
    for table in (*noisy.effects, noisy.leak) if noisy else (np.asarray(node.table),):
        if not np.all((table >= 0) & (table <= 1 + 1e-9)) or not _adds_up(table):
            raise Unfit(f"the node {node.id!r} has a row that is not probabilities adding up to 1")


def _adds_up(table: Chances) -> bool:
    """Whether each row adds up to 1 within its rounding, as when thirds are written 0.33."""
    # Zeros are exact, and no row has every error at its most.
    rounding = rounding_of(table) * ((table > 0).sum(-1) - 0.5)
    return bool(np.all(np.abs(table.sum(-1) - 1) <= np.maximum(rounding, 1e-3)))
