"""Sort a fleet's outages into failures, planned stops and those that do not count.

Failures of one machine that overlap are one failure, and those that only touch are two. Where a
planned stop overlaps a failure, the time belongs to the failure. Every outage ends up in exactly
one of a machine's `failures`, `planned` and `left_out`, so a figure can account for all of them.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

from faultbook_engines.reliability.outages import Outage, never_closed
from faultbook_engines.reliability.periods import ALWAYS, Period, union, without
from faultbook_engines.reliability.working_time import Calendar, WorkingTime


class State(StrEnum):
    CLOSED = "closed"
    OPEN = "open"
    NEVER_CLOSED = "never closed"


class Omission(StrEnum):
    """Why an outage adds to no figure."""

    NO_LENGTH = "no length"
    TOO_SHORT = "below the shortest failure"
    OUT_OF_SERVICE = "outside the machine's service dates"
    NEVER_CLOSED = "a planned stop that was never closed"


@dataclass(frozen=True, slots=True)
class Failure:
    """One machine's overlapping outages, counted as one.

    An open one ends with the observed span. One that was never closed ends at once.
    """

    machine: str
    down: datetime
    end: datetime
    state: State
    outages: tuple[Outage, ...]

    @property
    def id(self) -> int:
        return self.outages[0].id


@dataclass(frozen=True, slots=True)
class MachineHistory:
    machine: str
    service: Period
    failures: list[Failure]
    planned: list[Outage]
    planned_time: list[Period]  # Less the time of the failures.
    left_out: list[tuple[Outage, Omission]]


@dataclass(frozen=True)
class FleetHistory:
    """A fleet's outages, sorted once, from which the figures of any period follow."""

    machines: Sequence[MachineHistory]
    observed: Period
    """From the first observed instant to the last."""
    calendar: Calendar
    working: WorkingTime
    watched: WorkingTime
    """The working time that somebody observed."""
    gaps: Sequence[Period] = ()
    """What nobody observed in between, in order."""

    def with_gaps(self, gaps: Sequence[Period]) -> "FleetHistory":
        watched = WorkingTime(self.calendar, self.working.reach, gaps) if gaps else self.working
        return replace(self, gaps=gaps, watched=watched)

    def observed_in(self, period: Period) -> Period | None:
        """A period from its first observed instant to its last, if it has any."""
        inside = period.within(self.observed)
        parts = without([inside], self.gaps) if inside else []
        return Period(parts[0].start, parts[-1].end) if parts else None

    def observes(self, instant: datetime) -> bool:
        return self.observed.holds(instant) and not any(gap.holds(instant) for gap in self.gaps)

    def gaps_in(self, period: Period) -> list[Period]:
        return [gap for gap in self.gaps if gap.within(period)]


def history_of(
    outages: Iterable[Outage],
    observed: Period,
    fleet: Mapping[str, Period] | None = None,
    calendar: Calendar | None = None,
    shortest: timedelta = timedelta(),
) -> FleetHistory:
    """Sort outages into a fleet's history.

    `fleet` gives service dates, and adds the machines that never failed.
    """
    fleet, calendar = fleet or {}, calendar or Calendar()
    by_machine: dict[str, list[Outage]] = defaultdict(list, {machine: [] for machine in fleet})
    last = observed.end
    for outage in outages:
        by_machine[outage.machine].append(outage)
        last = max(last, outage.up or last)
    machines = [
        _sort_out(machine, own, fleet.get(machine, ALWAYS), observed.end, shortest)
        for machine, own in by_machine.items()
    ]
    # The clock reaches the last up, since a time to restore is not clipped to any period.
    working = WorkingTime(calendar, Period(observed.start, last))
    return FleetHistory(machines, observed, calendar, working, working)


def _sort_out(
    machine: str, outages: list[Outage], service: Period, horizon: datetime, shortest: timedelta
) -> MachineHistory:
    abandoned = set(never_closed(outages))
    failures, planned, stops, left_out = [], [], [], []
    for outage in sorted(outages, key=lambda outage: (outage.down, outage.id)):
        if outage.up is not None:
            state, end = State.CLOSED, outage.up
        elif outage in abandoned:
            state, end = State.NEVER_CLOSED, outage.down
        else:
            state, end = State.OPEN, max(horizon, outage.down)
        stop = Failure(machine, outage.down, end, state, (outage,))
        if omission := _omission(stop, service, shortest):
            left_out.append((outage, omission))
        elif outage.planned:
            planned.append(outage)
            stops.append(Period(outage.down, end))
        else:
            failures.append(stop)
    failures = _join_overlaps(failures)
    planned_time = without(union(stops), union(Period(f.down, f.end) for f in failures))
    return MachineHistory(machine, service, failures, planned, planned_time, left_out)


def _omission(stop: Failure, service: Period, shortest: timedelta) -> Omission | None:
    if stop.state is State.CLOSED and stop.end <= stop.down:
        return Omission.NO_LENGTH
    if stop.state is State.CLOSED and stop.end - stop.down < shortest:
        return Omission.TOO_SHORT
    if stop.state is State.NEVER_CLOSED and stop.outages[0].planned:
        return Omission.NEVER_CLOSED
    if not service.holds(stop.down) and not stop.down < service.start < stop.end:
        return Omission.OUT_OF_SERVICE
    return None


def _join_overlaps(failures: list[Failure]) -> list[Failure]:
    groups: list[list[Failure]] = []
    reached = ALWAYS.start
    for failure in failures:
        if groups and (failure.down < reached or failure.down == groups[-1][0].down):
            groups[-1].append(failure)
        else:
            groups.append([failure])
        reached = max(reached, failure.end)
    return [group[0] if len(group) == 1 else _as_one(group) for group in groups]


def _as_one(group: list[Failure]) -> Failure:
    states = {failure.state for failure in group}
    state = next(s for s in (State.OPEN, State.CLOSED, State.NEVER_CLOSED) if s in states)
    outages = tuple(failure.outages[0] for failure in group)
    return Failure(group[0].machine, group[0].down, max(f.end for f in group), state, outages)
