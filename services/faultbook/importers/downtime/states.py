"""A feed of states, in which each row lasts until its machine's next row.

A rejected row may have been the one that ended an outage. That outage's length is then unknown, so
it is rejected too, and comes in when the corrected file is imported.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import pairwise
from math import inf
from typing import NamedTuple

from faultbook.commands.table_import import OutageRow
from faultbook.importers.ledger import Ledger
from faultbook_replay.imports import StoredRow
from faultbook_replay.register import Register
from faultbook_schemas.equipment import Machine
from faultbook_schemas.values import name_key

Ongoing = Callable[[str, datetime], OutageRow | None]
"""Gives the stored outage, if any, that a machine was in at a time."""


class State(NamedTuple):
    row: int
    machine: str
    since: datetime
    stop: OutageRow | None
    """The outage that would start with this row, unless the machine runs."""


def outages_of(
    states: list[State], machines: Mapping[int, str], ongoing: Ongoing | None, ledger: Ledger
) -> Iterator[tuple[int, OutageRow]]:
    """The outages, with their first rows. `machines` has those of rejected rows, where known."""
    by_machine: dict[str, list[State]] = defaultdict(list)
    for state in states:
        by_machine[name_key(state.machine)].append(state)
    rejected: dict[str | None, list[int]] = defaultdict(list)
    for row, _ in ledger.rejections:
        rejected[machines.get(row)].append(row)
    newest_first = bool(states) and states[0].since > states[-1].since
    for machine, own in by_machine.items():
        if own[0].since > own[-1].since or (newest_first and own[0].since == own[-1].since):
            own.reverse()  # So that rows of one instant, too, come oldest first.
        in_order = all(a.since <= b.since for a, b in pairwise(own))
        falls = own[0].row > own[-1].row or (newest_first and len(own) == 1)
        past, future = (inf, -inf) if falls else (-inf, inf)
        own.sort(key=lambda state: state.since)
        before = ongoing(own[0].machine, own[0].since) if ongoing else None
        for row, outage, last in _joined(own, before, ledger):
            # In a file that is not in order of time, a rejected row may belong anywhere.
            reach = (past if outage.down < own[0].since else row, last or future)
            low, high = sorted(reach if in_order else (past, future))
            if end := _between(rejected[machine], low, high) or _between(rejected[None], low, high):
                ledger.reject(row, f"its outage may end in row {end}, which is rejected")
            else:
                yield row, outage


def _between(rows: list[int], low: float, high: float) -> int | None:
    at = bisect_right(rows, low)
    return rows[at] if at < len(rows) and rows[at] < high else None


def _joined(
    states: list[State], outage: OutageRow | None, ledger: Ledger
) -> Iterator[tuple[int, OutageRow, int | None]]:
    """One machine's outages. Successive stopped rows are one, while all are planned or none is.

    Each comes between its first row and the row that ends it. `outage` is the one that the machine
    is in before its first row, which stands for it.
    """
    first_row = states[0].row
    for row, _, since, stop in states:
        if outage and stop and stop.planned == outage.planned:
            ledger.counts["merged"] += row != first_row
            continue
        if outage:
            yield first_row, outage._replace(up=since), row
        if not stop and not (outage and row == first_row):
            ledger.counts["filtered"] += 1
        first_row, outage = row, stop
    if outage:
        yield first_row, outage, None


def ongoing_in(stored: Iterable[StoredRow], machines: Register[Machine]) -> Ongoing:
    """A finder of the stored outage that a machine was in, where the last export ended."""
    by_machine: dict[str, list[StoredRow]] = defaultdict(list)
    for row in stored:
        by_machine[row.machine].append(row)

    def ongoing(name: str, time: datetime) -> OutageRow | None:
        machine = machines.known_as(name)
        earlier = [row for row in by_machine[machine.id] if row.down < time] if machine else []
        last = max(earlier, key=lambda row: row.down, default=None)
        if last is None or (last.up and last.up <= time):
            return None
        return OutageRow(name, last.down, None, last.planned, last.reason, last.cause, last.ticket)

    return ongoing
