"""Which of a table's outages are new, known already, or corrections of what is known.

A row is identified by its id, or else by its machine, down time and reason. Where rows that are
alike in these name different causes, each cause has an outage of its own. Rows are compared with
the rows that stand in the log, and not with event ids, so an import that was undone can run again.
"""

from collections.abc import Iterable
from datetime import datetime
from functools import cache

from faultbook.commands.table_import import OutageRow
from faultbook.importers.ledger import Ledger
from faultbook.importers.table_import import NewMachines
from faultbook.importers.tables.cells import code_key, quoted
from faultbook_replay.imports import StoredRow
from faultbook_replay.register import Register
from faultbook_schemas.equipment import Machine
from faultbook_schemas.times import CLOCK_SLACK
from faultbook_schemas.values import name_key

Identity = tuple[str, int, str]
Label = str | Identity
"""What a row is known by: its id, or what it says."""
Row = tuple[int, OutageRow]


class Comparison:
    def __init__(
        self, stored: dict[str, StoredRow], machines: Register[Machine], ledger: Ledger
    ) -> None:
        self._stored, self._ledger, fleet = stored, ledger, NewMachines(machines)
        self.machine_id, self.new_machines = fleet.id_of, fleet.names
        self._text_key = cache(name_key)
        self._keys: dict[Label, str] = {}
        self._several_causes: set[Label] = set()
        self._by_cause: dict[tuple[Label, str], str] = {}
        # Where rows say the same, the one without an id is the one that a row without an id means.
        for key, row in sorted(stored.items(), key=lambda item: item[1].ticket is None):
            for label in self._labels(row.machine, row):
                if (other := self._keys.get(label)) and self._causes_differ(row, stored[other]):
                    self._several_causes.add(label)
                self._keys[label] = key
        self._claimed: set[str] = set()
        self.held: list[int] = []
        """The positions of the stored rows that the table holds too."""

    def news(self, rows: Iterable[Row], now: datetime, corrects: bool) -> list[OutageRow]:
        """The outages to store, of rows that are merged. Each gets its fate in the ledger."""
        news = []
        self._by_cause = {
            (label, self._cause(row)): key
            for key, row in (self._stored.items() if self._several_causes else ())
            for label in self._labels(row.machine, row)
            if label in self._several_causes
        }
        for number, outage in rows:
            if (last := outage.up or outage.down) > now + CLOCK_SLACK:
                self._ledger.reject(number, f"{last} is in the future; check it and the time zone")
                continue
            if (key := self._stored_key(outage)) is None:
                self._ledger.counts["taken"] += 1
                news.append(outage)
                continue
            stored, machine = self._stored[key], self.machine_id(outage.machine)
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
                self.held += stored.positions if same else stored.positions[:1]
            else:
                self._ledger.counts["corrected"] += 1
                self.held += stored.positions[:1]  # The outage keeps its id, and its corrections.
                news.append(latest)
        return news

    def merged(self, rows: Iterable[Row]) -> list[Row]:
        """The rows, joined by outage. One lasts as long as any row, and is planned if all are."""
        found: dict[Label | tuple[Label, str], Row] = {}
        for number, outage in rows:
            labels = self._labels(self.machine_id(outage.machine), outage)
            same: Label | tuple[Label, str] = labels[0]
            first, earlier = found.setdefault(same, (number, outage))
            if first != number and self._start(outage) != self._start(earlier):
                self._ledger.reject(number, _taken_id(outage, f"the outage in row {first}"))
                continue
            if self._causes_differ(outage, earlier):
                self._several_causes.add(labels[0])
                same = labels[0], self._cause(outage)
                first, earlier = found.setdefault(same, (number, outage))
            if first == number:
                continue
            self._ledger.counts["merged"] += 1
            merged = earlier._replace(
                up=max(filter(None, (earlier.up, outage.up)), default=None),
                planned=earlier.planned and outage.planned,
                cause=earlier.cause or outage.cause,
            )
            found[same] = first, merged
        return list(found.values())

    def _stored_key(self, outage: OutageRow) -> str | None:
        """The key of the stored row for an outage, found by its id or else by what it says."""
        if outage.ticket and code_key(outage.ticket) in self._keys:
            return self._find(code_key(outage.ticket), outage)
        key = self._find(self._identity(self.machine_id(outage.machine), outage), outage)
        if key and outage.ticket:
            if self._stored[key].ticket or key in self._claimed:
                return None
            self._claimed.add(key)
        return key

    def _find(self, label: Label, outage: OutageRow) -> str | None:
        """Of an outage with several causes, the row with this cause, or else one that has none."""
        if not (outage.cause and label in self._several_causes):
            return self._keys.get(label)
        own = self._by_cause.get((label, self._cause(outage)))
        return own or self._by_cause.pop((label, ""), None)

    def _labels(self, machine: str, row: OutageRow | StoredRow) -> tuple[Label, ...]:
        identity = self._identity(machine, row)
        return (code_key(row.ticket), identity) if row.ticket else (identity,)

    def _start(self, outage: OutageRow) -> tuple[str, int]:
        return self.machine_id(outage.machine), _tick(outage.down)

    def _cause(self, row: OutageRow | StoredRow) -> str:
        return self._text_key(row.cause or "")

    def _causes_differ(self, one: OutageRow | StoredRow, other: OutageRow | StoredRow) -> bool:
        return bool(one.cause and other.cause) and self._cause(one) != self._cause(other)

    def _identity(self, machine: str, row: OutageRow | StoredRow) -> Identity:
        return machine, _tick(row.down), self._text_key(row.reason or "")

    def _content(self, machine: str, row: OutageRow | StoredRow) -> object:
        texts = self._cause(row), code_key(row.ticket or "")
        return self._identity(machine, row), row.up and _tick(row.up), row.planned, texts


def _tick(time: datetime) -> int:
    """A time in milliseconds, which is all that survives being saved from a spreadsheet."""
    return round(time.timestamp() * 1000)


def _taken_id(outage: OutageRow, other: str) -> str:
    return f"the id {quoted(outage.ticket or '')} belongs to {other}, at another machine or time"
