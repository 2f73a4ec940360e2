"""Prediction and conflict recognition by local propagation (de Kleer and Williams' GDE).

Readings are pushed through the components, forwards and backwards. Each value keeps the minimal
sets of components that it rests on, and how it was derived. Two different values for one net make
the union of their sets a conflict. The derivations are the explanations that become p-rules.

Every conflict found is true. Some may be missed, since nothing here reasons by cases.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import product

from faultbook_engines.devices.circuit import Circuit, Readings


@dataclass(slots=True, eq=False)
class Value:
    """A net's value: a reading, or what `component` makes of the values at the ports `support`."""

    net: int
    value: int
    rests_on: int = 0
    component: int = -1
    port: int = -1
    support: tuple[int, ...] = ()
    premises: tuple["Value", ...] = ()


class Propagation:
    """The values and conflicts that follow from some readings.

    `single` keeps only the first value of each net, which takes linear time.
    """

    def __init__(
        self, circuit: Circuit, readings: Readings, suspended: int = 0, single: bool = False
    ) -> None:
        self.values: list[list[Value]] = [[] for _ in circuit.nets]
        self.predictions: dict[int, list[Value]] = {net: [] for net in sorted(readings)}
        """What the components say of each net that was read."""
        self.conflicts: dict[int, tuple[Value, Value]] = {}
        """The minimal conflicts, each with the two values that clash."""
        self._circuit, self._suspended, self._single = circuit, suspended, single
        self._effort = 50_000  # Bounds the inferences tried, which otherwise grow exponentially.
        # Smallest sets first, so that a value is never made redundant by a later one.
        self._agenda: list[tuple[int, int, Value]] = []
        for net in self.predictions:
            self._spread(Value(net, readings[net]))
        while self._agenda:
            self._consider(heappop(self._agenda)[2])

    def _consider(self, new: Value) -> None:
        rests_on = new.rests_on
        if any(c & rests_on == c and c != rests_on for c in self.conflicts):
            return
        known = self.values[new.net]
        predicted = self.predictions.get(new.net)
        for old in known if predicted is None else predicted:
            if old.value == new.value and old.rests_on & rests_on == old.rests_on:
                return
        for old in known:
            if old.value != new.value:
                self._clash(new, old)
        if predicted is not None:
            predicted.append(new)  # It goes no further: the reading rests on less.
        elif rests_on not in self.conflicts and not (self._single and known):
            self._spread(new)

    def _clash(self, new: Value, old: Value) -> None:
        conflict = new.rests_on | old.rests_on
        if not any(c & conflict == c for c in self.conflicts):
            self.conflicts = {c: v for c, v in self.conflicts.items() if c & conflict != conflict}
            self.conflicts[conflict] = (new, old)

    def _spread(self, new: Value) -> None:
        self.values[new.net].append(new)
        for component, port in self._circuit.attached[new.net]:
            if self._effort > 0 and not (self._suspended | new.rests_on) >> component & 1:
                for value in self._through(component, port, new):
                    heappush(self._agenda, (value.rests_on.bit_count(), -self._effort, value))

    def _through(self, component: int, entry: int, new: Value) -> Iterator[Value]:
        """What follows at a component's other ports, now that `new` has reached one."""
        nets, bit = self._circuit.parts[component].nets, 1 << component
        choices = [[v for v in self.values[net] if not v.rests_on & bit] for net in nets]
        choices[entry] = [new]
        for port, net in enumerate(nets):
            if port == entry or (net in self.predictions and self._is_input(component, net)):
                continue
            for support, inference in self._circuit.inferences(component, port).items():
                if entry not in support:
                    continue
                self._effort -= len(support) // 8  # A wide gate is costly even with nothing to try.
                for premises in product(*[choices[other] for other in support]):
                    if self._effort <= 0:
                        return
                    self._effort -= 1
                    value = inference[tuple([premise.value for premise in premises])]
                    if value is not None:
                        rests_on = bit
                        for premise in premises:
                            rests_on |= premise.rests_on
                        yield Value(net, value, rests_on, component, port, support, premises)

    def _is_input(self, component: int, net: int) -> bool:
        # Reasoning back to a reading finds only what reasoning forward from it does.
        return self._circuit.driver.get(net) != component
