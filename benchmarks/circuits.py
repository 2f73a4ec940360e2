"""Smallest candidates on the ISCAS-85 circuits, for one to three simulated faults that show.

Three ways run on the same problems, all warm: an incremental PySAT enumerator, our best uncached
path (MBD), and the default (EBL). Then ten faults recur, to see what the cache gains.
"""

import argparse
import gc
import time
from collections.abc import Iterator
from itertools import islice
from random import Random
from statistics import median
from typing import NamedTuple

from pysat.card import ITotalizer
from pysat.solvers import Solver

from benchmarks.simulated_faults import Rig, dxc_folder
from faultbook.importers.devices.sources import read_device
from faultbook_engines.devices.budget import Budget
from faultbook_engines.devices.circuit import Candidate, Circuit, Readings
from faultbook_engines.devices.clauses import Formula
from faultbook_engines.devices.memory import Memory
from faultbook_engines.devices.strategies import Diagnostician
from faultbook_schemas.rules import Strategy

CIRCUITS = ("432", "499", "880", "1355", "1908", "2670", "3540", "5315", "6288", "7552")
HARD = "c6288"  # A multiplier, on which any solver is slow. It gets fewer problems.
FEW, MANY = range(1, 4), range(4, 7)
RECURRING = {
    "Fresh inputs": (False, FEW),
    "Fixed self-test": (True, FEW),
    "The same, 4 to 6 gates a fault": (True, MANY),
}
SECONDS = 1.0
"""For each problem. One that is cut off counts as this, which flatters whoever is slower."""


class WarmEnumerator:
    """One solver for all problems. It allows 0, 1, 2, 3 faults in turn, and blocks each answer."""

    def __init__(self, circuit: Circuit, solver: str) -> None:
        gates = range(len(circuit.parts))
        self._formula = formula = Formula(circuit, gates, gates)
        counter = ITotalizer([-bit for bit in formula.healthy.values()], 3, formula.top)
        self._more_than, self._top = counter.rhs, counter.top_id
        self._sat = Solver(solver, bootstrap_with=formula.clauses + counter.cnf.clauses)

    def smallest(self, readings: Readings, budget: Budget) -> set[Candidate] | None:
        self._top += 1
        this_problem, healthy = self._top, self._formula.healthy
        pinned = [bit for net in readings for bit in self._formula.equals(net, readings[net])]
        found: set[Candidate] = set()
        for too_many in self._more_than:
            while self._solve([this_problem, -too_many, *pinned], budget):
                model = self._sat.get_model()
                broken = tuple(gate for gate, bit in healthy.items() if model[bit - 1] < 0)
                found.add(broken)
                self._sat.add_clause([-this_problem, *(healthy[gate] for gate in broken)])
            if found:
                break
        self._sat.add_clause([-this_problem])
        return None if budget.expired() else found

    def _solve(self, assumptions: list[int], budget: Budget) -> bool:
        verdict = None
        while verdict is None and not budget.expired():
            self._sat.conf_budget(2000)
            verdict = self._sat.solve_limited(assumptions)
        return bool(verdict)


class Timing(NamedTuple):
    uncached: float
    default: float
    from_cache: bool
    exact: set[Candidate] | None


def budget() -> Budget:
    return Budget.of(SECONDS, time.thread_time)


def random_inputs(circuit: Circuit, draw: Random) -> dict[str, int]:
    return {net: draw.getrandbits(1) for net in circuit.device.inputs}


def random_fault(circuit: Circuit, draw: Random, gates: range = FEW) -> list[str]:
    return draw.sample(list(circuit.part_number), draw.choice(gates))


def random_problems(rig: Rig, draw: Random) -> Iterator[Readings]:
    while True:
        inputs = random_inputs(rig.circuit, draw)
        if (readings := rig.read(inputs, random_fault(rig.circuit, draw))) != rig.read(inputs):
            yield readings


def recurring_problems(rig: Rig, draw: Random, self_test: bool, gates: range) -> Iterator[Readings]:
    """Ten faults that the self-test shows, met under its inputs or under fresh ones."""
    fixed = random_inputs(rig.circuit, draw)
    faults: list[list[str]] = []
    while len(faults) < 10:
        if rig.read(fixed, fault := random_fault(rig.circuit, draw, gates)) != rig.read(fixed):
            faults.append(fault)
    while True:
        inputs = fixed if self_test else random_inputs(rig.circuit, draw)
        if (readings := rig.read(inputs, draw.choice(faults))) != rig.read(inputs):
            yield readings


