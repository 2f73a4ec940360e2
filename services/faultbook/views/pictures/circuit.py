"""A picture of a device, with its readings and suspects. Power and signals flow down the page.

A component is a box with its symbol, and a net a rounded label. Every mark is also said in words,
so that colour is never needed. It is as narrow as a phone wherever the circuit allows.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise
from textwrap import wrap
from typing import NamedTuple
from xml.etree.ElementTree import SubElement, tostring

from faultbook.views.formats import share
from faultbook.views.pictures.layers import layers_of
from faultbook.views.pictures.shapes import (
    BLUE,
    INK,
    MUTED,
    PALE,
    SLATE,
    Canvas,
    label,
    pixels,
    styled,
)
from faultbook_engines.devices.circuit import Circuit
from faultbook_engines.devices.dangers import warnings_of
from faultbook_replay.devices.points import ShownDiagnosis, ShownReading
from faultbook_schemas.device import Component, Device
from faultbook_schemas.events.session import Measurement

WHOLE, NEAR, MOST_SUSPECTS = 30, 10, 4
"""A device of over WHOLE components is drawn as NEAR of them, around its leading suspects."""

PHONE, SHRUNK = 312, 380  # Pixels: the room on a phone, and the most that can be shrunk to it.
LINE, DROP, SYMBOL, LETTERS, KEY_LETTERS = 14, 24, 22, 22, 50
RED, PINK, YELLOW = "#b3261e", "#fdeceb", "#ffc72c"

SYMBOLS = {
    "fuse": "M0-12V12M-4-7h8v14h-8z",
    "contact": "M0-12v6M0 12V6L-7-6",
    "nc_contact": "M0-12v7h7M0 12V6L6-8",
    "coil": "M0-12v7M0 12V5M-8-5H8V5H-8z",
    "valve": "M-6-9H6L-6 9H6z",
    "valve_5_2": "M-6-11H6v22H-6zM-6 0H6M-3-8l6 5M-3 8l6-5",
    "cylinder": "M-6-11H6V5H-6zM-6-5H6M0-5v17",
    "spring_cylinder": "M-6-11H6V5H-6zM-6-5H6M0-5v17M-6-3l12 3-12 3",
    "sensor": "M0-9l8 9-8 9-8-9zM-3-5V5M3-5V5",
}
OPERATING = ("actuator", "pilot")
"""The ports that work a contact or a valve. Nothing flows into them, so their lines are dashed."""


class _Look(NamedTuple):
    fill: str
    stroke: str
    stroke_width: float


PLAIN, SUSPECT = _Look("white", INK, 1.2), _Look(PINK, RED, 3)
UNREAD, READ, NEXT = _Look("white", SLATE, 1), _Look(PALE, BLUE, 1.5), _Look(YELLOW, INK, 2.5)


class _Node(NamedTuple):
    lines: list[tuple[str, bool]]
    """Each text, and whether it is bold."""
    look: _Look
    is_net: bool
    symbol: str | None = None

    @property
    def width(self) -> float:
        text = max(pixels(text, LETTERS) * (1.15 if bold else 1.07) for text, bold in self.lines)
        return text + 14 + (SYMBOL if self.symbol else 0)

    @property
    def height(self) -> float:
        return LINE * len(self.lines) + (6 if self.is_net else 10)


def circuit_picture(
    design: Device, found: ShownDiagnosis | None = None, move: Measurement | None = None
) -> str:
    """A device as SVG text, with a diagnosis's latest readings and the move that is next."""
    readings = {reading.net: reading for reading in found.observations[-1]} if found else {}
    suspects = _suspicions(found) if found else {}
    asked = {move.net: "measure here"} if move else {}
    asked |= {net: f"set to {value}" for net, value in (move.setting.items() if move else ())}
    parts = _around(design, list(suspects), list(asked))
    nets = list(dict.fromkeys(net for part in parts for net in (*part.inputs, *part.outputs)))
    number = {net: len(parts) + n for n, net in enumerate(nets)}
    circuit = Circuit(design)
    dangerous = {circuit.nets[net].name: text for net, text in warnings_of(circuit).items()}
    supplies = {net.name: suspects.get(name, ()) for name, net in design.supplies.items()}
    nodes = [_component(part, suspects.get(part.name, ())) for part in parts]
    for name in nets:
        tag = circuit.nets[circuit.net_number[name]].tag
        words = ("⚠ " if name in dangerous else "") + name, tag
        nodes.append(_net(words, readings.get(name), supplies.get(name, ()), asked.get(name)))

    ports = {table.name: table.ports for table in design.tables}
    dashed: dict[tuple[int, int], bool] = {}
    for n, part in enumerate(parts):
        names = dict(enumerate(ports.get(part.part, ())))
        dashed |= {(number[net], n): names.get(k) in OPERATING for k, net in enumerate(part.inputs)}
        dashed |= {(n, number[net]): False for net in part.outputs if net not in part.inputs}

    key = ["A dashed line works a contact or valve."] if any(dashed.values()) else []
    for warning in dict.fromkeys(dangerous[net] for net in nets if net in dangerous):
        marked = ", ".join(net for net in nets if dangerous.get(net) == warning)
        key += wrap(f"⚠ {marked}: {warning}", KEY_LETTERS)
    if len(parts) < len(design.components):
        key.append(f"This is {len(parts)} of its {len(design.components):,} components.")
    picture = _Picture(nodes, dashed, key)
    wiring = " ".join(
        f"{part.name} ({_kind(part)}) leads from {' and '.join(part.inputs)} "
        f"to {' and '.join(part.outputs)}."
        for part in parts
    )
    SubElement(picture.svg, "desc").text = label(wiring, len(wiring))
    return tostring(picture.svg, encoding="unicode")


