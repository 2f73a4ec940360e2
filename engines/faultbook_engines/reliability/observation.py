"""Which time somebody observed. Time that nobody observed is not uptime.

Each source of outages covers a period, and what was observed is their union. Two monthly exports do
not quite meet, since each reaches only from its first row to its last. So time between sources
counts as observed too, unless the fleet would hardly have run that long without a failure.
"""

from collections.abc import Iterable
from datetime import timedelta
from itertools import pairwise
from statistics import median_low

from faultbook_engines.reliability.failures import FleetHistory
from faultbook_engines.reliability.periods import DAY, WEEK, Period, union, whole_days, without

LONG_WEEKEND = 4 * DAY
FAR_LONGER = 10
"""How many median times between failures make a gap. By chance, one in a thousand is so long."""

WRONG_CLOCK = 5 * 365 * DAY
"""A silence so long that its source was not watching, but has an outage in the wrong year."""


def gaps_between(history: FleetHistory, covered: Iterable[Period]) -> list[Period]:
    """The stretches inside the observed span that nobody observed, given what the sources cover."""
    span, zone = history.observed, history.calendar.zone
    downs = sorted(o.down for machine in history.machines for o in machine.outages)
    silences = [
        Period(whole_days(before, before, zone).end, whole_days(after, after, zone).start)
        for before, after in pairwise(down.astimezone(zone).date() for down in downs)
        if after - before > WRONG_CLOCK
    ]
    between = [
        Period(before.end, after.start)
        for before, after in pairwise(without(union(covered), silences))
        if span.start < before.end < after.start - LONG_WEEKEND and after.start < span.end
    ]
    if not between:
        return []
    # A shutdown is as quiet as a gap, so only working time counts.
    duty = history.working.between(*span) / (span.end - span.start)
    longest = FAR_LONGER * duty * _usual_time_between_failures(history)
    return [gap for gap in between if history.working.between(*gap) > longest]


def _usual_time_between_failures(history: FleetHistory) -> timedelta:
    """The median time between failures. It is taken by days, so that bursts do not sway it."""
    downs = [failure.down for machine in history.machines for failure in machine.failures]
    days = sorted({down.astimezone(history.calendar.zone).date() for down in downs})
    # A week stands in where there are too few failures to tell.
    steps = [WEEK, *(after - before for before, after in pairwise(days))]
    return median_low(steps) * (len(days) / len(downs) if downs else 1)
