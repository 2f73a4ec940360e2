"""A trial's worth in words, and its means and variances as tables, for a terminal or a page."""

from collections.abc import Iterator

from faultbook_engines.reliability.chance import Estimate
from faultbook_engines.reliability.periods import WEEK
from faultbook_engines.reliability.trial import Verdict
from faultbook_engines.reliability.variance import VarianceTest
from faultbook_replay.reliability.roi import Roi
from faultbook_replay.reliability.tables import Table
from faultbook_replay.reliability.totals import Totals
from faultbook_replay.reliability.wording import NO_FIGURE, change, number, share


def worth(found: Roi) -> Iterator[str]:
    if found.annual_revenue_gain is None:
        return
    lead = "Taken at face value, the" if found.verdict is Verdict.CHANCE else "The"
    text = f"{lead} change is worth {number(found.annual_revenue_gain)} a year"
    if interval := found.annual_revenue_interval:
        text += f" ({found.confidence:.0%} interval {' to '.join(map(number, interval))})"
    if found.question.cost:
        text += f", or {number(found.net_value)} after costs of {number(found.question.cost)}"
    yield f"{text}."
    yield found.assumption


def means(found: Roi) -> Table:
    both = found.baseline, found.trial

    def row(
        name: str, values: list[str], estimate: Estimate | None = None, decimals: int = 1
    ) -> list[str]:
        if estimate is None:
            return [name, *values, "", ""]
        interval = " to ".join(change(end, decimals) for end in (estimate.low, estimate.high))
        return [
            name,
            *values,
            change(estimate.change, decimals),
            NO_FIGURE if estimate.low is None else interval,
        ]

    return Table(
        ("", ">Baseline", ">Trial", ">Change", f">{found.confidence:.0%} interval"),
        [
            row("Availability", [share(w.availability, 2) for w in both], found.availability, 2),
            row("MTTR, hours", [number(w.mttr_hours, 2) for w in both], found.mttr),
            row("MTBF, hours", [number(w.mtbf_hours, 1) for w in both], found.mtbf),
            row("Repair hours a week", [_hours_a_week(w) for w in both], found.repair_hours),
            row("Median time to restore, hours", [number(w.median_restore_hours, 2) for w in both]),
            row("Failures", [number(w.failures) for w in both]),
            row("Machines", [number(w.machines) for w in both]),
        ],
    )


def _hours_a_week(window: Totals) -> str:
    seconds = window.end.timestamp() - window.start.timestamp()
    return number((window.downtime_hours or 0) * WEEK.total_seconds() / seconds, 1)


def variances(found: Roi) -> Table:
    def row(name: str, test: VarianceTest) -> list[str]:
        values = (test.baseline_variance, test.trial_variance, test.ratio, test.p)
        return [name, *map(_significant, values)]

    return Table(
        ("Variance between weeks", ">Baseline", ">Trial", ">Ratio", ">p, one-sided F-test"),
        [
            row("Repair hours", found.repair_hours_variance),
            row("Availability, in points", found.availability_variance),
        ],
    )


def _significant(value: float | None) -> str:
    return number(value) if value is None or value >= 100 else f"{value:.3g}"
