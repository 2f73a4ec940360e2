"""Explanation-based learning: from what one diagnosis worked out to rules for the next.

A derivation becomes a p-rule by dropping its values and keeping its steps. What is left holds for
all readings under which each step still settles its port.
"""

from collections.abc import Iterable, Sequence
from hashlib import sha256

from faultbook_engines.devices.circuit import Candidate, Circuit, Readings, members
from faultbook_engines.devices.compiled import Proof
from faultbook_engines.devices.memory import Memory, bulk
from faultbook_engines.devices.propagation import Propagation, Value
from faultbook_engines.devices.rules import CompiledRules, Conflicts
from faultbook_schemas.rules import (
    Asked,
    Contradiction,
    Cover,
    Deduction,
    Lesson,
    Prediction,
    Rule,
    Shortlist,
    Source,
)

MAX_RULE = 1_000
MAX_LESSON = 8_000
"""The largest lesson, in steps and names. It must fit in one event."""

_MAX_DEPTH = 300


class RuleLearner:
    """Gathers the lesson of one diagnosis. Each rule can fire as soon as it is learned."""

    def __init__(self, circuit: Circuit, rules: CompiledRules, room: int = MAX_LESSON) -> None:
        self.learned: dict[str, Rule] = {}
        self.room = room
        self._circuit, self._rules = circuit, rules

    def lesson(self, memory: Memory, hits: Iterable[str]) -> Lesson:
        if not self.learned:
            return Lesson(learned={}, hits=tuple(hits))
        return Lesson(
            learned=self.learned,
            hits=tuple(id for id in hits if id not in self.learned),
            forgotten=memory.to_forget(self.learned.values()),
        )

    def learn_predictions(self, propagation: Propagation) -> None:
        """Learn every prediction. One that came true may find a conflict another day."""
        for predictions in propagation.predictions.values():
            for value in predictions:
                self._generalise(value)

    def learn_conflicts(self, propagation: Propagation, readings: Readings) -> None:
        known = self._rules.conflicts(readings)
        for conflict, (value, other) in propagation.conflicts.items():
            if not any(c & conflict == c for c in known):
                self._generalise(value, other if other.rests_on else None)

    def learn_core(self, conflict: int, needed: Readings) -> None:
        names = self._circuit.named(members(conflict))
        self._keep(Contradiction(when=self._named(needed), conflict=names))

    def learn_cover(self, conflicts: Conflicts, asked: Asked, found: Sequence[Candidate]) -> None:
        if len(found) <= MAX_RULE:
            named = self._circuit.named
            self._keep(
                Cover(
                    conflicts=tuple(named(members(conflict)) for conflict in sorted(conflicts)),
                    asked=asked if len(conflicts) > 1 else "all",
                    candidates=tuple(map(named, found)),
                )
            )

    def learn_proof(self, proof: Proof, readings: Readings) -> None:
        if len(proof.tops) * len(proof.tops[0]) <= MAX_RULE:
            others = sorted(readings.keys() - proof.needed)
            self._keep(
                Shortlist(
                    when=self._named({net: readings[net] for net in sorted(proof.needed)}),
                    also_read=tuple([self._circuit.nets[net].name for net in others]),
                    candidates=tuple(map(self._circuit.named, sorted(proof.tops))),
                )
            )

    def _named(self, readings: Readings) -> dict[str, int]:
        return {self._circuit.nets[net].name: value for net, value in readings.items()}

    def _generalise(self, value: Value, other: Value | None = None) -> None:
        """A rule that compares a value with its net's reading, or with another value."""
        steps: list[Deduction] = []
        places: dict[Value, int] = {}

        def source(of: Value) -> Source:
            if not of.rests_on:
                return "read"
            if of not in places:
                part = self._circuit.parts[of.component]
                given: list[Source | None] = [None] * len(part.nets)
                for port, premise in zip(of.support, of.premises, strict=True):
                    given[port] = source(premise)
                places[of] = len(steps)
                steps.append(Deduction(part.name, of.port, tuple(given)))
            return places[of]

        if (value.rests_on | (other.rests_on if other else 0)).bit_count() <= _MAX_DEPTH:
            against = source(other) if other else "read"
            source(value)
            if (tuple(steps), against) not in self._rules.predictions:
                self._keep(Prediction(steps=tuple(steps), against=against))

    def _keep(self, rule: Rule) -> None:
        id = sha256(rule.model_dump_json().encode()).hexdigest()[:12]
        if id not in self._rules.ids and (size := bulk(rule)) <= MAX_RULE:
            self.room -= size
            if self.room >= 0:
                self.learned[id] = rule
                self._rules.add(id, rule)
