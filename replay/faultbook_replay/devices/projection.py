"""The devices of an equipment type, each with its rule cache, and the repairs that bear on them."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import NamedTuple, Self

from faultbook_engines.devices.memory import RELEARNING, Memory
from faultbook_engines.devices.revisions import normal_values
from faultbook_replay.projection import Projection
from faultbook_schemas.device import Device
from faultbook_schemas.events import device as facts
from faultbook_schemas.events.envelope import AnyEvent
from faultbook_schemas.events.session import (
    RepairConfirmed,
    RepairWithdrawn,
    StepUndone,
    SuspectsNoted,
)
from faultbook_schemas.refusal import NotFound
from faultbook_schemas.values import Frozen, name_key

RECENT = 200
"""How many sessions with suspects, and how many uncovered repairs, a device remembers."""

ISOLATED = 0.9
"""The probability from which the readings have singled out a component."""


class Cleared(NamedTuple):
    """The device's causes that a session's diagnosis had in no candidate."""

    diagnosis: int
    causes: tuple[str, ...]
    noted: int
    isolated: tuple[str, ...] = ()
    """The components that it singled out from others with the same cause."""


class Isolated(NamedTuple):
    """A cause was repaired in a session whose readings had singled out this component."""

    repair: int
    cause: str
    component: str


class UncoveredRepair(Frozen):
    repair: int
    session: str
    diagnosis: int
    causes: tuple[str, ...]


@dataclass
class KnownDevice:
    name: str
    version: int
    design: Device
    digest: str
    memory: Memory
    diagnoses: int = 0
    unchecked: tuple[int, ...] = ()
    """The diagnoses that are waiting for their check."""
    sessions: dict[str, tuple[Cleared, ...]] = field(default_factory=dict)
    """The last one stands. An undo may bring back one before it."""
    uncovered: tuple[UncoveredRepair, ...] = ()
    isolated: tuple[Isolated, ...] = ()

    def __copy__(self) -> Self:
        return replace(self, memory=copy(self.memory), sessions=dict(self.sessions))

    def take(self, fact: facts.DeviceFact, position: int) -> None:
        if isinstance(fact, facts.Taught) and fact.lesson:
            self.memory.absorb(fact.lesson, position)
        match fact:
            case facts.StrategyChosen(strategy=strategy):
                self.memory.choose(strategy)
                self.unchecked = ()
            case facts.RulesCompiled(proven=proven):
                self.memory.proven = proven
            case facts.DeviceDiagnosed(route=route, to_check=to_check):
                self.diagnoses += 1
                self.memory.count_answer(checked=route != "rules")
                self.unchecked += (position,) * to_check
            case facts.DiagnosisChecked(diagnosis=diagnosis, wrong=wrong, undecided=undecided):
                if not undecided:
                    self.memory.count_check(wrong)
                self.unchecked = tuple(at for at in self.unchecked if at != diagnosis)

    def revise(self, design: Device, digest: str) -> None:
        if normal_values(design) != normal_values(self.design):
            # The rules are still true, but there are conflicts now that they could not have met.
            self.memory.proven, self.unchecked = False, ()
        self.design, self.digest = design, digest

    def note(self, session: str, noted: SuspectsNoted, position: int) -> None:
        causes = {f.component: name_key(f.cause) for f in self.design.failures if f.cause}
        sharing, sure = Counter(causes.values()), []
        for suspect in (suspect for suspect in noted.suspects if suspect.probability >= ISOLATED):
            sure += [part for part in suspect.components if sharing[causes.get(part, "")] > 1]
        cleared = Cleared(noted.diagnosis, noted.cleared, position, tuple(sure))
        self.sessions[session] = (*self.sessions.get(session, ()), cleared)
        if len(self.sessions) > RECENT:
            del self.sessions[next(iter(self.sessions))]

    def undo(self, session: str, positions: tuple[int, ...]) -> None:
        if own := self.sessions.get(session):
            self.sessions[session] = tuple(each for each in own if each.noted not in positions)

    def compare(self, session: str, repair: RepairConfirmed, position: int) -> None:
        """Note which component a repair was of, or that no candidate covered it."""
        diagnosis, cleared, _, sure = (self.sessions.get(session) or [Cleared(0, (), 0)])[-1]
        fixed = (fix.cause for fix in repair.case.fixes)
        self.isolated += tuple(Isolated(position, cause, part) for cause in fixed for part in sure)
        if missed := tuple(fix.name for fix in repair.case.fixes if fix.cause in cleared):
            found = UncoveredRepair(
                repair=position, session=session, diagnosis=diagnosis, causes=missed
            )
            self.uncovered = (*self.uncovered, found)[-RECENT:]
            self.memory.relearning = RELEARNING


@dataclass
class Devices(Projection):
    VERSION = 5
    FOLDS = (facts.DeviceFact, SuspectsNoted, StepUndone, RepairConfirmed, RepairWithdrawn)

    devices: dict[str, KnownDevice] = field(default_factory=dict)

    def __iter__(self) -> Iterator[KnownDevice]:
        return iter(self.devices.values())

    def fork(self) -> Self:
        return type(self)({key: copy(device) for key, device in self.devices.items()})

    def find(self, name: str) -> KnownDevice | None:
        return self.devices.get(name_key(name))

    def require(self, name: str) -> KnownDevice:
        if device := self.find(name):
            return device
        known = ", ".join([device.name for device in self][:10])
        way_out = f"there is {known}" if known else "none had been imported by then"
        raise NotFound(f"There is no device {name!r}; {way_out}.")

    def apply(self, event: AnyEvent) -> None:
        match event.data:
            case facts.DeviceImported() as imported:
                self._replace(imported, event.position)
            case facts.DeviceFact() as fact:
                self.require(fact.device).take(fact, event.position)
            case SuspectsNoted() as noted if device := self.find(noted.device):
                device.note(event.session or "", noted, event.position)
            case StepUndone(positions=positions):
                for device in self:
                    device.undo(event.session or "", positions)
            case RepairConfirmed() as repair:
                for device in self:
                    device.compare(event.session or "", repair, event.position)
            case RepairWithdrawn(repair=position):
                for device in self:
                    device.uncovered = tuple(u for u in device.uncovered if u.repair != position)
                    device.isolated = tuple(i for i in device.isolated if i.repair != position)

    def _replace(self, imported: facts.DeviceImported, version: int) -> None:
        digest = sha256(imported.design.model_dump_json().encode()).hexdigest()
        if imported.revision:
            self.require(imported.device).revise(imported.design, digest)
            return
        device = KnownDevice(imported.device, version, imported.design, digest, Memory())
        if former := self.find(imported.device):
            device.memory.choose(former.memory.strategy)
            device.sessions, device.uncovered = former.sessions, former.uncovered
            device.isolated = former.isolated
        self.devices[name_key(imported.device)] = device
