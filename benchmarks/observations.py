"""Several observations of one fault: every minimal candidate, on the ISCAS-85 circuits.

First the eight published instances, against one PySAT formula with a copy of the circuit for each
observation. Then instances made as those were: a gate of the design is replaced by a constant, and
up to 100 inputs on which that shows are observed on the true circuit. Every time is from the
circuit and its readings, with nothing built beforehand.
"""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from statistics import median

from pysat.examples.lbx import LBX
from pysat.formula import WCNF
from pysat.solvers import Solver

from benchmarks.circuits import CIRCUITS
from benchmarks.simulated_faults import Rig, dxc_folder
from faultbook.importers.devices.bench import read_bench
from faultbook_engines.devices.budget import Answer, Budget
from faultbook_engines.devices.circuit import Candidate, Circuit, Readings, members
from faultbook_engines.devices.clauses import Formula
from faultbook_engines.devices.compiled import CompiledCircuit
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.readings import Instruments
from faultbook_engines.devices.strategies import Diagnostician
from faultbook_engines.devices.together import Together
from faultbook_schemas.device import Component, Device

OBSERVATIONS, TRIES = 100, 4096
SECONDS, MOST = 10, 100
VERDICTS = PROVEN, TOO_MANY, UNDECIDED = "Proven", f"Over {MOST} candidates", "Undecided"

Instance = tuple[Circuit, list[Readings]]


def ours(circuit: Circuit, seen: Sequence[Readings]) -> tuple[Answer, float]:
    start, budget = time.thread_time(), Budget.of(SECONDS, time.thread_time, MOST)
    observations = [Observation(readings) for readings in seen]
    answer = Diagnostician(circuit).diagnose_together(observations, "all", budget).answer
    return answer, time.thread_time() - start


def verdict_on(circuit: Circuit, seen: Sequence[Readings]) -> tuple[str, float]:
    """How the search ends, and when. A short try comes first, since most have far too many.

    Each gate of a minimal conflict is in a candidate of its own, so a large one proves that too.
    """
    for seconds in (0.3, SECONDS):
        start, budget = time.thread_time(), Budget.of(seconds, time.thread_time, MOST)
        together = Together(CompiledCircuit(circuit), list(map(Observation, seen)), budget)
        if (answer := together.diagnose("all")).complete:
            return PROVEN, time.thread_time() - start
        largest = max((conflict for _, conflict in together.solved), key=int.bit_count, default=0)
        if (
            len(answer.candidates) == MOST
            or minimal_size(circuit, seen, [*members(largest)]) > MOST
        ):
            return TOO_MANY, 0
    return UNDECIDED, 0


def minimal_size(circuit: Circuit, seen: Sequence[Readings], conflict: list[int]) -> int:
    """The size of a conflict, once no gate can be left out of it under any observation."""
    formula = Formula(circuit, conflict, conflict)
    kept = set(formula.healthy.values())
    with Solver(bootstrap_with=formula.clauses) as solver:
        pins = ([formula.equals(*reading)[0] for reading in readings.items()] for readings in seen)
        refuted = [bits for bits in pins if not solver.solve([*bits, *kept])]
        for gate in sorted(kept):
            if still := [bits for bits in refuted if not solver.solve([*bits, *kept - {gate}])]:
                kept, refuted = kept - {gate}, still
    return len(kept)


def one_formula(circuit: Circuit, seen: Sequence[Readings]) -> tuple[set[Candidate], float]:
    """PySAT's own enumerator of minimal correction sets. Its readings are unit clauses."""
    start, gates = time.thread_time(), range(len(circuit.parts))
    formula, whole = Formula(circuit, gates, gates), WCNF()
    for copy, readings in enumerate(seen):
        units = [formula.equals(net, value) for net, value in readings.items()]
        shift = copy * formula.top  # The first variables say which gates are healthy.
        whole.hard += [
            [b if abs(b) <= len(gates) else b + shift if b > 0 else b - shift for b in clause]
            for clause in formula.clauses + units
        ]
    whole.nv = len(seen) * formula.top
    for gate in gates:
        whole.append([formula.healthy[gate]], weight=1)
    found = set()
    with LBX(whole, use_cld=True, solver_name="minisat22") as enumerator:
        for broken in enumerator.enumerate():
            enumerator.block(broken)
            found.add(tuple(sorted(number - 1 for number in broken)))
    return found, time.thread_time() - start


def published() -> Iterator[tuple[str, int, Instance]]:
    folder = dxc_folder().with_name("observations")
    for name, count in json.loads((folder / "minimal_candidates.json").read_text()).items():
        circuit = Circuit(read_bench(folder / f"{name}.bench"))
        lines = map(json.loads, (folder / f"{name}.jsonl").read_text().splitlines())
        take = Instruments(circuit).take
        yield name, count, (circuit, [take(line["readings"]).readings for line in lines])


def mutants(true: Device, draw: Random) -> Iterator[Instance]:
    """Each gate in a random order, replaced by a constant that some inputs show up."""
    inputs = {net: draw.getrandbits(TRIES) for net in true.inputs} | {"zero": 0}
    right = Rig(Circuit(true)).in_lanes(inputs, TRIES)
    for gate in draw.sample(true.components, len(true.components)):
        kind = draw.choice(["buffer", "not"])
        constant = Component(name=gate.name, part=kind, inputs=("zero",), outputs=gate.outputs)
        components = tuple(constant if other is gate else other for other in true.components)
        changed = {"inputs": (*true.inputs, "zero"), "components": components}
        circuit = Circuit(true.model_copy(update=changed))
        wrong, shows = Rig(circuit).in_lanes(inputs, TRIES), 0
        for net in true.outputs:
            shows |= wrong[net] ^ right[net]
        lanes = islice((lane for lane in range(TRIES) if shows >> lane & 1), OBSERVATIONS)
        read = {net: right[circuit.nets[net].name] for net in circuit.usually_read}
        if shows:
            yield circuit, [{net: read[net] >> lane & 1 for net in read} for lane in lanes]


def against_one_formula() -> None:
    print("| Instance | Gates | Candidates | PySAT ms | Ours ms | Times faster |")
    print("|---|" + "---:|" * 5)
    ratios = []
    for name, count, instance in published():
        (answer, spent), (theirs, peer) = ours(*instance), one_formula(*instance)
        assert answer.complete and len(answer.candidates) == count, "not the published count"
        assert set(answer.candidates) == theirs, "the peer disagrees"
        ratios.append(peer / spent)
        sizes = f"{name} | {len(instance[0].parts)} | {count}"
        print(f"| {sizes} | {1000 * peer:,.0f} | {1000 * spent:.1f} | {peer / spent:.0f} |")
    print(f"\nThe median is {median(ratios):.0f} times faster.\n")


def on_other_circuits(count: int) -> None:
    print(f"| Circuit | Gates | {' | '.join(VERDICTS)} | Slowest proof, s |\n|---|" + "---:|" * 5)
    for name in (f"c{number}" for number in CIRCUITS):
        true = read_bench(dxc_folder() / f"{name}.bench")
        ends = [verdict_on(*instance) for instance in islice(mutants(true, Random(name)), count)]
        verdicts, seconds = zip(*ends, strict=True)
        counts = " | ".join(str(verdicts.count(verdict)) for verdict in VERDICTS)
        print(f"| {name} | {len(true.components):,} | {counts} | {max(seconds):.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="40 instances a circuit, not 10")
    full = parser.parse_args().full
    against_one_formula()
    on_other_circuits(40 if full else 10)


if __name__ == "__main__":
    main()
