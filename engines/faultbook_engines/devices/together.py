"""Several observations of one fault, by implicit hitting sets (Ignatiev, Morgado, Weissenbacher and
Marques-Silva).

A broken component may misbehave differently each time, so a set is a conflict if it is one in any
single observation. A solver that knows only the conflicts so far proposes the smallest set that
hits them all. If that set explains every observation, it is a candidate. If not, there is a new
conflict. The search is quick only while its conflicts are small, so where the gates can be
simulated each conflict is shrunk under all observations at once. Elsewhere a solver finds it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from faultbook_engines.devices.budget import Answer, Budget
from faultbook_engines.devices.circuit import Candidate, Readings, members
from faultbook_engines.devices.clauses import Formula
from faultbook_engines.devices.compiled import CompiledCircuit, gather, within
from faultbook_engines.devices.lanes import Lanes
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.solver import CandidateSolver
from faultbook_schemas.rules import Asked


class Together:
    def __init__(
        self, compiled: CompiledCircuit, observations: Sequence[Observation], budget: Budget
    ) -> None:
        self.solved: list[tuple[Readings, int]] = []
        """The conflicts that were found, each with readings under which it is one."""
        self._compiled, self._budget = compiled, budget
        self._origins = [origin for seen in observations for origin in seen.origins]
        alike: dict[tuple[frozenset[int], int], list[Readings]] = defaultdict(list)
        for observation in observations:
            alike[frozenset(observation.readings), observation.excused].append(observation.readings)
        self._groups: list[tuple[list[Readings], int, Lanes | None]] = []
        for (_, excused), group in alike.items():
            simulator = None if budget.expired() else compiled.simulator(group[0])
            self._groups.append((group, excused, Lanes(simulator, group) if simulator else None))

    def diagnose(self, asked: Asked, known: Iterable[int] = ()) -> Answer:
        """The candidates. The conflicts that are `known` save finding them again."""
        circuit, singles = self._compiled.circuit, self._singles()
        if singles and asked == "smallest":
            return within(singles, self._budget)
        search = CandidateSolver(Formula(circuit, (), range(len(circuit.parts))), {})
        for conflict in known:
            search.add_conflict(conflict)
        found, complete = gather(
            search.candidates(asked, self._budget, self.missed_by), self._budget
        )
        if not complete and search.size < 2 and 0 < len(singles) <= self._budget.candidates:
            return Answer(singles, complete=False, complete_below=2)
        return Answer(found, complete, search.size)

    def _singles(self) -> list[Candidate]:
        """The candidates of one gate, where simulation can list them all."""
        simulated = [lanes for _, excused, lanes in self._groups if lanes and not excused]
        if self._origins or len(simulated) < len(self._groups):
            return []
        suspects: list[Candidate] = [(n,) for n in range(len(self._compiled.circuit.parts))]
        for lanes in simulated:
            suspects = lanes.singles(suspects)
        return suspects if any(lanes.doubtful(0) for lanes in simulated) else []

    def missed_by(self, broken: int) -> int | None:
        """A conflict with none of these components in it, or None if they explain everything."""
        for origin in self._origins:
            if not origin & broken:
                return origin
        for group, excused, lanes in self._groups:
            free = broken | excused
            doubtful = lanes.doubtful(free) if lanes else (1 << len(group)) - 1
            if doubtful and lanes and (found := lanes.conflict(~free)):
                self.solved.append((group[found[0]], found[1]))
                return found[1]
            for lane in members(doubtful):
                suspension = self._compiled.suspension
                if conflict := suspension.conflict(group[lane], (*members(free),), self._budget):
                    lane, conflict = (lanes and lanes.conflict(conflict)) or (lane, conflict)
                    self.solved.append((group[lane], conflict))
                    return conflict
        return None
