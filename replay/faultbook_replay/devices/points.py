"""A device's measuring points, and a diagnosis of them, in the plant's words."""

from collections.abc import Collection, Iterator
from itertools import islice, starmap, zip_longest

from pydantic import Field

from faultbook_engines.devices.circuit import Circuit
from faultbook_engines.devices.dangers import MOVING, warnings_of
from faultbook_engines.devices.faults import ranges_of, value_name
from faultbook_engines.devices.readings import Instruments, value_of
from faultbook_replay.devices.failures import causes_of
from faultbook_replay.devices.forecasts import MOST_SUSPECTS
from faultbook_replay.devices.projection import KnownDevice
from faultbook_replay.model.model import Model
from faultbook_schemas.device import Net
from faultbook_schemas.events.device import DeviceDiagnosed
from faultbook_schemas.events.session import Suspect
from faultbook_schemas.knowledge import Limits
from faultbook_schemas.numerals import plain
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import Frozen

Given = str | int | float
"""A reading as it is recorded: a value's name, a whole number, or an analogue amount."""


class Point(Frozen):
    """A net as somebody who measures it needs to know it."""

    name: str
    tag: str | None
    description: str | None
    values: tuple[str, ...] = Field(description="Empty for a whole number")
    ranges: str | None = Field(description="Where it takes a number: what each number means")
    unit: str | None
    warning: str | None
    is_input: bool
    usually_read: bool

    @property
    def label(self) -> str:
        return f"{self.name} ({self.tag})" if self.tag else self.name


class ShownReading(Frozen):
    net: str
    tag: str | None
    description: str | None
    value: str = Field(description="With its unit, and the range that it lies in")
    wrong: bool = Field(description="It is out of range, or not an input's normal value")


class NamedSuspect(Suspect):
    causes: tuple[str, ...] = Field(description="Those of the model that its components stand for")
    ruled_out: bool


class ShownDiagnosis(Frozen):
    device: str
    position: int
    observations: tuple[tuple[ShownReading, ...], ...] = Field(description="The latest last")
    findings: tuple[str, ...]
    suspects: tuple[NamedSuspect, ...] = Field(description="Empty if the readings are healthy")
    parts: dict[str, float] = Field(description="The likeliest to be broken, unless ruled out")
    healthy: bool
    complete: bool


def points_of(circuit: Circuit) -> dict[str, Point]:
    """By name: every net that can be read. An input that is set by hand warns of what may move."""
    warnings = warnings_of(circuit)
    return {
        net.name: Point(
            name=net.name,
            tag=net.tag,
            description=net.description or _source(circuit, number),
            values=() if net.span else net.values or ("off", "on"),
            ranges=f"{net.span[0]} to {net.span[1]}" if net.span else ranges_of(net) or None,
            unit=net.unit,
            warning=warnings.get(number) or (MOVING if net.settable else None),
            is_input=number not in circuit.driver,
            usually_read=number in circuit.usually_read,
        )
        for number, net in enumerate(circuit.nets)
        if net.measurable
    }


def _source(circuit: Circuit, net: int) -> str | None:
    """Where a net is, for one that its file does not describe."""
    if net not in circuit.driver or circuit.nets[net].tag:
        return None
    part = circuit.device.components[circuit.driver[net]]
    return f"{'An' if part.outputs[1:] else 'The'} output of {part.name}"


def net_named(circuit: Circuit, name: str) -> Net:
    """A net by its name or its tag."""
    if name in circuit.net_number:
        return circuit.nets[circuit.net_number[name]]
    names = Instruments(circuit).names
    if (number := names.get(name)) is None:
        raise Refusal(f"{name[:100]!r} is no net or tag of this device; {names.hint(name)}.")
    return circuit.nets[number]


def observations_of(circuit: Circuit, diagnosed: DeviceDiagnosed) -> Iterator[dict[str, Given]]:
    """What was diagnosed, with analogue readings as their numbers where these are known.

    A reading that makes no sense any more, after a new design was imported, is left out.
    """
    instruments = Instruments(circuit)
    for recorded, amounts in zip_longest(diagnosed.observations, diagnosed.amounts):
        seen: dict[str, Given] = {**recorded, **(amounts or {})}
        ignored = instruments.take(seen, strict=False).ignored
        yield {net: seen[net] for net in seen if net in circuit.net_number and net not in ignored}


def typed_reading(net: Net, text: str, by_hand: bool = True) -> str | float:
    """An analogue net's number, read as a test's is: with a comma or its unit. Else the text."""
    if not (edges := sorted({edge for band in net.bands for edge in band if edge is not None})):
        return text
    scale = Limits(low=edges[0], high=edges[-1] if edges[1:] else None, unit=net.unit)
    number = scale.read(text, by_hand)
    return text if number is None else number


def reading_words(net: Net, given: Given) -> str:
    value = value_of(net, given)
    name = "out of range" if value is None else value_name(net, value)
    if net.span:
        return f"{name} {net.unit or ''}".strip()
    if not net.bands or given == name:
        return name
    return " ".join(filter(None, (plain(float(given)), net.unit, f"({name})")))


class Wording:
    """Puts the diagnoses of one device into the words of its file and of the model."""

    def __init__(self, device: KnownDevice, model: Model) -> None:
        self.circuit, self.causes = Circuit(device.design), causes_of(device, model)

    def of(
        self, diagnosed: DeviceDiagnosed, position: int, ruled_out: Collection[str] = ()
    ) -> ShownDiagnosis:
        gone = {part for part, cause in self.causes.items() if cause.id in ruled_out}
        parts = ((p, each.probability) for p, each in diagnosed.suspects.items() if p not in gone)
        return ShownDiagnosis(
            device=diagnosed.device,
            position=position,
            observations=tuple(
                tuple(starmap(self._reading, seen.items()))
                for seen in observations_of(self.circuit, diagnosed)
            ),
            findings=tuple(finding.text for finding in diagnosed.findings),
            suspects=tuple(self._named(s, ruled_out) for s in diagnosed.leading if s.components),
            parts=dict(islice(parts, MOST_SUSPECTS)),
            healthy=any(not suspect.components for suspect in diagnosed.leading),
            complete=diagnosed.complete,
        )

    def _reading(self, name: str, given: Given) -> ShownReading:
        net = self.circuit.nets[self.circuit.net_number[name]]
        value = value_of(net, given)
        return ShownReading(
            net=name,
            tag=net.tag,
            description=net.description,
            value=reading_words(net, given),
            wrong=value is None or net.normal not in (None, value),
        )

    def _named(self, suspect: Suspect, ruled_out: Collection[str]) -> NamedSuspect:
        own = [self.causes.get(part) for part in suspect.components]
        return NamedSuspect(
            causes=tuple(dict.fromkeys(cause.name for cause in own if cause)),
            ruled_out=all(cause and cause.id in ruled_out for cause in own),
            **dict(suspect),
        )
