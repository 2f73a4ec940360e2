"""The four ways to diagnose a device, after explanation-based learning (EBL).

    MBD      the model, every time
    EBL      rules propose candidates; each is checked, and a failed check teaches a rule
    STATIC   the same with p-rules compiled in advance, and no check where they are proven complete
    EBL(p)   rules alone while they are right often enough, and otherwise as EBL

Rules find only true conflicts. So if every minimal cover of the conflicts found passes its check,
those covers are exactly the minimal candidates, whatever the cache holds.

On a large device, firing p-rules costs more than simulating every fault. There the cache stands
aside unless the solver is needed, and then it offers the solver's earlier proofs.
"""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from random import Random
from typing import NamedTuple

from faultbook_engines.devices.budget import Answer, Budget, OutOfBudget
from faultbook_engines.devices.circuit import Candidate, Circuit, Readings, mask_of
from faultbook_engines.devices.compiled import CompiledCircuit, simulated, within
from faultbook_engines.devices.hitting_sets import hitting_sets, minimal
from faultbook_engines.devices.learning import RuleLearner
from faultbook_engines.devices.memory import Memory
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.propagation import Propagation
from faultbook_engines.devices.readings import Instruments
from faultbook_engines.devices.rules import CompiledRules, Conflicts
from faultbook_engines.devices.together import Together
from faultbook_schemas.rules import Asked, Lesson

SMALL = 30
"""The most components for which every prediction and every minimal candidate can be listed."""

ALWAYS_CHECKED = 20
CHECKED_SHARE = 0.2
_FIRST_DIAGNOSES = 20
_NOTHING = Lesson()


class Outcome(NamedTuple):
    answer: Answer
    lesson: Lesson


def from_the_model(
    compiled: CompiledCircuit, observations: Sequence[Observation], asked: Asked, budget: Budget
) -> Answer:
    """MBD: the candidates that explain every observation, found without any rule."""
    if _is_plain(observations):
        return compiled.diagnose(observations[0].readings, asked, budget)
    return Together(compiled, observations, budget).diagnose(asked)


def _is_plain(observations: Sequence[Observation]) -> bool:
    return len(observations) == 1 and not observations[0].outside


