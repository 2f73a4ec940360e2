"""Minutes of measuring until a fault is isolated, in the shipped devices.

A component is broken, by its weight and in one of its ways, and the PLC's readings are taken under
inputs that show it. Each adviser is then followed until one suspect has 90%, or no move is left.
All pay the same minutes for a point.

    Faultbook       ways to fail, bits for the minutes, and inputs that can be set
    Most bits       the advice of release 0.1: no ways, and every point equally easy
    Half-splitting  the point that divides the smallest candidates most evenly
"""

from collections.abc import Iterator, Mapping
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

from faultbook.importers.devices.sources import read_device
from faultbook_engines.devices.behaviour import Lookup
from faultbook_engines.devices.budget import Budget
from faultbook_engines.devices.circuit import Circuit, Part
from faultbook_engines.devices.dangers import warnings_of
from faultbook_engines.devices.moves import minutes_to_read, next_moves
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.ranking import failure_odds, rank, suspicion
from faultbook_engines.devices.strategies import Diagnostician
from faultbook_schemas.device import Device
from faultbook_schemas.rules import Asked

DEVICES = ("motor-starter", "pneumatic-clamp", "guard-circuit", "axis")
FAULTS = 200
ISOLATED = 0.9


class Machine:
    """A device with one part behaving in its own way. It settles from the state that it was in."""

    def __init__(self, circuit: Circuit, broken: int = -1, behaves: Part | None = None) -> None:
        self.circuit, self.broken = circuit, broken
        self._behaves, self._values = behaves, dict.fromkeys(range(len(circuit.nets)), 0)

    def under(self, inputs: Mapping[int, int]) -> dict[int, int]:
        self._values |= inputs
        for _ in self.circuit.parts:
            for number in range(len(self.circuit.device.components)):
                self._values |= self._outputs(number)
        return dict(self._values)

    def _outputs(self, number: int) -> dict[int, int]:
        healthy = self.circuit.parts[number]
        part = self._behaves if self._behaves and number == self.broken else healthy
        driven = [net for net in part.nets if self.circuit.driver.get(net) == number]
        given = tuple(self._values[net] for net in part.nets[: -len(driven)])
        if not isinstance(part.behaviour, Lookup):
            return {driven[0]: part.behaviour.infer(len(given), dict(enumerate(given))) or 0}
        rows = sorted(row for row in part.behaviour.rows if row[: len(given)] == given)
        present, right = tuple(map(self._values.get, part.nets)), getattr(healthy[1], "rows", ())
        # Where it has a choice, a broken part misbehaves, and a healthy one stays as it is.
        chosen = min(rows, key=lambda row: (row in right, row != present))
        return dict(zip(driven, chosen[len(given) :], strict=True))


class Result(NamedTuple):
    minutes: float
    dangerous: int
    right: bool


class Adviser:
    def __init__(self, design: Device, by_weight: bool = True, asked: Asked = "all") -> None:
        self.doctor, self.asked = Diagnostician(Circuit(design)), asked
        self.odds = failure_odds(weights(design, by_weight), len(design.components))

    def follow(self, machine: Machine, inputs: Mapping[int, int]) -> Result:
        circuit, dangers = machine.circuit, warnings_of(machine.circuit)
        states = [machine.under(inputs)]
        seen = [{net: states[0][net] for net in circuit.usually_read}]
        minutes, dangerous = 0.0, 0
        while True:
            observations = list(map(Observation, seen))
            answer = self.doctor.diagnose_together(observations, self.asked, Budget()).answer
            ranking = rank(
                self.doctor.circuit, observations, answer.candidates, self.odds, Budget()
            )
            suspect, chance = next(iter(suspicion(ranking.explanations).items()))
            moves = next_moves(self.doctor.compiled, observations, ranking.explanations)
            if chance >= ISOLATED or not moves:
                return Result(minutes, dangerous, suspect == machine.broken)
            move = moves[0]
            if move.setting:
                inputs = {**inputs, **dict(move.setting)}
                states.append(machine.under(inputs))
                seen.append(dict(inputs))
            at = -1 if move.observation is None else move.observation
            seen[at][move.net] = states[at][move.net]
            elsewhere = move.setting or move.observation is not None
            minutes += move.minutes if elsewhere else minutes_to_read(circuit, move.net)
            dangerous += move.net in dangers


def weights(design: Device, stated: bool = True) -> list[float]:
    given = {failure.component: failure.weight for failure in design.failures if stated}
    return [given.get(name, 1.0) for name in design.fallible]


def as_released(design: Device) -> Device:
    """A design without what release 0.1 could not say."""
    alike = {"minutes": 1, "volts": 0, "warning": None, "settable": False, "normal": None}
    return design.model_copy(
        update={
            "nets": tuple(net.model_copy(update=alike) for net in Circuit(design).nets),
            "tables": tuple(table.model_copy(update={"ways": ()}) for table in design.tables),
            "failures": tuple(one.model_copy(update={"ways": {}}) for one in design.failures),
        }
    )


def faults(design: Device, draw: Random) -> Iterator[tuple[int, Part, dict[int, int]]]:
    """A component, how it behaves, and inputs under which no healthy device reads as it does."""
    circuit = Circuit(design)
    doctor, often = Diagnostician(circuit), weights(design)
    supplies = {n: net.normal for n, net in enumerate(circuit.nets) if net.normal is not None}
    while True:
        (broken,) = draw.choices(list(circuit.ways), [often[n] for n in circuit.ways])
        (way,) = draw.choices(circuit.ways[broken], [way.share for way in circuit.ways[broken]])
        for _ in range(50):
            inputs = {net: draw.getrandbits(1) for net in range(len(design.inputs))} | supplies
            state = Machine(circuit, broken, way.part).under(inputs)
            readings = {net: state[net] for net in circuit.usually_read}
            if doctor.diagnose(readings, "smallest", Budget()).answer.candidates != [()]:
                yield broken, way.part, inputs
                break


def main() -> None:
    print("| Device | Adviser | Minutes | More than Faultbook | Dangerous points | Right part |")
    print("|---|---|---:|---:|---:|---:|")
    for name in DEVICES:
        design = read_device(name)
        circuit, drawn = Circuit(design), faults(design, Random(name))
        cases = [next(drawn) for _ in range(FAULTS)]
        advisers = {
            "Faultbook": Adviser(design),
            "Most bits": Adviser(as_released(design)),
            "Half-splitting": Adviser(as_released(design), by_weight=False, asked="smallest"),
        }
        ours: list[Result] = []
        for called, adviser in advisers.items():
            results = [adviser.follow(Machine(circuit, n, way), given) for n, way, given in cases]
            ours = ours or results
            more = [one.minutes - our.minutes for one, our in zip(results, ours, strict=True)]
            gap = f"{fmean(more):+.1f} ± {1.96 * stdev(more) / FAULTS**0.5:.1f}"
            minutes, dangerous, right = map(fmean, zip(*results, strict=True))
            figures = (
                f"{minutes:.1f} | {gap * (results is not ours)} | {dangerous:.2f} | {right:.0%}"
            )
            print(f"| {name} | {called} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
