"""Faults in words: how a suspect has failed, and what is wrong with a reading."""

from collections.abc import Iterator

from faultbook_engines.devices.circuit import Circuit
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.ranking import Ranked
from faultbook_engines.devices.ways import UNKNOWN
from faultbook_schemas.device import Band, Net


def way_name(circuit: Circuit, explanation: Ranked, place: int) -> str:
    """The words that follow the name of one of an explanation's components, if there are any."""
    number = explanation.candidate[place]
    if number >= len(circuit.device.components):
        supply = circuit.nets[circuit.parts[number].nets[0]]
        normal = supply.normal
        return "out of range" if normal is None else f"not {value_name(supply, normal)}"
    if number not in circuit.ways or not explanation.ways:
        return ""
    way = explanation.ways[place]
    return "in an unknown way" if way == UNKNOWN else circuit.ways[number][way].name


def value_name(net: Net, value: int) -> str:
    return str(value) if net.span else (net.values or ("off", "on"))[value]


def findings(circuit: Circuit, seen: Observation) -> Iterator[tuple[int, str]]:
    """Each net that is out of range or not at its normal value, with a sentence that says so."""
    for number, reading in seen.outside.items():
        net = circuit.nets[number]
        amount = f"{reading:g} {net.unit or ''}".strip()
        yield number, f"{_called(net)} is out of range at {amount}: {ranges_of(net)}."
    for number, value in seen.readings.items():
        if (normal := (net := circuit.nets[number]).normal) is not None and value != normal:
            should = f"should be {value_name(net, normal)}"
            yield number, f"{_called(net)} is {value_name(net, value)}, and {should}."


def ranges_of(net: Net) -> str:
    """What the numbers of an analogue net mean. It is empty for any other."""
    return ", ".join(f"{v} is {_range(b)}" for v, b in zip(net.values, net.bands, strict=False))


def _called(net: Net) -> str:
    return f"{net.name} ({net.tag})" if net.tag else net.name


def _range(band: Band) -> str:
    start, end = band
    if start is None:
        return f"under {end:g}"
    return f"{start:g} or more" if end is None else f"{start:g} to {end:g}"
