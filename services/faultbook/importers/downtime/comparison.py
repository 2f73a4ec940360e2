"""Which of a table's outages are new, known already, or corrections of what is known.

A row is identified by its id, or else by its machine, down time and reason. Rows are compared with
the rows that stand in the log, and not with event ids, so an import that was undone can run again.
"""

from collections.abc import Iterable
from datetime import datetime
from functools import cache

from faultbook.commands.breakdowns import CLOCK_SLACK
from faultbook.commands.downtime_import import Outage
from faultbook.importers.ledger import Ledger
from faultbook.importers.tables.cells import quoted
from faultbook_replay.imports import StoredRow
from faultbook_replay.register import Register
from faultbook_schemas.equipment import Machine
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import name_key

MAX_NEW_MACHINES = 50_000

Identity = tuple[str, int, str]
Row = tuple[int, Outage]


class Comparison:
    def __init__(
        self, stored: dict[str, StoredRow], machines: Register[Machine], ledger: Ledger
    ) -> None:
        self._stored, self._machines, self._ledger = stored, machines, ledger
        self._machine_id = cache(self._find_machine)
        self._text_key = cache(name_key)
        self._by_ticket = {name_key(row.ticket): key for key, row in stored.items() if row.ticket}
        # Where rows say the same, the one without an id is the one that a row without an id means.
        ticketless_last = sorted(stored.items(), key=lambda item: item[1].ticket is None)
        self._by_identity = {self._identity(row.machine, row): key for key, row in ticketless_last}
        self._claimed: set[str] = set()
        self.new_machines: dict[str, str] = {}

    def news(self, rows: Iterable[Row], now: datetime, corrects: bool) -> list[Outage]:
        """The outages to store, of rows that are merged. Each gets its fate in the ledger."""
        news = []
        for number, outage in rows:
            if (last := outage.up or outage.down) > now + CLOCK_SLACK:
                self._ledger.reject(number, f"{last} is in the future; check it and the time zone")
                continue
            if (key := self._stored_key(outage)) is None:
                self._ledger.counts["taken"] += 1
                news.append(outage)
                continue
            stored, machine = self._stored[key], self._machine_id(outage.machine)
            # An older export shows an outage as still open, and may lack its id or its cause.
            latest = outage._replace(
                up=outage.up or stored.up,
                reason=outage.reason or stored.reason,
                cause=outage.cause or stored.cause,
                ticket=outage.ticket or stored.ticket,
                key=key,
            )
            same = self._content(machine, latest) == self._content(stored.machine, stored)
            if machine != stored.machine and _tick(outage.down) != _tick(stored.down):
                self._ledger.reject(number, _taken_id(outage, "an outage of an earlier import"))
            elif latest.up and latest.up < latest.down:
                self._ledger.reject(number, f"no up time, and the known one is {latest.up}")
            elif same or not corrects:
                self._ledger.counts["known"] += 1
            else:
                self._ledger.counts["corrected"] += 1
                news.append(latest)
        return news

    def merged(self, rows: Iterable[Row]) -> list[Row]:
        """Rows about one outage become one: it lasts as long as any, and is planned if all are."""
        found: dict[str | Identity, Row] = {}
        for number, outage in rows:
            identity = self._identity(self._machine_id(outage.machine), outage)
            same = name_key(outage.ticket) if outage.ticket else identity
            first, earlier = found.setdefault(same, (number, outage))
            if first == number:
                continue
            if identity[:2] != self._identity(self._machine_id(earlier.machine), earlier)[:2]:
                self._ledger.reject(number, _taken_id(outage, f"the outage in row {first}"))
                continue
            self._ledger.counts["merged"] += 1
            merged = earlier._replace(
                up=max(filter(None, (earlier.up, outage.up)), default=None),
                planned=earlier.planned and outage.planned,
                cause=earlier.cause or outage.cause,
            )
            found[same] = first, merged
        return list(found.values())

    def _stored_key(self, outage: Outage) -> str | None:
        """An export may gain or lose its id column, so a row is also sought by what it says."""
        if outage.ticket and (key := self._by_ticket.get(name_key(outage.ticket))):
            return key
        key = self._by_identity.get(self._identity(self._machine_id(outage.machine), outage))
        if key and outage.ticket:
            if self._stored[key].ticket or key in self._claimed:
                return None
            self._claimed.add(key)
        return key

    def _find_machine(self, name: str) -> str:
        """A machine's id or, until it has one, something that no id can equal."""
        machine = self._machines.known_as(name)
        if machine and machine.status != "undone":
            return machine.id
        self.new_machines.setdefault(name_key(name), name)
        if len(self.new_machines) > MAX_NEW_MACHINES:
            raise Refusal(
                f"The table names more than {MAX_NEW_MACHINES:,} new machines; "
                "check that --machine is the right column."
            )
        return f" {name_key(name)}"

    def _identity(self, machine: str, row: Outage | StoredRow) -> Identity:
        return machine, _tick(row.down), self._text_key(row.reason or "")

    def _content(self, machine: str, row: Outage | StoredRow) -> object:
        texts = self._text_key(row.cause or ""), name_key(row.ticket or "")
        return self._identity(machine, row), row.up and _tick(row.up), row.planned, texts


def _tick(time: datetime) -> int:
    """To the millisecond, which is all that survives being saved from a spreadsheet."""
    return round(time.timestamp() * 1000)


def _taken_id(outage: Outage, other: str) -> str:
    return f"the id {quoted(outage.ticket or '')} belongs to {other}, at another machine or time"
