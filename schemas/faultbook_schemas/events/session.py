"""What happens in a troubleshooting session. The subject of each event is the session."""

from itertools import zip_longest
from typing import Literal

from pydantic import Field

from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.signals import Heard
from faultbook_schemas.values import Frozen, Name, Text


class Result(Frozen):
    test: str
    outcome: Name
    level: int = Field(ge=0, description="The outcome's place in the test's list; 0 is normal")
    reading: float | None = None


class EarlierFix(Frozen):
    """What fixed similar past cases, in their own words."""

    name: Text
    cases: int
    action: Text | None = Field(None, description="Where the name is a cause: what was done")


class SessionStarted(Fact, type="session.started.v1"):
    """Somebody began to troubleshoot a machine."""

    machine: str
    symptom: Result
    outage: int | None = Field(None, description="The outage that was known to be open, if any")
    fixed_before: tuple[EarlierFix, ...] = Field(
        (), description="What fixed similar cases and is no cause of the model, best first"
    )


class SessionResumed(Fact, type="session.resumed.v1"):
    """The event's actor took over the session."""


class CauseSelected(Fact, type="session.cause-selected.v1"):
    """The technician turned to a cause. A test that is added now is linked to it."""

    cause: str


class TestSelected(Fact, type="session.test-selected.v1"):
    """The technician turned to a test."""

    test: str


class TestObserved(Fact, type="session.test-observed.v1"):
    """A test was run. The result replaces any earlier one of that test."""

    result: Result


class TestSkipped(Fact, type="session.test-skipped.v1"):
    """A test cannot be run, so it leaves this session's advice."""

    test: str
    reason: Text | None = None


class ResultRetracted(Fact, type="session.result-retracted.v1"):
    """A test's result, or the word that it cannot be run, was taken back."""

    test: str


class PointsMeasured(Fact, type="session.points-measured.v1"):
    """Nets of a device were read. The diagnosis that follows is in the same commit."""

    device: str
    readings: dict[str, str] = Field(description="By net, as they are shown")
    taken_back: tuple[str, ...] = Field((), description="Nets whose reading no longer counts")
    changed: bool = Field(False, description="They belong to another observation than the last")

    @property
    def text(self) -> str:
        entries = self.readings | dict.fromkeys(self.taken_back, "taken back")
        return ", ".join(f"{net}: {value}" for net, value in entries.items())


class PointsSkipped(Fact, type="session.points-skipped.v1"):
    """Nets of a device cannot be read or changed, so they leave this session's advice."""

    device: str
    nets: tuple[str, ...]
    reason: Text | None = None


class RepairFailed(Fact, type="session.repair-failed.v1"):
    """A repair was tried and the fault remained."""

    cause: str
    remedy: Name | None = None


class CauseRuledOut(Fact, type="session.cause-ruled-out.v1"):
    """A cause was ruled out. The symptom and all later findings must be explained without it."""

    cause: str
    inferred: bool = Field(False, description="Its last remedy had just failed")


class StepUndone(Fact, type="session.step-undone.v1"):
    """A step was undone. The events at these positions no longer count in the session."""

    positions: tuple[int, ...]


class NoteLeft(Fact, type="session.note-left.v1"):
    """A note was left for whoever comes next."""

    text: Text


class Suspect(Frozen):
    """Components whose failure would explain a device's readings."""

    components: tuple[str, ...]
    probability: float
    ways: tuple[str, ...] = Field((), description="How each one has failed; empty where not known")

    @property
    def text(self) -> str:
        """As in "K1 welded + F1 blown"."""
        faults = zip_longest(self.components, self.ways, fillvalue="")
        return " + ".join(f"{component} {way}".strip() for component, way in faults)


