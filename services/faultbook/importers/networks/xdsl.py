"""GeNIe's XDSL. Tests are written as plain tables, the only kind that other tools read."""

from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from faultbook.importers.networks.network import (
    MAX_DEPTH,
    Chances,
    NetworkFile,
    Node,
    NoisyMax,
    Unfit,
    numbers_of,
    rows_of,
)

MAX_ELEMENTS = 2_000_000


def read_xdsl(content: bytes) -> NetworkFile:
    root, network = _parsed(content), NetworkFile()
    if root.tag != "smile":
        raise Unfit(f"its root is <{root.tag[:40]}> and not <smile>; save it from GeNIe as XDSL")
    if root.find("dynamic") is not None:
        raise Unfit("it is a dynamic network; unroll it in GeNIe")
    labels = {n.get("id"): n.findtext("name") for n in root.iterfind("extensions/genie//node")}
    # In GeNIe's tables the last parent changes fastest; aGrUM 2.0 and 3.3 write the first so.
    from_agrum = any(g.get("app", "").startswith("aGrUM") for g in root.iterfind("extensions/*"))
    elements = root.findall("nodes/*")
    for element in elements:
        network.add(_node(element, (labels.get(element.get("id")) or "").strip() or None))
    for element, node in zip(elements, network.values(), strict=True):
        if from_agrum:
            node.parents = node.parents[::-1]
        node.table = _table(element, node, network)
    return network


def _parsed(content: bytes) -> Element:
    depth = 0
    try:
        steps = iterparse(BytesIO(content), ("start", "end"), forbid_dtd=True)
        for count, (step, element) in enumerate(steps):
            depth += 1 if step == "start" else -1
            if depth > MAX_DEPTH:
                raise Unfit(f"it is nested more than {MAX_DEPTH} deep; flatten its submodels")
            if count > 2 * MAX_ELEMENTS:
                raise Unfit(f"it has more than {MAX_ELEMENTS:,} elements; split it")
            root: Element = element
    except DefusedXmlException:
        raise Unfit("it declares a document type, which XDSL does not have; remove that") from None
    except (ParseError, LookupError, ValueError) as error:
        raise Unfit(f"it is not XML ({error}); save it from GeNIe again") from None
    return root


def _node(element: Element, label: str | None) -> Node:
    name = element.get("id", "")
    if element.tag not in ("cpt", "noisymax", "deterministic"):
        raise Unfit(f"the node {name!r} is of the kind <{element.tag[:40]}>; make it a general one")
    states = {state.get("id", ""): state for state in element.findall("state")}
    node = Node(name, tuple(states), tuple(_words(element, "parents")), label=label)
    node.details = element.findtext("property[@id='faultbook']")
    if element.get("diagtype") == "target":
        node.role = "fault"
        healthy = [state for state, marks in states.items() if marks.get("fault") != "true"]
    else:
        node.role = "observation" if element.get("diagtype") == "observation" else None
        healthy = [state for state, marks in states.items() if marks.get("default") == "true"]
    node.healthy = healthy[0] if len(healthy) == 1 else None
    return node


def _words(element: Element, child: str) -> list[str]:
    return element.findtext(child, "").split()


def _table(element: Element, node: Node, network: NetworkFile) -> Chances | NoisyMax:
    if element.tag == "noisymax":
        return _noisy_max(element, node, network)
    shape = network.room_for(node)
    if element.tag == "cpt":
        return numbers_of(node, _words(element, "probabilities"), shape)
    results = _words(element, "resultingstates")
    if len(results) * len(node.states) != np.prod(shape):
        raise Unfit(f"the node {node.id!r} needs one resulting state for each case of its parents")
    return np.equal.outer(results, node.states).astype(float).reshape(shape)


def _noisy_max(element: Element, node: Node, network: NetworkFile) -> NoisyMax:
    """Read a noisy-MAX node. `strengths` lists each parent's states in `parameters`' order."""
    parents = [network[parent] for parent in node.parents]
    sizes = [len(parent.states) for parent in parents]
    rows = numbers_of(node, _words(element, "parameters"), (sum(sizes) + 1, len(node.states)))
    orders = numbers_of(node, _words(element, "strengths"), (sum(sizes),))
    effects, start = [], 0
    for parent, size in zip(parents, sizes, strict=True):
        order = orders[start : start + size]
        if sorted(order) != list(range(size)):
            raise Unfit(f"the strengths of {node.id!r} must list each state of {parent.id!r} once")
        effects.append(rows[start : start + size][order.argsort()])
        if size == 2 and rows[start][-1] < 1:
            parent.healthy = parent.healthy or parent.states[int(order[-1])]
        start += size
    return NoisyMax(effects, rows[-1])


def xdsl_lines(network: NetworkFile) -> list[str]:
    root = Element("smile", version="1.0", id="faultbook", numsamples="10000")
    nodes = SubElement(root, "nodes")
    genie = SubElement(
        SubElement(root, "extensions"), "genie", version="1.0", app="Faultbook", name="faultbook"
    )
    columns = dict.fromkeys(("fault", None, "observation"), 0)
    for node in network.values():
        nodes.append(_cpt(node))
        left, top = 20 + 150 * columns[node.role], 20 + 250 * list(columns).index(node.role)
        columns[node.role] += 1
        drawn = SubElement(genie, "node", id=node.id)
        SubElement(drawn, "name").text = node.label or node.id
        SubElement(drawn, "interior", color="e5f6f7")
        SubElement(drawn, "outline", color="000080")
        SubElement(drawn, "font", color="000000", name="Arial", size="8")
        SubElement(drawn, "position").text = f"{left} {top} {left + 130} {top + 60}"
    indent(root, "\t")
    return ['<?xml version="1.0" encoding="UTF-8"?>', tostring(root, "unicode")]


def _cpt(node: Node) -> Element:
    cpt = Element("cpt", id=node.id)
    if node.role:
        cpt.set("diagtype", "target" if node.role == "fault" else "observation")
        cpt.set("ranked", "true")
    for state in node.states:
        marks = SubElement(cpt, "state", id=state)
        if node.role == "fault" and state != node.healthy:
            marks.set("fault", "true")
        if node.role == "observation" and state == node.healthy:
            marks.set("default", "true")
    if node.parents:
        SubElement(cpt, "parents").text = " ".join(node.parents)
    SubElement(cpt, "probabilities").text = " ".join(" ".join(row) for row in rows_of(node))
    if node.details:
        SubElement(cpt, "property", id="faultbook").text = node.details
    return cpt