class Diagnostician:
    """Diagnoses one version of a device, and keeps what it learns. It serves one thread."""

    def __init__(self, circuit: Circuit, memory: Memory | None = None) -> None:
        self.circuit = circuit
        self.compiled = CompiledCircuit(circuit)
        self.instruments = Instruments(circuit)
        self.rules = CompiledRules(circuit)
        self.small = len(circuit.device.components) <= SMALL
        self.resume(memory or Memory())

    def resume(self, memory: Memory) -> None:
        """Go on from this memory, which is left as it is."""
        self.memory = copy(memory)
        self._load_rules()

    def diagnose(self, readings: Readings, asked: Asked, budget: Budget) -> Outcome:
        strategy = self.memory.strategy
        if strategy.name == "mbd":
            outcome = Outcome(self.compiled.diagnose(readings, asked, budget), _NOTHING)
        elif strategy.p < 1 or (strategy.name == "static" and self.small):
            outcome = self._trusting_rules(readings, asked, budget)
        elif self.small:
            outcome = self._checking_rules(readings, asked, budget)
        else:
            outcome = self._sparing_rules(readings, asked, budget)
        self.memory.count_answer(checked=outcome.answer.route != "rules")
        return outcome if outcome.lesson is _NOTHING else self._absorbed(outcome)

    def diagnose_together(
        self, observations: Sequence[Observation], asked: Asked, budget: Budget
    ) -> Outcome:
        """The candidates that explain all of these. Only one plain observation can go unchecked."""
        if _is_plain(observations):
            return self.diagnose(observations[0].readings, asked, budget)
        self.memory.count_answer(checked=True)
        if self.memory.strategy.name == "mbd" or not self.small:
            return Outcome(from_the_model(self.compiled, observations, asked, budget), _NOTHING)
        fired: Conflicts = {}
        for observation in observations:
            conflicts = self.rules.conflicts(observation.readings).items()
            fired |= {c: id for c, id in conflicts if not c & observation.excused}
        useful = minimal(fired)
        together = Together(self.compiled, observations, budget)
        answer = together.diagnose(asked, useful)
        answer.route = "checked rules"
        learner = RuleLearner(self.circuit, self.rules)
        with suppress(OutOfBudget):
            for readings, conflict in together.solved:
                self._learn(readings, conflict, budget, learner)
        hits = dict.fromkeys(fired[conflict] for conflict in useful)
        return self._absorbed(Outcome(answer, learner.lesson(self.memory, hits)))

    def due_for_check(self, answer: Answer) -> bool:
        """Whether the answer just given is in the seeded sample that the model goes over."""
        number = self.memory.answers
        draw = Random(f"{self.memory.strategy.seed}/{number}").random()
        return answer.route == "rules" and (number <= ALWAYS_CHECKED or draw < CHECKED_SHARE)

    def second_opinion(self, readings: Readings, asked: Asked, budget: Budget) -> Outcome:
        """The exact answer, to set beside an unchecked one. What the rules missed is learned."""
        answer, lesson = self._checking_rules(readings, asked, budget)
        return self._absorbed(Outcome(answer, lesson.model_copy(update={"hits": ()})))

    def _trusting_rules(self, readings: Readings, asked: Asked, budget: Budget) -> Outcome:
        static = self.memory.strategy.name == "static"
        proven = static and self.memory.proven and readings.keys() == self.circuit.usually_read
        if proven or not (static or self.memory.learning):
            learner = RuleLearner(self.circuit, self.rules)
            with suppress(OutOfBudget):
                answer, hits = self._proposal(
                    self.rules.conflicts(readings), asked, budget, learner
                )
                if not proven and answer.complete:
                    answer = Answer(answer.candidates, complete=False, route="rules")
                if proven or answer.route == "rules":
                    return Outcome(answer, learner.lesson(self.memory, hits))
                self._load_rules()  # A list that was cut short cannot be judged later: start over.
        return self._checking_rules(readings, asked, budget)

    def _checking_rules(self, readings: Readings, asked: Asked, budget: Budget) -> Outcome:
        if not self.small:
            answer = self.compiled.diagnose(readings, asked, budget)
            return self._explained(readings, asked, budget, answer)
        learner = RuleLearner(self.circuit, self.rules)
        hits: list[str] = []
        try:
            conflicts = self.complete_conflicts(readings, asked, budget, learner)
            answer, hits = self._proposal(conflicts, asked, budget, learner)
        except OutOfBudget:
            answer = self.compiled.diagnose(readings, asked, budget)
        return Outcome(answer, learner.lesson(self.memory, hits))

    def _sparing_rules(self, readings: Readings, asked: Asked, budget: Budget) -> Outcome:
        simulator = self.compiled.simulator(readings) if asked == "smallest" else None
        if simulator is None:
            answer = self.compiled.diagnose(readings, asked, budget)
        elif quick := simulated(simulator, readings, budget):
            answer = quick
        else:
            for id, tops in self.rules.shortlists(readings):
                if (answer := within(simulator.expand(readings, tops), budget)).candidates:
                    answer.route = "checked rules"
                    return Outcome(answer, Lesson(hits=(id,)))
            learner = RuleLearner(self.circuit, self.rules)
            answer, proof = self.compiled.solved(simulator, readings, budget)
            if answer.complete:
                learner.learn_proof(proof, readings)
            return Outcome(answer, learner.lesson(self.memory, ()))
        taught = self.rules.predictions or self.memory.answers >= _FIRST_DIAGNOSES
        if taught or answer.candidates == [()]:
            return Outcome(answer, _NOTHING)
        # The first fault is explained all the same, for people to read and for EBL(p) to start on.
        return self._explained(readings, asked, budget, answer)

    def _explained(
        self, readings: Readings, asked: Asked, budget: Budget, answer: Answer
    ) -> Outcome:
        """An answer with its lesson. Learning comes last, as it may take all of the budget."""
        learner = RuleLearner(self.circuit, self.rules)
        with suppress(OutOfBudget):
            self.complete_conflicts(readings, asked, budget, learner)
        with suppress(OutOfBudget):
            budget.check()
            self._proposal(self.rules.conflicts(readings), asked, budget, learner)
        return Outcome(answer, learner.lesson(self.memory, ()))

    def complete_conflicts(
        self, readings: Readings, asked: Asked, budget: Budget, learner: RuleLearner
    ) -> Conflicts:
        """Learn until no candidate of the rules' conflicts fails."""
        studied = not self.rules.ids and self.study(readings, learner)
        for _ in range(50 if self.small else 3):  # failed checks, before giving up
            budget.check()
            conflicts = self.rules.conflicts(readings)
            known = self.rules.cover(conflicts, asked)
            candidates = known[1] if known else hitting_sets(conflicts, asked)
            wrong = self.compiled.failing(readings, candidates, budget)
            if wrong is None:
                return conflicts
            if studied or not (studied := self.study(readings, learner)):
                self._refute(readings, wrong, budget, learner)
        raise OutOfBudget

    def study(self, readings: Readings, learner: RuleLearner) -> bool:
        """Learn every derivation, as EBL-Propagate does. False if the device is too large."""
        if self.small:
            propagation = Propagation(self.circuit, readings)
            learner.learn_predictions(propagation)
            learner.learn_conflicts(propagation, readings)
        return self.small

    def _refute(
        self, readings: Readings, wrong: Candidate, budget: Budget, learner: RuleLearner
    ) -> None:
        propagation = Propagation(self.circuit, readings, mask_of(wrong), single=True)
        if propagation.conflicts:
            learner.learn_conflicts(propagation, readings)
        else:
            conflict = self.compiled.suspension.conflict(readings, wrong, budget)
            assert conflict is not None
            learner.learn_core(
                conflict, self.compiled.suspension.needed(readings, conflict, budget)
            )

    def _learn(
        self, readings: Readings, conflict: int, budget: Budget, learner: RuleLearner
    ) -> None:
        """Learn a rule that finds this conflict: from a derivation, if propagation has one."""

        def is_found() -> bool:
            return any(known & conflict == known for known in self.rules.conflicts(readings))

        budget.check()
        if not (is_found() or (self.study(readings, learner) and is_found())):
            learner.learn_core(
                conflict, self.compiled.suspension.needed(readings, conflict, budget)
            )

    def _proposal(
        self, conflicts: Conflicts, asked: Asked, budget: Budget, learner: RuleLearner
    ) -> tuple[Answer, list[str]]:
        """The candidates of these conflicts, and the rules that gave them."""
        hits = list(conflicts.values())
        if known := self.rules.cover(conflicts, asked):
            hits.append(known[0])
            candidates = known[1]
        else:
            candidates = hitting_sets(conflicts, asked)
            learner.learn_cover(conflicts, asked, candidates)
        answer = within(candidates, budget)
        answer.route = "checked rules"
        return answer, hits

    def _absorbed(self, outcome: Outcome) -> Outcome:
        self.memory.absorb(outcome.lesson)
        if outcome.lesson.forgotten:
            self._load_rules()
        return outcome

    def _load_rules(self) -> None:
        kept = self.memory.rules
        if self.rules.ids != kept.keys():
            if not self.rules.ids <= kept.keys():
                self.rules = CompiledRules(self.circuit)
            for id, entry in kept.items():
                self.rules.add(id, entry.rule)
