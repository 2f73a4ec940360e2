"""In which ways the suspects can have failed (Dressler and Struss's preferred diagnoses).

A component is healthy, or fails in one of its known ways, or in an unknown way that allows
anything. An explanation gives each component one of these, the same in every observation. It is
listed only if it is the plainest of its kind: none is like it but for a known way in place of an
unknown one, or a healthy component in place of a broken one.

They are listed by rising cost, where a fault costs 1, and 2 if it is none of its component's known
ways. The list ends with the cost at which every candidate is part of some explanation. So two known
faults stand beside one unknown fault, even where they are no minimal candidate.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from faultbook_engines.devices.behaviour import Lookup
from faultbook_engines.devices.budget import Budget, OutOfBudget
from faultbook_engines.devices.circuit import Candidate, Circuit, members
from faultbook_engines.devices.clauses import Formula
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.solver import FewestFaults

UNKNOWN = -1
MAX_EXPLANATIONS = 2_000
_AFFORDABLE = 250_000  # candidates times components

Explanation = tuple[Candidate, tuple[int, ...]]
"""The broken components, and the way of each: its place among the known ways, or UNKNOWN."""


class Containment:
    """Finds the candidates that lie within a set of components."""

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self._by_first: dict[int, list[Candidate]] = defaultdict(list)
        for candidate in candidates:
            self._by_first[candidate[0]].append(candidate)

    def within(self, broken: Candidate) -> list[Candidate]:
        holds = set(broken).issuperset
        return [c for first in broken for c in self._by_first[first] if holds(c)]


def explanations(
    circuit: Circuit,
    observations: Sequence[Observation],
    candidates: Sequence[Candidate],
    budget: Budget,
) -> tuple[list[Explanation], bool]:
    """The explanations, and whether they are all.

    A list that is cut short keeps only whole costs, since a part of one would favour some suspects.
    If it has any, the candidates that it leaves out get unknown ways.
    """
    if len(candidates) * len(circuit.parts) > _AFFORDABLE:
        return [], False
    found: list[Explanation] = []
    level: list[Explanation] = []
    left, containment = set(candidates), Containment(candidates)

    def enough() -> bool:
        left.difference_update(c for broken, _ in level for c in containment.within(broken))
        found.extend(level)
        level.clear()
        return not left

    complete = False
    with suppress(OutOfBudget):
        formula = _Ways(circuit, observations, budget)
        search = FewestFaults(formula, {}, formula.hoped)
        for model in search.models(enough, budget):
            if len(found) + len(level) == MAX_EXPLANATIONS:
                raise OutOfBudget
            broken, ways, bits = zip(*formula.faults(model), strict=True)
            search.forbid(bits)
            level.append((broken, ways))
        complete = True
    return found and found + [(c, (UNKNOWN,) * len(c)) for c in sorted(left)], complete


class _Ways(Formula):
    """A copy of the nets for each observation, and one choice of ways for all of them.

    The unknown way makes all of a component's ways true and frees it from them. So a clause that
    forbids an explanation forbids every less plain one too.
    """

    def __init__(
        self, circuit: Circuit, observations: Sequence[Observation], budget: Budget
    ) -> None:
        super().__init__(circuit, (), range(len(circuit.parts)))
        self._unknown = {number: -bit for number, bit in self.healthy.items()}
        self._ways = {n: [self._variable() for _ in ways] for n, ways in circuit.ways.items()}
        for number, ways in self._ways.items():
            healthy = self.healthy[number]
            self._unknown[number] = unknown = self._variable()
            self.clauses.append([healthy, *ways])
            self.clauses += [c for way in ways for c in ([-way, -healthy], [way, -unknown])]
            self.clauses += [[-one, -other, unknown] for one, other in combinations(ways, 2)]
        self.hoped = [*self.healthy.values(), *(-self._unknown[number] for number in self._ways)]
        for observation in observations:
            budget.check()
            self._observe(observation)

    def faults(self, model: list[int]) -> Iterator[tuple[int, int, int]]:
        """Each broken component of a model, with its way and the literal that says so."""
        for number, healthy in self.healthy.items():
            if model[healthy - 1] < 0:
                ways = [(UNKNOWN, self._unknown[number]), *enumerate(self._ways.get(number, ()))]
                yield number, *next((way, bit) for way, bit in ways if model[abs(bit) - 1] == bit)

    def _observe(self, observation: Observation) -> None:
        self._new_nets()
        for net, value in observation.readings.items():
            self.clauses += [[bit] for bit in self.equals(net, value)]
        for number, part in enumerate(self._circuit.parts):
            if not observation.excused >> number & 1:
                self._require(part, [-self.healthy[number]])
                for n, way in enumerate(self._circuit.ways.get(number, ())):
                    self._require(way.part, [-self._ways[number][n], self._unknown[number]])
        for origins in observation.origins:
            self.clauses.append([bit for number in members(origins) for bit in self._vague(number)])

    def _vague(self, number: int) -> Iterator[int]:
        """The ways that leave an output open. Only these can put a value out of range."""
        yield self._unknown[number]
        inputs = len(self._circuit.inputs_of(number))
        for n, way in enumerate(self._circuit.ways.get(number, ())):
            table = way.part.behaviour
            assert isinstance(table, Lookup)
            if len({row[:inputs] for row in table.rows}) < len(table.rows):
                yield self._ways[number][n]
