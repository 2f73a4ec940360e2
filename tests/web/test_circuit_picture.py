"""The picture of a device: all that is wired is drawn, nothing overlaps, and names stay text."""

from itertools import combinations, pairwise
from random import Random
from xml.etree.ElementTree import fromstring

import pytest

from faultbook.importers.devices.sources import SHIPPED, read_device
from faultbook.views.pictures.circuit import SHRUNK, circuit_picture
from faultbook.views.pictures.layers import layers_of
from faultbook_replay.devices.points import NamedSuspect, ShownDiagnosis, ShownReading
from faultbook_schemas.device import Component, Device, Net
from faultbook_schemas.events.session import Measurement


def texts(svg):
    return [text.text for text in fromstring(svg).findall(".//{*}text")]


def diagnosis(chances, way="", **readings):
    seen = (
        ShownReading(net=net, tag=None, description=None, value=value, wrong=False)
        for net, value in readings.items()
    )
    suspects = (
        NamedSuspect(components=[part], probability=p, ways=[way], causes=(), ruled_out=False)
        for part, p in chances.items()
    )
    return ShownDiagnosis(
        device="d",
        position=1,
        observations=[[*seen]],
        findings=(),
        suspects=[*suspects],
        parts=chances,
        healthy=False,
        complete=True,
    )


@pytest.mark.parametrize("seed", range(30))
def test_every_edge_is_laid_out_once_and_no_two_nodes_overlap(seed):
    draw = Random(seed)
    pairs = {tuple(draw.sample(range(16), 2)) for _ in range(draw.randint(3, 24))}
    pairs = {pair for pair in pairs if pair[::-1] not in pairs}
    number = {node: n for n, node in enumerate(sorted({node for pair in pairs for node in pair}))}
    edges = sorted((number[a], number[b]) for a, b in pairs)
    widths = [draw.uniform(20, 150) for _ in number]
    pieces = list(layers_of(edges, widths, 300))
    assert pieces == list(layers_of(edges, widths, 300))
    assert sorted((path[0], path[-1]) for piece in pieces for path in piece.paths) == edges
    for piece in pieces:
        row_of = {node: n for n, row in enumerate(piece.rows) for node in row}
        assert all(abs(row_of[a] - row_of[b]) == 1 for p in piece.paths for a, b in pairwise(p))
        for row in piece.rows:
            half = {node: widths[node] / 2 if node < len(widths) else 0 for node in row}
            assert all(abs(piece.x[node]) + half[node] <= piece.width / 2 for node in row)
            for a, b in combinations(row, 2):
                assert abs(piece.x[a] - piece.x[b]) > half[a] + half[b]


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_device_is_drawn_whole_and_fits_a_phone(name):
    design = read_device(name)
    svg = circuit_picture(design)
    drawn = {text.removeprefix("⚠ ") for text in texts(svg)}
    assert {part.name for part in design.components} | set(design.inputs) <= drawn
    assert int(fromstring(svg).get("width")) <= SHRUNK


def test_marks_are_words_and_a_name_stays_text():
    name = "<b>K1</b>\x07 & co"
    part = Component(name=name.replace("\x07", ""), part="or", inputs=("a", "b"), outputs=("b",))
    design = Device(
        inputs=("a",),
        outputs=("b",),
        components=(part,),
        nets=(Net(name="b", warning="Hot & live"),),
    )
    svg = circuit_picture(
        design, diagnosis({part.name: 0.8}, "welded", a=name), Measurement(net="b", information=1)
    )
    assert {part.name, "<b>K1</b>  & co", "welded", "suspect 80%", "measure here"} <= set(
        texts(svg)
    )
    assert "⚠ b: Hot & live" in texts(svg)
    assert "leads from a and b to b" in fromstring(svg).find("{*}desc").text


def test_of_a_large_device_only_the_neighbourhood_of_the_suspects_is_drawn():
    gates = (
        Component(name=f"G{n}", part="not", inputs=(f"n{n}",), outputs=(f"n{n + 1}",))
        for n in range(2000)
    )
    design = Device(inputs=("n0",), outputs=("n2000",), components=tuple(gates))
    shown = texts(circuit_picture(design, diagnosis({"G700": 0.5, "G1500": 0.5})))
    near = {f"G{middle + step}" for middle in (700, 1500) for step in range(-2, 3)}
    assert {text for text in shown if text.startswith("G")} == near
    assert "This is 10 of its 2,000 components." in shown
