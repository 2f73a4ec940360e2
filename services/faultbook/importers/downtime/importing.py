"""Importing an outage table: first a plan, which writes nothing, and then its commits.

The whole file is read and compared before the first commit, so a refusal leaves nothing behind. The
rows then go in a chunk at a time, which leaves the log free for technicians between chunks. If the
import is killed, the same command takes it up again: the rows that were stored are known by then.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol, TypeVar

from faultbook.book import Faultbook
from faultbook.commands.downtime_import import (
    FinishDowntimeImport,
    HoldRows,
    ImportOutages,
    OutageRow,
    StartDowntimeImport,
    seed_priors,
)
from faultbook.commands.editor import Editor
from faultbook.importers.downtime.columns import complete
from faultbook.importers.downtime.comparison import Comparison
from faultbook.importers.downtime.mapping import OutageMapping
from faultbook.importers.downtime.rows import OutageReader
from faultbook.importers.downtime.states import ongoing_in
from faultbook.importers.ledger import Ledger
from faultbook.importers.report import TableAccount, source_of
from faultbook.publishing import CHUNK
from faultbook_engines.reliability.observation import LONG_WEEKEND
from faultbook_engines.reliability.periods import Period, union
from faultbook_replay.history import History
from faultbook_replay.holdings import runs_of
from faultbook_replay.imports import Import, StoredRow, past_causes, standing_imports, standing_rows
from faultbook_replay.reliability.sources import other_rows
from faultbook_schemas.events.model import CauseAdded
from faultbook_schemas.refusal import Refusal

MAX_PAST_CAUSES = 2_000
ROW_CHOICES = ("sheet", "only", "skip", "machine_name")

T = TypeVar("T")


class Progress(Protocol):
    def __call__(
        self, items: Iterable[T], doing: str, total: float | None = None
    ) -> Iterable[T]: ...


def _silently(items: Iterable[T], doing: str, total: float | None = None) -> Iterable[T]:
    return items


@dataclass(frozen=True)
class DowntimePlan:
    start: StartDowntimeImport
    table: TableAccount
    outages: list[OutageRow]
    """Those that are new or corrected."""
    held: tuple[tuple[int, int], ...]
    """The runs of stored rows that the table holds too, as of the position `compared`."""
    compared: int
    periods: tuple[Period, ...]
    """When the table has rows that give no outage."""
    running: tuple[str, ...]
    """The machines that a feed of states shows running."""
    new_machines: list[str]
    past_causes: Counter[str] | None
    new_causes: list[str]
    changes_anything: bool
    resumes: int | None
    """An import of the same file that was cut short."""


def plan_downtime_import(
    history: History,
    path: Path,
    asked: OutageMapping,
    *,
    fresh: bool = False,
    progress: Progress = _silently,
) -> DowntimePlan:
    """Read a table and compare it with a history. `fresh` forgets the earlier mappings."""
    ledger, earlier = Ledger(), standing_imports(history, "downtime")
    mappings = [] if fresh else [OutageMapping.model_validate(i.mapping) for i in earlier]
    file, sha256 = source_of(path)
    same_file = [i for i in earlier if i.sha256 == sha256]
    if same_file and not fresh:
        asked = _as_last_time(asked, OutageMapping.model_validate(same_file[0].mapping))
    table, remembered = asked.open(path, mappings)
    mapping = complete(asked.over(remembered, table, ledger.notes), table, ledger.notes)
    own_zone = history.equipment.settings.timezone
    mapping = mapping.having(timezone=mapping.timezone or own_zone)
    reader = OutageReader(table, mapping, ledger, remembered.dates if remembered else None)
    stored = standing_rows(history, watched=lambda events: progress(events, "Reading the log"))
    comparison = Comparison(stored, history.equipment.machines, ledger)
    continues_feed = mapping.state and remembered and remembered.state
    ongoing = ongoing_in(stored.values(), history.equipment.machines) if continues_feed else None
    rows = comparison.merged(progress(reader.outages(history.now, ongoing), "Reading rows"))
    mapping = mapping.having(dates=reader.times.order_used)
    used = mapping.model_dump(mode="json", exclude_defaults=True)
    # The type's own zone is not kept with the mapping, so that a change of the setting counts.
    kept = {k: v for k, v in used.items() if k != "timezone" or own_zone not in (None, v)}
    start = StartDowntimeImport(file=file, sha256=sha256, mapping=kept, timezone=asked.timezone)
    # An old export that is run again must not take back what a newer one corrected.
    corrects = not any(i.status == "finished" and i.mapping == kept for i in same_file[:1])
    outages = comparison.news(progress(rows, "Comparing rows", len(rows)), history.now, corrects)
    # A month may have no failure, but a new --only that matches no row is likelier a slip.
    is_slip = not reader.matched and mapping.only != (remembered.only if remembered else ())
    is_quiet = bool(reader.other_times) and not (rows or is_slip)
    ledger.refuse_if_unusable(table.name, pending=reader.running.total() or int(is_quiet))
    if outages and not ledger.counts["known"] + ledger.counts["corrected"]:
        _refuse_second_reading(history, same_file, start)
    if still_down := sum(outage.up is None for outage in outages):
        ledger.notes.append(f"Outages with no end, which count as still down: {still_down:,}.")
    counted = _past_causes(history, stored, outages) if mapping.seed_priors else None
    editor = Editor(history.model)
    if counted is not None:
        seed_priors(editor, counted)
    resumes = next((i.id for i in earlier if _was_cut_short(i, start)), None)
    machines = {
        comparison.machine_id(name) for name in (*reader.running, *(o.machine for o in outages))
    }
    new_machines = [name for id, name in comparison.new_machines.items() if id in machines]
    periods = _runs_of_times(time for time in reader.other_times if time <= history.now)
    shows_more = new_machines or set(periods) - set(other_rows(history))
    sets_zone = asked.timezone and not own_zone
    return DowntimePlan(
        start=start,
        table=TableAccount.of(ledger, table.grid.description, used),
        outages=outages,
        held=runs_of(comparison.held),
        compared=history.position,
        periods=periods,
        running=tuple(reader.running),
        new_machines=new_machines,
        past_causes=counted,
        new_causes=[fact.cause.name for fact in editor.facts if isinstance(fact, CauseAdded)],
        changes_anything=bool(outages or shows_more or editor.facts or resumes or sets_zone),
        resumes=resumes,
    )


def import_downtime(
    book: Faultbook, equipment_type: str, plan: DowntimePlan, progress: Progress = _silently
) -> int | None:
    """Carry out a plan. Gives the import's id, or None if there was nothing to store."""
    if not plan.changes_anything:
        return None
    batch = plan.resumes or book.run(equipment_type, plan.start).records[0].position
    held = {"runs": plan.held, "periods": plan.periods, "machines": plan.running}
    for start in range(0, max(map(len, held.values())), CHUNK):
        part = {field: values[start : start + CHUNK] for field, values in held.items()}
        book.run(equipment_type, HoldRows(batch=batch, compared=plan.compared, **part))
    starts = range(0, len(plan.outages), CHUNK)
    for start in progress(starts, "Storing outages", len(starts)):
        chunk = tuple(plan.outages[start : start + CHUNK])
        book.run(equipment_type, ImportOutages(batch=batch, outages=chunk))
    counts = {str(fate): count for fate, count in plan.table.counts.items()}
    finish = FinishDowntimeImport(batch=batch, counts=counts, past_causes=plan.past_causes)
    book.run(equipment_type, finish)
    return batch


