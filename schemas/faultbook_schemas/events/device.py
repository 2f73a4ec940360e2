"""Devices, their diagnoses and what these teach. The subject of each event is the device."""

from pydantic import Field

from faultbook_schemas.device import Device
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.session import Suspect
from faultbook_schemas.rules import Asked, Lesson, Route, Strategy
from faultbook_schemas.values import Frozen, Name, name_key


class DeviceFact(Fact):
    device: Name


class DeviceImported(DeviceFact, type="device.imported.v1"):
    """A device, or a new version of it, was imported.

    Its rule cache starts empty, and the event's position is its version.
    """

    design: Device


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


class Measurement(Frozen):
    net: str
    tag: str | None = None
    information: float = Field(description="In bits")


class DeviceDiagnosed(Taught, type="device.diagnosed.v1"):
    """Readings were diagnosed. Only the leading candidates are kept; the rest can be derived."""

    readings: dict[str, str | int] = Field(description="By net, with analogue ones as their range")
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
    measure_next: Measurement | None = None
    to_check: bool = Field(False, description="It is in the sample that the model goes over")


class DiagnosisChecked(Taught, type="device.diagnosis-checked.v1"):
    """An answer that rules alone had given was checked against the device's model."""

    diagnosis: int = Field(description="The position of the diagnosis")
    wrong: bool = Field(description="The exact candidates differ, or were not found in time")


def device_subject(device: str) -> str:
    return f"device/{name_key(device)}"
