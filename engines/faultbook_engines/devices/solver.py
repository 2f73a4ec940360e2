"""The complete reasoner: a SAT solver over a device's formula.

It answers two questions. Is a candidate consistent with the readings (constraint suspension)? And
which are the minimal candidates, smallest first? The second is core-guided, as in OLL (Andres et
al.; Morgado et al.): assume that everything is healthy, and each time that fails, allow one more
fault among just the assumptions that were to blame.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pysat.card import ITotalizer
from pysat.solvers import Minisat22

from faultbook_engines.devices.budget import Budget
from faultbook_engines.devices.circuit import Candidate, Readings, mask_of, members
from faultbook_engines.devices.clauses import Formula
from faultbook_schemas.rules import Asked

_SLICE = 200_000  # propagations between two looks at the budget


class Solver:
    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._sat = Minisat22(bootstrap_with=formula.clauses)

    def _pinned(self, readings: Readings) -> dict[int, int]:
        """The literals that state the readings, each with its net."""
        equals = self._formula.equals
        return {bit: net for net in sorted(readings) for bit in equals(net, readings[net])}

    def _core(self, assumptions: list[int], budget: Budget) -> list[int] | None:
        """Some of the assumptions that cannot hold together, or None if they all can."""
        while True:
            budget.check()
            self._sat.prop_budget(_SLICE)
            # Expecting an interrupt releases the GIL, so that other requests go on meanwhile.
            verdict = self._sat.solve_limited(assumptions, expect_interrupt=True)
            if verdict is not None:
                return None if verdict else self._sat.get_core() or []


class Suspension(Solver):
    """Checks candidates. It adds no clause of its own, so one serves any number of diagnoses."""

    def consistent(self, readings: Readings, candidate: Candidate, budget: Budget) -> bool:
        return self._core([*self._pinned(readings), *self._healthy(candidate)], budget) is None

    def conflict(self, readings: Readings, candidate: Candidate, budget: Budget) -> int | None:
        """A minimal conflict that a candidate misses, or None if the candidate is consistent."""
        pinned, healthy = list(self._pinned(readings)), self._healthy(candidate)
        core = self._minimal_core(pinned, list(healthy), budget)
        return None if core is None else mask_of(healthy[bit] for bit in core)

    def needed(self, readings: Readings, conflict: int, budget: Budget) -> dict[int, int]:
        """The readings that a conflict rests on. The fewer they are, the wider its rule."""
        pinned, healthy = self._pinned(readings), self._formula.healthy
        core = self._minimal_core([healthy[c] for c in members(conflict)], list(pinned), budget)
        assert core is not None
        return {net: readings[net] for net in sorted({pinned[bit] for bit in core})}

    def _minimal_core(self, fixed: list[int], bits: list[int], budget: Budget) -> set[int] | None:
        """Some of `bits` that cannot hold with `fixed`, none of which can be spared."""
        if (core := self._core([*fixed, *bits], budget)) is None:
            return None
        kept = set(core).intersection(bits)
        bits = [bit for bit in bits if bit in kept]
        for bit in bits:
            if bit in kept:
                others = [other for other in bits if other in kept and other != bit]
                if (core := self._core([*fixed, *others], budget)) is not None:
                    kept = set(core).intersection(others)
        return kept

    def _healthy(self, suspended: Candidate) -> dict[int, int]:
        return {bit: c for c, bit in self._formula.healthy.items() if c not in suspended}


class FewestFaults(Solver):
    """Lists a formula's models by rising cost: how many of the literals `hoped` are false."""

    def __init__(self, formula: Formula, readings: Readings, hoped: Iterable[int]) -> None:
        super().__init__(formula)
        self.size = 0
        """Every model that costs less than this has been listed."""
        self.needed: set[int] = set()
        """The nets whose readings the proof of that has used."""
        self._readings = self._pinned(readings)
        self._top = formula.top
        # An assumption is a hoped literal, or a bound on the faults that a counter counts.
        self._assumed: dict[int, tuple[Any, int] | None] = dict.fromkeys(hoped)

    def models(self, enough: Callable[[], bool], budget: Budget) -> Iterator[list[int]]:
        """The caller must `forbid` each one. `enough` is asked after each cost."""
        while True:
            while (core := self._core([*self._readings, *self._assumed], budget)) is None:
                yield self._sat.get_model()
            self.needed.update(self._readings[bit] for bit in core if bit in self._readings)
            blamed = [bit for bit in core if bit in self._assumed]
            if enough() or not blamed:
                return
            self._allow_one_more(blamed)
            self.size += 1

    def forbid(self, together: Iterable[int]) -> None:
        self._sat.add_clause([-bit for bit in together])

    def _allow_one_more(self, blamed: list[int]) -> None:
        for bit in blamed:
            if counted := self._assumed.pop(bit):
                self._bound(counted[0], counted[1] + 1)
        if len(blamed) > 1:
            counter = ITotalizer([-bit for bit in blamed], ubound=1, top_id=self._top)
            self._sat.append_formula(counter.cnf.clauses)
            self._top = counter.top_id
            self._bound(counter, 1)

    def _bound(self, counter: Any, faults: int) -> None:
        before = len(counter.cnf.clauses)
        counter.increase(ubound=faults, top_id=self._top)
        self._sat.append_formula(counter.cnf.clauses[before:])
        self._top = max(self._top, counter.top_id)
        if faults < len(counter.rhs):
            self._assumed[-counter.rhs[faults]] = (counter, faults)


class CandidateSolver(FewestFaults):
    """Lists the candidates for one set of readings."""

    def __init__(self, formula: Formula, readings: Readings) -> None:
        super().__init__(formula, readings, formula.healthy.values())

    def add_conflict(self, conflict: int) -> None:
        self.forbid([self._formula.healthy[component] for component in members(conflict)])

    def candidates(
        self, asked: Asked, budget: Budget, missed_by: Callable[[int], int | None] | None = None
    ) -> Iterator[Candidate]:
        """If the formula says too little, `missed_by` gives a conflict for a wrong set."""
        healthy = self._formula.healthy
        found = False
        for model in self.models(lambda: found and asked == "smallest", budget):  # noqa: B023
            broken = [c for c, bit in healthy.items() if model[bit - 1] < 0]
            if missed_by and (conflict := missed_by(mask_of(broken))):
                self.add_conflict(conflict)
                continue
            found = True
            yield tuple(sorted(broken))
            self.forbid([-healthy[c] for c in broken])
