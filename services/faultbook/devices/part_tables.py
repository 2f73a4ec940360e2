"""Part types that are given by table, and the mistakes that a device file can hold."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from math import prod
from pathlib import Path

import yaml

from faultbook_engines.devices.readings import SWITCH
from faultbook_schemas.device import Device, Table, Way
from faultbook_schemas.device_file import ComponentEntry, PartEntry, Rows
from faultbook_schemas.values import name_key

MAX_COMBINATIONS = 512
MAX_TABLE_PORTS = 7
ON_OFF = ("off", "on")

Place = tuple[str | int, ...]
Row = tuple[int, ...]


class Mistake(Exception):
    def __init__(self, place: Place, problem: str) -> None:
        self.place, self.problem = place, problem


@cache
def shipped_parts() -> dict[str, PartEntry]:
    entries = yaml.load(Path(__file__).with_name("parts.yaml").read_bytes(), yaml.CSafeLoader)
    return {name: PartEntry.model_validate(entry) for name, entry in entries.items()}


def shipped_tables(device: Device) -> tuple[Table, ...]:
    """The shipped parts that a device may be built of, with their ways to fail."""
    sensors = (table for table in device.tables if table.name.startswith("sensor "))
    return (
        *(table_of(name, part, ()) for name, part in shipped_parts().items()),
        *(sensor_table([row[-1] for row in table.rows]) for table in sensors),
    )


def is_switch(values: Iterable[str]) -> bool:
    return {SWITCH.get(name_key(value)) for value in values} == {0, 1}


def tidy(values: Sequence[str], place: Place) -> tuple[str, ...]:
    """A list of values in its one order: off before on, however they are spelled."""
    keys = {name_key(value) for value in values}
    if len(keys) < len(values) or "any" in keys:
        raise Mistake(place, "each value needs a name of its own, other than 'any'")
    return ON_OFF if len(values) == 2 and is_switch(values) else tuple(values)


def number_of(word: str, values: Sequence[str], place: Place) -> int:
    numbers = SWITCH if values == ON_OFF else {name_key(v): n for n, v in enumerate(values)}
    if name_key(word) not in numbers:
        raise Mistake(place, f"{word!r} is not one of {', '.join(values)}")
    return numbers[name_key(word)]


def port_values(part: PartEntry, place: Place) -> dict[str, tuple[str, ...]]:
    """The values of each port: the inputs, then the outputs."""
    for port in (*part.inputs, *part.outputs):
        if port in ComponentEntry.model_fields or (port in part.inputs and port in part.outputs):
            raise Mistake(place, f"the name {port!r} is taken; give the port another")
    ports = {port: tidy(values, place) for port, values in (part.inputs | part.outputs).items()}
    if len(ports) > MAX_TABLE_PORTS or prod(map(len, ports.values())) > MAX_COMBINATIONS:
        limit = f"{MAX_TABLE_PORTS} ports and {MAX_COMBINATIONS} combinations of their values"
        raise Mistake(place, f"a part can have up to {limit}; split it into smaller ones")
    return ports


def table_of(name: str, part: PartEntry, place: Place) -> Table:
    ports = port_values(part, place)
    healthy = _outputs_for(part, part.table, place)
    for inputs in product(*(range(len(ports[port])) for port in part.inputs)):
        if inputs not in healthy:
            case = ", ".join(f"{p} = {ports[p][v]}" for p, v in zip(ports, inputs, strict=False))
            raise Mistake((*place, "table"), f"no row covers {case}; add one")
    ways = []
    for called, way in part.ways.items():
        here = (*place, "ways", called)
        rows = _rows(healthy | _outputs_for(part, way.table, here))
        if set(rows) <= set(_rows(healthy)):
            raise Mistake(here, "a healthy part may do just the same; give rows that differ")
        ways.append(Way(name=called, weight=way.weight, rows=rows))
    return Table(name=name, ports=tuple(ports), rows=_rows(healthy), ways=tuple(ways))


def sensor_table(signals: Sequence[int]) -> Table:
    """A sensor that gives these signals for the values of the net that it watches."""

    def stuck(name: str, weight: float, signal: int) -> Way:
        return Way(name=name, weight=weight, rows=tuple((n, signal) for n in range(len(signals))))

    return Table(
        name="sensor " + "".join(map(str, signals)),
        ports=("in", "out"),
        rows=tuple(enumerate(signals)),
        ways=(stuck("dead", 3, 0), stuck("shorted", 1, 1)),
    )


def _outputs_for(part: PartEntry, table: Rows, place: Place) -> dict[Row, tuple[Row, ...]]:
    """For each combination of inputs that a table covers, the outputs that its first row allows."""
    ports, split = port_values(part, place), len(part.inputs)
    outputs_for: dict[Row, tuple[Row, ...]] = {}
    for n, row in enumerate(table):
        here = (*place, "table", n)
        if len(row) != len(ports):
            raise Mistake(here, f"a row needs a value for each of {', '.join(ports)}")
        cells = [
            range(len(values)) if name_key(cell) == "any" else [number_of(cell, values, here)]
            for cell, values in zip(row, ports.values(), strict=True)
        ]
        new = [inputs for inputs in product(*cells[:split]) if inputs not in outputs_for]
        if not new:
            raise Mistake(here, "the rows above leave nothing for this one; move or remove it")
        outputs_for |= dict.fromkeys(new, tuple(product(*cells[split:])))
    return outputs_for


def _rows(outputs_for: dict[Row, tuple[Row, ...]]) -> tuple[Row, ...]:
    return tuple(sorted(given + result for given in outputs_for for result in outputs_for[given]))
