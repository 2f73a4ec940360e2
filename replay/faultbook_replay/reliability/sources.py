"""The time that each source of outages covers.

A table covers the days from its first row to its last. Feeds and marks by hand cover the time from
the day of their first outage until now. An up that closes nothing covers nothing, and nor does an
outage that was voided.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from faultbook_engines.reliability.periods import ALWAYS, Period, whole_days
from faultbook_replay.history import History
from faultbook_replay.holdings import holdings
from faultbook_replay.reliability.outages import OutageLog


def covered(log: OutageLog, history: History) -> Iterator[Period]:
    zone = history.equipment.zone
    for first, last in _tables(log, history):
        yield whole_days(first.astimezone(zone).date(), last.astimezone(zone).date(), zone)
    if downs := [outage.down for outage in log.outages if outage.marks]:
        day = min(downs).astimezone(zone).date()
        yield Period(whole_days(day, day, zone).start, ALWAYS.end)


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
        for first, last in held.runs:
            run = slice(bisect_left(positions, first), bisect_left(positions, last + 1))
            if run.start < run.stop:
                times[held.batch] += min(firsts[run]), max(lasts[run])
    for batch, own in times.items():
        if batch not in history.equipment.undone_imports:
            yield min(own), max(own)