def _suspicions(found: ShownDiagnosis) -> dict[str, list[str]]:
    """The lines that mark each likely part, the likeliest first: its ways, then its chance."""
    ways: dict[str, str] = {}
    for suspect in reversed(found.suspects):
        ways.update(zip(suspect.components, suspect.ways, strict=False))
    return {
        part: [*wrap(_first_ways(ways.get(part, "")), LETTERS), f"suspect {share(chance)}"]
        for part, chance in found.parts.items()
        if chance >= max(found.parts.values()) / 20
    }


def _first_ways(ways: str) -> str:
    return ways if len(ways) <= LETTERS or " or " not in ways else ways.split(" or ")[0] + " or …"


def _around(design: Device, suspects: Sequence[str], nets: Sequence[str]) -> Sequence[Component]:
    """The components to draw: all, or else the leading suspects and those nearest to them."""
    if len(design.components) <= WHOLE:
        return design.components
    named = {part.name: part for part in design.components}
    driver = {net: part for part in design.components for net in part.outputs}
    fed: dict[str, list[Component]] = defaultdict(list)
    for part in design.components:
        for net in part.inputs:
            fed[net].append(part)
    first = [driver[net] for net in nets if net in driver]
    first += islice((named[name] for name in suspects if name in named), MOST_SUSPECTS)
    found = list(dict.fromkeys(first)) or [design.components[-1]]
    for part in found:  # Breadth first: the list grows as it is read.
        sources = (driver[net] for net in part.inputs if net in driver)
        for other in (*sources, *(each for net in part.outputs for each in fed[net])):
            if len(found) < NEAR and other not in found:
                found.append(other)
    return found


def _kind(part: Component) -> str:
    """A part's type as people write it. A sensor's table is named after what it detects."""
    kind = "sensor" if part.part.startswith("sensor ") else part.part
    return kind.replace("nc_", "NC ").replace("_5_2", " 5/2").replace("_", " ")


def _component(part: Component, suspicion: Sequence[str]) -> _Node:
    symbol = SYMBOLS.get(part.part.partition(" ")[0])
    lines = [(part.name, True), (_kind(part), False), *((words, True) for words in suspicion)]
    return _Node(lines, SUSPECT if suspicion else PLAIN, False, symbol)


