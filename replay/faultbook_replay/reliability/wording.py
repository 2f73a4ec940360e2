"""Figures as people read them, the same in a terminal and on a page."""

from datetime import datetime

from faultbook_replay.reliability.breakdowns import Basis, Span

NO_FIGURE = "–"


def number(value: float | None, decimals: int = 0) -> str:
    return NO_FIGURE if value is None else f"{value:z,.{decimals}f}"


def share(value: float | None, decimals: int = 1) -> str:
    return NO_FIGURE if value is None else f"{value:.{decimals}%}"


def change(value: float | None, decimals: int = 1) -> str:
    return NO_FIGURE if value is None else f"{value:+z.{decimals}%}"


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}".removesuffix(" 00:00")


def stretch(span: Span) -> str:
    return f"{moment(span.start)} to {moment(span.end)}"


def small_print(basis: Basis) -> list[str]:
    observed = f"observed from {stretch(basis.observed)}" if basis.observed else "never observed"
    if basis.gaps:
        observed += f" except {' and '.join(map(stretch, basis.gaps))}"
    return [
        f"A fleet of {basis.fleet:,}, {observed}, in the time zone {basis.timezone}.",
        basis.working_hours,
        f"Report time {basis.report_time.isoformat()}, "
        f"log position {basis.position}, digest {basis.digest}.",
    ]
