"""A period's figures as they are reported. A figure that does not exist is None, never 0."""

from faultbook_engines.reliability.figures import Figures
from faultbook_engines.reliability.periods import HOUR
from faultbook_replay.reliability.breakdowns import Breakdowns, Span


class Totals(Span):
    machines: int
    failures: int | None = None
    downtime_hours: float | None = None
    mttr_hours: float | None = None
    median_restore_hours: float | None = None
    mtbf_hours: float | None = None
    availability: float | None = None
    uptime_hours: float | None = None
    planned_hours: float | None = None


def totals(breakdowns: Breakdowns, figures: Figures) -> Totals:
    return Totals(
        start=breakdowns.local(figures.period.start),
        end=breakdowns.local(figures.period.end),
        machines=figures.machines,
        failures=figures.failures,
        downtime_hours=figures.failed / HOUR,
        mttr_hours=figures.mttr_hours,
        median_restore_hours=figures.median_restore_hours,
        mtbf_hours=figures.mtbf_hours,
        availability=figures.availability,
        uptime_hours=figures.uptime / HOUR,
        planned_hours=figures.planned / HOUR,
    )