def _net(
    names: Sequence[str | None],
    reading: ShownReading | None,
    suspicion: Sequence[str],
    ask: str | None,
) -> _Node:
    marks = [reading and reading.value, *suspicion[-1:], ask]
    lines = [(name, False) for name in names if name] + [(mark, True) for mark in marks if mark]
    is_wrong = suspicion or (reading and reading.wrong)
    return _Node(lines, NEXT if ask else SUSPECT if is_wrong else READ if reading else UNREAD, True)


class _Picture(Canvas):
    def __init__(
        self, nodes: Sequence[_Node], dashed: Mapping[tuple[int, int], bool], key: Sequence[str]
    ) -> None:
        self.nodes = nodes
        pieces = list(layers_of(list(dashed), [node.width for node in nodes], PHONE))
        width, top = max(piece.width for piece in pieces), 4.0
        places: list[dict[int, tuple[float, float, float]]] = []
        for piece in pieces:
            places.append({})
            for row in piece.rows:
                height = max((nodes[n].height for n in row if n < len(nodes)), default=0)
                places[-1] |= {n: (width / 2 + piece.x[n], top + height / 2, height) for n in row}
                top += height + DROP
        super().__init__(width, top - DROP + 12 + (LINE + 2) * len(key))
        styled(self.svg, **{"class": "circuit" if width <= SHRUNK else "circuit wide"})
        for piece, self.places in zip(pieces, places, strict=True):
            for path in piece.paths:
                entering = sorted((p[-2] for p in piece.paths if p[-1] == path[-1]), key=self._x)
                place = (entering.index(path[-2]) + 1) / (len(entering) + 1) - 0.5
                self._wire(path, place, dashed[path[0], path[-1]])
            for n in self.places:
                if n < len(nodes):
                    self._box(nodes[n], *self.places[n][:2])
        for n, line in enumerate(key):
            y = top - DROP + 16 + (LINE + 2) * n
            self.name(line, KEY_LETTERS, width / 2, y, text_anchor="middle", fill=MUTED)

    def _x(self, node: int) -> float:
        return self.places[node][0]

    def _wire(self, path: Sequence[int], place: float, is_dashed: bool) -> None:
        """Straight through each row, and curved between rows. `place` is along its last box."""
        last, line = self.nodes[path[-1]], "M{:.0f} {:.0f}".format(*self.places[path[0]][:2])
        for one, other in pairwise(path):
            (x, y, height), (to_x, to_y, to_height) = self.places[one], self.places[other]
            way = 1 if to_y > y else -1
            to_x += place * last.width if other == path[-1] else 0
            start, end = y + way * height / 2, to_y - way * (to_height / 2 + 4)
            middle = (start + end) / 2
            curve = (x, middle, to_x, middle, to_x, end)
            line += f"V{start:.0f}C" + " ".join(f"{number:.0f}" for number in curve)
        tip = to_y - way * last.height / 2
        wire = self.add("path", d=f"{line}V{tip:.0f}", fill="none", stroke=MUTED, stroke_width=1.4)
        if is_dashed:
            styled(wire, stroke_dasharray="4 3")
        if not last.is_net:
            self.add("path", d=f"M{to_x:.0f} {tip:.0f}l-3.5 {-7 * way}h7z", fill=MUTED)

    def _box(self, node: _Node, x: float, y: float) -> None:
        left, top = x - node.width / 2, y - node.height / 2
        size = {"width": node.width, "height": node.height, "rx": 10 if node.is_net else 0}
        self.add("rect", x=left, y=top, **size, **node.look._asdict())
        if node.symbol:
            place = f"translate({left + 15:.0f} {y:.0f})"
            self.add("path", d=node.symbol, transform=place, fill="none", stroke=INK)
            x += SYMBOL / 2
        for n, (text, bold) in enumerate(node.lines):
            middle = y + LINE * (n - (len(node.lines) - 1) / 2)
            weight = "bold" if bold else "normal"
            self.name(text, LETTERS, x, middle, text_anchor="middle", font_weight=weight)
