"""Where the hours go: which causes cost most, which failures come back, which had a session."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import accumulate
from operator import attrgetter

from faultbook_engines.reliability.failures import Failure, FleetHistory, State
from faultbook_engines.reliability.figures import Counted
from faultbook_engines.reliability.periods import Period

CausesOf = Callable[[Failure], Sequence[str]]


@dataclass(frozen=True)
class CauseShare:
    """One bar of a Pareto chart. The cause is None for the failures that name none."""

    cause: str | None
    failures: int
    hours: float
    share: float | None
    cumulative_share: float | None


def pareto(failures: Iterable[Counted], causes_of: CausesOf) -> list[CauseShare]:
    """Causes by failure hours, largest first. Several causes of one failure share its hours."""
    hours: dict[str | None, float] = defaultdict(float)
    count: Counter[str | None] = Counter()
    for entry in failures:
        causes: Sequence[str | None] = causes_of(entry.failure) or [None]
        for cause in causes:
            hours[cause] += entry.hours / len(causes)
            count[cause] += entry.starts_here
    ranked = sorted(hours, key=lambda cause: (-hours[cause], cause or ""))
    running = list(accumulate(hours[cause] for cause in ranked))

    def share(part: float) -> float | None:
        return part / running[-1] if running[-1] else None

    return [
        CauseShare(cause, count[cause], hours[cause], share(hours[cause]), share(so_far))
        for cause, so_far in zip(ranked, running, strict=True)
    ]


def repeats(
    history: FleetHistory, period: Period, within: timedelta, causes_of: CausesOf
) -> Iterator[tuple[Failure, Failure, str | None]]:
    """Each failure of a period whose cause was repaired on its machine shortly before.

    It comes behind that earlier failure, and before their cause. Naming none counts as one cause.
    """
    for machine in history.machines:
        repaired: dict[str | None, Failure] = {}
        for failure in machine.failures:
            if failure.end < period.start - within or failure.down >= period.end:
                continue
            causes: Sequence[str | None] = causes_of(failure) or [None]
            again = [
                c for c in causes if c in repaired and failure.down - repaired[c].end <= within
            ]
            if again and period.holds(failure.down) and machine.service.holds(failure.down):
                yield repaired[again[0]], failure, again[0]
            if failure.state is State.CLOSED:
                repaired.update(dict.fromkeys(causes, failure))


def failure_during(failures: Sequence[Failure], work: Period) -> Failure | None:
    """Of one machine's failures, the one that a session was about.

    That is the failure in which the work began, or else the first to begin during it: a technician
    often opens the session first, and marks the machine down afterwards.
    """
    later = bisect_right(failures, work.start, key=attrgetter("down"))
    if later:
        last = failures[later - 1]
        if work.start < last.end or work.start == last.down or last.state is State.OPEN:
            return last
    if later < len(failures) and failures[later].down < work.end:
        return failures[later]
    return None