def _runs_of_times(times: Iterable[datetime]) -> tuple[Period, ...]:
    """The first and last of each run. Times no more than a long weekend apart leave no gap."""
    runs = union(Period(time, time + LONG_WEEKEND) for time in times)
    return tuple(Period(start, end - LONG_WEEKEND) for start, end in runs)


def _as_last_time(asked: OutageMapping, last: OutageMapping) -> OutageMapping:
    """What is true of one file alone still holds when that file comes again."""
    return asked.having(
        encoding=asked.encoding or last.encoding,
        timezone=asked.timezone or last.timezone,
        repeated_hour=asked.repeated_hour or last.repeated_hour,
    )


def _was_cut_short(earlier: Import, start: StartDowntimeImport) -> bool:
    same = (earlier.sha256, earlier.mapping) == (start.sha256, start.mapping)
    return same and earlier.status == "unfinished"


def _refuse_second_reading(
    history: History, same_file: list[Import], start: StartDowntimeImport
) -> None:
    """Read in another zone or date order, the same rows would all be stored a second time."""
    for earlier in same_file:
        same_rows = all(earlier.mapping.get(k) == start.mapping.get(k) for k in ROW_CHOICES)
        gave_outages = any(earlier.counts.get(fate) for fate in ("taken", "corrected", "known"))
        if same_rows and gave_outages:
            raise Refusal(
                f"{start.file} was read in another way by import {earlier.id}, so its outages "
                "would count twice",
                terminal=f"run `faultbook imports undo {history.stream} {earlier.id}`",
                api=f"POST /imports/undo with the id {earlier.id}",
            )


def _past_causes(
    history: History, stored: dict[str, StoredRow], outages: list[OutageRow]
) -> Counter[str]:
    corrected = {
        row.key: stored[row.key]._replace(down=row.down, planned=row.planned, cause=row.cause)
        for row in outages
        if row.key
    }
    new = [StoredRow(*row[:-1]) for row in outages if not row.key]
    counted = past_causes(history, [*(stored | corrected).values(), *new])
    if len(counted) > MAX_PAST_CAUSES:
        raise Refusal(
            f"The outages name more than {MAX_PAST_CAUSES:,} different causes, which looks like "
            "free text; give --cause a column of cause codes, or leave out --seed-priors."
        )
    return counted
