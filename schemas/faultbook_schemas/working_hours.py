"""Weekly working hours, and how people write them: `Mon-Fri 06:00-22:00`."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import groupby
from typing import Annotated, Literal, get_args

from pydantic import Field

from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import Frozen

Weekday = Literal["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)

_CLOCK = r"(?:[01]?[0-9]|2[0-3]):[0-5][0-9]|24:00"
Clock = Annotated[str, Field(pattern=f"^(?:{_CLOCK})$")]


MAX_SHIFTS = 50
MAX_CLOSED_DATES = 10_000
MAX_CHANGES = 1_000
Day = Annotated[date, Field(ge=date(1900, 1, 1), lt=date(2200, 1, 1))]
Since = Day | Literal["always"]


class WorkingHours(Frozen):
    """A shift that starts on each of these days. One such as 22:00-06:00 ends on the next."""

    days: tuple[Weekday, ...] = Field(min_length=1, max_length=7)
    start: Clock
    end: Clock

    def __str__(self) -> str:
        numbers = [WEEKDAYS.index(day) for day in self.days]
        is_run = len(numbers) > 2 and numbers == list(range(numbers[0], numbers[-1] + 1))
        days = f"{self.days[0]}-{self.days[-1]}" if is_run else ",".join(self.days)
        return f"{days} {self.start}-{self.end}"


class DatedHours(Frozen):
    """A week's working hours, and the day from which they hold. The earliest hours have no day."""

    since: Day | None = None
    hours: tuple[WorkingHours, ...] = Field(
        (), max_length=MAX_SHIFTS, description="Without any, the plant runs continuously"
    )

    def __str__(self) -> str:
        hours = ", ".join(map(str, self.hours)) or "continuous"
        return f"{hours} from {self.since}" if self.since else hours


def schedule_words(schedule: Iterable[DatedHours]) -> str:
    return ", then ".join(map(str, schedule))


def parse_since(text: str) -> Since:
    if text.strip().lower() == "always":
        return "always"
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise Refusal(f"{text!r} is no date; write it like 2026-03-02, or give 'always'.") from None


def parse_hours(text: str) -> WorkingHours:
    days = "(?:{0})(?:-(?:{0}))?".format("|".join(WEEKDAYS))
    tidy = re.sub(r" ?([,-]) ?", r"\1", " ".join(text.replace("–", "-").title().split()))
    found = re.fullmatch(f"({days}(?:,{days})*) ({_CLOCK})-({_CLOCK})", tidy)
    if not found:
        raise Refusal(
            f"{text!r} gives no working hours; write them like 'Mon-Fri,Sun 06:00-22:00'."
        )
    numbers: set[int] = set()
    for run in found[1].split(","):
        first, last = WEEKDAYS.index(run[:3]), WEEKDAYS.index(run[-3:])
        numbers.update((first + n) % 7 for n in range((last - first) % 7 + 1))
    return WorkingHours(
        days=tuple(WEEKDAYS[n] for n in sorted(numbers)), start=found[2], end=found[3]
    )


def parse_dates(texts: Iterable[str]) -> tuple[date, ...]:
    """Dates, and runs of them such as `2026-12-24..2026-12-26`, which include their last."""
    dates: set[date] = set()
    for text in texts:
        try:
            first, *_, last = [date.fromisoformat(day.strip()) for day in text.split("..", 1)] * 2
        except ValueError:
            raise Refusal(f"{text!r} is no date; write it like 2026-12-24..2026-12-26.") from None
        if not 0 <= (last - first).days < MAX_CLOSED_DATES:
            raise Refusal(f"{text!r} runs backwards, or over {MAX_CLOSED_DATES:,} days; check it.")
        dates.update(first + timedelta(days) for days in range((last - first).days + 1))
        if len(dates) > MAX_CLOSED_DATES:
            raise Refusal(f"That is over {MAX_CLOSED_DATES:,} dates; check their years.")
    return tuple(sorted(dates))


def date_runs(dates: Iterable[date]) -> Iterator[str]:
    """Dates as `parse_dates` reads them."""
    for _, run in groupby(enumerate(sorted(dates)), lambda pair: pair[1].toordinal() - pair[0]):
        first, *rest = (day for _, day in run)
        yield f"{first}..{rest[-1]}" if rest else str(first)
