"""What a reader should know before trusting a period's figures."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pydantic import Field

from faultbook_engines.reliability.failures import State
from faultbook_engines.reliability.figures import Counted, dominant
from faultbook_engines.reliability.observation import LONG_WEEKEND, longest_by_chance
from faultbook_engines.reliability.periods import DAY, Period
from faultbook_replay.formats import share
from faultbook_replay.reliability.breakdowns import Breakdowns
from faultbook_schemas.values import Frozen

NAMED = 3
"""So many doubtful outages of a kind are named. The clean-up list has them all."""


class Irregular(Frozen):
    """How many of a period's records were not plain, closed outages."""

    open: int = 0
    never_closed: int = 0
    repeated_downs: int = 0
    stray_ups: int = 0
    left_out: dict[str, int] = Field({}, description="By reason")


def irregular(breakdowns: Breakdowns, period: Period, failures: Sequence[Counted]) -> Irregular:
    log = breakdowns.log
    states = Counter(entry.failure.state for entry in failures)
    omitted = [(o, str(why)) for m in breakdowns.fleet.machines for o, why in m.left_out]
    omitted += [(outage, "voided") for outage in log.voided]
    return Irregular(
        open=states[State.OPEN],
        never_closed=states[State.NEVER_CLOSED],
        repeated_downs=sum(period.holds(mark.time) for mark in log.repeated_downs),
        stray_ups=sum(period.holds(mark.time) for mark in log.stray_ups),
        left_out=Counter(why for outage, why in omitted if period.holds(outage.down)),
    )


def cautions(breakdowns: Breakdowns, period: Period, failures: Sequence[Counted]) -> Iterator[str]:
    for unseen in breakdowns.fleet.gaps_in(period):
        yield (
            f"No table or feed covers {breakdowns.words(unseen)} ({_days(unseen)}), "
            "so the figures leave that time out."
        )
    if longest := dominant(failures):
        failure, part = longest.failure, share(longest.hours / sum(f.hours for f in failures))
        yield (
            f"One outage dominates: outage {failure.id} of {breakdowns.name(failure.machine)}, "
            f"from {breakdowns.words(failure.down)}, holds {part} of the failure hours."
        )
    yield from _doubts(breakdowns, period, failures)
    if gap := _silence(breakdowns, period):
        yield (
            f"No outage begins from {breakdowns.words(gap)} ({_days(gap)}), "
            "which is unlike the rest of the record. The figures take that time as observed."
        )
    odd = irregular(breakdowns, period, failures)
    for count, what in (
        (odd.open, "Failures still open, which count as downtime but not in MTTR"),
        (odd.never_closed, "Failures never closed, which count with no hours"),
        (odd.repeated_downs, "Downs of a machine that was already down, so an up may be missing"),
        (odd.stray_ups, "Ups that closed no outage"),
        *((count, f"Outages left out ({why})") for why, count in odd.left_out.items()),
    ):
        if count:
            yield f"{what}: {count:,}."


def _doubts(breakdowns: Breakdowns, period: Period, failures: Sequence[Counted]) -> Iterator[str]:
    """The outages whose hours a lost up or a wrong date puts in doubt, and the way out."""
    log = breakdowns.log
    misdated = [
        o for o in log.misdated if o.down < period.end and period.start <= (o.up or period.end)
    ]
    repeated = [o for entry in failures for o in entry.failure.outages if log.went_down_again(o)]
    for outages, doubt, end in (
        (misdated, "is dated far before everything else, so it is left out", "down"),
        (repeated, "counts in full, but has a second down and may be missing an up", "up"),
    ):
        for outage in outages[:NAMED]:
            yield (
                f"Outage {outage.id} of {breakdowns.name(outage.machine)}, from "
                f"{breakdowns.words(outage.down)}, {doubt}; correct the outage's {end} time."
            )
        if outages[NAMED:]:
            yield f"More such outages, which the clean-up list shows: {len(outages) - NAMED:,}."


def _days(period: Period) -> str:
    return f"{round((period.end - period.start) / DAY):,} days"


def _silence(breakdowns: Breakdowns, period: Period) -> Period | None:
    """The longest stretch that is oddly free of outages, as when a feed has stopped."""
    fleet = breakdowns.fleet
    downs = sorted(o.down for o in breakdowns.log.outages if fleet.observed.holds(o.down))
    if len(downs) < 3:
        return None
    gaps = []
    working, whole = fleet.watched, fleet.watched.between(*fleet.observed)
    for start, end in pairwise([fleet.observed.start, *downs, fleet.observed.end]):
        inside = min(end, period.end) - max(start, period.start)
        if end - start > LONG_WEEKEND and inside > (period.end - period.start) / 20:
            silent = working.between(start, end)
            if silent > longest_by_chance(whole - silent, len(downs)):
                gaps.append(Period(start, end))
    return max(gaps, key=lambda gap: gap.end - gap.start, default=None)
