"""Did a trial pay off? A baseline and a trial window are compared, and then checked for luck.

For equipment that limits a plant's output, the field trial of query-based diagnostics used

    annual revenue gain = (trial availability / baseline availability - 1)
                          × units a week × 52 × contribution per unit

so the verdict is about availability. It claims a change only if the change passes every check in
`chance` that the history allows.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from faultbook_engines.reliability import chance
from faultbook_engines.reliability.chance import Array, Elsewhere, Estimate
from faultbook_engines.reliability.failures import FleetHistory
from faultbook_engines.reliability.figures import Figures, tally
from faultbook_engines.reliability.periods import HOUR, WEEK, Period, week_edges
from faultbook_engines.reliability.variance import VarianceTest, compare_variances
from faultbook_schemas.values import Frozen

WEEKS_A_YEAR = 52
MOST_BY_CHANCE = 0.05
MOST_ELSEWHERE = 0.10
FEWEST_PAIRS = 10  # Neighbouring pairs share most of their weeks, so a few say little.


class Verdict(StrEnum):
    GAIN = "gain"
    LOSS = "loss"
    CHANCE = "cannot be told from chance"


class Doubt(StrEnum):
    """The first check that a change did not pass."""

    NO_FIGURE = "no figure"
    FEW_WEEKS = "few weeks"
    INTERVAL = "interval"
    SHUFFLE = "shuffle"
    ELSEWHERE = "elsewhere"
    COMPARISON = "comparison"


@dataclass(frozen=True)
class Comparison:
    """The gain in availability of machines outside the trial, and the trial's gain beyond it."""

    own: Estimate
    difference: Estimate


class Changes(Frozen):
    """What differs between the two windows, and how easily chance does the same."""

    availability: Estimate
    mttr: Estimate
    mtbf: Estimate
    repair_hours: Estimate
    repair_hours_variance: VarianceTest
    availability_variance: VarianceTest  # In percentage points, squared.
    availability_elsewhere: Elsewhere
    mttr_elsewhere: Elsewhere


class Trial(Changes):
    baseline_weeks: list[Figures]
    trial_weeks: list[Figures]
    comparison: Comparison | None

    @property
    def doubt(self) -> Doubt | None:
        gain, others = self.availability, self.availability_elsewhere
        if gain.change is None:
            return Doubt.NO_FIGURE
        if doubt := _doubt(gain, gain.change):
            return doubt
        if others.pairs >= FEWEST_PAIRS and (others.share or 0) > MOST_ELSEWHERE:
            return Doubt.ELSEWHERE
        if self.comparison and _doubt(self.comparison.difference, gain.change):
            return Doubt.COMPARISON
        return None

    @property
    def verdict(self) -> Verdict:
        if self.doubt:
            return Verdict.CHANCE
        return Verdict.GAIN if (self.availability.change or 0) > 0 else Verdict.LOSS


def _doubt(estimate: Estimate, direction: float) -> Doubt | None:
    if estimate.by_chance is None:
        return Doubt.FEW_WEEKS
    nearer_end = estimate.low if direction > 0 else estimate.high
    if nearer_end is None or nearer_end * direction <= 0:
        return Doubt.INTERVAL
    return Doubt.SHUFFLE if estimate.by_chance > MOST_BY_CHANCE else None


def annual_revenue_gain(availability_change: float, volume: float, contribution: float) -> float:
    return availability_change * volume * WEEKS_A_YEAR * contribution


def judge(
    history: FleetHistory,
    baseline: Period,
    trial: Period,
    control: FleetHistory | None = None,
    seed: int = 0,
) -> Trial:
    """Compare two observed windows. `control` holds the comparison machines, if any."""
    before, after = _weeks(history, baseline), _weeks(history, trial)
    sums = _rows(before, history)[:, 0], _rows(after, history)[:, 0]
    availability = chance.estimate(chance.AVAILABILITY, *sums, seed)
    mttr = chance.estimate(chance.MTTR, *sums, seed)
    others = chance.other_windows(history, baseline, trial)
    whole = whole_weeks(before), whole_weeks(after)
    return Trial(
        baseline_weeks=before,
        trial_weeks=after,
        availability=availability,
        mttr=mttr,
        mtbf=chance.estimate(chance.MTBF, *sums, seed),
        repair_hours=chance.estimate(chance.REPAIR_HOURS, *sums, seed),
        repair_hours_variance=compare_variances(*([w.failed / HOUR for w in ws] for ws in whole)),
        availability_variance=compare_variances(
            *([100 * (w.availability or 0) for w in ws] for ws in whole)
        ),
        availability_elsewhere=chance.elsewhere(chance.AVAILABILITY, availability.change, others),
        mttr_elsewhere=chance.elsewhere(chance.MTTR, mttr.change, others),
        comparison=_compare(history, control, before, after, seed) if control else None,
    )


def whole_weeks(weeks: list[Figures]) -> list[Figures]:
    """The weeks that can be compared: neither a few days left over, nor a shutdown."""
    nearly = WEEK - 2 * HOUR  # The clocks may have gone forward.
    return [
        week
        for week in weeks
        if week.period.end - week.period.start >= nearly and week.availability is not None
    ]


def _weeks(history: FleetHistory, window: Period) -> list[Figures]:
    return tally(history, week_edges(window, history.calendar.zone))


def _rows(
    weeks: list[Figures], history: FleetHistory, control: FleetHistory | None = None
) -> Array:
    """The sums by week and group. A week in which the plant was closed is no evidence."""
    groups = [chance.weekly_sums(history, weeks)]
    if control:
        window = Period(weeks[0].period.start, weeks[-1].period.end)
        groups.append(chance.weekly_sums(control, _weeks(control, window)))
    rows = np.stack(groups, axis=1)
    return rows[rows[..., : chance.WEEKS].any(axis=(1, 2))]


def _compare(
    history: FleetHistory,
    control: FleetHistory,
    before: list[Figures],
    after: list[Figures],
    seed: int,
) -> Comparison:
    # Both groups are drawn by the same weeks, so what a week did to all machines cancels.
    baseline, trial = _rows(before, history, control), _rows(after, history, control)
    return Comparison(
        own=chance.estimate(chance.AVAILABILITY, baseline[:, 1], trial[:, 1], seed),
        difference=chance.estimate(chance.beyond_comparison, baseline, trial, seed),
    )
