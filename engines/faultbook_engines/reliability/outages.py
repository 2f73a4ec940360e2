"""Pair the downs and ups of machines into outages.

Marks arrive late, twice and in any order, so they are sorted by the time at which they happened,
never by arrival. The marks of one machine and one ticket form a lane, and so do its marks without
a ticket. In a lane the machine is simply up or down: a down while it is down continues the outage,
and an up while it is up changes nothing. At one instant, an up first closes an outage that was
already open; otherwise the down comes first.

People and feeds often both report one breakdown, only one of them with a ticket. So where one lane
lacks an up, the other's stands in for it.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import groupby
from operator import attrgetter

from faultbook_engines.reliability.periods import ALWAYS

SAME_BREAKDOWN = timedelta(hours=1)
"""How long before its ticket's start somebody may notice a breakdown."""

SHIFT = timedelta(hours=8)
"""A down that is repeated sooner than this is the same breakdown, reported again."""

OVERDUE = timedelta(days=4)
"""How long a machine may be down without news before its up has probably been lost."""


@dataclass(frozen=True, slots=True)
class Mark:
    """A down or an up. Its time is in UTC, and `position` is its place in the log."""

    machine: str
    time: datetime
    down: bool
    position: int
    ticket: str | None = None
    planned: bool | None = None
    symptom: str | None = None


@dataclass(frozen=True, slots=True)
class Outage:
    """A machine's time from a down to its up. `id` is the position of what opened it."""

    id: int
    machine: str
    down: datetime
    up: datetime | None
    planned: bool = False
    reason: str | None = None
    ticket: str | None = None
    possibly_missing_up: bool = False
    cause: str | None = None  # As an outage table gave it.
    marks: tuple[Mark, ...] = field(default=(), compare=False)  # What it was paired from.

    @property
    def downs(self) -> list[datetime]:
        """When it began, and each time that its machine was reported down again."""
        again = self.marks if self.possibly_missing_up else ()
        return [self.down, *(mark.time for mark in again if mark.down and mark.time > self.down)]


@dataclass(frozen=True, slots=True)
class Pairing:
    """The outages, and the marks that neither opened nor closed one."""

    outages: list[Outage] = field(default_factory=list)
    repeated_downs: list[Mark] = field(default_factory=list)
    stray_ups: list[Mark] = field(default_factory=list)


def pair(marks: Iterable[Mark]) -> Pairing:
    """The outages that these marks describe, in order of their downs."""
    machines: dict[str, dict[str | None, list[Mark]]] = defaultdict(lambda: defaultdict(list))
    for mark in sorted(marks, key=attrgetter("time", "position")):
        machines[mark.machine][mark.ticket].append(mark)
    whole = Pairing()
    for lanes in machines.values():
        tickets = [_pair_ticket(lane) for ticket, lane in lanes.items() if ticket is not None]
        plain = _pair_lane(_with_ups_of(tickets, lanes[None]))
        _close_forgotten_tickets(tickets, plain)
        for part in (plain, *tickets):
            whole.outages.extend(part.outages)
            whole.repeated_downs.extend(part.repeated_downs)
            whole.stray_ups.extend(part.stray_ups)
    whole.outages.sort(key=attrgetter("down", "id"))
    return whole


def outage_of(marks: Iterable[Mark]) -> Outage | None:
    """The outage that was paired from these marks without a ticket, whole."""
    lane = sorted(marks, key=attrgetter("time", "position"))
    return next(iter(_pair_lane(lane).outages), None)


def never_closed(outages: Sequence[Outage]) -> list[Outage]:
    """The outages without an up that a later outage of their machine shows to be over."""
    last: dict[str, datetime] = {}
    for outage in outages:
        if outage.up is not None:
            last[outage.machine] = max(outage.down, last.get(outage.machine, outage.down))
    return [o for o in outages if o.up is None and o.downs[-1] < last.get(o.machine, ALWAYS.start)]


def in_progress(outages: Iterable[Outage], at: datetime) -> list[Outage]:
    """Of one machine's outages, all that it is in."""
    known = list(outages)
    over = set(never_closed(known))
    return [o for o in known if o.down <= at and (o not in over if o.up is None else at < o.up)]


def ongoing(outages: Iterable[Outage], at: datetime) -> Outage | None:
    """Of one machine's outages, the one that it is in: a failure first, and then the newest."""
    return max(in_progress(outages, at), key=lambda o: (not o.planned, o.down, o.id), default=None)


