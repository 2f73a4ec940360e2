"""A feed of states, in which each row lasts until its machine's next row."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from faultbook.commands.downtime_import import OutageRow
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
    states: Iterable[State], ongoing: Ongoing | None, ledger: Ledger
) -> Iterator[tuple[int, OutageRow]]:
    """Stopped rows that follow each other are one outage, while all are planned or none is."""
    by_machine: dict[str, list[State]] = defaultdict(list)
    for state in states:
        by_machine[name_key(state.machine)].append(state)
    for own in by_machine.values():
        if own[0].since > own[-1].since:
            own.reverse()  # So that rows of one instant, too, come oldest first.
        own.sort(key=lambda state: state.since)
        yield from _joined(own, ongoing(own[0].machine, own[0].since) if ongoing else None, ledger)


def _joined(
    states: list[State], outage: OutageRow | None, ledger: Ledger
) -> Iterator[tuple[int, OutageRow]]:
    """`outage` is the one that the machine is in before its first row, which stands for it."""
    first_row = states[0].row
    for row, _, since, stop in states:
        if outage and stop and stop.planned == outage.planned:
            ledger.counts["merged"] += row != first_row
            continue
        if outage:
            yield first_row, outage._replace(up=since)
        if not stop and not (outage and row == first_row):
            ledger.counts["filtered"] += 1
        first_row, outage = row, stop
    if outage:
        yield first_row, outage


def ongoing_in(stored: Iterable[StoredRow], machines: Register[Machine]) -> Ongoing:
    """One export of a feed goes on where another ended, which may be within an outage."""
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
