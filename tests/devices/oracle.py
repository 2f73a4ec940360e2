"""Random small devices, and diagnosis by trying every value on every net.

The oracle reads the device file itself, so it shares nothing with the importer or the engine.
"""

from itertools import product
from math import prod

import yaml

from faultbook.importers.devices.sources import read_device
from faultbook_engines.devices.circuit import Circuit

LEVELS = ["low", "mid", "high"]
LOGIC = {
    "and": all,
    "or": any,
    "nand": lambda bits: not all(bits),
    "nor": lambda bits: not any(bits),
    "xor": lambda bits: sum(bits) % 2,
    "xnor": lambda bits: 1 - sum(bits) % 2,
    "not": lambda bits: not bits[0],
    "buffer": lambda bits: bits[0],
}


def random_gates(rng, count, inputs=3, loops=False):
    nets = [f"i{n}" for n in range(inputs)] + [f"n{n}" for n in range(count)]
    components = {}
    for n in range(count):
        kind = rng.choice(list(LOGIC))
        earlier = nets if loops and rng.random() < 0.4 else nets[: inputs + n]
        fan_in = 1 if kind in ("not", "buffer") else rng.choice([2, 2, 3])
        components[f"G{n}"] = {"part": kind, "in": rng.choices(earlier, k=fan_in), "out": f"n{n}"}
    return {"components": components}


def random_tables(rng):
    """Gates, and a part with two outputs, three levels and rows that leave an output open."""
    file = random_gates(rng, 4, loops=True)
    rows = [
        [a, b, rng.choice([*LEVELS, "any"]), rng.choice(["off", "on", "any"])]
        for a, b in product(["off", "on"], repeat=2)
    ]
    ports = {"a": ["off", "on"], "b": ["off", "on"]}
    outputs = {"level": LEVELS, "flag": ["off", "on"]}
    file["parts"] = {"tank": {"inputs": ports, "outputs": outputs, "table": rows}}
    file["components"] |= {
        "T": {"part": "tank", "a": "n1", "b": "n3", "level": "level", "flag": "i0"},
        "S": {"part": "sensor", "in": ["level"], "detects": rng.sample(LEVELS, 2), "out": "seen"},
    }
    return file


def random_arithmetic(rng):
    def part(a, b, out):
        return {"part": rng.choice(["adder", "multiplier"]), "in": [a, b], "out": out}

    return {
        "nets": {"a": {"integer": [-1, 2]}, "b": {"integer": [rng.choice([-2, 0, 1]), 1]}},
        "components": {
            "P": part("a", "b", "x"),
            "Q": part("x", "b", "y"),
            "R": part("x", "a", "z"),
        },
    }


def circuit_of(file, folder):
    (folder / "device.yaml").write_text(yaml.safe_dump(file, sort_keys=False))
    return Circuit(read_device(folder / "device.yaml"))


def is_healthy(file, component, values):
    if component["part"] == "tank":
        seen = [["off", "on"][values[component[port]]] for port in ("a", "b", "flag")]
        seen.insert(2, LEVELS[values["level"]])
        rows = file["parts"]["tank"]["table"]
        return any(all(c in (v, "any") for c, v in zip(row, seen, strict=True)) for row in rows)
    inputs, output = [values[net] for net in component["in"]], values[component["out"]]
    if component["part"] == "sensor":
        return output == (LEVELS[inputs[0]] in component["detects"])
    return output == (LOGIC | {"adder": sum, "multiplier": prod})[component["part"]](inputs)


def every_world(file, circuit):
    """Each assignment to the nets, with the components that it shows to be broken."""
    worlds = []
    for row in product(*circuit.domains):
        values = {net.name: value for net, value in zip(circuit.nets, row, strict=True)}
        parts = file["components"].items()
        worlds.append((row, frozenset(n for n, c in parts if not is_healthy(file, c, values))))
    return worlds


def brute_force(worlds, readings, asked):
    broken = {parts for row, parts in worlds if all(row[n] == v for n, v in readings.items())}
    least = min(map(len, broken))
    minimal = {parts for parts in broken if not any(other < parts for other in broken)}
    return {parts for parts in minimal if asked == "all" or len(parts) == least}


def names(circuit, answer):
    found = {frozenset(circuit.named(candidate)) for candidate in answer.candidates}
    assert len(found) == len(answer.candidates)
    return found


def sets(text):
    """From "M1, M2 M3"."""
    return {frozenset(candidate.split()) for candidate in text.split(",")}
