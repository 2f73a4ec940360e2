"""What is really wrong with the simulated presses, which neither the crew nor Faultbook can see."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from random import Random
from typing import NamedTuple

import yaml

from faultbook.importers.devices.sources import read_device
from faultbook_schemas.knowledge import Limits, Remedy
from faultbook_schemas.model_file import TestEntry

FALSE_ALARMS = 0.02
PASSING_FAULTS = 0.05
RAISED = 0.9
"""How often a fault raises an alarm of its own."""


@dataclass(frozen=True)
class Fault:
    name: str
    symptoms: list[str]
    strengths: dict[str, float]
    """The strength of its link to each test, the most telling first."""
    remedy: Remedy


class Alarm(NamedTuple):
    code: str
    text: str
    faults: list[str]


class Truth:
    def __init__(self, random: Random) -> None:
        shop = yaml.safe_load(Path(__file__).with_name("presses.yaml").read_bytes())
        self.tests = {name: TestEntry(name=name, **rest) for name, rest in shop["tests"].items()}
        self.alarms = [Alarm(code, *rest) for code, rest in shop["alarms"].items()]
        self.wordings: dict[str, list[str]] = shop["wordings"]
        self.starter = read_device(Path(__file__).with_name("starter.yaml"))
        self.faults = {
            name: Fault(
                name,
                symptoms,
                {test: random.uniform(0.6, 0.9) if n else 0.97 for n, test in enumerate(tests)},
                Remedy(name=remedy, minutes=minutes),
            )
            for name, (symptoms, tests, remedy, minutes) in shop["causes"].items()
        }

    def breakdown(self, random: Random) -> "Breakdown":
        """Draw a breakdown. The nth fault in the list strikes in proportion to 1/n."""
        faults = list(self.faults.values())
        [fault] = random.choices(faults, [1 / rank for rank in range(1, len(faults) + 1)])
        passing = random.random() < PASSING_FAULTS
        symptom = random.choice(fault.symptoms)
        return Breakdown(self, None if passing else fault, symptom, Random(random.random()))


@dataclass
class Breakdown:
    truth: Truth
    fault: Fault | None
    """What is wrong, or None where the trouble passes by itself."""
    symptom: str
    random: Random
    abnormal: dict[str, bool] = field(default_factory=dict)
    """The tests run so far."""
    tried: set[str] = field(default_factory=set)
    fixed: bool = False

    @cached_property
    def alarms(self) -> list[Alarm]:
        fault = self.fault.name if self.fault else None
        chances = ((a, RAISED if fault in a.faults else FALSE_ALARMS) for a in self.truth.alarms)
        return [alarm for alarm, chance in chances if self.random.random() < chance]

    def run(self, name: str) -> str | float:
        """The outcome or reading of a test. Looking for another symptom counts as one."""
        shows = self.fault.strengths.get(name, 0.0) if self.fault else 0.0
        if self.fault and name in self.fault.symptoms:
            shows = 0.5
        self.abnormal[name] = abnormal = self.random.random() < max(shows, FALSE_ALARMS)
        test = self.truth.tests.get(name) or TestEntry(name=name)
        return _reading(test.limits, abnormal) if test.limits else test.all_outcomes[abnormal]

    def repair(self, cause: str) -> None:
        self.tried.add(cause)
        self.fixed = self.fault is not None and cause == self.fault.name

    def starter_readings(self) -> dict[str, int] | None:
        """What the controller sees of the motor's starter, if the fault lies there."""
        fault = self.fault.name if self.fault else None
        if self.symptom != "Motor will not run" or not fault:
            return None
        armed = fault not in ("Blown control fuse", "Sticking emergency stop contact")
        pulled_in = fault in ("Lost supply phase", "Burnt main contacts", "Earthed motor winding")
        given = {"IW64": 24, "I0.0": 0, "I0.1": 1, "I0.4": 1}
        return given | {"I0.2": int(armed), "I0.3": int(pulled_in), "I0.5": 0}

    def measure(self, net: str) -> int:
        """A net of the starter, which is dead from the faulty component onwards."""
        starter, dead = self.truth.starter, set[str]()
        faulty = {
            f.component for f in starter.failures if self.fault and f.cause == self.fault.name
        }
        for part in starter.components:
            if part.name in faulty or dead.intersection(part.inputs):
                dead.update(part.outputs)
        return int(net not in dead)

    def about(self, minutes: float | None) -> float:
        """The minutes that a job takes this time, which vary around its usual time."""
        return (minutes or 1) * self.random.lognormvariate(0, 0.3)


def _reading(limits: Limits, abnormal: bool) -> float:
    if limits.low is None:
        return round((limits.high or 0) * (1.4 if abnormal else 0.7), 3)
    healthy = (limits.low + (limits.high or limits.low * 1.3)) / 2
    return round(limits.low * 0.7 if abnormal else healthy, 3)