def race(circuit: Circuit, problems: list[Readings]) -> list[Timing]:
    """MBD and the default on each problem, taking turns to go first."""
    doctors = [Diagnostician(circuit, Memory(Strategy(name="mbd"))), Diagnostician(circuit)]
    timings = []
    for n, readings in enumerate(problems):
        spent, answers = [0.0, 0.0], {}
        for which in (n % 2, 1 - n % 2):
            allowed, start = budget(), time.thread_time()
            answers[which] = doctors[which].diagnose(readings, "smallest", allowed).answer
            spent[which] = time.thread_time() - start
        exact = [set(answer.candidates) for answer in answers.values() if answer.complete]
        assert all(found == exact[0] for found in exact), "MBD and EBL disagree"
        timings.append(Timing(*spent, answers[1].route != "model", exact[0] if exact else None))
    return timings


def against_the_peer(name: str, rig: Rig, count: int, solver: str) -> str:
    problems = list(
        islice(random_problems(rig, Random(name)), count * (2 if name == HARD else 15) + 1)
    )
    first, *ours = race(rig.circuit, problems)
    enumerator, peer = WarmEnumerator(rig.circuit, solver), []
    enumerator.smallest(problems[0], budget())
    for readings, timing in zip(problems[1:], ours[:count], strict=False):
        start = time.thread_time()
        found = enumerator.smallest(readings, budget())
        peer.append(min(SECONDS, time.thread_time() - start))
        assert None in (found, timing.exact) or found == timing.exact, "the peer disagrees"
    alongside = median(timing.default for timing in ours[:count])
    overhead = median(t.default for t in ours) / median(t.uncached for t in ours) - 1
    in_total = sum(t.default for t in ours) / sum(t.uncached for t in ours) - 1
    return (
        f"| {name} | {len(rig.circuit.parts):,} | {1000 * median(peer):.2f} "
        f"| {1000 * alongside:.2f} | {median(peer) / alongside:.0f} | {peer.count(SECONDS)} "
        f"| {sum(t.exact is None for t in ours[:count])} | {overhead:+.0%} | {in_total:+.0%} "
        f"| {1000 * (first.default - first.uncached):.0f} |"
    )


def cache_gain(rig: Rig, self_test: bool, gates: range, seeds: int) -> str:
    """Over the last 50 of 100 diagnoses, by when the cache has met each fault."""
    timings = []
    for seed in range(seeds):
        problems = list(islice(recurring_problems(rig, Random(seed), self_test, gates), 100))
        timings += race(rig.circuit, problems)[50:]
    gain = sum(t.uncached for t in timings) / sum(t.default for t in timings)
    return f"{gain:.2f} ({sum(t.from_cache for t in timings) / len(timings):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="five times as many problems")
    parser.add_argument("--solver", default="minisat22", help="the peer's PySAT solver")
    options = parser.parse_args()
    count, seeds = (105, 10) if options.full else (21, 2)
    sources = {f"c{number}": dxc_folder() / f"c{number}.bench" for number in CIRCUITS}
    rigs = {name: Rig(Circuit(read_device(source))) for name, source in sources.items()}
    cache_gain(rigs["c432"], True, MANY, seeds=1)  # Python's first use of anything is slow.
    gc.freeze()
    print(f"Random faults: medians of {count} against the peer, and of {15 * count} against MBD.\n")
    print(
        "| Circuit | Gates | PySAT ms | Default ms | Times faster | PySAT cut off | Ours cut off ",
        end="",
    )
    print("| Over MBD, median | Over MBD, total | First lesson, ms |\n|---|" + "---:|" * 9)
    for name, rig in rigs.items():
        print(against_the_peer(name, rig, count, options.solver), flush=True)
    print("\nTen recurring faults: MBD's total time over the default's, and the share of answers")
    print("that came from the cache. Under 1, the cache loses.\n")
    print(f"| Circuit | {' | '.join(RECURRING)} |\n|---|{'---:|' * len(RECURRING)}")
    small = {"adder-3": "adder-3", "74182": dxc_folder() / "74182.bench"}
    rigs = {name: Rig(Circuit(read_device(source))) for name, source in small.items()} | rigs
    for name in (name for name in rigs if name != HARD):
        gains = (cache_gain(rigs[name], *kind, seeds) for kind in RECURRING.values())
        print(f"| {name} | {' | '.join(gains)} |", flush=True)


if __name__ == "__main__":
    main()
