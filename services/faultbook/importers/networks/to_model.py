"""A two-layer noisy network as a model file.

A network does not say which state of a node is the healthy one, unless its format marks it. The
names of the states usually do. Where they do not, or where the tables contradict them (`PowerOn`
is healthy when true), the healthy state is the likeliest one.
"""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from typing import Any
from urllib.parse import unquote

import numpy as np
from pydantic import ValidationError

from faultbook.importers.networks.layers import Layers, layers_of
from faultbook.importers.networks.network import (
    NAMESAKE,
    Chances,
    NetworkFile,
    Node,
    NoisyMax,
    NotFlat,
    Unfit,
)
from faultbook.importers.networks.noisy_max import (
    TOLERANCE,
    factors_of,
    normalised,
    rounding_of,
    without_earlier_part,
    worst_of,
)
from faultbook_schemas.knowledge import PLAIN_OUTCOMES
from faultbook_schemas.model_file import ModelFile
from faultbook_schemas.refusal import first_problem
from faultbook_schemas.values import name_key

_HEALTHY = {"absent", "normal", "ok", "good", "healthy", "working", "pass", "negative", "none"}
_DENIALS = {"false", "no", "f", "n", "0"}
_OPPOSITES = {"on", "off", "high", "low", "open", "closed"}


def model_of(network: NetworkFile) -> ModelFile:
    layers = layers_of(network)
    with suppress(Unfit):
        return _model(layers, _HEALTHY | _DENIALS)
    return _model(layers, _HEALTHY)


def _model(layers: Layers, healthy_words: set[str]) -> ModelFile:
    healthy = {c.id: healthy_state(c, _prior(c), healthy_words) for c in layers.causes}
    causes = entries(layers.causes)
    for node in layers.causes:
        cause, fault = causes[node.id], 1 - healthy[node.id]
        cause["prior"] = float(_prior(node)[fault])
        if node.states[fault].lower() in _DENIALS | _OPPOSITES:
            cause["name"] = f"{cause['name']}: {node.states[fault]}"
    tests = entries([chain[0] for chain in layers.tests])
    links = []
    for chain in layers.tests:
        test = tests[chain[0].id]
        order, leak, effects = _parameters(chain, healthy, healthy_words)
        outcomes = tuple(chain[0].states[state] for state in order)
        if outcomes != PLAIN_OUTCOMES and not test.keys() & {"outcomes", "limits"}:
            test["outcomes"] = outcomes
        test["leak"] = _written(leak)
        links += [
            {"cause": causes[cause]["name"], "test": test["name"], "strength": _written(effect)}
            for cause, effect in effects.items()
        ]
    return validated([*causes.values()], [*tests.values()], links)


def validated(causes: list[Any], tests: list[Any], links: list[Any]) -> ModelFile:
    try:
        return ModelFile.model_validate({"causes": causes, "tests": tests, "links": links})
    except ValidationError as error:
        raise Unfit(first_problem(error)) from None


def entries(nodes: list[Node]) -> dict[str, dict[str, Any]]:
    """What each node says besides its numbers. A label that was edited in another tool counts."""
    entries = {node.id: _details(node) for node in nodes}
    names = {node.id: _name(node, entries[node.id].get("name")) for node in nodes}
    uses = Counter(map(name_key, names.values()))
    return {
        node: entries[node] | {"name": name if uses[name_key(name)] == 1 else f"{name} ({node})"}
        for node, name in names.items()
    }


def _name(node: Node, exported: object) -> str:
    edited = node.label if node.label != f"{exported}{NAMESAKE}" else None
    return str(edited or exported or node.id)


def _details(node: Node) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(details := json.loads(unquote(node.details or "{}")), dict):
            return details
    raise Unfit(f"the property 'faultbook' of {node.id!r} is damaged; remove it")


def _prior(cause: Node) -> Chances:
    table = cause.table.leak if isinstance(cause.table, NoisyMax) else np.asarray(cause.table)
    return table if np.isclose(table.sum(), 1, rtol=0, atol=1e-12) else normalised(table)


def healthy_state(node: Node, chances: Chances, healthy_words: set[str] = _HEALTHY) -> int:
    if node.healthy in node.states:
        return node.states.index(node.healthy)
    named = [n for n, state in enumerate(node.states) if state.lower() in healthy_words]
    return named[0] if len(named) == 1 else int(chances.argmax())


def _parameters(
    chain: list[Node], healthy: dict[str, int], healthy_words: set[str]
) -> tuple[list[int], Chances, dict[str, Chances]]:
    """A test's states from normal to worst and, in that order, its leak and its causes' effects."""
    test = chain[0]
    if isinstance(test.table, NoisyMax) and len(chain) == 1:
        return _of_noisy_node(test, test.table, healthy)
    if not any(isinstance(node.table, NoisyMax) for node in chain):
        first = chain[-1]
        at_rest = np.asarray(first.table)[tuple(healthy[cause] for cause in first.parents)]
        for order in orders(test, healthy_state(test, at_rest, healthy_words)):
            if found := _of_tables(chain, order, healthy):
                return order, *found
    raise NotFlat(
        f"the table of {test.id!r} is no noisy-OR or noisy-MAX: its parents do not each make it "
        "abnormal on their own"
    )


def _of_noisy_node(
    test: Node, table: NoisyMax, healthy: dict[str, int]
) -> tuple[list[int], Chances, dict[str, Chances]]:
    effects = {}
    for cause, by_state in zip(test.parents, table.effects, strict=True):
        if by_state[healthy[cause]][-1] < 1 - TOLERANCE:
            raise Unfit(
                f"the node {test.id!r} is made abnormal by the healthy state of {cause!r}; "
                "mark the other state as the fault"
            )
        effects[cause] = by_state[1 - healthy[cause]][::-1]
    return list(range(len(test.states)))[::-1], table.leak[::-1], effects


def orders(test: Node, normal: int) -> Iterator[list[int]]:
    """The ways to rank the abnormal states. A table does not say which wins over which."""
    abnormal = [state for state in range(len(test.states)) if state != normal]
    for order in permutations(abnormal) if len(abnormal) <= 4 else (abnormal, abnormal[::-1]):
        yield [normal, *order]


def _of_tables(
    chain: list[Node], order: list[int], healthy: dict[str, int]
) -> tuple[Chances, dict[str, Chances]] | None:
    leak = np.eye(len(order))[0]
    effects: dict[str, Chances] = {}
    for node in reversed(chain):
        axes = [[healthy[p], 1 - healthy[p]] if p in healthy else order for p in node.parents]
        table: Chances | None = np.asarray(node.table)[np.ix_(*axes, order)]
        rounding = rounding_of(np.asarray(node.table))
        for axis, parent in reversed(list(enumerate(node.parents))):
            if parent not in healthy and table is not None:
                table = without_earlier_part(np.moveaxis(table, axis, 0), rounding)
        factors = None if table is None else factors_of(normalised(table), rounding)
        if factors is None:
            return None
        leak = worst_of(leak, factors[0])
        effects |= zip((p for p in node.parents if p in healthy), factors[1:], strict=True)
    return leak, effects


def abnormal(distribution: Chances) -> tuple[float, ...]:
    """The chances of the abnormal outcomes, rid of the last digits that arithmetic disturbed."""
    return tuple(round(float(p), 14) for p in normalised(distribution).clip(0, 1)[1:])


def _written(distribution: Chances) -> float | tuple[float, ...]:
    chances = abnormal(distribution)
    return chances[0] if len(chances) == 1 else chances
