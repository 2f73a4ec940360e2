"""How often the ROI verdict claims a gain on simulated plants, with and without a true one.

Each plant has 13 baseline and 7 trial weeks. The peer is the plain before-and-after reading, which
calls it a gain when MTTR falls by 24% or more, as in the field trial of query-based diagnostics.
"""

import argparse
import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from faultbook_engines.reliability.failures import FleetHistory, history_of
from faultbook_engines.reliability.outages import Outage
from faultbook_engines.reliability.periods import ALWAYS, HOUR, WEEK, Period
from faultbook_engines.reliability.trial import Trial, Verdict, judge

START = datetime(2025, 1, 6, tzinfo=UTC)
BASELINE = Period(START, START + 13 * WEEK)
TRIAL = Period(BASELINE.end, BASELINE.end + 7 * WEEK)
MACHINES = [f"M{number}" for number in range(20)]


def log_normal(sigma: float) -> Callable[[random.Random], float]:
    return lambda draw: draw.lognormvariate(0.5, sigma)


@dataclass(frozen=True)
class Plant:
    repair_hours: Callable[[random.Random], float]
    fall: float = 0.0  # The true fall in MTTR during the trial.
    failures_a_week: float = 20
    earlier_weeks: int = 0

    def history(self, seed: int) -> FleetHistory:
        draw = random.Random(seed)
        observed = Period(START - self.earlier_weeks * WEEK, TRIAL.end)
        rate = self.failures_a_week / len(MACHINES)
        outages: list[Outage] = []
        for machine in MACHINES:
            time = observed.start
            while (down := time + draw.expovariate(rate) * WEEK) < observed.end:
                hours = self.repair_hours(draw) * (1 - self.fall if TRIAL.holds(down) else 1)
                time = down + hours * HOUR
                outages.append(Outage(len(outages), machine, down, time))
        return history_of(outages, observed, dict.fromkeys(MACHINES, ALWAYS))

    def trials(self, seeds: range) -> list[Trial]:
        return [judge(self.history(seed), BASELINE, TRIAL) for seed in seeds]


def claimed(trials: list[Trial]) -> float:
    return sum(trial.verdict is Verdict.GAIN for trial in trials) / len(trials)


PLANTS = {
    "No change, log-normal σ 1.2": (Plant(log_normal(1.2)), "at most 10%"),
    "No change, log-normal σ 2": (Plant(log_normal(2.0)), "at most 10%"),
    "No change, Pareto α 1.2": (Plant(lambda draw: draw.paretovariate(1.2)), "at most 10%"),
    "No change, σ 1.2, 3 failures a week": (Plant(log_normal(1.2), 0, 3), "at most 10%"),
    "MTTR falls 50%, σ 1.2": (Plant(log_normal(1.2), 0.5), "at least 80%"),
    "The same, after a year of history": (Plant(log_normal(1.2), 0.5, 20, 52), "at least 80%"),
    "MTTR falls 25%, σ 1.2": (Plant(log_normal(1.2), 0.25), ""),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="1,000 plants a row, in place of 200")
    seeds = range(1000 if parser.parse_args().full else 200)
    print(
        f"| {len(seeds)} simulated plants | Verdict claims a gain | Target "
        "| MTTR fell 24% or more | Interval holds the true MTTR change |\n|---|---|---|---|---|"
    )
    for name, (plant, target) in PLANTS.items():
        trials = plant.trials(seeds)
        plain = sum(trial.mttr.change <= -0.24 for trial in trials) / len(trials)
        held = sum(trial.mttr.low <= -plant.fall <= trial.mttr.high for trial in trials)
        held /= len(trials)
        print(f"| {name} | {claimed(trials):.1%} | {target} | {plain:.1%} | {held:.1%} |")


if __name__ == "__main__":
    main()
