"""Every recorded diagnosis derived again, for an auditor.

A complete answer must equal the model's. One that rules gave alone must follow from the rules that
it names. One that ran out of budget must hold only true candidates.
"""

from collections.abc import Callable, Iterator
from math import isclose
from typing import Literal

from faultbook_engines.devices.budget import Budget, OutOfBudget
from faultbook_engines.devices.circuit import Candidate, Circuit, Readings
from faultbook_engines.devices.compiled import CompiledCircuit
from faultbook_engines.devices.hitting_sets import hitting_sets
from faultbook_engines.devices.ranking import ranked
from faultbook_engines.devices.readings import Instruments
from faultbook_engines.devices.rules import CompiledRules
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
            versions[event.subject] = _Version(fact.design)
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
    def __init__(self, design: Device) -> None:
        self.rules: dict[str, Rule] = {}
        self._circuit = Circuit(design)
        self._compiled = CompiledCircuit(self._circuit)
        self._instruments = Instruments(self._circuit)

    def difference(self, recorded: DeviceDiagnosed, budget: Budget) -> str | None:
        readings = self._instruments.take(recorded.readings).readings
        if recorded.route == "rules":
            hits = recorded.lesson.hits if recorded.lesson else ()
            fired = CompiledRules(self._circuit, ((id, self.rules[id]) for id in hits))
            found = hitting_sets(fired.conflicts(readings), recorded.asked)
            return self._compare(recorded, found)
        if not recorded.complete:
            return self._false_candidate(recorded, readings, budget)
        room = Budget(budget.expired, max(budget.candidates, recorded.count))
        answer = self._compiled.diagnose(readings, recorded.asked, room)
        if not answer.complete and len(answer.candidates) < room.candidates:
            raise OutOfBudget
        return self._compare(recorded, answer.candidates)

    def _compare(self, recorded: DeviceDiagnosed, found: list[Candidate]) -> str | None:
        if len(found) != recorded.count:
            return f"it has {recorded.count} candidates, and there are {len(found)}"
        if digest_of(found) != recorded.digest:
            return "its candidates are not the right ones"
        odds = {name: suspect.prior_odds for name, suspect in recorded.suspects.items()}
        ranking = ranked(found, [odds.get(part.name, 1.0) for part in self._circuit.parts])
        leading = leading_of(self._circuit, ranking)
        agree = len(leading) == len(recorded.leading) and all(
            one.components == other.components and isclose(one.probability, other.probability)
            for one, other in zip(leading, recorded.leading, strict=True)
        )
        return None if agree else "its leading candidates are not the likeliest"

    def _false_candidate(
        self, recorded: DeviceDiagnosed, readings: Readings, budget: Budget
    ) -> str | None:
        for suspect in recorded.leading:
            candidate = self._circuit.candidate(suspect.components)
            if not self._compiled.suspension.consistent(readings, candidate, budget):
                return f"{{{', '.join(suspect.components)}}} does not explain the readings"
        return None