class Measurement(Frozen):
    """A move that tells the suspects apart: read a net, perhaps after changing an input."""

    net: str
    tag: str | None = None
    information: float = Field(description="In bits")
    description: str | None = None
    minutes: float | None = None
    warning: str | None = Field(None, description="To be shown wherever the move is")
    setting: dict[str, str | int] = Field(
        {}, description="Inputs to change first. What is then read is a new observation"
    )
    observation: int | None = Field(
        None, description="An earlier observation, from 1, to bring about again and add this to"
    )

    @property
    def instruction(self) -> str:
        """What to do, without the point's description and warning."""
        point = self.net + (f" ({self.tag})" if self.tag else "")
        if self.setting:
            changes = " and ".join(f"{net} to {value}" for net, value in self.setting.items())
            return f"Set {changes}, then read {point}"
        if self.observation:
            return f"With the inputs as in observation {self.observation}, measure {point}"
        return f"Measure {point}"

    @property
    def advised(self) -> str:
        """The instruction as part of a sentence."""
        return self.instruction[0].lower() + self.instruction[1:]

    @property
    def text(self) -> str:
        """The instruction with the point's description, but without its warning."""
        return self.instruction + (f": {self.description.rstrip('.')}" if self.description else "")


class Forecast(Frozen):
    """A measurement, with the chance of each value that it may show."""

    move: Measurement
    values: tuple[str, ...]
    chances: dict[str, tuple[float, ...]] = Field(description="If that suspect is the fault")
    otherwise: tuple[float, ...] = Field(description="If any other is")


class SuspectsNoted(Fact, type="session.suspects-noted.v1"):
    """A diagnosis of a device's readings informs the session. It replaces one of that device."""

    device: str
    diagnosis: int = Field(description="The position of the diagnosis")
    suspects: tuple[Suspect, ...]
    likelihoods: dict[str, float] = Field(description="By cause: the factor on its prior odds")
    cleared: tuple[str, ...] = Field((), description="The device's causes that no candidate has")
    forecasts: tuple[Forecast, ...] = Field((), description="What to measure; by cause")


class AdviceShown(Fact, type="session.advice-shown.v1"):
    """Faultbook gave advice. It stands until the session's next advice."""

    as_of: int = Field(description="The position of the model and evidence behind it")
    causes: dict[str, float] = Field(description="The leading causes, with their probabilities")
    tests: dict[str, float] = Field(description="The leading tests, with their bits")
    something_else: float | None = None
    exact: bool = True
    next_test: str | None = None
    next_repair: str | None = None
    next_measurement: Measurement | None = None
    by_minutes: bool = False
    minutes_left: float | None = None
    conflict: tuple[str, ...] = Field((), description="Tests whose results cannot all be true")
    question: str | None = Field(None, description="A symptom to ask about before the next step")
    method: int = Field(1, description="The version of the rules that chose the next step")


class Fix(Frozen):
    cause: str
    name: Name = Field(description="The cause's name at the time, for readers without the model")
    remedy: Name | None = None


class PastNoted(Fact, type="session.past-noted.v1"):
    """The machine's own repairs inform the session."""

    odds: dict[str, float] = Field({}, description="By cause: the factor on the fleet's odds")
    returned: str | None = Field(None, description="The session whose fault has come back")
    not_held: tuple[Fix, ...] = Field((), description="The repairs that did not last a day")
    doubt: float = Field(1, gt=0, description="The chance that such a remedy holds next time")


class Case(Frozen):
    """All that a confirmed repair teaches, so that a model can be folded without its sessions."""

    fixes: tuple[Fix, ...] = Field(min_length=1)
    symptom: str
    results: dict[str, int] = Field(description="By test: the level seen; never the symptom's")
    novel: bool = Field(description="One of the causes was added in this session")
    symptom_level: int | None = Field(None, ge=1, description="Unknown in release 0.1")
    heard: Heard | None = Field(None, description="What the controller said; levels of signals")

    @property
    def causes(self) -> tuple[str, ...]:
        return tuple(fix.cause for fix in self.fixes)


class RepairConfirmed(Fact, type="session.repair-confirmed.v1"):
    """The causes were found and repaired. This ends the session."""

    case: Case
    machine: Name = Field(description="The machine's name at the time")
    ticket: str | None = Field(None, description="The sender's ticket for the outage")
    reason: Text | None = Field(None, description="Of a correction that had no repair to withdraw")


class RepairWithdrawn(Fact, type="session.repair-withdrawn.v1"):
    """A confirmed repair was wrong, and is unlearned. A corrected one may follow."""

    repair: int = Field(description="The position of the confirmation")
    case: Case
    reason: Text | None = None


class SessionClosed(Fact, type="session.closed.v1"):
    """The session ended without a repair. It teaches nothing."""

    reason: Literal["no fault found", "abandoned"]
