"""From the rows of an outage table to outages, with every row accounted for."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from fnmatch import translate
from functools import cache, lru_cache, partial

from faultbook.commands.downtime_import import Outage
from faultbook.importers.downtime.mapping import NO, YES, OutageMapping
from faultbook.importers.ledger import Ledger
from faultbook.importers.tables.cells import holds_nothing, name_in, quoted, remark_in
from faultbook.importers.tables.quantities import Ambiguous, Numbers, read_duration
from faultbook.importers.tables.table import Table
from faultbook.importers.tables.times import DateOrder, Times, at_clock
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import name_key
from faultbook_schemas.zones import zone_named

_STILL_DOWN = {"open", "ongoing", "still down"}


class OutageReader:
    """Reads a table by a complete mapping. Rows that give no outage are entered in the ledger."""

    def __init__(
        self, table: Table, mapping: OutageMapping, ledger: Ledger, usual_order: DateOrder | None
    ) -> None:
        self._table, self._mapping, self._ledger = table, mapping, ledger
        self._place = {column: table.index(column) for column in mapping.columns()}
        self._only, self._skip = _filters(table, mapping.only), _filters(table, mapping.skip)
        self._planned = {name_key(reason) for reason in mapping.planned}
        self._reasons: set[str] = set()
        # Caching also makes a million rows share their few names.
        self._name, self._remark = cache(name_in), cache(remark_in)
        numbers = Numbers(partial(self._cells_of, "duration"), mapping.decimal)
        duration = partial(read_duration, unit=mapping.duration_unit, numbers=numbers)
        self._duration = lru_cache(maxsize=2**16, typed=True)(duration)
        self.times = Times(
            partial(self._cells_of, "down", "up"),
            zone_named(mapping.timezone) if mapping.timezone else None,
            mapping.dates,
            usual_order,
            mapping.repeated_hour,
        )

    def outages(self) -> Iterator[tuple[int, Outage]]:
        """Each with the number of its row."""
        for row, cells in self._table.rows():
            if misfit := self._table.misfit(cells):
                self._ledger.reject(row, misfit)
            elif self._filtered(cells) or self._table.furniture(cells):
                self._ledger.counts["filtered"] += 1
            else:
                try:
                    yield row, self._outage(cells)
                except Ambiguous as doubt:
                    raise Refusal(f"{self._table.name}, row {row}: {doubt}.") from None
                except ValueError as problem:
                    self._ledger.reject(row, str(problem))
        for reason in self._mapping.planned:
            if name_key(reason) not in self._reasons:
                self._ledger.notes.append(f"No row has the planned reason {quoted(reason)}.")

    def _cells_of(self, *fields: str) -> Iterator[str]:
        places = [self._place[column] for column in self._mapping.columns(*fields)]
        return (cells[place] for _, cells in self._table.rows() for place in places)

    def _filtered(self, cells: list[str]) -> bool:
        return any(not wanted(name_key(cells[at])) for at, wanted in self._only.items()) or any(
            unwanted(name_key(cells[at])) for at, unwanted in self._skip.items()
        )

    def _outage(self, cells: list[str]) -> Outage:
        def cell(column: str | None) -> str:
            return text if column and not holds_nothing(text := cells[self._place[column]]) else ""

        mapping = self._mapping
        parts = (cells[self._place[column]] for column in mapping.machine)
        machine = mapping.machine_name or self._name(
            " ".join(p for p in parts if not holds_nothing(p))
        )
        if not machine:
            raise ValueError("no machine")
        if not cell(mapping.down) or (mapping.down_time and not cell(mapping.down_time)):
            raise ValueError("no down time")
        written = self.times.as_written(cell(mapping.down), cell(mapping.down_time) or None)
        down = self.times.in_utc(written)
        if mapping.duration:
            up = self._up_after(cell(mapping.duration), down)
        else:
            up = self._up_at(cell(mapping.up), cell(mapping.up_time), written, down)
        if up and up < down:
            raise ValueError(f"the up time, {up}, is before the down time, {down}")
        reason = self._remark(cell(mapping.reason))
        planned = self._is_planned(cell(mapping.planned_column), reason)
        cause, ticket = self._remark(cell(mapping.cause)), name_in(cell(mapping.id))
        return Outage(machine, down, up, planned, reason, cause, ticket)

    def _up_after(self, duration: str, down: datetime) -> datetime | None:
        if not duration or name_key(duration) in _STILL_DOWN:
            return None
        up = down + self._duration(duration)
        if up.year >= 2199:
            raise ValueError(f"the duration {quoted(duration)} ends in the year {up.year}")
        return up

    def _up_at(self, day: str, clock: str, written: datetime, down: datetime) -> datetime | None:
        if not (day or clock) or day.casefold() in _STILL_DOWN:
            return None
        if day and self._mapping.up_time and not clock:
            raise ValueError("an up date without its time of day")
        if not (day and clock) and len(day or clock) < 16:
            with suppress(ValueError):
                return self.times.in_utc(_next_time(day or clock, written), down)
        return self.times.in_utc(self.times.as_written(day or clock, clock or None), down)

    def _is_planned(self, mark: str, reason: str | None) -> bool:
        answer = mark.casefold()
        if answer not in YES and answer not in NO:
            raise ValueError(f"{quoted(mark)} does not say yes or no to being planned")
        key = name_key(reason or "")
        if key in self._planned:
            self._reasons.add(key)
        return key in self._planned or answer in YES


def _next_time(clock: str, down: datetime) -> datetime:
    """A shift log gives only the clock at which a machine ran again, which may be past midnight."""
    up = at_clock(down.date(), clock)
    up = up.replace(tzinfo=up.tzinfo or down.tzinfo)
    return up + timedelta(days=up.replace(tzinfo=None) < down.replace(tzinfo=None))


def _filters(table: Table, filters: tuple[str, ...]) -> dict[int, Callable[[str], object]]:
    """For each column that is filtered, whether a cell is one of the values given for it."""
    patterns: dict[int, list[str]] = {}
    for column, _, value in (text.partition("=") for text in filters):
        if not table.has(column):
            raise Refusal(
                f"{table.name} has no column {quoted(column)} to filter by; {table.column_list()}. "
                "If the filter is that of an earlier import, --fresh forgets it."
            )
        pattern = translate(re.sub(r"[\[?]", r"[\g<0>]", name_key(value)))
        patterns.setdefault(table.index(column), []).append(pattern)
    return {place: re.compile("|".join(either)).match for place, either in patterns.items()}
