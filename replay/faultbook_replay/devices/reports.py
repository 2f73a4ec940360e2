"""What people ask about a device: how it stands, what it has learned and what it has answered."""

from pydantic import Field

from faultbook_engines.devices.circuit import Circuit
from faultbook_engines.devices.memory import is_p_rule
from faultbook_engines.devices.readings import expected
from faultbook_engines.devices.wording import in_words
from faultbook_replay.devices.failures import cause_names, causes_of, confirmed_failures
from faultbook_replay.devices.points import Point, points_of
from faultbook_replay.devices.projection import Devices, KnownDevice, UncoveredRepair
from faultbook_replay.history import History
from faultbook_schemas.rules import Rule
from faultbook_schemas.values import Frozen


class DeviceStatus(Frozen):
    name: str
    version: int
    components: int
    strategy: str
    diagnoses: int
    problems: int = Field(description="Checked diagnoses since the strategy was chosen")
    errors: int
    learning: bool = Field(description="False while EBL(p) lets its rules answer alone")
    proven: bool = Field(description="STATIC's rules need no check")
    awaiting_check: int
    uncovered_repairs: tuple[UncoveredRepair, ...]


class RuleLine(Frozen):
    id: str
    text: str
    taught_by: int = Field(description="The position of the diagnosis, check or compilation")
    hits: int = Field(description="The later diagnoses that it supplied a conflict or an answer to")
    rule: Rule


class RuleReport(Frozen):
    device: DeviceStatus
    position: int
    p_rules: tuple[RuleLine, ...]
    d_rules: tuple[RuleLine, ...]


class ComponentLine(Frozen):
    name: str
    part: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    cause: str
    ways: dict[str, float] = Field(description="Its known ways to fail, each with its share")
    failures: float


class NetLine(Frozen):
    name: str
    tag: str | None
    unit: str | None
    takes: str


class DeviceSheet(Frozen):
    device: DeviceStatus
    description: str | None
    components: tuple[ComponentLine, ...]
    usually_read: tuple[NetLine, ...]
    points: tuple[Point, ...] = Field(description="Every net that can be read")


def device_list(history: History) -> list[DeviceStatus]:
    return [status_of(device) for device in history.fold(Devices)]


def status_of(device: KnownDevice) -> DeviceStatus:
    memory = device.memory
    return DeviceStatus(
        name=device.name,
        version=device.version,
        components=len(device.design.components),
        strategy=str(memory.strategy),
        diagnoses=device.diagnoses,
        problems=memory.problems,
        errors=memory.errors,
        learning=memory.strategy.name == "ebl" and memory.learning,
        proven=memory.proven,
        awaiting_check=len(device.unchecked),
        uncovered_repairs=device.uncovered,
    )


def rule_report(history: History, name: str) -> RuleReport:
    """The cache, with the most used rules first."""
    device = history.fold(Devices).require(name)
    circuit = Circuit(device.design)
    lines = [
        RuleLine(id=id, text=in_words(circuit, rule), taught_by=taught_by, hits=hits, rule=rule)
        for id, (rule, taught_by, hits, _) in device.memory.rules.items()
    ]
    lines.sort(key=lambda line: -line.hits)
    return RuleReport(
        device=status_of(device),
        position=history.position,
        p_rules=tuple(line for line in lines if is_p_rule(line.rule)),
        d_rules=tuple(line for line in lines if not is_p_rule(line.rule)),
    )


def device_sheet(history: History, name: str) -> DeviceSheet:
    device = history.fold(Devices).require(name)
    circuit, failed = Circuit(device.design), confirmed_failures(history, device)
    today = {part: cause.name for part, cause in causes_of(device, history.model).items()}
    causes = cause_names(device) | today
    nets = (circuit.nets[number] for number in sorted(circuit.usually_read))
    return DeviceSheet(
        device=status_of(device),
        description=device.design.description,
        components=tuple(
            ComponentLine(
                **dict(c),
                cause=causes[c.name],
                ways={way.name: way.share for way in circuit.ways.get(number, ())},
                failures=failed.get(c.name, 0),
            )
            for number, c in enumerate(device.design.components)
        ),
        usually_read=tuple(
            NetLine(name=net.name, tag=net.tag, unit=net.unit, takes=expected(net)) for net in nets
        ),
        points=tuple(points_of(circuit).values()),
    )
