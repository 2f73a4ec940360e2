"""A device as a propositional formula.

A net is a vector of bits, in two's complement for an integer. A component that may be broken has a
variable for "healthy", and its behaviour holds only when that is true.
"""

from collections.abc import Iterable, Sequence
from itertools import product

from faultbook_engines.devices.behaviour import OR, XOR, Gate, Lookup, Sum
from faultbook_engines.devices.circuit import Circuit, Part

Bits = Sequence[int]  # literals, the least significant first


class Formula:
    def __init__(self, circuit: Circuit, components: Iterable[int], suspects: Iterable[int]):
        """The behaviour of `components`, of which only `suspects` can be broken."""
        self.clauses: list[list[int]] = []
        self.top = 0
        self.healthy = {number: self._variable() for number in suspects}
        self._false = self._variable()
        self.clauses.append([-self._false])
        self._circuit = circuit
        self._new_nets()
        for number in components:
            unless = [-self.healthy[number]] if number in self.healthy else []
            self._require(circuit.parts[number], unless)

    def equals(self, net: int, value: int) -> list[int]:
        """The literals that give a net a value."""
        return [bit if value >> place & 1 else -bit for place, bit in enumerate(self._bits[net])]

    def _new_nets(self) -> None:
        self._bits = [self._vector(net) for net in range(len(self._circuit.nets))]

    def _require(self, part: Part, unless: list[int]) -> None:
        self.clauses += [clause + unless for clause in self._behaviour(part)]

    def _variable(self) -> int:
        self.top += 1
        return self.top

    def _vector(self, net: int) -> Bits:
        low, high = self._circuit.domains[net][0], self._circuit.domains[net][-1]
        signed = self._circuit.nets[net].span is not None
        width = max(high, ~low, 0).bit_length() + signed
        bits = [self._variable() for _ in range(width)]
        # With its sign bit inverted, a signed number is ordered as an unsigned one.
        ordered, offset = ([*bits[:-1], -bits[-1]], 1 << width - 1) if signed else (bits, 0)
        self._at_most(ordered, high + offset)
        self._at_most([-bit for bit in ordered], ~(low + offset))
        return bits

    def _at_most(self, bits: Bits, limit: int) -> None:
        for place, bit in enumerate(bits):
            if not limit >> place & 1:
                above = [-bits[p] for p in range(place + 1, len(bits)) if limit >> p & 1]
                self.clauses.append([-bit, *above])

    def _behaviour(self, part: Part) -> list[list[int]]:
        *inputs, output = (self._bits[net] for net in part.nets)
        match part.behaviour:
            case Gate() as gate:
                return self._gate(gate, [bits[0] for bits in inputs], output[0])
            case Lookup(rows=rows):
                return [
                    [-bit for n, v in zip(part.nets, row, strict=True) for bit in self.equals(n, v)]
                    for row in product(*(self._circuit.domains[net] for net in part.nets))
                    if row not in rows
                ]
        # The true result always fits the output, so arithmetic modulo its width is exact.
        width = len(output)
        terms = [[*bits, *[bits[-1]] * width][:width] for bits in inputs]
        if not isinstance(part.behaviour, Sum):
            terms = [
                [self._false] * shift + [self._and(bit, b) for b in terms[0][: width - shift]]
                for shift, bit in enumerate(terms[1])
            ]
        total = terms[0]
        for term in terms[1:]:
            total = self._add(total, term)
        return [clause for a, b in zip(total, output, strict=True) for clause in ([a, -b], [-a, b])]

    def _gate(self, gate: Gate, inputs: list[int], output: int) -> list[list[int]]:
        if gate.inverted:
            output = -output
        if gate.operation == XOR:
            *most, last = inputs
            parity = self._false
            for bit in most:
                parity = self._xor(parity, bit)
            return _xor_clauses(parity, last, output) if most else _and_clauses([last], output)
        if gate.operation == OR:
            return _and_clauses([-bit for bit in inputs], -output)
        return _and_clauses(inputs, output)

    def _add(self, left: Bits, right: Bits) -> list[int]:
        total, carry = [], self._false
        for a, b in zip(left, right, strict=True):
            half = self._xor(a, b)
            total.append(self._xor(half, carry))
            carry = self._xor(self._and(a, b), self._and(half, carry))
        return total

    def _and(self, a: int, b: int) -> int:
        if self._false in (a, b):
            return self._false
        self.clauses += _and_clauses([a, b], result := self._variable())
        return result

    def _xor(self, a: int, b: int) -> int:
        if self._false in (a, b):
            return b if a == self._false else a
        self.clauses += _xor_clauses(a, b, result := self._variable())
        return result


def _and_clauses(inputs: Bits, output: int) -> list[list[int]]:
    return [[output, *(-bit for bit in inputs)], *([-output, bit] for bit in inputs)]


def _xor_clauses(a: int, b: int, output: int) -> list[list[int]]:
    return [[-a, -b, -output], [a, b, -output], [a, -b, output], [-a, b, output]]
