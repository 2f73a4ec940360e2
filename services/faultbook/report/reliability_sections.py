"""What the report says about the trial, the weeks, the causes and the machines."""

from collections import Counter

from faultbook.report import reliability_charts as charts
from faultbook.report.section import Appendix, Picture, Section
from faultbook_replay.audit.wording import counted
from faultbook_replay.reliability import tables, trial_tables
from faultbook_replay.reliability.roi import Roi
from faultbook_replay.reliability.summary import REPEAT_DAYS, Reliability
from faultbook_replay.reliability.tables import Table, cause_name
from faultbook_replay.reliability.wording import number, share, stretch

WORST_MACHINES = 10
MOST_ROWS = 1000


def trial_section(trial: Roi) -> Section:
    before, after = stretch(trial.baseline), stretch(trial.trial)
    windows = f"The baseline runs from {before}, and the trial from {after}."
    if trial.comparison:
        machines = ", ".join(trial.comparison.machines)
        windows += f" This section leaves out the comparison machines: {machines}."
    return Section(
        "The trial against the baseline",
        [
            windows,
            trial_tables.means(trial),
            Picture(
                charts.trial_boxes(trial),
                "Each dot is a week. A box holds the middle half, and its line is the median.",
            ),
            "A ratio below 1 in the next table means that the trial's weeks were more alike. "
            "One very long repair can sway this test, so the verdict does not rest on it.",
            trial_tables.variances(trial),
        ],
    )


def weeks_section(found: Reliability, trial: Roi | None) -> Section:
    section = Section(
        "Week by week",
        [
            Picture(
                charts.weekly_chart(found, trial),
                "A week that the period cuts short has a narrower bar.",
            )
        ],
    )
    if found.mttr_hours:
        caption = (
            "A box holds the middle half of the week's repairs, and its whiskers nine in ten. "
            "The line is the median and the diamond is the mean (MTTR). The scale is logarithmic."
        )
        section.parts.append(Picture(charts.restore_boxes(found, trial), caption))
    section.parts.append(_appendix("Every week", tables.weeks(found)))
    return section


def causes_section(found: Reliability) -> Section | None:
    if not found.downtime_hours or not any(bar.cause for bar in found.pareto):
        return None
    section = Section("Where the hours went", [])
    # One symptom stands for many causes, so in one chart the symptoms would bury the causes.
    for confirmed in (True, False):
        bars = _bars(found, confirmed)
        if not (hours := sum(bar.hours for bar in bars)):
            continue
        text = (
            f"“{bars[0].name}” cost most: {number(bars[0].hours)} hours in "
            f"{counted(bars[0].failures, 'failure')}."
        )
        if _bars(found, not confirmed):
            kind = f"Failures with {'a' if confirmed else 'no'} confirmed cause"
            held = share(hours / found.downtime_hours, 0)
            text = f"{kind} hold {held} of the hours. Of these, {text}"
        by = "that a session confirmed" if confirmed else "or reason that was reported"
        chart = Picture(charts.pareto_chart(bars), f"Failure hours by the cause {by}.")
        section.parts.extend((text, chart))
    section.parts.append(_appendix("Every cause and reason", tables.causes(found)))
    return section


def _bars(found: Reliability, confirmed: bool) -> list[charts.Bar]:
    """Of each cause, the part that sessions confirmed, or else the rest. The largest is first."""
    bars = []
    for row in found.pareto:
        failures, hours = row.confirmed_failures, row.confirmed_hours
        if not confirmed:
            failures, hours = row.failures - failures, row.hours - hours
        if hours:
            bars.append(charts.Bar(cause_name(row.cause), failures, hours))
    return sorted(bars, key=lambda bar: -bar.hours)


def machines_section(found: Reliability) -> Section:
    table = tables.machines(found)
    if len(table.rows) <= WORST_MACHINES:
        return Section("Machines", [table])
    section = Section("Machines", [])
    if found.downtime_hours:
        held = sum(machine.downtime_hours or 0 for machine in found.by_machine[:WORST_MACHINES])
        section.parts.append(
            f"These {WORST_MACHINES} of {number(found.machines)} machines hold "
            f"{share(held / found.downtime_hours, 0)} of the failure hours."
        )
        section.parts.append(Table(table.headers, table.rows[:WORST_MACHINES]))
    section.parts.append(_appendix("Every machine", table))
    return section


def repeats_section(found: Reliability) -> Section | None:
    if not found.repeats:
        return None
    often = Counter((repeat.machine, cause_name(repeat.cause)) for repeat in found.repeats)
    return Section(
        "Failures that came back",
        [
            f"Of {counted(found.failures or 0, 'failure')}, {number(len(found.repeats))} began "
            f"within {REPEAT_DAYS} days of a repair of that machine for the same cause or reason.",
            Table(
                ("Machine", "Came back most often", ">Times"),
                [(*what, number(times)) for what, times in often.most_common(5)],
            ),
            _appendix("Every repeat", tables.repeats(found)),
        ],
    )


def sessions_section(found: Reliability) -> Section | None:
    if not found.with_session.failures:
        return None
    return Section(
        "With and without a session",
        [
            tables.sessions(found),
            "The failures that get a session may be harder or easier than the rest, "
            "so this difference alone proves nothing.",
        ],
    )


def _appendix(title: str, table: Table) -> Appendix:
    rows = len(table.rows)
    extent = f"the first {MOST_ROWS:,} of {rows:,}" if rows > MOST_ROWS else f"{rows:,}"
    return Appendix(f"{title} ({extent})", Table(table.headers, table.rows[:MOST_ROWS]))
