"""`replay reliability`: a period's figures, by week and machine, and where its hours went."""

from collections.abc import Sequence
from datetime import datetime
from statistics import fmean, median

import numpy as np

from faultbook_engines.reliability import patterns
from faultbook_engines.reliability.figures import Counted, Figures, by_machine, counted, tally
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
    """Where no session confirmed a cause, it is what the outage stated, or None."""

    cause: str | None
    confirmed: bool
    failures: int
    hours: float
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
    """`start` and `end` are those of the observed part of the period, if it has one."""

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
    period = asked.within(fleet.observed)
    if period is None:
        return _unobserved(breakdowns, asked)
    failures = counted(fleet, period)
    warnings = list(cautions(breakdowns, period, failures))
    if period != asked:
        warnings.insert(
            0, f"The period is clipped to what was observed: {breakdowns.words(period)}."
        )
    weeks = tally(fleet, week_edges(period, zone, week_start or monday_before(period.start, zone)))
    attended = breakdowns.sessions
    return Reliability(
        **dict(totals(breakdowns, tally(fleet, period)[0])),
        basis=breakdowns.basis,
        clipped=period != asked,
        warnings=tuple(warnings),
        irregular=irregular(breakdowns, period, failures),
        with_session=_restores([f for f in failures if f.failure.id in attended]),
        without_session=_restores([f for f in failures if f.failure.id not in attended]),
        pareto=_pareto(breakdowns, failures),
        by_week=tuple(_week(breakdowns, week) for week in weeks),
        by_machine=_machines(breakdowns, period),
        repeats=_repeats(breakdowns, period),
    )


def _unobserved(breakdowns: Breakdowns, asked: Period) -> Reliability:
    observed = breakdowns.observed
    services = (machine.service for machine in breakdowns.fleet.machines)
    why = (
        f"the observed span is {breakdowns.words(observed)}" if observed else "nothing is recorded"
    )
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
    """The worst first."""
    machines = [
        MachineTotals(**dict(totals(breakdowns, figures)), machine=breakdowns.name(machine))
        for machine, figures in by_machine(breakdowns.fleet, period).items()
    ]
    return tuple(sorted(machines, key=lambda m: (-(m.downtime_hours or 0), m.machine)))


def _restores(failures: Sequence[Counted]) -> Restores:
    hours = [entry.restore_hours for entry in failures if entry.restore_hours is not None]
    if not hours:
        return Restores()
    return Restores(failures=len(hours), mean_hours=fmean(hours), median_hours=median(hours))


def _pareto(breakdowns: Breakdowns, failures: Sequence[Counted]) -> tuple[CauseHours, ...]:
    confirmed = {name for entry in failures for name in breakdowns.confirmed_causes(entry.failure)}
    return tuple(
        CauseHours(**vars(bar), confirmed=bar.cause in confirmed)
        for bar in patterns.pareto(failures, breakdowns.causes)
    )


def _repeats(breakdowns: Breakdowns, period: Period) -> tuple[Repeat, ...]:
    found = patterns.repeats(breakdowns.fleet, period, REPEAT_DAYS * DAY, breakdowns.causes)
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
