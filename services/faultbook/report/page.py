"""`replay report`: one HTML file that needs nothing else, with the verdict first."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from faultbook.report import model_sections, reliability_sections
from faultbook.report.section import Section
from faultbook_replay.audit.wording import counted
from faultbook_replay.history import History
from faultbook_replay.reliability import trial_tables, wording
from faultbook_replay.reliability.breakdowns import Breakdowns, Time
from faultbook_replay.reliability.roi import Roi, RoiQuestion, roi
from faultbook_replay.reliability.summary import Reliability, reliability
from faultbook_replay.reliability.wording import change, number, share

Writer = Callable[[], Section | None]

TEMPLATES = Environment(
    loader=PackageLoader(__package__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Tile(NamedTuple):
    name: str
    value: str
    note: str


def report_html(
    breakdowns: Breakdowns,
    start: Time | None = None,
    end: Time | None = None,
    question: RoiQuestion | None = None,
    progress: Callable[[Sequence[Writer]], Iterable[Writer]] = iter,
) -> str:
    """Unless it is given, the period spans the trial's windows, or else all that was observed."""
    trial = roi(breakdowns, question) if question else None
    is_own_period = bool(start or end or not trial)
    if trial:
        start = start or min(trial.baseline.start, trial.trial.start)
        end = end or max(trial.baseline.end, trial.trial.end)
    found = reliability(breakdowns, start, end, week_start=trial.trial.start if trial else None)
    warnings = [*(trial.warnings if trial else ()), *(found.warnings if is_own_period else ())]
    sections = (write() for write in progress(_writers(breakdowns.history, found, trial)))
    return TEMPLATES.get_template("page.html").render(
        found=found,
        trial=trial,
        period=wording.stretch(found) if found.start < found.end else "No outage is recorded",
        headline=trial.headline if trial else headline(found),
        worth=list(trial_tables.worth(trial)) if trial else [],
        tiles=trial_tiles(trial) if trial else tiles(found),
        warnings=warnings,
        sections=[section for section in sections if section],
        small_print=wording.small_print(found.basis),
    )


def _writers(history: History, found: Reliability, trial: Roi | None) -> list[Writer]:
    writers: list[Writer] = [partial(reliability_sections.trial_section, trial)] if trial else []
    if found.failures is not None:
        writers += [
            partial(reliability_sections.weeks_section, found, trial),
            partial(reliability_sections.causes_section, found),
            partial(reliability_sections.machines_section, found),
            partial(reliability_sections.repeats_section, found),
            partial(reliability_sections.sessions_section, found),
        ]
    return writers + [partial(write, history) for write in model_sections.SECTIONS]


def headline(found: Reliability) -> str:
    if found.availability is None:
        return "No running time was observed in this period, so it has no figures."
    return (
        f"Availability was {share(found.availability, 2)}: "
        f"{counted(found.failures or 0, 'failure')} in a fleet of "
        f"{number(found.machines)} cost {number(found.downtime_hours)} hours."
    )


def tiles(found: Reliability) -> list[Tile]:
    if found.availability is None:
        return []
    median = number(found.median_restore_hours, 1)
    return [
        Tile("Availability", share(found.availability, 2), "planned stops left out"),
        Tile("Time to restore (MTTR)", _hours(found.mttr_hours), f"the median is {median} h"),
        Tile("Between failures (MTBF)", _hours(found.mtbf_hours), "for one machine"),
        Tile(
            "Failure hours",
            number(found.downtime_hours),
            f"and {number(found.planned_hours)} planned",
        ),
    ]


def trial_tiles(trial: Roi) -> list[Tile]:
    before, after = trial.baseline, trial.trial
    tiles = [
        Tile("Availability", share(after.availability, 2), f"from {share(before.availability, 2)}"),
        Tile(
            "Time to restore (MTTR)",
            _hours(after.mttr_hours),
            f"from {_hours(before.mttr_hours)}, {change(trial.mttr.change, 0)}",
        ),
        Tile(
            "Between failures (MTBF)",
            _hours(after.mtbf_hours),
            f"from {_hours(before.mtbf_hours)}, {change(trial.mtbf.change, 0)}",
        ),
    ]
    if interval := trial.annual_revenue_interval:
        note = f"between {number(interval[0])} and {number(interval[1])}"
        tiles.append(Tile("Revenue gain a year", number(trial.annual_revenue_gain), note))
    return tiles


def _hours(hours: float | None) -> str:
    return wording.NO_FIGURE if hours is None else f"{number(hours, 2 if hours < 10 else 1)} h"
