"""A device with its nets and components numbered, as the algorithms need it.

A set of components is a bit mask where sets are compared, and a sorted tuple in an answer.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from faultbook_engines.devices.behaviour import (
    Behaviour,
    Gate,
    Inference,
    Lookup,
    Ports,
    Product,
    Sum,
    inferences,
)
from faultbook_schemas.device import GATES, STUCK, Component, Device, Net

Readings = Mapping[int, int]
"""The value of each net that was read."""

Candidate = tuple[int, ...]


class Part(NamedTuple):
    name: str
    behaviour: Behaviour
    nets: tuple[int, ...]  # one for each port


class KnownWay(NamedTuple):
    """A way to fail: the part as it then behaves, and this way's share of its known failures."""

    name: str
    share: float
    part: Part


def members(mask: int) -> Iterator[int]:
    """The numbers in a bit mask, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def mask_of(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in set(numbers))


def domain_of(net: Net) -> range:
    return range(net.span[0], net.span[1] + 1) if net.span else range(len(net.values) or 2)


class Circuit:
    """A device's nets and parts. After the components comes a part for each supply."""

    def __init__(self, device: Device) -> None:
        self.device = device
        described = {net.name: net for net in device.nets}
        names = [*device.inputs, *(net for c in device.components for net in c.outputs)]
        self.nets = [described.get(name) or Net(name=name) for name in names]
        self.domains = [domain_of(net) for net in self.nets]
        self.net_number = {name: number for number, name in enumerate(names)}
        tables = {t.name: Lookup(t.ports, frozenset(t.rows)) for t in device.tables}
        self.parts = [
            Part(c.name, _behaviour(c, tables), self._numbered((*c.inputs, *c.outputs)))
            for c in device.components
        ]
        for name, supply in device.supplies.items():
            allowed = domain_of(supply) if supply.normal is None else [supply.normal]
            self.parts.append(_source(name, self.net_number[supply.name], allowed))
        self.part_number = {part.name: number for number, part in enumerate(self.parts)}
        self.driver = {
            self.net_number[net]: number
            for number, component in enumerate(device.components)
            for net in component.outputs
        }
        self.usually_read = frozenset(self._numbered((*device.inputs, *device.outputs)))

    @cached_property
    def attached(self) -> list[list[tuple[int, int]]]:
        """For each net, the (component, port) pairs on it."""
        attached: list[list[tuple[int, int]]] = [[] for _ in self.nets]
        for number, part in enumerate(self.parts):
            for port, net in enumerate(part.nets):
                attached[net].append((number, port))
        return attached

    @cached_property
    def source(self) -> dict[int, int]:
        """For each net, the part that gives it its value: its driver, or its supply."""
        supplies = range(len(self.device.components), len(self.parts))
        return self.driver | {self.parts[number].nets[0]: number for number in supplies}

    @cached_property
    def ways(self) -> dict[int, list[KnownWay]]:
        """The known ways to fail, for each component that has any."""
        of_table = {
            table.name: [(w, Lookup(table.ports, frozenset(w.rows))) for w in table.ways or ()]
            for table in self.device.tables
        }
        stated = {failure.component: failure.ways for failure in self.device.failures}
        found = {}
        for number, component in enumerate(self.device.components):
            part, own = self.parts[number], stated.get(component.name, {})
            ways = [
                (way.name, own.get(way.name, way.weight), part._replace(behaviour=behaviour))
                for way, behaviour in of_table.get(component.part, ())
            ]
            if own and component.part in GATES:
                stuck = (_source(part.name, part.nets[-1], [value]) for value in (0, 1))
                ways = [(n, own.get(n, 0), gate) for n, gate in zip(STUCK, stuck, strict=True)]
            if total := sum(weight for _, weight, _ in ways):
                found[number] = [KnownWay(n, weight / total, p) for n, weight, p in ways if weight]
        return found

    def inputs_of(self, number: int) -> list[int]:
        """The nets that feed a part. A supply has none."""
        components = self.device.components
        fed = len(components[number].inputs) if number < len(components) else 0
        return list(self.parts[number].nets[:fed])

    def inferences(self, component: int, port: int) -> dict[Ports, Inference]:
        part = self.parts[component]
        return inferences(part.behaviour, port, self.domains[part.nets[port]])

    def named(self, components: Iterable[int]) -> tuple[str, ...]:
        return tuple([self.parts[number].name for number in components])

    def candidate(self, names: Iterable[str]) -> Candidate:
        return tuple(sorted(self.part_number[name] for name in names))

    def _numbered(self, nets: Iterable[str]) -> tuple[int, ...]:
        return tuple(self.net_number[net] for net in nets)


def _source(name: str, net: int, values: Iterable[int]) -> Part:
    """A part with no inputs, which gives a net one of these values."""
    return Part(name, Lookup(("out",), frozenset((value,) for value in values)), (net,))


def _behaviour(component: Component, tables: Mapping[str, Lookup]) -> Behaviour:
    if component.part in GATES:
        return Gate.of(component.part, len(component.inputs))
    if component.part == "adder":
        return Sum(len(component.inputs))
    return Product() if component.part == "multiplier" else tables[component.part]
