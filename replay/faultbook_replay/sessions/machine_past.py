"""What a machine's own repairs say about its next breakdown."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import pairwise

from faultbook_engines.bayes.machines import not_held_factor, own_factors
from faultbook_replay.alarms.snapshot import snapshot_of
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_replay.model.ranking import Rankings, rank
from faultbook_replay.projection import Projection
from faultbook_schemas.events.envelope import AnyEvent
from faultbook_schemas.events.equipment import MachineAdded, MachineEdited
from faultbook_schemas.events.session import Fix, PastNoted, RepairConfirmed, RepairWithdrawn

KEPT = 50
"""How many of a machine's latest repairs count. Older ones may be of parts that are gone."""
CAME_BACK = timedelta(days=7)
"""Within this time of a repair, the same symptom is that fault coming back."""
NOT_HELD = timedelta(days=1)
"""Within this time, the repair did not hold."""
IN_A_ROW = 3
"""How many of the latest repairs can be said not to have held."""
NOTABLE = 0.01
"""How far from 1 a factor must be to be recorded."""


@dataclass(frozen=True, slots=True)
class Repair:
    position: int
    session: str
    time: datetime
    symptom: str
    fixes: tuple[Fix, ...]
    reports: tuple[int, ...]
    """The downs that brought its alarms and tags."""
    withdrawn: bool = False
    """It teaches nothing then, but the fault can still come back."""


@dataclass
class RecentRepairs(Projection):
    """Each machine's latest repairs. Ids are as recorded, before any merge."""

    VERSION = 2
    FOLDS = (MachineAdded, MachineEdited, RepairConfirmed, RepairWithdrawn)

    of_machine: dict[str, tuple[Repair, ...]] = field(default_factory=dict)
    machine_named: dict[str, str] = field(default_factory=dict)
    """A repair gives its machine by the name that it had then."""

    def apply(self, event: AnyEvent) -> None:
        match event.data:
            case MachineAdded(machine=entry) | MachineEdited(machine=entry):
                if not entry.merged_into:
                    self.machine_named[entry.name] = entry.id
            case RepairConfirmed(case=case, machine=name):
                said = case.symptom, case.fixes, case.heard.reports if case.heard else ()
                new = Repair(event.position, event.session or "", event.time, *said)
                id = self.machine_named.get(name, name)
                others = (r for r in self.of_machine.get(id, ()) if r.session != new.session)
                self.of_machine[id] = (*others, new)[-KEPT:]
            case RepairWithdrawn(repair=position):
                for id, repairs in self.of_machine.items():
                    self.of_machine[id] = tuple(
                        replace(r, withdrawn=True) if r.position == position else r for r in repairs
                    )


def machine_past(
    history: History, machine: str, symptom: str | None, reports: tuple[int, ...] = ()
) -> PastNoted:
    """What a machine's past says about a breakdown now with this symptom. Both are ids.

    `reports` are the downs in which its controller spoke.
    """
    model, every = history.model, _by_machine(history)
    alike = [r for r in every.get(machine, ()) if model.tests.today(r.symptom) == symptom]
    returned = [r for r in alike if history.now - r.time <= CAME_BACK]
    if returned and model.tests[symptom or ""].signal:
        returned = [r for r in returned[-IN_A_ROW:] if _alarms_alike(history, r.reports, reports)]
    not_held = [r for r in returned[-IN_A_ROW:] if history.now - r.time <= NOT_HELD]
    noted = PastNoted(
        returned=returned[-1].session if returned else None,
        not_held=tuple(fix for repair in not_held for fix in repair.fixes),
    )
    if machine not in every or not model.tells_machines_apart:
        return noted
    fleet = {id: [r for r in repairs if not r.withdrawn] for id, repairs in every.items()}
    odds = _own_odds(model, fleet, machine, [r for r in not_held if not r.withdrawn])
    notable = {cause: round(f, 4) for cause, f in odds.items() if abs(f - 1) > NOTABLE}
    # Trying one fix again and again is no evidence that trying it again works.
    earlier = fleet | {machine: [r for r in fleet[machine] if r not in not_held[1:]]}
    doubt = round(not_held_factor(_returns(model, earlier)), 4) if not_held else 1.0
    return noted.model_copy(update={"odds": notable, "doubt": doubt})


def last_repair(history: History, machine: str) -> int:
    """The position at which a machine's latest repair was confirmed, or 0."""
    own = history.fold(RecentRepairs).of_machine.get(machine, ())
    return max(own, key=lambda repair: (repair.time, repair.position)).position if own else 0


def rank_for(
    history: History, observed: Iterable[tuple[str, str | float]], machine: str | None
) -> Rankings:
    """The rankings with the odds of the machine of this name, or without one the fleet's."""
    if machine is None:
        return rank(history.model, observed)
    id = history.equipment.machines.require(machine).id
    return rank(history.model, observed, lambda symptom: machine_past(history, id, symptom).odds)


def _alarms_alike(history: History, earlier: tuple[int, ...], now: tuple[int, ...]) -> bool:
    """Whether two stops share most of their alarms. Without a symptom, nothing else says so."""
    one, other = (set(snapshot_of(history, reports).alarms or ()) for reports in (earlier, now))
    return 2 * len(one & other) > len(one | other)


def _by_machine(history: History) -> dict[str, list[Repair]]:
    """Each machine's repairs, under today's ids, oldest first."""
    fleet: dict[str, list[Repair]] = {}
    for id, repairs in history.fold(RecentRepairs).of_machine.items():
        fleet.setdefault(history.equipment.machines.today(id), []).extend(repairs)
    return {id: sorted(repairs, key=lambda repair: repair.time) for id, repairs in fleet.items()}


def _own_odds(
    model: Model, fleet: Mapping[str, list[Repair]], machine: str, not_held: list[Repair]
) -> dict[str, float]:
    priors = {cause: prior for cause, prior in model.network.priors.items() if prior}

    def causes(*repairs: Repair) -> Counter[str]:
        found = (model.causes.today(fix.cause) for repair in repairs for fix in repair.fixes)
        return Counter(filter(priors.__contains__, found))

    doubt = not_held_factor(_returns(model, fleet)) if not_held else 1.0
    failed, total = causes(*not_held), sum(priors.values())
    own = {c: count - (1 - doubt) * failed[c] for c, count in causes(*fleet[machine]).items()}
    shares = {cause: prior / total for cause, prior in priors.items()}
    factors = own_factors(shares, [causes(*repairs) for repairs in fleet.values()], own)
    return {cause: factor * (doubt if failed[cause] else 1) for cause, factor in factors.items()}


def _returns(model: Model, fleet: Mapping[str, list[Repair]]) -> Iterator[tuple[float, bool]]:
    """For each repair that did not hold: its cause's usual chance, and whether it was so again."""
    network, cause_of, test_of = model.network, model.causes.today, model.tests.today
    weights = {(c, t): network.priors[c] * sum(s) for (c, t), s in network.strengths.items()}
    totals: dict[str, float] = {}
    for (_, test), weight in weights.items():
        totals[test] = totals.get(test, 0.0) + weight
    for repairs in fleet.values():
        for earlier, later in pairwise(repairs):
            symptom, cause = test_of(earlier.symptom), cause_of(earlier.fixes[0].cause)
            soon = later.time - earlier.time <= NOT_HELD and test_of(later.symptom) == symptom
            if soon and (weight := weights.get((cause, symptom), 0.0)):
                yield weight / totals[symptom], any(cause_of(f.cause) == cause for f in later.fixes)
