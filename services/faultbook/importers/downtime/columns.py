"""Recognising an outage table's columns, by their headings and by what they hold."""

from collections import Counter

from faultbook.importers.downtime.mapping import NO, YES, OutageMapping
from faultbook.importers.tables.cells import code_key, holds_nothing, quoted
from faultbook.importers.tables.headings import Headings, words_of
from faultbook.importers.tables.quantities import unit_in
from faultbook.importers.tables.table import Table
from faultbook.importers.tables.times import Shape, is_clock, shape_of, with_colons
from faultbook_schemas.refusal import Refusal

Shapes = dict[str, Shape | None]

_DATE_WORDS, _CLOCK_WORDS = {"date", "day", "datum"}, {"time", "zeit", "uhrzeit"}
_STAMP = Headings("ts|timestamp|datetime|time|zeitstempel")


def complete(mapping: OutageMapping, table: Table, notes: list[str]) -> OutageMapping:
    """The mapping with the columns that were not named filled in."""
    shapes, down_was_named = shapes_of(table), bool(mapping.down)
    if mapping.days_since:  # 12.30 is then no time of day.
        shapes = {column: "instant" if shape else None for column, shape in shapes.items()}
    if not mapping.machine and not mapping.machine_name:
        found = mapping.recognised("machine", table)
        machine = table.one_of(found, "the machine", "--machine (or give --machine-name)")
        mapping = mapping.having(machine=(machine,))
    mapping = _with_end(_with_time(mapping, "down", table, shapes), table, shapes)
    for field in ("reason", "cause", "id"):
        mapping = mapping.with_optional(field, table, notes)
    if all(
        _says_yes_or_no(table, column) for column in mapping.recognised("planned_column", table)
    ):
        mapping = mapping.with_optional("planned_column", table, notes)
    if mapping.planned and not (mapping.reason or mapping.state):
        raise table.lacks("the reason, which --planned refers to,", "--reason")
    if mapping.seed_priors and not mapping.cause:
        raise table.lacks("the cause, which --seed-priors counts,", "--cause")
    for end in ("down", "up"):
        day, clock = getattr(mapping, end), getattr(mapping, f"{end}_time")
        if day and not clock and shapes[table.heading(day)] == "date":
            _refuse_unused_times(mapping, end, table, shapes)
            if end == "down" and not down_was_named:
                exact = [column for column in mapping.unused(table) if shapes[column] == "instant"]
                table.one_of([day, *exact], "the down time", "--down")
            notes.append(f"{quoted(day)} has no time of day, so its dates count from midnight.")
    if all("utc" in words_of(column) for column in mapping.columns("down", "up")):
        mapping = mapping.having(timezone=mapping.timezone or "UTC")
    return mapping


def _says_yes_or_no(table: Table, column: str) -> bool:
    place = table.index(column)
    cells = [code_key(row[place]) for row in table.sample if row[place]]
    return sum(cell in YES | NO for cell in cells) * 2 >= len(cells)


def shapes_of(table: Table) -> Shapes:
    """What each column holds, to judge by most of its first cells. A zero fits anything."""
    shapes: Shapes = {}
    for place, column in enumerate(table.columns):
        cells = (row[place] for row in table.sample if row[place] != "0")
        seen = Counter(shape_of(cell) for cell in cells if not holds_nothing(cell))
        # "Downtime" is a length, even where it is written like a time of day.
        if seen[None] * 2 > seen.total() or not seen or "downtime" in words_of(column)[-1:]:
            shapes[column] = None
        elif seen["date"] or seen["instant"]:
            shapes[column] = "date" if seen["date"] > seen["instant"] else "instant"
        else:
            shapes[column] = "clock"
    return shapes


def _refuse_unused_times(mapping: OutageMapping, end: str, table: Table, shapes: Shapes) -> None:
    """Refuse to count a date from midnight while another column has its time of day."""
    day = getattr(mapping, end)
    lengths = mapping.recognised("duration", table)
    free = [column for column in mapping.unused(table) if column not in lengths]
    filled = [c for c in free if any(row[table.columns.index(c)] for row in table.sample)]
    likely = _twins(day, filled) or mapping.HEADINGS[end].best_of(filled)
    headed = likely + _STAMP.best_of(filled) + [c for c in filled if code_key(c) in _CLOCK_WORDS]
    timed = [c for c in free if shapes[c] == "clock" or _holds_0715(table, c, c in headed)]
    if found := [c for c in likely if _CLOCK_WORDS & set(words_of(c))] or timed:
        raise Refusal(
            f"{table.name}: {quoted(day)} has no time of day, and {quoted(found[0])} is not used; "
            f"give it as --{end}-time, or leave it out with --ignore."
        )
    beside = table.index(day) + 1
    if not any(table.columns[beside : beside + 1]) and any(
        ":" in cell and is_clock(cell) for row in table.sample for cell in row[beside : beside + 1]
    ):
        raise Refusal(
            f"{table.name}: the times of day beside {quoted(day)} have no heading; give them one."
        )
    if end == "down" and mapping.up and shapes[table.heading(mapping.up)] == "clock":
        raise table.lacks("the down's time of day", "--down-time")


