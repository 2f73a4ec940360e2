"""A period's figures as tables of text, for a terminal or a page."""

from collections.abc import Sequence
from typing import NamedTuple

from faultbook_replay.reliability.summary import Reliability
from faultbook_replay.reliability.totals import Totals
from faultbook_replay.reliability.wording import moment, number, share, stretch


class Table(NamedTuple):
    headers: Sequence[str]
    """One that starts with '>' heads a column of figures, which is aligned to the right."""
    rows: Sequence[Sequence[str]]


def overview(found: Reliability) -> Table:
    rows = {
        "Machines": number(found.machines),
        "Failures": number(found.failures),
        "Failure hours": number(found.downtime_hours, 1),
        "Planned hours": number(found.planned_hours, 1),
        "Uptime hours": number(found.uptime_hours, 1),
        "MTTR, hours": number(found.mttr_hours, 2),
        "Median time to restore, hours": number(found.median_restore_hours, 2),
        "MTBF, hours": number(found.mtbf_hours, 1),
        "Availability": share(found.availability, 2),
    }
    return Table((found.basis.equipment_type, f">{stretch(found)}"), list(rows.items()))


COLUMNS = (">Failures", ">Failure hours", ">MTTR, h", ">Median, h", ">MTBF, h", ">Availability")


def _cells(part: Totals) -> tuple[str, ...]:
    return (
        number(part.failures),
        number(part.downtime_hours, 1),
        number(part.mttr_hours, 2),
        number(part.median_restore_hours, 2),
        number(part.mtbf_hours, 1),
        share(part.availability, 2),
    )


def weeks(found: Reliability) -> Table:
    return Table(("Week", *COLUMNS), [(stretch(week), *_cells(week)) for week in found.by_week])


def machines(found: Reliability) -> Table:
    return Table(("Machine", *COLUMNS), [(m.machine, *_cells(m)) for m in found.by_machine])


def cause_name(cause: str | None) -> str:
    return cause or "(no reason given)"


def causes(found: Reliability) -> Table:
    return Table(
        ("Cause or reason", ">Failures", ">Hours", ">Confirmed, h", ">Share", ">Cumulative"),
        [
            (
                *(cause_name(bar.cause), number(bar.failures), number(bar.hours, 1)),
                *(number(bar.confirmed_hours, 1), share(bar.share), share(bar.cumulative_share)),
            )
            for bar in found.pareto
        ],
    )


def repeats(found: Reliability) -> Table:
    return Table(
        ("Machine", "Cause or reason", "Down again", ">Outage", ">After outage", ">Hours between"),
        [
            (
                *(repeat.machine, cause_name(repeat.cause), moment(repeat.down)),
                *(str(repeat.outage), str(repeat.after_outage), number(repeat.hours_between, 1)),
            )
            for repeat in found.repeats
        ],
    )


def sessions(found: Reliability) -> Table:
    groups = {"With a session": found.with_session, "Without one": found.without_session}
    return Table(
        ("Time to restore", ">Closed failures", ">Mean, h", ">Median, h"),
        [
            (
                name,
                number(group.failures),
                number(group.mean_hours, 2),
                number(group.median_hours, 2),
            )
            for name, group in groups.items()
        ],
    )
