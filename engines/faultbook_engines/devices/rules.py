"""The rule cache, compiled so that it fires quickly.

The steps of all p-rules form one straight-line program, in which a step that several rules share
is worked out once. Firing needs no search and no backtracking, which is where the saving lies.
"""

from collections.abc import Callable, Iterable, Mapping
from operator import itemgetter
from typing import Any

from faultbook_engines.devices.behaviour import Inference
from faultbook_engines.devices.circuit import Candidate, Circuit, Readings, mask_of
from faultbook_engines.devices.hitting_sets import minimal
from faultbook_schemas.rules import (
    Asked,
    Contradiction,
    Cover,
    Deduction,
    Prediction,
    Rule,
    Shortlist,
)

Conflicts = dict[int, str]
"""Minimal conflicts, each with the id of a rule that found it."""


class CompiledRules:
    def __init__(self, circuit: Circuit, rules: Iterable[tuple[str, Rule]] = ()) -> None:
        self.ids: set[str] = set()
        self.predictions: set[tuple[tuple[Deduction, ...], int | str]] = set()
        self._circuit = circuit
        # A slot holds one value: first the readings, net by net, then the result of each step.
        self._slots: dict[tuple[int, int, tuple[int | None, ...]], int] = {}
        self._program: list[tuple[Inference, Callable[[list[int | None]], Any]]] = []
        self._comparisons: list[tuple[int, int, int, str]] = []
        self._contradictions: list[tuple[dict[int, int], int, str]] = []
        self._covers: dict[tuple[frozenset[int], Asked], tuple[str, list[Candidate]]] = {}
        self._shortlists: list[tuple[dict[int, int], set[int], str, list[Candidate]]] = []
        for id, rule in rules:
            self.add(id, rule)

    def add(self, id: str, rule: Rule) -> None:
        if id in self.ids:
            return
        self.ids.add(id)
        numbered = self._circuit.candidate
        match rule:
            case Prediction():
                self._add_prediction(id, rule)
            case Contradiction():
                conflict = mask_of(numbered(rule.conflict))
                self._contradictions.append((self._readings(rule.when), conflict, id))
            case Cover():
                conflicts = frozenset(mask_of(numbered(names)) for names in rule.conflicts)
                self._covers[conflicts, rule.asked] = id, list(map(numbered, rule.candidates))
            case Shortlist():
                read = {self._circuit.net_number[net] for net in (*rule.when, *rule.also_read)}
                tops = list(map(numbered, rule.candidates))
                self._shortlists.append((self._readings(rule.when), read, id, tops))

    def conflicts(self, readings: Readings) -> Conflicts:
        values = list(map(readings.get, range(len(self._circuit.nets))))
        for inference, given in self._program:
            values.append(inference[given(values)])
        found: Conflicts = {}
        for one, other, conflict, id in self._comparisons:
            if (a := values[one]) is not None and a != (b := values[other]) and b is not None:
                found.setdefault(conflict, id)
        for when, conflict, id in self._contradictions:
            if when.items() <= readings.items():
                found.setdefault(conflict, id)
        return {conflict: found[conflict] for conflict in minimal(found)}

    def cover(self, conflicts: Conflicts, asked: Asked) -> tuple[str, list[Candidate]] | None:
        """The d-rule for these conflicts, and its candidates."""
        key = frozenset(conflicts)
        if asked == "smallest" and (whole := self._covers.get((key, "all"))):
            id, candidates = whole
            return id, [c for c in candidates if len(c) == len(candidates[0])]
        return self._covers.get((key, asked))

    def shortlists(self, readings: Readings) -> list[tuple[str, list[Candidate]]]:
        seen = readings.items()
        return [
            (id, tops)
            for when, read, id, tops in self._shortlists
            if when.items() <= seen and read == readings.keys()
        ]

    def _readings(self, when: Mapping[str, int]) -> dict[int, int]:
        return {self._circuit.net_number[net]: value for net, value in when.items()}

    def _add_prediction(self, id: str, rule: Prediction) -> None:
        self.predictions.add((rule.steps, rule.against))
        slots: list[int] = []
        components = [self._circuit.part_number[step.component] for step in rule.steps]
        for component, step in zip(components, rule.steps, strict=True):
            nets = self._circuit.parts[component].nets
            given = tuple(
                net if source == "read" else None if source is None else slots[source]
                for net, source in zip(nets, step.given, strict=True)
            )
            slots.append(self._slot(component, step.port, given))
        other = nets[rule.steps[-1].port] if rule.against == "read" else slots[rule.against]
        self._comparisons.append((slots[-1], other, mask_of(components), id))

    def _slot(self, component: int, port: int, given: tuple[int | None, ...]) -> int:
        if (component, port, given) not in self._slots:
            self._slots[component, port, given] = len(self._circuit.nets) + len(self._program)
            used = {other: slot for other, slot in enumerate(given) if slot is not None}
            inference = self._circuit.inferences(component, port)[tuple(used)]
            # A lone slot is fetched twice, since itemgetter makes a tuple only of two or more.
            slots = [*used.values()] * (2 if len(used) == 1 else 1)
            self._program.append((inference, itemgetter(*slots)))
        return self._slots[component, port, given]
