"""Bit-parallel fault simulation, for gates without feedback whose inputs are all read.

There, each gate of a minimal candidate must invert its output, so a candidate is checked by
simulating it. A net's value is an integer with one bit, or lane, for each trial, and one pass over
the gates runs all the trials.

A gate that reaches the readings only through another lies in that gate's cone. A smallest candidate
has at most one gate in a cone, and the cone's top gate would do as well. So the search is over tops
alone, and each result is then expanded (Siddiqi and Huang; Metodi, Stern, Kalech and Codish).

A net that is read is cut: later gates take the reading, and its own gate is compared with it.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import product

from faultbook_engines.devices.behaviour import AND, OR, XOR, Gate
from faultbook_engines.devices.budget import Budget
from faultbook_engines.devices.circuit import Candidate, Circuit, Readings, members

_MAX_LANES = 60_000

Instruction = tuple[int, int, tuple[int, ...], int]  # operation, first input, the others, output


def run(program: Sequence[Instruction], inversions: Sequence[int], values: list[int]) -> None:
    for (operation, first, others, output), inversion in zip(program, inversions, strict=True):
        value = values[first]
        if operation == AND:
            for net in others:
                value &= values[net]
        elif operation == OR:
            for net in others:
                value |= values[net]
        elif others:
            for net in others:
                value ^= values[net]
        values[output] = value ^ inversion if inversion else value


def simulator_for(circuit: Circuit, read: Collection[int]) -> "Simulator | None":
    """A simulator for when these nets are read, if they settle every gate that bears on them."""
    if any(net.normal is not None for net in circuit.nets):
        return None
    fed_by = map(circuit.inputs_of, range(len(circuit.device.components)))
    unread = [[net for net in nets if net not in read] for nets in fed_by]
    needs = {
        number: [circuit.driver[net] for net in nets if net in circuit.driver]
        for number, nets in enumerate(unread)
    }
    try:
        # A loop counts even where no reading depends on it, for it may have no steady state.
        order = list(TopologicalSorter(needs).static_order())
    except CycleError:
        return None
    bearing = {circuit.driver[net] for net in read if net in circuit.driver}
    gates: dict[int, Gate] = {}
    for number in reversed(order):
        if number in bearing:
            gate = circuit.parts[number].behaviour
            if not isinstance(gate, Gate) or len(needs[number]) < len(unread[number]):
                return None
            gates[number] = gate
            bearing.update(needs[number])
    return Simulator(circuit, read, dict(reversed(gates.items())), needs)


class Simulator:
    def __init__(
        self,
        circuit: Circuit,
        read: Collection[int],
        gates: dict[int, Gate],
        needs: dict[int, list[int]],
    ) -> None:
        self.gates = gates
        """The gates that bear on a reading, each after the ones that feed it."""
        self._circuit = circuit
        self.place = {number: place for place, number in enumerate(gates)}
        self._inverted = [gate.inverted for gate in gates.values()]
        self.program: list[Instruction] = []
        self.compared: list[tuple[int, int, int]] = []  # gate, its net, where its result is put
        for number, gate in gates.items():
            first, *others, output = circuit.parts[number].nets
            if output in read:
                self.compared.append((number, output, len(circuit.nets) + len(self.compared)))
                output = self.compared[-1][2]
            self.program.append((gate.operation, first, tuple(others), output))
        self.slots = len(circuit.nets) + len(self.compared)
        self._top = {number: number for number, _, _ in self.compared}
        for number in reversed(gates):
            for feeder in needs[number]:
                if self._top.setdefault(feeder, self._top[number]) != self._top[number]:
                    self._top[feeder] = feeder
        self.cones: dict[int, list[int]] = {n: [] for n in gates if self._top[n] == n}
        for number in gates:
            self.cones[self._top[number]].append(number)
        self._tops = list(self.cones)
        self._cone_programs: dict[int, tuple[list[Instruction], list[int], list[int]]] = {}

    def trial(self, readings: Readings, candidates: Sequence[Candidate]) -> tuple[int, list[int]]:
        """The lanes whose candidate explains the readings, and the values of all nets."""
        ones = (1 << len(candidates)) - 1
        inversions = [ones if inverted else 0 for inverted in self._inverted]
        for lane, candidate in enumerate(candidates):
            for number in candidate:
                if number in self.place:
                    inversions[self.place[number]] ^= 1 << lane
        return self._pass(readings, inversions, ones)

    def up_to_two(self, readings: Readings, budget: Budget) -> list[Candidate] | None:
        """The smallest candidates, if they have at most two gates."""
        tops = self._tops
        passed, values = self._pass(readings, self._single_faults, (2 << len(tops)) - 1)
        if passed >> len(tops):  # The last lane has no fault.
            return [()]
        if passed:
            return [(n,) for lane in members(passed) for n in self._singles(tops[lane], values)]
        pairs = self._pairs(readings, self._conflict(readings, values), budget)
        return list(self.expand(readings, pairs)) if pairs else None

    def expand(self, readings: Readings, found: Sequence[Candidate]) -> Iterator[Candidate]:
        """Every smallest candidate that these sets of tops stand for, where they pass."""
        passed, values = self.trial(readings, found)
        lanes_of: dict[int, int] = {}
        choices: dict[int, list[list[int]]] = {lane: [] for lane in members(passed)}
        for lane in choices:
            for top in found[lane]:
                lanes_of[top] = lanes_of.get(top, 0) | 1 << lane
        for top, lanes in lanes_of.items():
            for alike in self._alike(top, lanes, values):
                stand_ins = self._stand_ins(top, values, alike & -alike)
                for lane in members(alike):
                    choices[lane].append(stand_ins)
        for options in choices.values():
            yield from map(tuple, map(sorted, product(*options)))

    def _pass(self, readings: Readings, inversions: list[int], ones: int) -> tuple[int, list[int]]:
        values = [0] * self.slots
        for net, value in readings.items():
            if value:
                values[net] = ones
        run(self.program, inversions, values)
        wrong = 0
        for _, net, result in self.compared:
            wrong |= values[net] ^ values[result]
        return ones ^ wrong, values

    @cached_property
    def _single_faults(self) -> list[int]:
        return self._each_top(1, (2 << len(self._tops)) - 1)

    def _each_top(self, starts: int, ones: int) -> list[int]:
        """Inversions that break one top after another, from each of the lanes `starts`."""
        inversions = [ones if inverted else 0 for inverted in self._inverted]
        for lane, top in enumerate(self._tops):
            inversions[self.place[top]] ^= starts << lane
        return inversions

    def _singles(self, top: int, values: list[int]) -> list[int]:
        return self._stand_ins(top, values, 1 << len(self._tops))

    def _conflict(self, readings: Readings, values: list[int]) -> list[int]:
        """The tops behind one wrong output of the healthy circuit: few, and one is broken."""
        healthy = len(self._tops)
        wrong = [n for n, net, got in self.compared if (values[net] ^ values[got]) >> healthy]
        behind, waiting = {wrong[0]}, wrong[:1]
        while waiting:
            operation, first, others, _ = self.program[self.place[waiting.pop()]]
            inputs = [first, *others]
            if operation != XOR:
                controlling = [net for net in inputs if values[net] >> healthy == operation]
                inputs = controlling[:1] or inputs
            feeders = {self._circuit.driver[net] for net in inputs if net not in readings}
            waiting += feeders - behind
            behind |= feeders
        return sorted({self._top[number] for number in behind})

    def _pairs(self, readings: Readings, conflict: list[int], budget: Budget) -> list[Candidate]:
        """Try each member of the conflict, in a block of lanes, together with every top."""
        tops, width = self._tops, len(self._tops)
        block, blocks = (1 << width) - 1, max(1, _MAX_LANES // width)
        found = set()
        for start in range(0, len(conflict), blocks):
            budget.check()
            firsts = conflict[start : start + blocks]
            ones = (1 << width * len(firsts)) - 1
            inversions = self._each_top(ones // block, ones)
            for row, first in enumerate(firsts):
                inversions[self.place[first]] ^= block << row * width
            for lane in members(self._pass(readings, inversions, ones)[0]):
                found.add(tuple(sorted((firsts[lane // width], tops[lane % width]))))
        return sorted(found)

    def _alike(self, top: int, lanes: int, values: list[int]) -> list[int]:
        """Split the lanes into groups that give a cone the same inputs."""
        groups = [lanes]
        if len(self.cones[top]) > 1:
            for net in self._cone_program(top)[2]:
                if 0 != (high := values[net] & lanes) != lanes:
                    groups = [part for g in groups for part in (g & high, g & ~high) if part]
        return groups

    def _stand_ins(self, top: int, values: list[int], lane: int) -> list[int]:
        """The gates of a cone that each invert its top, given its inputs in one lane."""
        cone = self.cones[top]
        if len(cone) == 1:
            return cone
        program, inversions, inputs = self._cone_program(top)
        ones = (2 << len(cone)) - 1
        local = [ones if values[net] & lane else 0 for net in inputs] + [0] * len(cone)
        run(program, inversions, local)
        changed = local[-1] ^ ones if local[-1] >> len(cone) else local[-1]
        return [cone[place] for place in members(changed)]

    def _cone_program(self, top: int) -> tuple[list[Instruction], list[int], list[int]]:
        """A cone alone, with a lane for each of its gates and a last one without a fault."""
        if top not in self._cone_programs:
            places = [self.place[number] for number in self.cones[top]]
            gates = [self.program[place] for place in places]
            outputs = [output for _, _, _, output in gates]
            inputs = sorted({n for _, first, rest, _ in gates for n in (first, *rest)} - {*outputs})
            slot = {net: place for place, net in enumerate(inputs + outputs)}
            ones = (2 << len(places)) - 1
            self._cone_programs[top] = (
                [(op, slot[a], tuple(slot[n] for n in rest), slot[z]) for op, a, rest, z in gates],
                [ones * self._inverted[place] ^ 1 << lane for lane, place in enumerate(places)],
                inputs,
            )
        return self._cone_programs[top]
