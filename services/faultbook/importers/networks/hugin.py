"""Hugin's NET language, as far as it describes discrete chance nodes with tables."""

from collections.abc import Iterator

from faultbook.importers.networks.network import NetworkFile, Node, Unfit, numbers_of, rows_of
from faultbook.importers.networks.tokens import Tokens


def read_net(text: str) -> NetworkFile:
    tokens, network = Tokens(text, comment=r"%[^\n]*"), NetworkFile()
    tokens.expect("net")
    tokens.words_to("{")
    _attributes(tokens)
    while tokens.next:
        if tokens.skip("potential"):
            _potential(tokens, network)
        else:
            network.add(_node(tokens))
    return network


def _attributes(tokens: Tokens) -> dict[str, list[str]]:
    """The rest of a block, with each value's brackets flattened."""
    attributes = {}
    while not tokens.skip("}"):
        name = tokens.word()
        tokens.expect("=")
        attributes[name] = tokens.words_to(";", passing="()=|[]")
    return attributes


def _node(tokens: Tokens) -> Node:
    match tokens.words_to("{"):
        case ["node", name] | ["discrete", "node", name]:
            attributes = _attributes(tokens)
        case [*kind, name] if {"continuous", "decision", "utility", "function"} & set(kind):
            raise Unfit(f"the node {name!r} is no discrete chance node; remove it")
        case _:
            raise tokens.fault("expected a node or a potential before this")
    text = {key: "".join(words) or None for key, words in attributes.items()}
    node = Node(name, tuple(attributes.get("states", ())), label=text.get("label"))
    node.details, node.healthy = text.get("faultbook"), text.get("faultbook_healthy")
    if role := text.get("faultbook_role"):
        node.role = "fault" if role == "fault" else "observation"
    return node


def _potential(tokens: Tokens, network: NetworkFile) -> None:
    tokens.expect("(")
    node = network[tokens.word()]
    if node.table is not None:
        raise tokens.fault(f"{node.id!r} has a second potential")
    node.parents = tuple(tokens.words_to(")", passing="|"))
    tokens.expect("{")
    if data := _attributes(tokens).get("data"):
        node.table = numbers_of(node, data, network.room_for(node))


def net_lines(network: NetworkFile) -> Iterator[str]:
    yield "net\n{\n}"
    for node in network.values():
        states = " ".join(f'"{state}"' for state in node.states)
        yield f"node {node.id}\n{{\n  states = ({states});"
        if node.details:
            yield f'  faultbook_role = "{node.role}";'
            yield f'  faultbook_healthy = "{node.healthy}";'
            yield f'  faultbook = "{node.details}";'
        yield "}"
    for node in network.values():
        rows = [f"({' '.join(row)})" for row in rows_of(node)]
        for parent in reversed(node.parents):
            size = len(network[parent].states)
            rows = [f"({' '.join(rows[n : n + size])})" for n in range(0, len(rows), size)]
        given = f" | {' '.join(node.parents)}" if node.parents else ""
        yield f"potential ({node.id}{given})\n{{\n  data = {rows[0]};\n}}"
