"""`replay reliability`: a period's figures, by week and machine, and where its hours went."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from statistics import fmean, median

import numpy as np

from faultbook_engines.reliability import patterns
from faultbook_engines.reliability.figures import (
    Counted,
    Figures,
    by_machine,
    counted,
    figures,
    tally,
)
from faultbook_engines.reliability.periods import DAY, HOUR, Period, monday_before, week_edges
from faultbook_replay.reliability.breakdowns import Basis, Breakdowns, Time
from faultbook_replay.reliability.cautions import Irregular, cautions, irregular
from faultbook_replay.reliability.totals import Totals, totals
from faultbook_schemas.values import Frozen

REPEAT_DAYS = 7


class WeekTotals(Totals):
    """A week, or the part of it that lies in the period."""

    restore_percentiles: tuple[float, ...]
    """The 5th, 25th, 50th, 75th and 95th of the hours to restore; empty where there are none."""


class MachineTotals(Totals):
    machine: str


class CauseHours(Frozen):
    """A bar of the Pareto. Where no cause was found, it has the reason given, or None."""

    cause: str | None
    confirmed: bool
    """Whether sessions confirmed it in all of these failures."""
    failures: int
    hours: float
    confirmed_failures: int
    confirmed_hours: float
    share: float | None
    cumulative_share: float | None


class Repeat(Frozen):
    """A failure within `REPEAT_DAYS` of its machine's last repair of the same cause, or of none."""

    machine: str
    cause: str | None
    outage: int
    after_outage: int
    down: datetime
    hours_between: float


class Restores(Frozen):
    failures: int = 0
    mean_hours: float | None = None
    median_hours: float | None = None


class Reliability(Totals):
    """A period's reliability. `start` and `end` are those of its observed part, if it has one."""

    basis: Basis
    clipped: bool = False
    warnings: tuple[str, ...] = ()
    irregular: Irregular = Irregular()
    with_session: Restores = Restores()
    without_session: Restores = Restores()
    pareto: tuple[CauseHours, ...] = ()
    by_week: tuple[WeekTotals, ...] = ()
    by_machine: tuple[MachineTotals, ...] = ()
    repeats: tuple[Repeat, ...] = ()


def reliability(
    breakdowns: Breakdowns,
    start: Time | None = None,
    end: Time | None = None,
    week_start: datetime | None = None,
) -> Reliability:
    """The figures of a period, by default the observed span. By default weeks start on Monday."""
    asked, fleet, zone = breakdowns.period(start, end), breakdowns.fleet, breakdowns.zone
    if (whole := figures(fleet, asked)) is None:
        return _unobserved(breakdowns, asked)
    period, failures = whole.period, counted(fleet, whole.period)
    warnings = list(cautions(breakdowns, period, failures))
    if period != asked:
        warnings.insert(
            0, f"The period is clipped to what was observed: {breakdowns.words(period)}."
        )
    weeks = tally(fleet, week_edges(period, zone, week_start or monday_before(period.start, zone)))
    attended = breakdowns.causes.sessions
    return Reliability(
        **dict(totals(breakdowns, whole)),
        basis=breakdowns.basis,
        clipped=period != asked or bool(fleet.gaps_in(period)),
        warnings=tuple(warnings),
        irregular=irregular(breakdowns, period, failures),
        with_session=_restores([f for f in failures if f.failure.id in attended]),
        without_session=_restores([f for f in failures if f.failure.id not in attended]),
        pareto=_pareto(breakdowns, failures),
        by_week=tuple(_week(breakdowns, week) for week in weeks if fleet.observed_in(week.period)),
        by_machine=_machines(breakdowns, period),
        repeats=repeats(breakdowns, period),
    )


def _unobserved(breakdowns: Breakdowns, asked: Period) -> Reliability:
    observed = breakdowns.observed
    services = (machine.service for machine in breakdowns.fleet.machines)
    why = (
        f"the observed span is {breakdowns.words(observed)}" if observed else "nothing is recorded"
    )
    for gap in breakdowns.fleet.gaps_in(asked):
        why = f"no table or feed covers {breakdowns.words(gap)}"
    return Reliability(
        **dict(breakdowns.span(asked)),
        machines=sum(start <= asked.end and asked.start < end for start, end in services),
        basis=breakdowns.basis,
        warnings=(f"Nobody observed this period, so it has no figures: {why}.",),
    )


def _week(breakdowns: Breakdowns, week: Figures) -> WeekTotals:
    spread = np.percentile(week.restore_hours, (5, 25, 50, 75, 95)) if week.restore_hours else ()
    return WeekTotals(**dict(totals(breakdowns, week)), restore_percentiles=tuple(spread))


def _machines(breakdowns: Breakdowns, period: Period) -> tuple[MachineTotals, ...]:
    """Each machine's figures, the worst first."""
    machines = [
        MachineTotals(**dict(totals(breakdowns, own)), machine=breakdowns.name(machine))
        for machine, own in by_machine(breakdowns.fleet, period).items()
    ]
    return tuple(sorted(machines, key=lambda m: (-(m.downtime_hours or 0), m.machine)))


def _restores(failures: Sequence[Counted]) -> Restores:
    hours = [entry.restore_hours for entry in failures if entry.restore_hours is not None]
    if not hours:
        return Restores()
    return Restores(failures=len(hours), mean_hours=fmean(hours), median_hours=median(hours))


def _pareto(breakdowns: Breakdowns, failures: Sequence[Counted]) -> tuple[CauseHours, ...]:
    """Causes by failure hours, largest first."""
    parts = defaultdict(list)
    for entry in failures:
        for part in breakdowns.causes.shares(entry):
            parts[part.cause].append((part, entry.starts_here))
    hours = {cause: sum(part.hours for part, _ in own) for cause, own in parts.items()}
    ranked = sorted(hours, key=lambda cause: (-hours[cause], cause or ""))
    running = list(accumulate(hours[cause] for cause in ranked))
    return tuple(
        CauseHours(
            cause=cause,
            confirmed=all(part.confirmed for part, _ in parts[cause]),
            failures=sum(starts for _, starts in parts[cause]),
            hours=hours[cause],
            confirmed_failures=sum(starts for part, starts in parts[cause] if part.confirmed),
            confirmed_hours=sum(part.hours for part, _ in parts[cause] if part.confirmed),
            share=hours[cause] / running[-1] if running[-1] else None,
            cumulative_share=so_far / running[-1] if running[-1] else None,
        )
        for cause, so_far in zip(ranked, running, strict=True)
    )


def repeats(breakdowns: Breakdowns, period: Period) -> tuple[Repeat, ...]:
    found = patterns.repeats(breakdowns.fleet, period, REPEAT_DAYS * DAY, breakdowns.causes.claims)
    return tuple(
        Repeat(
            machine=breakdowns.name(later.machine),
            cause=cause,
            outage=later.id,
            after_outage=earlier.id,
            down=breakdowns.local(later.down),
            hours_between=(later.down - earlier.end) / HOUR,
        )
        for earlier, later, cause in sorted(found, key=lambda repeat: repeat[1].down)
    )
