"""Exact diagnosis from the model alone, by the quickest way that the readings allow.

Where the gates can be simulated, candidates of up to two gates come from simulation, and larger
ones from the solver, which then searches over the tops of cones only. Otherwise the solver searches
over all components.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from faultbook_engines.devices.budget import Answer, Budget, OutOfBudget
from faultbook_engines.devices.circuit import Candidate, Circuit, Readings
from faultbook_engines.devices.clauses import Formula
from faultbook_engines.devices.simulation import Simulator, simulator_for
from faultbook_engines.devices.solver import CandidateSolver, Suspension
from faultbook_schemas.rules import Asked


class Proof(NamedTuple):
    """A proof that the readings at `needed` put the smallest candidates in these sets of cones."""

    needed: set[int]
    tops: list[Candidate]


class CompiledCircuit:
    """A circuit with its simulators and formulas, each of which is built when first needed."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self._simulator = lru_cache(maxsize=8)(lambda read: simulator_for(circuit, read))
        self._of_cones = lru_cache(maxsize=2)(lambda s: Formula(circuit, s.gates, s.cones))

    @cached_property
    def _formula(self) -> Formula:
        everything = range(len(self.circuit.parts))
        return Formula(self.circuit, everything, everything)

    @cached_property
    def suspension(self) -> Suspension:
        return Suspension(self._formula)

    def simulator(self, readings: Readings) -> Simulator | None:
        return self._simulator(frozenset(readings))

    def diagnose(self, readings: Readings, asked: Asked, budget: Budget) -> Answer:
        simulator = self.simulator(readings) if asked == "smallest" else None
        if simulator is None:
            search = CandidateSolver(self._formula, readings)
            found, complete = gather(search.candidates(asked, budget), budget)
            return Answer(found, complete, search.size)
        return simulated(simulator, readings, budget) or self.solved(simulator, readings, budget)[0]

    def solved(
        self, simulator: Simulator, readings: Readings, budget: Budget
    ) -> tuple[Answer, Proof]:
        """The smallest candidates, where simulation has found none of up to two gates."""
        search = CandidateSolver(self._of_cones(simulator), readings)
        tops: list[Candidate] = []

        def expanded() -> Iterator[Candidate]:
            listing = search.candidates("smallest", budget)
            while True:
                batch, stopped = _take(listing, 16 + len(tops))
                tops.extend(batch)
                yield from simulator.expand(readings, batch) if batch else ()
                if stopped:
                    raise OutOfBudget
                if not batch:
                    return

        found, complete = gather(expanded(), budget)
        return Answer(found, complete, max(3, search.size)), Proof(search.needed, tops)

    def failing(
        self, readings: Readings, candidates: Sequence[Candidate], budget: Budget
    ) -> Candidate | None:
        """The first candidate that cannot explain the readings, if any.

        The candidates must be minimal covers of true conflicts.
        """
        if simulator := self.simulator(readings):
            passed = simulator.trial(readings, candidates)[0]
            lane = (~passed & passed + 1).bit_length() - 1
            return candidates[lane] if lane < len(candidates) else None
        consistent = self.suspension.consistent
        return next((c for c in candidates if not consistent(readings, c, budget)), None)


def simulated(simulator: Simulator, readings: Readings, budget: Budget) -> Answer | None:
    """The smallest candidates by simulation, or None if they have more than two gates."""
    try:
        found = simulator.up_to_two(readings, budget)
    except OutOfBudget:
        return Answer([], complete=False, complete_below=2)
    return None if found is None else within(found, budget)


def within(found: Iterable[Candidate], budget: Budget) -> Answer:
    """A whole answer, smallest candidates first, cut to the size allowed."""
    kept = list(islice(found, budget.candidates + 1))
    if len(kept) <= budget.candidates:
        return Answer(kept)
    return Answer(kept[:-1], complete=False, complete_below=len(kept[-1]))


def _take(listing: Iterator[Candidate], count: int) -> tuple[list[Candidate], bool]:
    """Up to `count` candidates, and whether time ran out."""
    taken: list[Candidate] = []
    try:
        for candidate in islice(listing, count):
            taken.append(candidate)
    except OutOfBudget:
        return taken, True
    return taken, False


def gather(listing: Iterator[Candidate], budget: Budget) -> tuple[list[Candidate], bool]:
    """The candidates that the budget allows, and whether they are all."""
    found, stopped = _take(listing, budget.candidates + 1)
    return found[: budget.candidates], not stopped and len(found) <= budget.candidates
