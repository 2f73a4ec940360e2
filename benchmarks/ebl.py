"""El Fattah and O'Rorke's experiment: the cost of EBL(p) against MBD, on simulated faults.

The peer is their MBD: propagate, collect conflicts, search the HS-tree. As in their study, an
oracle that costs nothing tells EBL(p) when it was wrong. Each figure is a mean over the seeds.
"""

import argparse
import gc
import time
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import fmean

from matplotlib.figure import Figure

from benchmarks.simulated_faults import Rig
from faultbook.importers.devices.sources import read_device
from faultbook_engines.devices.budget import Budget
from faultbook_engines.devices.circuit import Candidate, Circuit, Readings
from faultbook_engines.devices.compiled import CompiledCircuit
from faultbook_engines.devices.hitting_sets import hitting_sets
from faultbook_engines.devices.memory import Memory, is_p_rule
from faultbook_engines.devices.propagation import Propagation
from faultbook_engines.devices.strategies import Diagnostician
from faultbook_schemas.rules import Strategy

DEVICES = ("polybox", "adder-1", "adder-2", "adder-3")
SHARES = (1.0, 0.9, 0.6)
PROBLEMS = 100

Problem = tuple[Readings, set[Candidate]]


@dataclass
class Run:
    costs: list[float]
    accuracy: float
    checked: float = 0
    p_rules: float = 0

    @staticmethod
    def mean(runs: list["Run"]) -> "Run":
        costs = [fmean(column) for column in zip(*(run.costs for run in runs), strict=True)]
        figures = ("accuracy", "checked", "p_rules")
        return Run(costs, *(fmean(getattr(run, name) for run in runs) for name in figures))


def problems_of(circuit: Circuit, seed: int) -> list[Problem]:
    """One to three faults, mostly one. The exact answers come from the solver."""
    draw, rig, oracle = Random(seed), Rig(circuit), CompiledCircuit(circuit)
    values = (2, 3) if circuit.nets[0].span else (0, 1)
    problems = []
    for _ in range(PROBLEMS):
        faults = draw.choices((1, 2, 3), weights=(6, 3, 1))[0]
        inputs = {net: draw.choice(values) for net in circuit.device.inputs}
        readings = rig.read(inputs, draw.sample(list(circuit.part_number), faults))
        problems.append((readings, set(oracle.diagnose(readings, "all", Budget()).candidates)))
    return problems


def propagating_mbd(circuit: Circuit, problems: list[Problem]) -> Run:
    costs, right = [], 0
    for readings, exact in problems:
        start = time.thread_time()
        found = hitting_sets(Propagation(circuit, readings).conflicts, "all")
        costs.append(time.thread_time() - start)
        right += set(found) == exact
    return Run(costs, right / PROBLEMS)


def ebl(circuit: Circuit, problems: list[Problem], p: float) -> Run:
    doctor, budget = Diagnostician(circuit, Memory(Strategy(p=p))), Budget()
    costs, right, checked = [], 0, 0
    for readings, exact in problems:
        start = time.thread_time()
        answer = doctor.diagnose(readings, "all", budget).answer
        costs.append(time.thread_time() - start)
        correct = set(answer.candidates) == exact
        if answer.route == "rules":
            doctor.memory.count_check(wrong=not correct)
        else:
            assert correct, "a checked answer must be exact"
            checked += 1
        right += correct
    p_rules = sum(is_p_rule(kept.rule) for kept in doctor.memory.rules.values())
    return Run(costs, right / PROBLEMS, checked, p_rules)


def break_even(run: Run, peer: Run) -> int | None:
    """The problem from which the cumulative cost stays under the peer's."""
    ahead = [a < b for a, b in zip(accumulate(run.costs), accumulate(peer.costs), strict=True)]
    return next((n + 1 for n in range(PROBLEMS) if all(ahead[n:])), None)


def experiment(device: str, seeds: int) -> dict[str, Run]:
    circuit = Circuit(read_device(device))
    ebl(circuit, problems_of(circuit, seed=-1), 1)  # Python's first use of anything is slow.
    runs: dict[str, list[Run]] = {}
    for seed in range(seeds):
        problems = problems_of(circuit, seed)
        runs.setdefault("MBD", []).append(propagating_mbd(circuit, problems))
        for p in SHARES:
            runs.setdefault(f"EBL({p:g})", []).append(ebl(circuit, problems, p))
    return {name: Run.mean(same) for name, same in runs.items()}


def plot(results: dict[str, dict[str, Run]], path: Path) -> None:
    figure = Figure(figsize=(10, 7), layout="constrained")
    for axes, (device, runs) in zip(figure.subplots(2, 2).flat, results.items(), strict=True):
        for name, run in runs.items():
            total = [1000 * cost for cost in accumulate(run.costs)]
            label, even = f"{name}: {run.accuracy:.0%} right", break_even(run, runs["MBD"])
            if name != "MBD":
                label += f", ahead from {even}" if even else ", never ahead"
            (line,) = axes.plot(range(1, PROBLEMS + 1), total, label=label)
            if even:
                axes.plot(even, total[even - 1], "o", color=line.get_color())
        axes.set(title=device, xlabel="Simulated problems", ylabel="Cumulative CPU time (ms)")
        axes.legend(loc="upper left", fontsize="small")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="30 seeds in place of 10")
    parser.add_argument("--plot", type=Path, default=Path("build/ebl.png"))
    options = parser.parse_args()
    gc.freeze()
    results = {device: experiment(device, 30 if options.full else 10) for device in DEVICES}
    print("| Device | Strategy | Accuracy | Checked | p-rules | Total ms | Last 50, ms ", end="")
    print("| Last 50, times cheaper | Break-even |\n|---|---|" + "---:|" * 7)
    for device, runs in results.items():
        for name, run in runs.items():
            last, even = sum(run.costs[-50:]), break_even(run, runs["MBD"])
            print(
                f"| {device} | {name} | {run.accuracy:.1%} | {run.checked:.0f} "
                f"| {run.p_rules:.0f} | {1000 * sum(run.costs):.1f} | {1000 * last:.2f} "
                f"| {sum(runs['MBD'].costs[-50:]) / last:.1f} | {even or '–'} |"
            )
    plot(results, options.plot)
    print(f"\nThe plot is in {options.plot}.")


if __name__ == "__main__":
    main()
