"""Every recorded diagnosis derived again, for an auditor.

A complete answer must equal the model's. One that rules gave alone must follow from the rules that
it names. One that ran out of budget must hold only true candidates.
"""

from collections.abc import Callable, Iterator, Sequence
from math import isclose
from typing import Literal

from faultbook_engines.devices.budget import Budget, OutOfBudget
from faultbook_engines.devices.circuit import Candidate, Circuit, mask_of
from faultbook_engines.devices.compiled import CompiledCircuit
from faultbook_engines.devices.hitting_sets import hitting_sets
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.ranking import rank
from faultbook_engines.devices.readings import Instruments
from faultbook_engines.devices.rules import CompiledRules
from faultbook_engines.devices.strategies import from_the_model
from faultbook_engines.devices.together import Together
from faultbook_replay.devices.record import digest_of, leading_of
from faultbook_replay.history import History
from faultbook_schemas.device import Device
from faultbook_schemas.events.device import DeviceDiagnosed, DeviceFact, DeviceImported, Taught
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.rules import Rule
from faultbook_schemas.values import Frozen


class Rederived(Frozen):
    position: int
    device: str
    verdict: Literal["same", "differs", "undecided"]
    difference: str | None = None


def rederive(history: History, new_budget: Callable[[], Budget]) -> Iterator[Rederived]:
    """One result for each diagnosis, in log order. `undecided` is where the budget ran out."""
    versions: dict[str | None, _Version] = {}
    for event in history.events(DeviceFact):
        fact = event.data
        if isinstance(fact, DeviceImported):
            kept = versions[event.subject].rules if fact.revision else {}
            versions[event.subject] = _Version(fact.design, kept)
        elif isinstance(fact, Taught) and fact.lesson:
            versions[event.subject].rules |= fact.lesson.learned
        if isinstance(fact, DeviceDiagnosed):
            result = Rederived(position=event.position, device=fact.device, verdict="same")
            try:
                difference = versions[event.subject].difference(fact, new_budget())
            except (Refusal, KeyError):
                difference = "it names something that the device does not have"
            except OutOfBudget:
                difference, result = None, result.model_copy(update={"verdict": "undecided"})
            if difference:
                result = result.model_copy(update={"verdict": "differs", "difference": difference})
            yield result


class _Version:
    def __init__(self, design: Device, rules: dict[str, Rule]) -> None:
        self.rules = rules
        self._circuit = Circuit(design)
        self._compiled = CompiledCircuit(self._circuit)
        self._instruments = Instruments(self._circuit)

    def difference(self, recorded: DeviceDiagnosed, budget: Budget) -> str | None:
        observations = self._instruments.observe(recorded.observations)
        if recorded.route == "rules":
            hits = recorded.lesson.hits if recorded.lesson else ()
            fired = CompiledRules(self._circuit, ((id, self.rules[id]) for id in hits))
            found = hitting_sets(fired.conflicts(observations[0].readings), recorded.asked)
            return self._compare(recorded, observations, found, budget)
        if not recorded.complete:
            return self._false_candidate(recorded, observations, budget)
        room = Budget(budget.expired, max(budget.candidates, recorded.count))
        answer = from_the_model(self._compiled, observations, recorded.asked, room)
        if not answer.complete and len(answer.candidates) < room.candidates:
            raise OutOfBudget
        return self._compare(recorded, observations, answer.candidates, budget)

    def _compare(
        self,
        recorded: DeviceDiagnosed,
        observations: Sequence[Observation],
        found: list[Candidate],
        budget: Budget,
    ) -> str | None:
        if len(found) != recorded.count:
            return f"it has {recorded.count} candidates, and there are {len(found)}"
        if digest_of(found) != recorded.digest:
            return "its candidates are not the right ones"
        stated = {name: suspect.prior_odds for name, suspect in recorded.suspects.items()}
        odds = [stated.get(part.name, 1.0) for part in self._circuit.parts]
        if not recorded.weighed:
            return None
        ranking = rank(self._circuit, observations, found, odds, budget)
        if not ranking.complete:
            raise OutOfBudget
        leading = leading_of(self._circuit, ranking.explanations)
        agree = len(leading) == len(recorded.leading) and all(
            one.text == other.text and isclose(one.probability, other.probability)
            for one, other in zip(leading, recorded.leading, strict=True)
        )
        return None if agree else "its leading candidates are not the likeliest"

    def _false_candidate(
        self, recorded: DeviceDiagnosed, observations: Sequence[Observation], budget: Budget
    ) -> str | None:
        together = Together(self._compiled, observations, budget)
        for suspect in recorded.leading:
            broken = mask_of(self._circuit.candidate(suspect.components))
            if together.missed_by(broken):
                return f"{{{', '.join(suspect.components)}}} does not explain the readings"
        return None
