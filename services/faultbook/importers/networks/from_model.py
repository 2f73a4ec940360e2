"""A model as a Bayesian network of plain tables.

A table over n causes has 2^n rows, so a wide test becomes a chain. Each part of the chain is the
worst outcome so far: that of the part before it, or that of a few more causes. The first part holds
the leak and the last is the test itself. Since a maximum can be taken in steps, nothing is lost.

In the symmetric form each cause's effect is a node of its own, and the chain only takes maxima. No
table then depends on the order of its parents, which the readers of XDSL do not agree on.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

import numpy as np

from faultbook.importers.networks.network import (
    EFFECT,
    NAMESAKE,
    SO_FAR,
    Chances,
    NetworkFile,
    Node,
)
from faultbook_schemas.model_file import CauseEntry, ModelFile, TestEntry, per_outcome
from faultbook_schemas.values import name_key

CAUSES_A_TABLE = 4

# The words of BIF and NET, which their readers do not take as names.
_RESERVED = re.compile(
    r"network|variable|probability|property|type|discrete|default|table|net|node|potential|data"
    r"|states|label|class|continuous|decision|utility",
    re.IGNORECASE,
)


def network_of(model: ModelFile, *, symmetric: bool = False) -> NetworkFile:
    """A model as a network. It must state every prior, leak and strength, as an export does."""
    network, ids = NetworkFile(), _Identifiers()
    id_of = {name_key(cause.name): ids.new(cause.name) for cause in model.causes}
    for cause in model.causes:
        network.add(_cause_node(cause, id_of[name_key(cause.name)]))
    links = defaultdict(list)
    order = _neighbours_together(model)
    for link in sorted(model.links, key=lambda link: order[name_key(link.cause)]):
        links[name_key(link.test)].append(link)
    for test in model.tests:
        effects = {
            id_of[name_key(link.cause)]: _at_most(link.strength, test)
            for link in links[name_key(test.name)]
        }
        *parts, last = _chain(test, ids.new(test.name), effects, symmetric and len(effects) > 1)
        last.label = test.name + (NAMESAKE if name_key(test.name) in id_of else "")
        last.role, last.healthy, last.details = "observation", last.states[0], _details(test)
        for node in (*parts, last):
            network.add(node)
    return network


def _neighbours_together(model: ModelFile) -> dict[str, int]:
    """An order for chains, in which causes that share a narrow test follow each other.

    A chain in any order is exact, but another tool's junction tree depends on it: on a model of 82
    causes, the largest clique has 27 nodes in the model's own order, and 9 in this one.
    """
    causes_of: dict[str, list[str]] = defaultdict(list)
    neighbours: dict[str, list[str]] = defaultdict(list)
    for link in model.links:
        causes_of[name_key(link.test)].append(name_key(link.cause))
    for causes in causes_of.values():
        for cause in causes if len(causes) <= 2 * CAUSES_A_TABLE else ():
            neighbours[cause] += causes
    order: dict[str, int] = {}
    waiting = [name_key(cause.name) for cause in reversed(model.causes)]
    while waiting:
        if (cause := waiting.pop()) not in order:
            order[cause] = len(order)
            waiting += reversed(neighbours[cause])
    return order


def _cause_node(cause: CauseEntry, node_id: str) -> Node:
    if cause.prior is None:
        raise ValueError(f"the cause {cause.name!r} has no prior")
    return Node(
        node_id,
        ("absent", "present"),
        table=np.array([1 - cause.prior, cause.prior]),
        label=cause.name,
        role="fault",
        healthy="absent",
        details=_details(cause),
    )


def _chain(
    test: TestEntry, test_id: str, effects: dict[str, Chances], symmetric: bool
) -> Iterator[Node]:
    """A test's nodes, parents first. Every array here is P(outcome ≤ k), with k its last axis."""
    states = tuple(map(_Identifiers().new, test.all_outcomes))
    never, same_outcome = np.ones(len(states)), np.triu(np.ones((len(states), len(states))))

    def worst(node_id: str, start: Chances, parents: dict[str, Chances]) -> Node:
        for by_state in parents.values():
            start = start[..., np.newaxis, :] * by_state
        return Node(node_id, states, tuple(parents), np.diff(start, prepend=0).clip(0, 1))

    leak = _at_most(test.leak, test)
    parents: dict[str, Chances] = {}
    step = 1 if symmetric and len(states) > 2 else CAUSES_A_TABLE
    for done, (cause, effect) in enumerate(effects.items()):
        if done > 1 and done % step == 0:
            yield (so_far := worst(f"{test_id}{SO_FAR}{done}", leak, parents))
            leak, parents = never, {so_far.id: same_outcome}
        parent = {cause: np.stack([never, effect])}
        if symmetric:
            yield (alone := worst(f"{test_id}{EFFECT}{done + 1}", never, parent))
            parent = {alone.id: same_outcome}
        parents |= parent
    yield worst(test_id, leak, parents)


def _at_most(chances: object, test: TestEntry) -> Chances:
    if not isinstance(chances, float | tuple):
        raise ValueError(f"the leak or a strength of {test.name!r} is not given as a number")
    abnormal = per_outcome(chances, test.all_outcomes)
    return np.array([max(0.0, 1 - sum(abnormal[k:])) for k in range(len(abnormal) + 1)])


def _details(entry: CauseEntry | TestEntry) -> str:
    text = entry.model_dump_json(exclude={"prior", "weight", "leak"}, exclude_defaults=True)
    return quote(text, safe="")


class _Identifiers:
    """Names that every tool takes: ASCII letters, digits and single underscores, all different."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._repeats: dict[str, int] = defaultdict(lambda: 1)

    def new(self, name: str) -> str:
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", letters[:80])) or "unnamed"
        if stem[0].isdigit() or _RESERVED.fullmatch(stem):
            stem = f"n_{stem}"
        identifier = stem
        while identifier.lower() in self._taken:
            self._repeats[stem] += 1
            identifier = f"{stem}_{self._repeats[stem]}"
        self._taken.add(identifier.lower())
        return identifier
