"""A type's breakdowns, gathered once from its log: what every reliability replay starts from."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property

from faultbook_engines.reliability.failures import Failure, FleetHistory, history_of
from faultbook_engines.reliability.patterns import failure_during
from faultbook_engines.reliability.periods import ALWAYS, DAY, HOUR, Period, whole_days
from faultbook_engines.reliability.working_time import Calendar, Shift
from faultbook_replay.history import History
from faultbook_replay.reliability.outages import OUTAGE_FACTS, outages_of
from faultbook_replay.sessions.session import Session, all_sessions
from faultbook_schemas.equipment import TypeSettings
from faultbook_schemas.events.envelope import AnyEvent
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.times import instant_of, parse_time
from faultbook_schemas.values import Frozen, name_key
from faultbook_schemas.working_hours import WEEKDAYS, WorkingHours

Time = datetime | str
"""Without an offset, it is in the equipment type's zone."""

Progress = Callable[[Iterable[AnyEvent]], Iterable[AnyEvent]]

MARKED_DOWN_WITHIN = HOUR
"""A session may open this long before its machine is marked down."""


class Span(Frozen):
    """From `start` up to, and not including, `end`."""

    start: datetime
    end: datetime


class Basis(Frozen):
    """All that is needed to reproduce a report."""

    equipment_type: str
    position: int
    digest: str
    report_time: datetime
    timezone: str
    fleet: int
    observed: Span | None
    working_hours: str


class Breakdowns:
    def __init__(self, history: History, progress: Progress = iter) -> None:
        self.history = history
        self.plant = history.plant
        self.zone = self.plant.zone
        self.log = outages_of(progress(history.events(*OUTAGE_FACTS)), history)

    @cached_property
    def observed(self) -> Period | None:
        """The time that somebody was watching: as set, or else as the records suggest."""
        settings, now = self.plant.settings, self.history.now
        outages, strays = self.log.outages, self.log.stray_ups
        times = [time for outage in outages for time in (outage.down, outage.up) if time]
        times += [mark.time for mark in strays]
        start, end = now, now
        if times:
            first, last = (time.astimezone(self.zone).date() for time in (min(times), max(times)))
            start, end = whole_days(first, last, self.zone)
        if strays or any(outage.marks for outage in outages):
            end = now
        span = Period(settings.observed_from or start, settings.observed_until or end)
        return span.within(Period(ALWAYS.start, now))

    @cached_property
    def fleet(self) -> FleetHistory:
        settings, now = self.plant.settings, self.history.now
        service = {
            machine.id: Period(
                machine.in_service_from or ALWAYS.start, machine.in_service_until or ALWAYS.end
            )
            for machine in self.plant.machines
        }
        shifts = tuple(shift for hours in settings.working_hours for shift in _shifts(hours))
        return history_of(
            self.log.outages,
            self.observed or Period(now, now),
            service,
            Calendar(self.zone, shifts, frozenset(settings.closed_dates)),
            timedelta(minutes=settings.shortest_failure_minutes or 0),
        )

    def only(self, machines: set[str]) -> FleetHistory:
        return replace(
            self.fleet, machines=[m for m in self.fleet.machines if m.machine in machines]
        )

    @cached_property
    def sessions(self) -> dict[int, list[Session]]:
        """By failure. They are matched by machine and time, since a down may arrive late."""
        failures = {machine.machine: machine.failures for machine in self.fleet.machines}
        matched = defaultdict(list)
        for session in all_sessions(self.history):
            start = session.events[0].time
            work = Period(start, min(session.ended or ALWAYS.end, start + MARKED_DOWN_WITHIN))
            own = failures.get(self.plant.machines.today(session.started.machine), [])
            if failure := failure_during(own, work):
                matched[failure.id].append(session)
        return dict(matched)

    def confirmed_causes(self, failure: Failure) -> list[str]:
        cases = (session.case for session in self.sessions.get(failure.id, ()) if session.case)
        names = (self.history.model.causes[fix.cause].name for case in cases for fix in case.fixes)
        return list(dict.fromkeys(names))

    def causes(self, failure: Failure) -> list[str]:
        """What a session confirmed, or else the table's cause, or else the reason or symptom."""
        if confirmed := self.confirmed_causes(failure):
            return confirmed
        stated = next((outage.cause for outage in failure.outages if outage.cause), failure.reason)
        return [self._spellings.setdefault(name_key(stated), stated)] if stated else []

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """One for each name: the model's, or else the first that is met."""
        causes = self.history.model.causes
        return {key: causes[id].name for key, id in causes.names.items()}

    @property
    def basis(self) -> Basis:
        return Basis(
            equipment_type=self.plant.name,
            position=self.history.position,
            digest=self.history.digest,
            report_time=self.local(self.history.now),
            timezone=self.plant.settings.timezone or "UTC",
            fleet=len(self.fleet.machines),
            observed=self.span(self.observed) if self.observed else None,
            working_hours=_working_hours(self.plant.settings),
        )

    def period(self, start: Time | None, end: Time | None) -> Period:
        """The period that was asked for. An end that is left out is that of the observed span."""
        first, last = (None if time is None else self._instant(time) for time in (start, end))
        if first and last and last <= first:
            raise Refusal(
                f"The period from {self.words(first)} to {self.words(last)} is empty; "
                "its end is excluded, so give one after its start."
            )
        span = self.fleet.observed
        first = first or min(span.start, last or span.start)
        return Period(first, last or max(span.end, first))

    def name(self, machine: str) -> str:
        return self.plant.machines[machine].name

    def local(self, time: datetime) -> datetime:
        return time.astimezone(self.zone)

    def span(self, period: Period) -> Span:
        return Span(start=self.local(period.start), end=self.local(period.end))

    def words(self, when: datetime | Period) -> str:
        if isinstance(when, Period):
            return f"{self.words(when.start)} to {self.words(when.end)}"
        return f"{self.local(when):%Y-%m-%d %H:%M}".removesuffix(" 00:00")

    def _instant(self, time: Time) -> datetime:
        return parse_time(time, self.zone) if isinstance(time, str) else instant_of(time, self.zone)


def _working_hours(settings: TypeSettings) -> str:
    text = "The figures assume continuous running"
    if settings.working_hours:
        text = f"Only working hours count: {', '.join(map(str, settings.working_hours))}"
    if settings.closed_dates:
        text += f", except on the closed dates ({len(settings.closed_dates):,})"
    return f"{text}."


def _shifts(hours: WorkingHours) -> list[Shift]:
    clocks = (clock.split(":") for clock in (hours.start, hours.end))
    start, end = (timedelta(hours=int(hour), minutes=int(minute)) for hour, minute in clocks)
    return [
        Shift(WEEKDAYS.index(day), start, end if end > start else end + DAY) for day in hours.days
    ]
