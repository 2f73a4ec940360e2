"""A network of any depth as two layers, and what that loses.

Each faulty state of a root is a cause, and each leaf is a test. A leaf's distribution with no fault
is its leak. Its distribution with one fault alone gives that fault's strength, as the rows of a
noisy-MAX table would. What the nodes between them did besides is lost: faults that show only
together, and leaves that go wrong together. So both networks diagnose the same random breakdowns.
"""

from collections.abc import Iterator
from functools import cache
from statistics import fmean
from typing import Any

import numpy as np
from pydantic import Field

from faultbook.importers.networks.inference import Inference, States, drawn
from faultbook.importers.networks.layers import as_test, check_numbers
from faultbook.importers.networks.network import Chances, NetworkFile, Node, NoisyMax, Unfit
from faultbook.importers.networks.noisy_max import TOLERANCE, factor_of, normalised
from faultbook.importers.networks.to_model import (
    abnormal,
    entries,
    healthy_state,
    orders,
    validated,
)
from faultbook_engines.bayes.network import Evidence, Finding, ImpossibleEvidence, Network
from faultbook_engines.bayes.ranking import posteriors
from faultbook_schemas.model_file import ModelFile
from faultbook_schemas.values import Frozen

BREAKDOWNS = 500

_AFFIRMATIONS = {"true", "yes", "t", "y", "1", "present"}


class Loss(Frozen):
    """What flattening a network lost."""

    nodes_left_out: list[str]
    links_left_out: list[tuple[str, str]] = Field(
        description="Each cause and test where the fault makes the test less often abnormal"
    )
    breakdowns: int = Field(description="How many were sampled: a fault, and an abnormal test")
    right: float | None = Field(description="The share in which the first cause was present")
    right_if_exact: float | None = Field(description="The same, by the whole network")


def flattened(network: NetworkFile) -> tuple[ModelFile, Loss]:
    check_numbers(network)
    flat = _Flattening(network)
    model = validated(flat.causes, flat.tests, flat.links)
    cases = flat.breakdowns()
    count = len(cases[next(iter(network))])
    return model, Loss(
        nodes_left_out=[node for node in network if node not in flat.healthy | flat.orders],
        links_left_out=flat.links_left_out,
        breakdowns=count,
        right=flat.share_right(flat.choices(cases), cases) if count else None,
        right_if_exact=flat.share_right(flat.exact_choices(cases), cases) if count else None,
    )


