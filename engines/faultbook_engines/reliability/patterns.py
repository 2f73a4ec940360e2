"""Where the hours go: which causes cost most, which failures come back, which had a session."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from faultbook_engines.reliability.failures import Failure, FleetHistory, State
from faultbook_engines.reliability.figures import Counted
from faultbook_engines.reliability.outages import Outage
from faultbook_engines.reliability.periods import HOUR, Period

Cause = str | None
"""A cause's name, or None for the outages that name no cause."""


class Claim(NamedTuple):
    """What one outage of a failure is put down to. In an overlap, a weaker claim gives way."""

    outage: Outage
    causes: Sequence[Cause]
    strength: int = 0


def hours_by_cause(
    history: FleetHistory, entry: Counted, claims: Sequence[Claim]
) -> dict[Cause, float]:
    """A failure's hours, shared out. Each cause has its outage's, and shares those that overlap."""
    if len(claims) == 1:
        return dict.fromkeys(claims[0].causes, entry.hours / len(claims[0].causes))
    hours: dict[Cause, float] = defaultdict(float)
    for stretch, causes in _stretches(entry.failure, claims):
        if inside := entry.inside and entry.inside.within(stretch):
            for cause in causes:
                hours[cause] += history.watched.between(*inside) / HOUR / len(causes)
    return dict(hours) or dict.fromkeys(causes_of(entry.failure, claims), 0.0)


def causes_of(failure: Failure, claims: Sequence[Claim]) -> list[Cause]:
    """The causes that have a share in a failure. In one with no hours, its strongest claim's do."""
    stretches = _stretches(failure, claims) if len(claims) > 1 else ()
    sharing = [cause for _, causes in stretches for cause in causes]
    return list(dict.fromkeys(sharing or max(claims, key=attrgetter("strength")).causes))


def _stretches(failure: Failure, claims: Sequence[Claim]) -> Iterator[tuple[Period, list[Cause]]]:
    """The time between each two downs or ups of a failure, with the causes that share it."""
    steps: dict[datetime, list[tuple[Claim, int]]] = defaultdict(list)
    for claim in claims:
        down, up = claim.outage.down, claim.outage.up
        # In a failure that is not open, an outage without an up was never closed.
        end = up or (failure.end if failure.state is State.OPEN else down)
        steps[down].append((claim, +1))
        steps[end].append((claim, -1))
    running: Counter[tuple[int, Cause]] = Counter()
    for start, end in pairwise(sorted(steps)):
        for claim, step in steps[start]:
            running.update({(claim.strength, cause): step for cause in claim.causes})
        running = +running
        if running:
            strongest = max(strength for strength, _ in running)
            yield (
                Period(start, end),
                [cause for strength, cause in running if strength == strongest],
            )


def repeats(
    history: FleetHistory,
    period: Period,
    within: timedelta,
    claims_of: Callable[[Failure], Sequence[Claim]],
) -> Iterator[tuple[Failure, Failure, Cause]]:
    """Each failure of a period whose cause was repaired on its machine shortly before.

    It yields the earlier failure, the later one and their cause. Naming none counts as one cause.
    """
    for machine in history.machines:
        repaired: dict[Cause, Failure] = {}
        for failure in machine.failures:
            if failure.end < period.start - within or failure.down >= period.end:
                continue
            causes = causes_of(failure, claims_of(failure))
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
