"""The reliability figures of a period.

    uptime       = machines × period - failure hours - planned hours
    MTTR         = mean down-to-up time of the closed failures that start in the period
    MTBF         = uptime / failures
    availability = uptime / (uptime + failure hours)

Hours are observed working hours, clipped to the period and to each machine's service dates. A
failure counts once, in the period where it starts. Time is summed in whole microseconds, so the
weeks and the machines add up to exactly the whole.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import fmean, median

from faultbook_engines.reliability.failures import Failure, FleetHistory, State
from faultbook_engines.reliability.periods import HOUR, Period


@dataclass(slots=True)
class Figures:
    """What a period adds up to. A figure that does not exist is None."""

    period: Period
    machines: int = 0
    failures: int = 0
    scheduled: timedelta = timedelta()
    failed: timedelta = timedelta()
    planned: timedelta = timedelta()
    restore_hours: list[float] = field(default_factory=list)

    @property
    def uptime(self) -> timedelta:
        return self.scheduled - self.failed - self.planned

    @property
    def mttr_hours(self) -> float | None:
        return fmean(self.restore_hours) if self.restore_hours else None

    @property
    def median_restore_hours(self) -> float | None:
        return median(self.restore_hours) if self.restore_hours else None

    @property
    def mtbf_hours(self) -> float | None:
        return self.uptime / HOUR / self.failures if self.failures else None

    @property
    def availability(self) -> float | None:
        wanted = self.uptime + self.failed
        return self.uptime / wanted if wanted else None


def figures(history: FleetHistory, period: Period) -> Figures | None:
    """The figures of the observed part of a period. Time that nobody observed is not uptime."""
    seen = history.observed_in(period)
    return tally(history, seen)[0] if seen else None


def by_machine(history: FleetHistory, period: Period) -> dict[str, Figures]:
    """The figures of each machine that was in service in an observed period."""
    return {
        machine.machine: tally(replace(history, machines=[machine]), period)[0]
        for machine in history.machines
        if machine.service.within(period)
    }


def tally(history: FleetHistory, edges: Sequence[datetime]) -> list[Figures]:
    """The figures between each two of these rising, observed instants, in one pass."""
    parts = [Figures(Period(*pair)) for pair in pairwise(edges)]
    whole = Period(edges[0], edges[-1])

    def spread(period: Period | None) -> Iterator[tuple[Figures, timedelta]]:
        if period is None:
            return
        at = bisect_right(edges, period.start) - 1
        while edges[at] < period.end:
            start, end = max(period.start, edges[at]), min(period.end, edges[at + 1])
            yield parts[at], history.watched.between(start, end)
            at += 1

    for service, machines in Counter(m.service for m in history.machines).items():
        for part, time in spread(service.within(whole)):
            part.machines += machines
            part.scheduled += machines * time
    for machine in history.machines:
        if not (served := machine.service.within(whole)):
            continue
        for stop in machine.planned_time:
            for part, time in spread(served.within(stop)):
                part.planned += time
        for failure in machine.failures:
            for part, time in spread(served.within(Period(failure.down, failure.end))):
                part.failed += time
            if served.holds(failure.down):
                part = parts[bisect_right(edges, failure.down) - 1]
                part.failures += 1
                if (hours := restore_hours(history, failure)) is not None:
                    part.restore_hours.append(hours)
    return parts


def restore_hours(history: FleetHistory, failure: Failure) -> float | None:
    """The working hours from down to up, waiting included. Only a closed failure has them."""
    if failure.state is not State.CLOSED:
        return None
    return history.working.between(failure.down, failure.end) / HOUR


@dataclass(frozen=True, slots=True)
class Counted:
    """What one failure adds to a period. One that began earlier adds only hours."""

    failure: Failure
    starts_here: bool
    inside: Period | None
    hours: float
    restore_hours: float | None


def counted(history: FleetHistory, period: Period) -> list[Counted]:
    """The failures behind the figures of an observed period, in order of their downs."""
    found = []
    for machine in history.machines:
        if not (served := machine.service.within(period)):
            continue
        for failure in machine.failures:
            inside = served.within(Period(failure.down, failure.end))
            starts_here = served.holds(failure.down)
            if inside or starts_here:
                hours = history.watched.between(*inside) / HOUR if inside else 0.0
                restore = restore_hours(history, failure) if starts_here else None
                found.append(Counted(failure, starts_here, inside, hours, restore))
    return sorted(found, key=lambda entry: (entry.failure.down, entry.failure.id))


def dominant(failures: Sequence[Counted]) -> Counted | None:
    """The longest failure, if it holds over a quarter of the hours."""
    longest = max(failures, key=lambda entry: entry.hours, default=None)
    return longest if longest and longest.hours > sum(f.hours for f in failures) / 4 else None
