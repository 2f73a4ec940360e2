"""Simulated faults for the device benchmarks, and where the public circuits lie."""

import sys
from collections.abc import Collection, Mapping
from functools import reduce
from graphlib import TopologicalSorter
from math import prod
from operator import and_, or_, xor
from pathlib import Path

from faultbook_engines.devices.circuit import Circuit

HEALTHY = {
    "and": all,
    "or": any,
    "nand": lambda bits: not all(bits),
    "nor": lambda bits: not any(bits),
    "xor": lambda bits: sum(bits) % 2,
    "xnor": lambda bits: 1 - sum(bits) % 2,
    "not": lambda bits: not bits[0],
    "buffer": lambda bits: bits[0],
    "adder": sum,
    "multiplier": prod,
}


def dxc_folder() -> Path:
    folder = Path(__file__).parents[2] / "shared/data/circuits/dxc"
    if not folder.is_dir():
        sys.exit("This benchmark needs the public circuits in ../shared/data/circuits/dxc.")
    return folder


class Rig:
    """Runs a device with some components broken, one at a time and without the engine.

    As in El Fattah and O'Rorke's experiment, a broken gate inverts its output, a broken adder adds
    1 to it and a broken multiplier takes 1 away.
    """

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        makers = {part.outputs[0]: part for part in circuit.device.components}
        order = TopologicalSorter({net: part.inputs for net, part in makers.items()}).static_order()
        self._in_order = [makers[net] for net in order if net in makers]

    def read(self, inputs: Mapping[str, int], broken: Collection[str] = ()) -> dict[int, int]:
        values = dict(inputs)
        for part in self._in_order:
            value = int(HEALTHY[part.part]([values[net] for net in part.inputs]))
            if part.name in broken:
                value = {"adder": value + 1, "multiplier": value - 1}.get(part.part, 1 - value)
            values[part.outputs[0]] = value
        return {net: values[self.circuit.nets[net].name] for net in self.circuit.usually_read}

    def in_lanes(self, inputs: Mapping[str, int], lanes: int) -> dict[str, int]:
        """Every net of a healthy circuit of gates, under many inputs: one in each bit."""
        values = dict(inputs)
        for part in self._in_order:
            join = and_ if "and" in part.part else or_ if part.part in ("or", "nor") else xor
            value = reduce(join, (values[net] for net in part.inputs))
            inverts = part.part in ("nand", "nor", "xnor", "not")
            values[part.outputs[0]] = value ^ (1 << lanes) - 1 if inverts else value
        return values
