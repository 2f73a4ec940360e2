"""A simulated outage table of up to a million rows: do time and memory grow faster than the file?

Each figure is of a whole `faultbook downtime import` process, into a new store and then once more,
when every row is known. The times are local and written day first, which is the slow way to read.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

REASONS = ("Jam", "Oil leak", "Overheating", "Cleaning", "Sensor fault", "Tool change")


def write_table(path: Path, rows: int) -> None:
    rng, start = Random(rows), datetime.fromisoformat("2020-01-01")
    with path.open("w") as file:
        file.write("Machine;Start;Duration (min);Reason\n")
        for n in range(rows):
            down = start + timedelta(minutes=2 * n)
            minutes = f"{rng.lognormvariate(3, 1):.1f}".replace(".", ",")
            file.write(
                f"P-{rng.randrange(500)};{down:%d.%m.%Y %H:%M};{minutes};{rng.choice(REASONS)}\n"
            )


def measured(table: Path, fate: str, rows: int) -> tuple[float, float, float]:
    """The wall seconds, CPU seconds and peak megabytes of one import."""
    command = [sys.executable, "-m", "faultbook", "--store", str(table.with_name("store"))]
    command += ["downtime", "import", "press", str(table), "--timezone", "Asia/Tokyo", "--json"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    assert report["rows"] == report["counts"][fate] == rows, report["counts"]
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    print("| Rows | File, MB | Run | Seconds | CPU seconds | CPU µs a row | Peak MB |")
    print("|--:|--:|---|--:|--:|--:|--:|")
    for rows in parser.parse_args().rows:
        with tempfile.TemporaryDirectory() as folder:
            write_table(table := Path(folder, "stops.csv"), rows)
            for run, fate in (("first", "taken"), ("again", "known")):
                wall, cpu, peak = measured(table, fate, rows)
                size = table.stat().st_size / 1e6
                print(
                    f"| {rows:,} | {size:.1f} | {run} | {wall:.1f} | {cpu:.1f} "
                    f"| {cpu / rows * 1e6:.0f} | {peak:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
