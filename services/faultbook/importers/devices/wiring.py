"""From a device file to a device: every port wired, and every net's values settled."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, product
from math import inf, prod

from faultbook.devices.part_tables import (
    ON_OFF,
    Mistake,
    Place,
    number_of,
    port_values,
    sensor_table,
    table_of,
    tidy,
)
from faultbook_engines.devices.readings import SWITCH, NameFinder
from faultbook_schemas.device import ARITHMETIC, GATES, STUCK, Component, Device, Failure, Net
from faultbook_schemas.device_file import ComponentEntry, DeviceFile, NetEntry, PartEntry
from faultbook_schemas.values import name_key

MAX_INTEGER = 2**40
BY_NAME = (*GATES, *ARITHMETIC, "sensor")
"""The parts that have no fixed table. Their ports are `in` and `out`."""


class Wiring:
    def __init__(self, file: DeviceFile, library: dict[str, PartEntry]) -> None:
        self._file = file
        for name in file.parts:
            if name_key(name) in BY_NAME:
                raise Mistake(("parts", name), "that is a built-in part; give yours another name")
        self._parts = library | file.parts
        self._kinds = NameFinder((kind, kind) for kind in (*BY_NAME, *self._parts))
        self._tables = {n: table_of(n, part, ("parts", n)) for n, part in self._parts.items()}
        self._spelling: dict[str, str] = {}
        self._nets = {self._net(n): _declared(n, entry) for n, entry in file.nets.items()}
        if len(self._nets) < len(file.nets):
            raise Mistake(("nets",), "two nets differ only in letter case or spacing; rename one")
        self._entries = {self._net(name): entry for name, entry in file.nets.items()}
        self._values = {name: net.values for name, net in self._nets.items() if net.values}
        self._spans = {name: net.span for name, net in self._nets.items() if net.span}

    def device(self) -> Device:
        entries = self._file.components
        wired = {name: self._wired(name, entry) for name, entry in entries.items()}
        self._size_integers([c for c in wired.values() if c.part in ARITHMETIC])
        # A sensor takes whatever values the other parts give the net that it watches.
        in_turn = sorted(wired.values(), key=lambda component: component.part == "sensor")
        wired |= {component.name: self._typed(component) for component in in_turn}
        driven = _sources(wired)
        fed = dict.fromkeys(net for component in wired.values() for net in component.inputs)
        every = fed | dict.fromkeys(driven)
        self._check_declared(every, driven)
        nets = [self._settled(name) for name in every]
        usual = [n.name for n in nets if n.name in driven and (n.tag or n.name not in fed)]
        parts = {component.part for component in wired.values()}
        device = Device(
            description=self._file.description,
            inputs=tuple(net for net in fed if net not in driven),
            outputs=self._outputs(driven) or tuple(usual),
            components=tuple(wired.values()),
            nets=tuple(net for net in nets if net != Net(name=net.name)),
            tables=tuple(table for name, table in self._tables.items() if name in parts),
        )
        failures = [
            Failure(component=n, cause=e.cause, weight=e.weight, ways=self._ways(wired[n], e))
            for n, e in entries.items()
        ]
        for name, net in device.supplies.items():
            entry = self._entries[net.name]
            failures.append(Failure(component=name, cause=entry.cause, weight=entry.weight))
        stated = (f for f in failures if f != Failure(component=f.component))
        return device.model_copy(update={"failures": tuple(stated)})

    def _ways(self, component: Component, entry: ComponentEntry) -> dict[str, float]:
        known: tuple[str, ...] = STUCK if component.part in GATES else ()
        if table := self._tables.get(component.part):
            known = tuple(way.name for way in table.ways or ())
        if entry.ways and not known:
            raise Mistake(("components", component.name, "ways"), "its part has no ways to weigh")
        return {
            known[number_of(word, known, ("components", component.name, "ways"))]: weight
            for word, weight in entry.ways.items()
        }

    def _net(self, name: str) -> str:
        return self._spelling.setdefault(name_key(name), name)

    def _wired(self, name: str, entry: ComponentEntry) -> Component:
        place = ("components", name)
        if (kind := self._kinds.get(entry.part)) is None:
            hint = self._kinds.hint(entry.part)
            raise Mistake((*place, "part"), f"there is no part {entry.part!r}; {hint}")
        if bool(entry.detects) != (kind == "sensor"):
            raise Mistake(place, "a sensor needs `detects`, and no other part takes it")
        part = self._parts.get(kind)
        inputs, outputs = ([*part.inputs], [*part.outputs]) if part else (["in"], ["out"])
        for port in (*entry.ports, *inputs, *outputs):
            if port not in entry.ports or port not in inputs + outputs:
                problem = f"the ports of a {kind} are {', '.join(inputs + outputs)}"
                raise Mistake((*place, port), f"{problem}; give each of them a net")
            least, most = _nets_on(kind, port)
            if not least <= len(entry.ports[port]) <= most:
                wanted = ("one net", "two nets")[least - 1] + " or more" * (most > least)
                raise Mistake((*place, port), f"this port of a {kind} takes {wanted}")
        return Component(
            name=name,
            part=kind,
            inputs=tuple(self._net(net) for port in inputs for net in entry.ports[port]),
            outputs=tuple(self._net(net) for port in outputs for net in entry.ports[port]),
        )

    def _size_integers(self, arithmetic: list[Component]) -> None:
        """Give each result a range that it cannot leave while its part is healthy."""
        makers = {component.outputs[0]: component for component in arithmetic}
        try:
            order = list(TopologicalSorter({z: c.inputs for z, c in makers.items()}).static_order())
        except CycleError as cycle:
            place = ("components", makers[cycle.args[1][0]].name)
            raise Mistake(place, "arithmetic cannot feed itself; open the loop") from None
        for component in (makers[net] for net in order if net in makers):
            place, (result,) = ("components", component.name), component.outputs
            for net in (*component.inputs, result):
                if net in self._values or (net not in self._spans and net != result):
                    raise Mistake(place, f"under nets, give {net!r} `integer: [least, greatest]`")
            spans = [self._spans[net] for net in component.inputs]
            adds = component.part == "adder"
            ends = [*map(sum, zip(*spans, strict=True))] if adds else [*map(prod, product(*spans))]
            low, high = self._spans.setdefault(result, (min(ends), max(ends)))
            if low > min(ends) or high < max(ends):
                needed = f"from {min(ends)} to {max(ends)}"
                raise Mistake(place, f"{result!r} can be {needed}; widen its range or leave it out")
            if max(-low, high) > MAX_INTEGER:
                raise Mistake(place, f"{result!r} can pass {MAX_INTEGER:,}; narrow the inputs")

    def _typed(self, component: Component) -> Component:
        place, nets = ("components", component.name), component.inputs + component.outputs
        if component.part == "sensor":
            return self._sensor(component, place)
        if component.part in GATES:
            for net in nets:
                self._fit(net, ON_OFF, place)
        elif part := self._parts.get(component.part):
            for net, values in zip(nets, port_values(part, place).values(), strict=True):
                self._fit(net, values, place)
        return component

    def _sensor(self, component: Component, place: Place) -> Component:
        values = self._values.get(component.inputs[0], ON_OFF)
        self._fit(component.inputs[0], values, place)
        self._fit(component.outputs[0], ON_OFF, place)
        detects = self._file.components[component.name].detects
        detected = {number_of(word, values, (*place, "detects")) for word in detects}
        table = sensor_table([int(value in detected) for value in range(len(values))])
        self._tables[table.name] = table
        return component.model_copy(update={"part": table.name})

    def _fit(self, net: str, wanted: tuple[str, ...], place: Place) -> None:
        has = self._values.setdefault(net, wanted)
        two_ranges = net in self._nets and len(self._nets[net].bands) == 2
        same = [*map(name_key, has)] == [*map(name_key, wanted)]
        if net in self._spans or not (same or (two_ranges and wanted == ON_OFF)):
            kind = "an integer" if net in self._spans else "one of " + ", ".join(has)
            way_out = "give it `ranges`" if net in self._spans else "put a sensor between them"
            raise Mistake(
                place, f"{net!r} is {kind}, but this port takes {', '.join(wanted)}; {way_out}"
            )

    def _settled(self, name: str) -> Net:
        net = self._nets.get(name) or Net(name=name)
        values = self._values.get(name, ())
        plain = values == ON_OFF and not net.bands
        settled: dict[str, object] = {"values": () if plain else values}
        if normal := self._entries.get(name, NetEntry()).normal:
            settled["normal"] = number_of(normal, values, ("nets", name, "normal"))
        return net.model_copy(update=settled | {"span": self._spans.get(name)})

    def _check_declared(self, every: dict[str, None], driven: dict[str, str]) -> None:
        taken = {name_key(net): net for net in every}
        for name, net in self._nets.items():
            if name not in every:
                raise Mistake(("nets", name), "no component is on this net; check its spelling")
            if net.tag and (other := taken.setdefault(name_key(net.tag), name)) != name:
                raise Mistake(("nets", name, "tag"), f"this already names {other!r}; change one")
            entry = self._entries[name]
            for key in sorted(entry.model_fields_set & {"settable", "normal", "cause", "weight"}):
                place = ("nets", name, key)
                if name in driven:
                    raise Mistake(place, f"this is for inputs, and {driven[name]} drives this net")
                if name in self._spans:
                    raise Mistake(place, "an integer cannot have this; give the net `ranges`")
                if key in ("cause", "weight") and not (entry.normal or entry.ranges):
                    raise Mistake(place, "to be at fault, an input needs `normal` or `ranges`")

    def _outputs(self, driven: dict[str, str]) -> tuple[str, ...]:
        outputs = tuple(map(self._net, self._file.outputs or ()))
        for n, net in enumerate(outputs):
            if net not in driven:
                raise Mistake(("outputs", n), f"no component drives {net!r}; check its spelling")
        return outputs


def _nets_on(kind: str, port: str) -> tuple[int, float]:
    if port != "in" or kind not in BY_NAME or kind in ("not", "buffer", "sensor"):
        return 1, 1
    return 2, 2 if kind == "multiplier" else inf


def _sources(components: dict[str, Component]) -> dict[str, str]:
    sources: dict[str, str] = {}
    for name, component in components.items():
        for net in component.outputs:
            if net in sources:
                problem = f"{sources[net]} also drives {net!r}; join parallel parts with an `or`"
                raise Mistake(("components", name), problem)
            sources[net] = name
    return sources


def _declared(name: str, entry: NetEntry) -> Net:
    place = ("nets", name)
    if sum(kind is not None for kind in (entry.values, entry.ranges, entry.integer)) > 1:
        raise Mistake(place, "give only one of values, ranges and integer")
    if entry.integer and entry.integer[0] > entry.integer[1]:
        raise Mistake((*place, "integer"), "write the least value first")
    ranges = entry.ranges or {}
    ends = {v: (-inf if a is None else a, inf if b is None else b) for v, (a, b) in ranges.items()}
    order = sorted(ends, key=ends.__getitem__)
    edges = [edge for value in order for edge in ends[value]]
    if any(a > b for a, b in pairwise(edges)) or any(a == b for a, b in ends.values()):
        raise Mistake((*place, "ranges"), "each is [from, to], and none may overlap another")
    values = tidy(entry.values or order, place)
    if order and values == ON_OFF and SWITCH[name_key(order[0])]:
        order.reverse()  # The signal is active low.
    details = entry.model_dump(include=Net.model_fields.keys() - {"values", "normal"})
    bands = tuple(ranges[value] for value in order)
    return Net(name=name, values=values, bands=bands, span=entry.integer, **details)
