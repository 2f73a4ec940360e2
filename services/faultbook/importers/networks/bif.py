"""The Bayesian Interchange Format, version 0.15."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from faultbook.importers.networks.network import NetworkFile, Node, numbers_of, rows_of
from faultbook.importers.networks.tokens import Tokens


def read_bif(text: str) -> NetworkFile:
    tokens, network = Tokens(text, comment=r"//[^\n]*|/\*.*?(?:\*/|\Z)"), NetworkFile()
    tokens.expect("network")
    tokens.words_to("{")
    tokens.words_to("}", passing=";=()[]|")
    while tokens.next:
        if tokens.skip("variable"):
            network.add(_variable(tokens))
        else:
            tokens.expect("probability")
            _probability(tokens, network)
    return network


def _variable(tokens: Tokens) -> Node:
    node = Node(tokens.word(), ())
    tokens.expect("{")
    while not tokens.skip("}"):
        if tokens.skip("type"):
            tokens.expect("discrete")
            tokens.words_to("{", passing="[]")
            node.states = tuple(tokens.words_to("}"))
            tokens.skip(";")
        else:
            match _property(tokens):
                case ["faultbook", details]:
                    node.details = details
                case ["role", "fault" | "observation" as role]:
                    node.role = "fault" if role == "fault" else "observation"
                case ["healthy", state]:
                    node.healthy = state
    return node


def _property(tokens: Tokens) -> list[str]:
    tokens.expect("property")
    return tokens.words_to(";", passing="=()[]|")


def _probability(tokens: Tokens, network: NetworkFile) -> None:
    tokens.expect("(")
    node = network[tokens.word()]
    if node.table is not None:
        raise tokens.fault(f"{node.id!r} has a second table")
    node.parents = tuple(tokens.words_to(")", passing="|"))
    shape = network.room_for(node)
    table, default = np.full(shape, np.nan), np.full(shape[-1], np.nan)
    tokens.expect("{")
    while not tokens.skip("}"):
        if tokens.skip("table"):
            # Here the node's own state changes slowest.
            numbers = numbers_of(node, tokens.words_to(";"), (shape[-1], *shape[:-1]))
            table = np.moveaxis(numbers, 0, -1)
        elif tokens.skip("default"):
            default = numbers_of(node, tokens.words_to(";"), shape[-1:])
        elif tokens.skip("("):
            row = _row(tokens, network, node)
            table[row] = numbers_of(node, tokens.words_to(";"), shape[-1:])
        else:
            _property(tokens)
    node.table = np.where(np.isnan(table), default, table)


def _row(tokens: Tokens, network: NetworkFile, node: Node) -> tuple[int, ...]:
    states = zip(node.parents, tokens.words_to(")"), strict=True)
    try:
        return tuple(network[parent].states.index(state) for parent, state in states)
    except ValueError:
        raise tokens.fault(f"this row of {node.id!r} must name a state of each parent") from None


def bif_lines(network: NetworkFile) -> Iterator[str]:
    yield "network faultbook {\n}"
    for node in network.values():
        yield f"variable {node.id} {{"
        yield f"  type discrete [ {len(node.states)} ] {{ {', '.join(node.states)} }};"
        if node.details:
            yield f'  property role = "{node.role}" ;'
            yield f'  property healthy = "{node.healthy}" ;'
            yield f'  property faultbook = "{node.details}" ;'
        yield "}"
    for node in network.values():
        given = f" | {', '.join(node.parents)}" if node.parents else ""
        yield f"probability ( {node.id}{given} ) {{"
        cases = product(*(network[parent].states for parent in node.parents))
        for case, row in zip(cases, rows_of(node), strict=True):
            start = f"({', '.join(case)})" if case else "table"
            yield f"  {start} {', '.join(row)};"
        yield "}"
