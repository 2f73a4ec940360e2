"""A device's recorded readings, diagnosed again under another strategy.

They are run from an empty cache, as the service would run them, and each answer is compared with
the exact one.
"""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import Field

from faultbook_engines.devices.budget import Answer, Budget
from faultbook_engines.devices.circuit import Circuit
from faultbook_engines.devices.compiled import CompiledCircuit
from faultbook_engines.devices.memory import Memory, is_p_rule
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.readings import Instruments
from faultbook_engines.devices.static import COMPILING_SECONDS, compile_rules
from faultbook_engines.devices.strategies import Diagnostician, from_the_model
from faultbook_replay.devices.projection import Devices
from faultbook_replay.devices.record import digest_of
from faultbook_replay.history import History
from faultbook_schemas.events.device import DeviceDiagnosed, device_subject
from faultbook_schemas.refusal import NotFound
from faultbook_schemas.rules import Asked, Strategy
from faultbook_schemas.values import Frozen

Problem = tuple[list[Observation], Asked, str | None]
"""Observations, what was asked of them, and the digest of the exact answer if that was found."""


class Rerun(Frozen):
    strategy: str
    diagnoses: int
    judged: int = Field(description="Those whose exact answer was found within the budget")
    accuracy: float | None = Field(description="The share of these with exactly its candidates")
    unchecked: int = Field(description="Answers from rules alone")
    seconds: float = Field(description="Of computing: answers, learning, checks and compilation")
    p_rules: int
    d_rules: int


@dataclass
class Rerunner:
    """Holds the present version's recorded problems, each with its exact answer."""

    circuit: Circuit
    problems: list[Problem]
    clock: Callable[[], float]
    seconds: float

    @staticmethod
    def of(history: History, name: str, clock: Callable[[], float], seconds: float) -> "Rerunner":
        device = history.fold(Devices).require(name)
        circuit = Circuit(device.design)
        instruments, oracle = Instruments(circuit), CompiledCircuit(circuit)
        problems: list[Problem] = []
        events = history.events(DeviceDiagnosed, after=device.version)
        for fact in (e.data for e in events if e.subject == device_subject(device.name)):
            seen = instruments.observe(fact.observations)
            exact = from_the_model(oracle, seen, fact.asked, Budget.of(seconds, clock))
            problems.append((seen, fact.asked, _if_exact(exact)))
        if not problems:
            raise NotFound(f"{device.name!r} has no diagnosis to run again; diagnose it first.")
        return Rerunner(circuit, problems, clock, seconds)

    def under(self, strategy: Strategy) -> Rerun:
        start = self.clock()
        diagnostician = Diagnostician(self.circuit, self._first_memory(strategy))
        spent = self.clock() - start
        judged = right = unchecked = 0
        for seen, asked, exact in self.problems:
            start = self.clock()
            answer = diagnostician.diagnose_together(seen, asked, self._budget()).answer
            if diagnostician.due_for_check(answer):
                second = diagnostician.second_opinion(
                    seen[0].readings, asked, self._budget()
                ).answer
                if second.complete:
                    diagnostician.memory.count_check(
                        _if_exact(second) != digest_of(answer.candidates)
                    )
            spent += self.clock() - start
            unchecked += answer.route == "rules"
            judged += exact is not None
            right += exact == digest_of(answer.candidates)
        p_rules = sum(is_p_rule(kept.rule) for kept in diagnostician.memory.rules.values())
        return Rerun(
            strategy=str(strategy),
            diagnoses=len(self.problems),
            judged=judged,
            accuracy=right / judged if judged else None,
            unchecked=unchecked,
            seconds=spent,
            p_rules=p_rules,
            d_rules=len(diagnostician.memory.rules) - p_rules,
        )

    def _budget(self) -> Budget:
        return Budget.of(self.seconds, self.clock)

    def _first_memory(self, strategy: Strategy) -> Memory:
        memory = Memory(strategy)
        if strategy.name == "static":
            compiled = compile_rules(self.circuit, Budget.of(COMPILING_SECONDS, self.clock))
            for lesson in compiled.lessons:
                memory.absorb(lesson)
            memory.proven = compiled.proven
        return memory


def _if_exact(answer: Answer) -> str | None:
    return digest_of(answer.candidates) if answer.complete else None