def _pair_lane(lane: list[Mark]) -> Pairing:
    found = Pairing()
    current: list[Mark] = []  # The downs of the outage that is open.
    in_planned_stop = False
    for time, group in groupby(lane, attrgetter("time")):
        marks = list(group)
        downs, ups = [m for m in marks if m.down], [m for m in marks if not m.down]
        if current and in_planned_stop and not ups and not _planned(downs):
            ups = [_implied_up(downs[0].machine, time)]  # A failure takes over from a planned stop.
        if current and ups:
            found.outages.append(_outage(current, ups))
            current, ups = [], []
        if current:
            found.repeated_downs.append(downs[0])
        else:
            in_planned_stop = _planned(downs) and downs[0].ticket is None
        current += downs
        if current and ups:
            found.outages.append(_outage(current, ups))
            current = []
        elif ups:
            found.stray_ups.append(ups[0])
    if current:
        found.outages.append(_outage(current, []))
    return found


def _outage(downs: list[Mark], ups: list[Mark]) -> Outage:
    """The outage of these marks. Downs at one instant are one, in whichever order they came."""
    first = downs[0]
    opening = [mark for mark in downs if mark.time == first.time]
    return Outage(
        first.position,
        first.machine,
        first.time,
        up=ups[0].time if ups else None,
        planned=_planned(opening),
        reason=min((mark.symptom for mark in opening if mark.symptom), default=None),
        ticket=first.ticket,
        possibly_missing_up=len(opening) < len(downs),
        marks=(*downs, *ups),
    )


def _planned(downs: list[Mark]) -> bool:
    return {mark.planned for mark in downs} - {None} == {True}


def _implied_up(machine: str, time: datetime) -> Mark:
    return Mark(machine, time, down=False, position=0)


def _with_ups_of(tickets: list[Pairing], plain: list[Mark]) -> list[Mark]:
    """Let a ticket's up close a down without a ticket that no up of its own follows."""
    ends = sorted((o.up, o.down) for lane in tickets for o in lane.outages if o.up is not None)
    moments = [list(marks) for _, marks in groupby(plain, attrgetter("time"))]
    implied: dict[int, Mark] = {}
    for up, down in ends:
        last = bisect_left(moments, up, key=lambda marks: marks[0].time) - 1
        if last < 0 or (noticed := moments[last][0]).time < down - SAME_BREAKDOWN:
            continue
        if all(mark.down for marks in moments[last : last + 2] for mark in marks):
            implied.setdefault(last, _implied_up(noticed.machine, up))
    return sorted([*plain, *implied.values()], key=attrgetter("time"))


def _pair_ticket(lane: list[Mark]) -> Pairing:
    """Pair one ticket's marks. Further downs are corrections, unless a further up follows."""
    found = _pair_lane(lane)
    if len(found.outages) > 1 and found.outages[-1].up is None:
        found.outages.pop()
    downs = sorted((mark for mark in lane if mark.down), key=attrgetter("position"))
    if len(downs) < 2:
        return found
    planned = next((mark.planned for mark in reversed(downs) if mark.planned is not None), False)
    reason = next((mark.symptom for mark in reversed(downs) if mark.symptom), None)
    corrected = [
        replace(outage, planned=planned, reason=reason, possibly_missing_up=False)
        for outage in found.outages
    ]
    if len(corrected) == 1:  # It keeps its id, whatever time a correction carries.
        corrected = [replace(corrected[0], id=downs[0].position)]
    return Pairing(corrected, [], found.stray_ups)


def _close_forgotten_tickets(tickets: list[Pairing], plain: Pairing) -> None:
    """Let an up that names no ticket, and closes nothing else, close the tickets still open.

    Somebody saw the machine running, which is better evidence than a ticket's silence.
    """
    if not plain.stray_ups:
        return
    closed = sorted(o.down for lane in (plain, *tickets) for o in lane.outages if o.up is not None)
    used = set()
    for lane in tickets:
        if not lane.outages or (outage := lane.outages[-1]).up is not None:
            continue
        next_up = bisect_right(plain.stray_ups, outage.down, key=attrgetter("time"))
        if next_up == len(plain.stray_ups):
            continue
        up = plain.stray_ups[next_up]
        # With another outage in between, this up says nothing of when the ticket's ended.
        if bisect_right(closed, outage.down) == bisect_right(closed, up.time):
            lane.outages[-1] = replace(outage, up=up.time)
            used.add(up)
    plain.stray_ups[:] = [up for up in plain.stray_ups if up not in used]
