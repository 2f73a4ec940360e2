"""The solved cases for which a controller spoke: sessions, and past cases in an alarm history."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, time
from typing import NamedTuple

from faultbook_replay.alarms.logged import by_machine, snapshots_at, standing_logs
from faultbook_replay.alarms.snapshot import Snapshot, snapshot_of
from faultbook_replay.cases.examples import standing_repairs, taught
from faultbook_replay.cases.past import PastCase, past_cases
from faultbook_replay.history import History
from faultbook_replay.imports import standing_rows
from faultbook_schemas.events.alarms import LoggedAlarm

MOST_CASES, MOST_VALUES = 5_000, 1_000_000
"""Only the latest cases are used, so that the time does not grow with the history."""


class HeardCase(NamedTuple):
    position: int
    """Of its repair, or of its row."""
    machine: str
    causes: tuple[str, ...]
    """Their ids as recorded, sorted."""
    snapshot: Snapshot


def heard_cases(history: History) -> list[HeardCase]:
    """The latest such cases, oldest first."""
    cases, values = list[HeardCase](), 0
    for case in _latest_first(history):
        cases.append(case)
        values += len(case.snapshot)
        if len(cases) == MOST_CASES or values >= MOST_VALUES:
            break
    return cases[::-1]


def _latest_first(history: History) -> Iterator[HeardCase]:
    for repair in sorted(standing_repairs(history), key=lambda repair: repair.time)[::-1]:
        if heard := (case := repair.data.case).heard:
            snapshot = snapshot_of(history, heard.reports, heard.aside)
            causes = tuple(sorted(case.causes))
            yield HeardCase(repair.position, repair.data.machine, causes, snapshot)
    yield from past_heard(history, by_machine(history, (e.data for e in standing_logs(history))))


def past_heard(history: History, alarms: Mapping[str, list[LoggedAlarm]]) -> Iterator[HeardCase]:
    """The past cases that teach and that an alarm history covers, latest first."""
    if not alarms:
        return
    teaches = taught(history)
    cases = [c for c in past_cases(history) if c.machine in alarms and c.position in teaches]
    stops, times = list(_stops(history, cases)), defaultdict[str, list[datetime]](list)
    for _, machine, stop in stops:
        times[machine].append(stop)
    snapshots = {machine: snapshots_at(alarms[machine], own) for machine, own in times.items()}
    for position, machine, stop in reversed(stops):
        if (found := snapshots[machine].get(stop)) is not None:
            yield HeardCase(position, machine, teaches[position].causes, found)


def _stops(history: History, cases: Sequence[PastCase]) -> Iterator[tuple[int, str, datetime]]:
    """When each case's machine stopped. A work order takes the time of its outage, if it can."""
    zone, downs = history.equipment.zone, defaultdict[object, set[datetime]](set)
    if not all(case.is_outage for case in cases):
        for row in standing_rows(history).values():
            for mark in (row.ticket, row.down.astimezone(zone).date()) if row.is_failure else ():
                downs[row.machine, mark].add(row.down)
    for case in cases:
        if not (case.machine and case.time):
            continue
        local = case.time.astimezone(zone)
        own = (case.ticket and downs[case.machine, case.ticket]) or downs[
            case.machine, local.date()
        ]
        if len(own) == 1 and not case.is_outage:
            yield case.position, case.machine, min(own)
        elif case.is_outage or local.time() != time():
            yield case.position, case.machine, case.time