class _Flattening:
    """A network's causes, tests and links, with the nodes and states that they stand for."""

    def __init__(self, network: NetworkFile) -> None:
        self.inference = Inference(network)
        self.healthy: dict[str, int] = {}
        """The healthy state of each root."""
        self.faults: dict[str, tuple[str, int]] = {}
        """The root and the state of each cause, by its name."""
        self.orders: dict[str, list[int]] = {}
        """The states of each leaf, from normal to worst."""
        self.causes: list[dict[str, Any]] = []
        self.tests: list[dict[str, Any]] = []
        self.links: list[dict[str, Any]] = []
        self.links_left_out: list[tuple[str, str]] = []

        inner = {parent for node in network.values() for parent in node.parents}
        roots = [n for n in network.values() if not n.parents and n.role != "observation"]
        leaves = [n for n in network.values() if n.parents and n.id not in inner]
        tests = entries([as_test(leaf) for leaf in leaves if leaf.role != "fault"])
        for root, entry in entries(roots).items():
            self._add_causes(network[root], entry)
        if not self.causes or not tests:
            raise Unfit("it needs a root that can be faulty, and a leaf to observe; add them")
        # Case 0 has no fault, and each later case has one.
        alone = {root: np.full(len(self.faults) + 1, state) for root, state in self.healthy.items()}
        for case, (root, state) in enumerate(self.faults.values(), 1):
            alone[root][case] = state
        for leaf, rows in self.inference.posteriors([*tests], alone).items():
            self._add_test(network[leaf], tests[leaf], rows)

    def _add_causes(self, root: Node, entry: dict[str, Any]) -> None:
        """Add a cause for each faulty state, with that state's odds against the healthy one."""
        prior = self.inference.tables[root.id]
        healthy = self.healthy[root.id] = healthy_state(root, prior)
        if not prior[healthy]:
            raise Unfit(
                f"the node {root.id!r} is never {root.states[healthy]!r}; give that a chance"
            )
        for state, word in enumerate(root.states):
            if state != healthy and prior[state]:
                name = entry["name"] + ("" if word.lower() in _AFFIRMATIONS else f": {word}")
                chance = round(float(prior[state] / (prior[state] + prior[healthy])), 14)
                self.causes.append(entry | {"name": name, "prior": chance})
                self.faults[name] = root.id, state

    def _add_test(self, leaf: Node, entry: dict[str, Any], rows: Chances) -> None:
        """Add a leaf and its links, in that order of its states which a noisy-MAX fits best."""

        def misfit(order: list[int]) -> float:
            leak, *alone = rows[:, order].cumsum(-1)
            fitted = np.diff([leak * factor_of(row, leak) for row in alone], prepend=0)
            return round(float(np.abs(fitted - rows[1:, order]).sum()), 9)

        if isinstance(leaf.table, NoisyMax):
            order = list(range(len(leaf.states)))[::-1]
        else:
            order = min(orders(leaf, healthy_state(leaf, rows[0])), key=misfit)
        self.orders[leaf.id] = order
        outcomes = [leaf.states[state] for state in order]
        self.tests.append(entry | {"outcomes": outcomes, "leak": abnormal(rows[0, order])})
        leak, *alone = rows[:, order].cumsum(-1)
        for cause, row in zip(self.faults, alone, strict=True):
            if (factor := factor_of(row, leak))[0] < 1 - TOLERANCE:
                strength = abnormal(np.diff(factor, prepend=0))
                self.links.append({"cause": cause, "test": entry["name"], "strength": strength})
            elif row[0] > leak[0] + TOLERANCE:
                self.links_left_out.append((cause, entry["name"]))

    def breakdowns(self) -> States:
        """Random cases with a fault and an abnormal leaf, the same ones every time.

        Faults may be too rare to wait for, so the first faulty root is drawn outright.
        """
        rng, count = np.random.default_rng(0), 20 * BREAKDOWNS
        fine = np.array([self.inference.tables[root][s] for root, s in self.healthy.items()])
        first = drawn(normalised((1 - fine) * np.cumprod([1, *fine[:-1]])), count, rng)
        roots = {}
        for n, (root, healthy) in enumerate(self.healthy.items()):
            rows = np.tile(self.inference.tables[root], (count, 1))
            rows[first == n, healthy] = 0
            roots[root] = np.where(first > n, healthy, drawn(normalised(rows), count, rng))
        cases = self.inference.sampled(roots, count, rng)
        shown = np.any([cases[leaf] != order[0] for leaf, order in self.orders.items()], axis=0)
        return {node: states[shown][:BREAKDOWNS] for node, states in cases.items()}

    def choices(self, cases: States) -> Iterator[str | None]:
        """The first cause in each case by the model, or None where it rules the results out."""
        network = Network(
            {cause["name"]: cause["prior"] for cause in self.causes},
            {test["name"]: test["leak"] for test in self.tests},
            {(link["cause"], link["test"]): link["strength"] for link in self.links},
        )

        @cache
        def choice(*levels: int) -> str | None:
            try:
                return next(
                    iter(posteriors(network, Evidence((*map(Finding, network.tests, levels),))))
                )
            except ImpossibleEvidence:
                return None

        return map(
            choice, *(np.argsort(o)[cases[leaf]].tolist() for leaf, o in self.orders.items())
        )

    def exact_choices(self, cases: States) -> Iterator[str]:
        """The likeliest fault in each case, by the whole network."""
        found = self.inference.posteriors([*self.healthy], {n: cases[n] for n in self.orders})
        best = np.argmax([found[root][:, state] for root, state in self.faults.values()], axis=0)
        return map([*self.faults].__getitem__, best)

    def share_right(self, choices: Iterator[str | None], cases: States) -> float:
        present = {name: cases[root] == state for name, (root, state) in self.faults.items()}
        right = [bool(cause and present[cause][case]) for case, cause in enumerate(choices)]
        return fmean(right)
