"""The time that each source of outages covers.

A table covers the days from its first row to its last, whether or not they give an outage. Feeds
and marks by hand cover the time from the day of their first outage until now. No source covers a
long silence of the whole record. An up that closes nothing covers nothing, and nor does an outage
that was voided or misdated.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from faultbook_engines.reliability.observation import silences
from faultbook_engines.reliability.periods import ALWAYS, Period, union, whole_days, without
from faultbook_replay.history import History
from faultbook_replay.holdings import holdings
from faultbook_replay.reliability.outages import OutageLog


def covered(log: OutageLog, history: History) -> list[Period]:
    """What the sources of outages cover, in order."""
    zone = history.equipment.zone

    def days(first: datetime, last: datetime) -> Period:
        return whole_days(first.astimezone(zone).date(), last.astimezone(zone).date(), zone)

    silent = silences(log.outages, other_rows(history), zone, history.now)
    sources = [days(first, last) for first, last in _tables(log, history)]
    if downs := [outage.down for outage in log.outages if outage.marks]:
        first, last = min(downs), max(downs)
        # A feed that has had no outage since a silence did not take up again after it.
        end = next((silence.start for silence in silent if silence.start > last), ALWAYS.end)
        sources.append(Period(days(first, first).start, end))
    return without(union(sources), silent)


def other_rows(history: History) -> list[Period]:
    """When the standing tables have rows that give no outage."""
    return [Period(*period) for held in holdings(history) for period in held.periods]


def _tables(log: OutageLog, history: History) -> Iterator[tuple[datetime, datetime]]:
    """The first and last time in each standing table, with its rows as they were corrected."""
    outages = {outage.id: outage for outage in log.outages}
    rows = [row for row in log.table_rows if row.outage in outages]
    firsts, lasts = [], []
    times: dict[int, list[datetime]] = defaultdict(list)
    for row in rows:
        down, up = outages[row.outage].down, outages[row.outage].up
        firsts.append(down)
        lasts.append(up if up and row.has_up else down)
        times[row.batch] += firsts[-1], lasts[-1]
        if up and not row.has_up:
            yield up, up  # Whoever gave the up saw that day, but the table is no longer for it.
    positions = [row.position for row in rows]
    for held in holdings(history):
        times[held.batch] += (time for period in held.periods for time in period)
        for first, last in held.runs:
            run = slice(bisect_left(positions, first), bisect_left(positions, last + 1))
            if run.start < run.stop:
                times[held.batch] += min(firsts[run]), max(lasts[run])
    for batch, own in times.items():
        if own and batch not in history.equipment.undone_imports:
            yield min(own), max(own)
