"""The signals that could be made of some cases' alarms and tags, with their level in each case.

A number gives a signal only where some of its values stand far from the rest, and a text only where
it has few values. So positions, counters and serial numbers give none.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from math import floor, log, log10
from typing import NamedTuple

import numpy as np

from faultbook_engines.bayes.network import Floats, Indices
from faultbook_engines.bayes.selection import Levels
from faultbook_replay.alarms.snapshot import Snapshot, Value
from faultbook_schemas.signals import Signal

MOST_ALARMS = 5_000
MOST_STATES = 8
"""A tag with more values than this is a measurement or a name, and has no states."""
MOST_PAIRS = 20_000
AGREEING = 0.65
"""The share of cases in which two on/off tags must agree, for the rest to be a disagreement."""
FEW_ALARMS = 4.5
"""Among so few at a stop, an alarm is taken to matter until the cases say otherwise."""
ALARM_GAIN, TAG_GAIN, PAIR_GAIN = 0.3, 1.0, 2.0
"""What a signal must add to the log probability of the true causes, over all cases."""


class Candidate(NamedTuple):
    signal: Signal
    levels: Levels
    log_odds_against: float
    least_gain: float


def alarm_candidates(snapshots: Sequence[Snapshot]) -> Iterator[Candidate]:
    """Each alarm, commonest first. One that comes in floods needs more evidence."""
    raised, codes = defaultdict[str, list[int]](list), dict[str, str]()
    for n, snapshot in enumerate(snapshots):
        for key, code in (snapshot.alarms or {}).items():
            raised[key].append(n)
            codes.setdefault(key, code)
    silent = np.array([-(snapshot.alarms is None) for snapshot in snapshots], dtype=np.int8)
    crowd = np.array([len(snapshot.alarms or ()) for snapshot in snapshots])
    aside = [(n, snapshot.aside) for n, snapshot in enumerate(snapshots) if snapshot.aside]
    for key in sorted(raised, key=lambda key: -len(raised[key]))[:MOST_ALARMS]:
        levels = silent.copy()
        levels[raised[key]] = 1
        levels[[n for n, keys in aside if key in keys]] = -1
        if (levels == 1).any():
            against = log(crowd[levels == 1].mean() / FEW_ALARMS)
            yield Candidate(Signal(kind="alarm", name=codes[key]), levels, against, ALARM_GAIN)


def tag_candidates(snapshots: Sequence[Snapshot], machines: Sequence[str]) -> list[Candidate]:
    """Each tag's rarer states and far values, and pairs that disagree. Cases come oldest first."""
    tagged = [snapshot.tags for snapshot in snapshots]
    ids = np.unique(machines, return_inverse=True)[1]
    singles: list[tuple[Signal, Levels]] = []
    switches: dict[str, Levels] = {}
    for tag in sorted(set[str]().union(*tagged), key=lambda tag: (tag.casefold(), tag)):
        values = [tags.get(tag) for tags in tagged]
        seen = Counter(values)
        seen.pop(None, None)
        if len(seen) < 2:
            continue
        singles += _states(tag, values, seen)
        if seen.keys() == {0, 1}:
            switches[tag] = _levels(values, 1)
        elif not any(isinstance(value, str) for value in seen):
            singles += _far_values(tag, np.array(values, dtype=np.float64), ids)
    pairs = list(_pairs(switches))
    return [
        *(Candidate(*single, log(len(singles)), TAG_GAIN) for single in singles),
        *(Candidate(*pair, log(len(pairs)), PAIR_GAIN + log(apart)) for pair, apart in pairs),
    ]


def _levels(values: Sequence[Value | None], state: Value | None) -> Levels:
    return np.array([-1 if value is None else value == state for value in values], dtype=np.int8)


def _states(
    tag: str, values: Sequence[Value | None], seen: Counter[Value | None]
) -> Iterator[tuple[Signal, Levels]]:
    if len(seen) <= MOST_STATES and all(not isinstance(v, float) or v.is_integer() for v in seen):
        for state, times in seen.most_common()[1:]:
            if times > 1:
                yield Signal(kind="is", name=tag, value=state), _levels(values, state)


def _far_values(tag: str, values: Floats, machines: Indices) -> Iterator[tuple[Signal, Levels]]:
    """A limit on each side, in a gap that is wider than the spread of the usual values."""
    known = ~np.isnan(values)
    rising = np.sort(values[known])
    found = []
    for kind, sign, side in (("above", 1, rising), ("below", -1, -rising[::-1])):
        usual = np.arange((len(side) + 1) // 2, len(side) - 1)
        spread = side[usual - 1 - usual // 10] - side[usual // 10]
        for n in usual[side[usual] - side[usual - 1] > spread][:1]:
            found.append((kind, sign, _round_between(side[n - 1], side[n])))
    if found and not _is_counter(values[known], machines[known]):
        for kind, sign, limit in found:
            signal = Signal.model_validate({"kind": kind, "name": tag, "value": sign * limit})
            yield signal, np.where(known, sign * values > limit, -1).astype(np.int8)


def _round_between(low: float, high: float) -> float:
    """The number with the fewest digits in the middle half of a gap."""
    middle, leeway = low / 2 + high / 2, high / 4 - low / 4
    rounded = (round(float(middle), digits) for digits in count(-floor(log10(leeway or 1)) - 2))
    return next(limit for limit in rounded if abs(limit - middle) <= leeway)


def _is_counter(values: Floats, machines: Indices) -> bool:
    """Whether it nearly always grows from one breakdown of a machine to the next."""
    order = np.argsort(machines, kind="stable")
    steps = np.diff(values[order])[np.diff(machines[order]) == 0]
    return len(steps) > 3 and bool((steps > 0).mean() >= 0.9)


def _pairs(switches: dict[str, Levels]) -> Iterator[tuple[tuple[Signal, Levels], int]]:
    """Pairs that mostly agree or are mostly opposite, with how far apart their names sort.

    A command and its sensor tend to be named alike. So near names are preferred, and among very
    many tags only those are tried.
    """
    tags, rows = list(switches), np.array(list(switches.values()))
    for apart in range(1, min(len(tags), 1 + MOST_PAIRS // max(len(tags), 1))):
        known = (rows[:-apart] >= 0) & (rows[apart:] >= 0)
        differ = rows[:-apart] != rows[apart:]
        share = (differ & known).sum(axis=1) / np.maximum(known.sum(axis=1), 1)
        rarer = np.minimum(share, 1 - share)
        for n in np.flatnonzero((rarer > 0) & (rarer < 1 - AGREEING)):
            agree = share[n] < 0.5
            signal = Signal(
                kind="differs from" if agree else "equals", name=tags[n], value=tags[n + apart]
            )
            yield (signal, np.where(known[n], differ[n] == agree, -1).astype(np.int8)), apart
