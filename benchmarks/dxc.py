"""The DXC competition's scenarios: how many get all of their smallest candidates, proven, in 1 s?

The default strategy runs each circuit's scenarios in order. The time includes its learning, and
ranking and naming every candidate. Where an answer is published, ours must equal it.
"""

import json
import time
from collections import Counter
from pathlib import Path

from benchmarks.simulated_faults import dxc_folder
from faultbook.importers.devices.bench import read_bench
from faultbook_engines.devices.budget import MAX_CANDIDATES, Budget
from faultbook_engines.devices.circuit import Circuit
from faultbook_engines.devices.ranking import failure_odds, ranked
from faultbook_engines.devices.strategies import Diagnostician

SECONDS = 1.0
COLUMNS = ("Scenarios", "Proven in 1 s", "Too many to list", "Out of time", "Published", "Met")


def tally_of(bench: Path) -> Counter[str]:
    circuit = Circuit(read_bench(bench))
    doctor, odds = Diagnostician(circuit), failure_odds([1] * len(circuit.parts))
    tally = Counter[str]()
    for scenario in map(json.loads, bench.with_suffix(".jsonl").read_text().splitlines()):
        start = time.thread_time()
        readings = doctor.instruments.take(scenario["readings"]).readings
        answer = doctor.diagnose(readings, "smallest", Budget.of(SECONDS, time.thread_time)).answer
        listed = ranked(answer.candidates, odds) if answer.complete else []
        found = [circuit.named(candidate) for candidate, _, _ in listed]
        in_time = answer.complete and time.thread_time() - start <= SECONDS
        too_many = not answer.complete and len(answer.candidates) == MAX_CANDIDATES
        tally.update(["Scenarios", COLUMNS[1 if in_time else 2 if too_many else 3]])
        if expected := scenario["expected"]:
            tally["Published"] += 1
            tally["Met"] += set(map(frozenset, found)) == set(map(frozenset, expected))
    return tally


def main() -> None:
    print(f"| Circuit | {' | '.join(COLUMNS)} |\n|---|{'---:|' * len(COLUMNS)}")
    total = Counter[str]()
    for bench in sorted(dxc_folder().glob("*.bench"), key=lambda path: path.stat().st_size):
        total += (tally := tally_of(bench))
        print(f"| {bench.stem} | {' | '.join(str(tally[c]) for c in COLUMNS)} |", flush=True)
    print(f"| All | {' | '.join(str(total[c]) for c in COLUMNS)} |")
    print(f"\nToo many is more than {MAX_CANDIDATES:,} smallest candidates.")
    assert total["Met"] == total["Published"], "a published answer was not met"


if __name__ == "__main__":
    main()
