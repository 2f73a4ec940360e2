"""What a healthy component does, as a relation between the values at its ports.

Ports are numbered with the inputs first. Each behaviour says which other ports can settle a port
(`supports`, the most general first), and what they settle it to (`infer`, None if they do not).
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import combinations
from operator import xor

from faultbook_schemas.device import GateKind

Ports = tuple[int, ...]

# A gate is AND, OR or XOR, then perhaps an inverter. The first two have a controlling value: one
# input at that value settles the output.
AND, OR, XOR = 0, 1, 2
_GATES = {
    "and": (AND, 0),
    "nand": (AND, 1),
    "or": (OR, 0),
    "nor": (OR, 1),
    "xor": (XOR, 0),
    "xnor": (XOR, 1),
    "buffer": (XOR, 0),
    "not": (XOR, 1),
}


def _others(count: int, port: int) -> Ports:
    return tuple(other for other in range(count) if other != port)


@dataclass(frozen=True)
class Gate:
    operation: int  # for AND and OR, also the controlling value
    inverted: int
    output: int

    @staticmethod
    def of(kind: GateKind, inputs: int) -> "Gate":
        operation, inverted = _GATES[kind]
        return Gate(operation if inputs > 1 else XOR, inverted, inputs)

    def supports(self, port: int) -> Iterator[Ports]:
        others = _others(self.output + 1, port)
        yield others
        if self.operation != XOR:
            yield from ((one,) for one in (others if port == self.output else (self.output,)))

    def infer(self, port: int, known: Mapping[int, int]) -> int | None:
        if self.operation == XOR:
            return reduce(xor, known.values(), self.inverted)
        controlling, passive = self.operation, 1 - self.operation
        inputs = [value for other, value in known.items() if other != self.output]
        every_other = len(known) == self.output
        if port == self.output:
            if controlling in inputs:
                return controlling ^ self.inverted
            return passive ^ self.inverted if every_other else None
        plain = known[self.output] ^ self.inverted
        if every_other:
            return None if controlling in inputs else plain
        return passive if plain == passive else None


@dataclass(frozen=True)
class Sum:
    output: int

    def supports(self, port: int) -> Iterator[Ports]:
        yield _others(self.output + 1, port)

    def infer(self, port: int, known: Mapping[int, int]) -> int | None:
        total = sum(known.values())
        return total if port == self.output else 2 * known[self.output] - total


@dataclass(frozen=True)
class Product:
    output = 2

    def supports(self, port: int) -> Iterator[Ports]:
        yield _others(3, port)
        if port == self.output:
            yield from ((0,), (1,))

    def infer(self, port: int, known: Mapping[int, int]) -> int | None:
        if port != self.output:
            product, factor = known[self.output], known[1 - port]
            return product // factor if factor and product % factor == 0 else None
        if len(known) == 2:
            return known[0] * known[1]
        return 0 if 0 in known.values() else None


@dataclass(frozen=True)
class Lookup:
    ports: tuple[str, ...]
    rows: frozenset[tuple[int, ...]]

    def supports(self, port: int) -> Iterator[Ports]:
        others = _others(len(self.ports), port)
        for size in range(len(others), 0, -1):
            yield from (ports for ports in combinations(others, size) if self.cases(port, ports))

    def infer(self, port: int, known: Mapping[int, int]) -> int | None:
        return self.cases(port, tuple(known)).get(tuple(known.values()))

    @lru_cache(maxsize=4096)  # noqa: B019
    def cases(self, port: int, support: Ports) -> dict[tuple[int, ...], int]:
        """The values at `support` that settle the port, each with what it is settled to."""
        possible: dict[tuple[int, ...], set[int]] = {}
        for row in sorted(self.rows):
            possible.setdefault(tuple(row[other] for other in support), set()).add(row[port])
        return {given: left.pop() for given, left in possible.items() if len(left) == 1}


Behaviour = Gate | Sum | Product | Lookup


class Inference(dict[tuple[int | None, ...], int | None]):
    """One port as a function of the values at one support, tabulated as it is used."""

    def __init__(self, behaviour: Behaviour, port: int, support: Ports, domain: range) -> None:
        self.behaviour, self.port, self.support, self.domain = behaviour, port, support, domain

    def __missing__(self, given: tuple[int | None, ...]) -> int | None:
        known = {at: v for at, v in zip(self.support, given, strict=False) if v is not None}
        value = None if None in given else self.behaviour.infer(self.port, known)
        if value is not None and value not in self.domain:
            value = None  # The solver finds such conflicts; a rule for them would not generalise.
        if len(self) < 1024:
            self[given] = value
        return value


@lru_cache(maxsize=4096)
def inferences(behaviour: Behaviour, port: int, domain: range) -> dict[Ports, Inference]:
    """Every way to infer a port, shared by all like components."""
    return {ports: Inference(behaviour, port, ports, domain) for ports in behaviour.supports(port)}
