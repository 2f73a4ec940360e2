"""Gates simulated under many observations at once, each in its own lane.

A set of broken gates is checked by trying every way for them to behave. A conflict is found by
simulating with a third value, unknown, which every gate outside the conflict gives.
"""

from collections.abc import Iterable, Sequence
from math import ceil

from faultbook_engines.devices.behaviour import AND, XOR
from faultbook_engines.devices.circuit import Candidate, Readings, mask_of, members
from faultbook_engines.devices.simulation import Simulator, run

_MAX_LANES = 1 << 17
_PIECES = 32  # of a conflict, each of which is left out in turn

Known = dict[int, tuple[int, int]]
"""For each net, the lanes in which it must be 0, and those in which it must be 1."""


class Lanes:
    """Observations in which the same nets were read, simulated side by side."""

    def __init__(self, simulator: Simulator, group: Sequence[Readings]) -> None:
        self._simulator, self._group, self._width = simulator, group, len(group)
        self._all = (1 << len(group)) - 1
        self._read = {
            net: sum(readings[net] << lane for lane, readings in enumerate(group))
            for net in group[0]
        }
        self._known = {net: (self._all ^ ones, ones) for net, ones in self._read.items()}
        self._gates = list(simulator.gates.items())
        self._compared = {gate: (net, result) for gate, net, result in simulator.compared}
        self._driver = {step[-1]: place for place, step in enumerate(simulator.program)}

    def singles(self, suspects: list[Candidate]) -> list[Candidate]:
        """Those of these single gates that each explain every observation."""
        for lane in members(self.doubtful(0)):
            passed = self._simulator.trial(self._group[lane], suspects)[0]
            if not (suspects := [suspects[n] for n in members(passed)]):
                break
        return suspects

    def doubtful(self, broken: int) -> int:
        """The lanes that these broken gates are not shown to explain.

        Each way for them to behave gets a block of lanes. A gate whose own net is read needs none.
        """
        simulator, width = self._simulator, self._width
        inner = [g for g in members(broken) if g in simulator.place and g not in self._compared]
        if width << len(inner) > _MAX_LANES:
            return self._all
        ones = (1 << (width << len(inner))) - 1
        inversions = [ones if gate.inverted else 0 for _, gate in self._gates]
        for n, gate in enumerate(inner):
            half = width << n
            inversions[simulator.place[gate]] ^= _repeated((1 << half) - 1, 2 * half, ones)
        values = [0] * simulator.slots
        for net, lanes in self._read.items():
            values[net] = _repeated(lanes, width, ones)
        run(simulator.program, inversions, values)
        wrong = 0
        for gate, (net, result) in self._compared.items():
            if not broken >> gate & 1:
                wrong |= values[net] ^ values[result]
        for n in reversed(range(len(inner))):
            wrong &= wrong >> (width << n)
        return wrong

    def conflict(self, healthy: int) -> tuple[int, int] | None:
        """A lane and a conflict among these gates, shrunk while any lane still shows it."""
        places = [place for place, (gate, _) in enumerate(self._gates) if healthy >> gate & 1]
        if (found := self._refuted(places)) is None:
            return None
        while True:
            before = found[1]
            step = ceil(len(before) / _PIECES)
            for start in range(0, len(before), step):
                if piece := set(before[start : start + step]).intersection(found[1]):
                    found = self._refuted([p for p in found[1] if p not in piece]) or found
            if step == 1 or len(found[1]) > len(before) * 3 // 4:
                break
        return found[0], mask_of(self._gates[place][0] for place in found[1])

    def _refuted(self, places: Iterable[int]) -> tuple[int, list[int]] | None:
        """A lane in which just these gates contradict a reading, and the gates that it takes."""
        known = dict(self._known)
        for place in places:
            operation, first, others, output = self._simulator.program[place]
            zero, one = known.get(first, (0, 0))
            for net in others:
                low, high = known.get(net, (0, 0))
                if operation == XOR:
                    zero, one = zero & low | one & high, zero & high | one & low
                elif operation == AND:
                    zero, one = zero | low, one & high
                else:
                    zero, one = zero & low, one | high
            number, gate = self._gates[place]
            known[output] = zero, one = (one, zero) if gate.inverted else (zero, one)
            if number in self._compared:
                low, high = known[self._compared[number][0]]
                if wrong := zero & high | one & low:
                    lane = next(members(wrong))
                    return lane, self._behind(place, lane, known)
        return None

    def _behind(self, place: int, lane: int, known: Known) -> list[int]:
        """A gate and those that settle it in one lane, in order. One controlling input will do."""
        behind, waiting = {place}, [place]
        while waiting:
            operation, first, others, _ = self._simulator.program[waiting.pop()]
            inputs = [first, *others]
            if operation != XOR:
                controlling = [n for n in inputs if known.get(n, (0, 0))[operation] >> lane & 1]
                inputs = sorted(controlling, key=lambda n: self._driver.get(n, -1))[:1] or inputs
            feeders = {self._driver[net] for net in inputs if net in self._driver} - behind
            waiting += feeders
            behind |= feeders
        return sorted(behind)


def _repeated(pattern: int, period: int, ones: int) -> int:
    """A pattern of bits over and over, as far as `ones` reaches."""
    while period < ones.bit_length():
        pattern, period = pattern | pattern << period, 2 * period
    return pattern