def _holds_0715(table: Table, column: str, headed_as_time: bool) -> bool:
    """Whether a column's numbers are times of day, as its heading or a leading zero shows."""
    place = table.columns.index(column)
    cells = [row[place] for row in table.sample if row[place].isdecimal()]
    clocks = [cell for cell in cells if with_colons(cell)]
    if headed_as_time:
        return len(clocks) * 2 > len(cells)
    return clocks == cells and any(cell[0] == "0" and cell[:2] != "00" for cell in clocks)


def _twins(heading: str, columns: list[str]) -> list[str]:
    """The columns that are headed like this one, but for the words "date" and "time"."""

    def subject(column: str) -> list[str]:
        return [word for word in words_of(column) if word not in _DATE_WORDS | _CLOCK_WORDS]

    return [column for column in columns if subject(column) == subject(heading) != []]


def _timed(mapping: OutageMapping, end: str, table: Table, shapes: Shapes) -> list[str]:
    """The free columns that hold times, and have a heading for this end of an outage."""
    return mapping.HEADINGS[end].best_of(filter(shapes.get, mapping.unused(table)))


def _with_end(mapping: OutageMapping, table: Table, shapes: Shapes) -> OutageMapping:
    """Settle the up time or, failing that, the duration. A feed of states has neither."""
    if mapping.state and not mapping.down_state:
        place = table.index(mapping.state)
        states = list(dict.fromkeys(quoted(row[place]) for row in table.sample))
        raise Refusal(
            f"{table.name}: name each state in which a machine is down with --down-state; "
            f"{quoted(mapping.state)} holds {', '.join(states[:20])}."
        )
    if mapping.state:
        return mapping
    if mapping.down_state:
        raise table.lacks("the state, which --down-state refers to,", "--state")
    if mapping.up_time and mapping.up in (None, mapping.up_time):
        mapping = mapping.having(up=mapping.up_time, up_time=None)
    if not (mapping.up or mapping.duration or _timed(mapping, "up", table, shapes)):
        found = mapping.recognised("duration", table)
        if found or not mapping.recognised("up", table):
            flags = "--up, its length with --duration, or a machine's state with --state"
            flags += " (work orders without an end are imported as past cases)"
            mapping = mapping.having(duration=table.one_of(found, "an outage's end", flags))
    if mapping.duration:
        return mapping.having(duration_unit=mapping.duration_unit or unit_in(mapping.duration))
    return _with_time(mapping, "up", table, shapes)


def _with_time(mapping: OutageMapping, end: str, table: Table, shapes: Shapes) -> OutageMapping:
    """Settle the column for the `down` or the `up`, or the two that hold its date and its clock."""

    def partners(shape: Shape, of: str = "") -> list[str]:
        free = [column for column in mapping.unused(table) if shapes[column] == shape]
        words = _DATE_WORDS if shape == "date" else _CLOCK_WORDS
        plain = Headings("|".join(words)).best_of(free) if end == "down" else []
        return _twins(of, free) or mapping.HEADINGS[end].best_of(free) or plain

    clock_field = f"{end}_time"
    if not getattr(mapping, end):
        found = _timed(mapping, end, table, shapes)
        found = [column for column in found if shapes[column] != "clock"] or found
        found = found or partners("date")
        # In an outage table, a bare "Timestamp" may only say when the row was written.
        found = found or ([] if mapping.state else mapping.recognised(end, table))
        found = found or _STAMP.best_of(filter(shapes.get, mapping.unused(table)))
        mapping = mapping.having(**{end: table.one_of(found, f"the {end} time", f"--{end}")})
    column = table.heading(getattr(mapping, end))
    if getattr(mapping, clock_field):
        return mapping
    if shapes[column] == "date" and (clocks := partners("clock", of=column)):
        clock = table.one_of(clocks, f"the {end}'s time of day", f"--{end}-time")
        return mapping.having(**{clock_field: clock})
    if shapes[column] == "clock":
        dates = partners("date", of=column)
        if len(dates) == 1:
            return mapping.having(**{end: dates[0], clock_field: column})
        if dates or end == "down":
            raise Refusal(
                f"{table.name}: {quoted(column)} holds times of day without dates; "
                f"give it as --{end}-time, and the column of dates as --{end}."
            )
    return mapping
