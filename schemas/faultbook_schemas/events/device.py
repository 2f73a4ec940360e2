"""Devices, their diagnoses and what these teach. The subject of each event is the device."""

from pydantic import Field

from faultbook_schemas.device import Device
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.session import Forecast, Measurement, Suspect
from faultbook_schemas.rules import Asked, Lesson, Route, Strategy
from faultbook_schemas.values import Frozen, Name, name_key


class DeviceFact(Fact):
    device: Name


class DeviceImported(DeviceFact, type="device.imported.v1"):
    """A device, or a new version of it, was imported.

    Its rule cache starts empty, and the event's position is its version, unless it is a revision.
    """

    design: Device
    revision: bool = Field(
        False, description="The same parts are wired as before, so the version and its rules stay"
    )


class StrategyChosen(DeviceFact, type="device.strategy-chosen.v1"):
    """A strategy was chosen for diagnosing the device. The error count starts again."""

    strategy: Strategy


class Taught(DeviceFact):
    version: int
    lesson: Lesson | None = None


class RulesCompiled(Taught, type="device.rules-compiled.v1"):
    """STATIC learned some of its p-rules in advance."""

    proven: bool = Field(
        description="With these the rules are complete, if the usual nets are read"
    )


class Suspicion(Frozen):
    probability: float = Field(description="That the component is broken, given the readings")
    prior_odds: float


class Finding(Frozen):
    """A reading that is wrong in itself: in none of its ranges, or not an input's normal value."""

    net: str
    text: str


class DeviceDiagnosed(Taught, type="device.diagnosed.v1"):
    """Readings were diagnosed. Only the leading candidates are kept; the rest can be derived."""

    readings: dict[str, str | int] = Field(
        description="By net, with analogue ones as their range, or as the number if it is in none"
    )
    earlier: tuple[dict[str, str | int], ...] = Field(
        (), description="Other observations of the same fault, in order"
    )
    amounts: tuple[dict[str, float], ...] = Field(
        (), description="For each observation, the latest last: the numbers of analogue readings"
    )
    findings: tuple[Finding, ...] = ()
    ignored: dict[str, str] = Field({}, description="Readings that were of no use, and why")
    report: int | None = Field(None, description="The position of the down that carried them")
    asked: Asked
    route: Route = Field(description="`rules` is an answer that was not checked")
    complete: bool
    complete_below: int | None = Field(
        None, description="If incomplete: no smaller candidate is missing"
    )
    count: int
    digest: str = Field(description="Of all the candidates, whatever their order")
    leading: tuple[Suspect, ...]
    suspects: dict[str, Suspicion] = Field(description="Each component of any candidate")
    weighed: bool = Field(True, description="False if the search for the ways was cut short")
    measure_next: Measurement | None = None
    other_moves: tuple[Measurement, ...] = Field((), description="The next best, in order")
    forecasts: tuple[Forecast, ...] = Field((), description="For a session; by component")
    to_check: bool = Field(False, description="It is in the sample that the model goes over")

    @property
    def observations(self) -> list[dict[str, str | int]]:
        return [*self.earlier, self.readings]


class DiagnosisChecked(Taught, type="device.diagnosis-checked.v1"):
    """An answer that rules alone had given was checked against the device's model."""

    diagnosis: int = Field(description="The position of the diagnosis")
    wrong: bool = Field(description="The exact candidates differ, or in release 0.1 came too late")
    undecided: bool = Field(False, description="The check ran out of time, and does not count")


def device_subject(device: str) -> str:
    return f"device/{name_key(device)}"
