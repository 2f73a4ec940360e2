"""Choosing a model's signals from its cases, and counting them.

The result goes into an event, and no fold repeats the search, which may therefore change between
releases. The raw values stay in the downs, so a signal that is chosen late learns from them all.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from itertools import islice

import numpy as np

from faultbook_engines.bayes.selection import Selection
from faultbook_replay.alarms.answers import stated_sources
from faultbook_replay.alarms.texts import texts_of, with_text
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_replay.register import Register
from faultbook_replay.signals.candidates import alarm_candidates, tag_candidates
from faultbook_replay.signals.cases import HeardCase, heard_cases
from faultbook_schemas.events.alarms import SignalsChosen
from faultbook_schemas.knowledge import Test
from faultbook_schemas.signals import STOP, Signal
from faultbook_schemas.values import MAX_NAME

MOST_ALARMS, MOST_OF_TAGS = 300, 40
"""How many signals are chosen at most."""
WORK_A_REPAIR, WORK_A_CASE = 20_000, 200
"""The values that may be read for each repair on average, and those that a case counts as."""


def choose_signals(history: History) -> SignalsChosen:
    model, texts = history.model, texts_of(history)
    active = {cause.id for cause in model.causes}
    cases = [c for c in heard_cases(history) if active & set(map(model.causes.today, c.causes))]
    known = {t.signal: t for t in model.tests.entries.values() if t.signal and t.signal != STOP}
    linked = {link.test for link in model.active_links()}
    kept = [signal for signal, test in known.items() if test.id in linked]
    refused = {s for s, test in known.items() if test.status in ("retired", "merged")}
    chosen = [*kept, *(_select(model, cases, kept, refused) if cases else ())]
    tests, counts = copy(model.tests), {}
    for signal in known.keys() - refused - set(chosen):
        tests.change(known[signal].id, status="undone")
    for signal in chosen:
        test = known.get(signal) or Test(id=tests.next_id(), name=_plain(signal), signal=signal)
        tests.put(test.model_copy(update={"status": "active", "name": _name(test, tests, texts)}))
        counts[test.id] = _counts(signal, cases)
    counts |= {id: {} for id in model.heard.keys() - counts.keys()}
    work = sum(len(case.snapshot) + WORK_A_CASE for case in cases)
    return SignalsChosen(
        tests=tuple(t for id, t in tests.entries.items() if t != model.tests.entries.get(id)),
        counts={id: own for id, own in sorted(counts.items()) if own != model.heard.get(id, {})},
        cases=len(cases),
        again_after=max(min(work // WORK_A_REPAIR, len(cases) // 4), 1),
        inferred=True,
    )


def _select(
    model: Model, cases: Sequence[HeardCase], kept: Sequence[Signal], refused: set[Signal]
) -> Iterable[Signal]:
    """Alarms come first, since they were made to be read. Tags must say more than they do."""
    true = [set(map(model.causes.today, case.causes)) for case in cases]
    causes = sorted(set[str]().union(*true))
    selection = Selection(np.array([[cause in own for cause in causes] for own in true]))
    snapshots, stated = [case.snapshot for case in cases], stated_sources(model)
    for signal in kept:
        levels = (snapshot.level(signal) for snapshot in snapshots)
        selection.take(np.array([-1 if level is None else level for level in levels], np.int8))
    taken = {*kept, *refused}
    for candidates, most, held_out in (
        (alarm_candidates(snapshots), MOST_ALARMS, False),
        (tag_candidates(snapshots, [case.machine for case in cases]), MOST_OF_TAGS, True),
    ):
        if free := [c for c in candidates if c.signal not in taken and c.signal.keys - stated]:
            signals, *columns = zip(*free, strict=True)
            rows, against, least = map(np.array, columns)
            found = selection.choose(rows, against, least, held_out)
            yield from (signals[row] for row in islice(found, most))


def _counts(signal: Signal, cases: Iterable[HeardCase]) -> dict[str, tuple[int, int]]:
    seen = Counter([(case.causes, case.snapshot.level(signal)) for case in cases])
    heard = (causes for causes, level in seen if level is not None)
    return {"+".join(causes): (seen[causes, 0], seen[causes, 1]) for causes in heard}


def _plain(signal: Signal | None) -> str:
    return str(signal)[: MAX_NAME // 2].strip()


def _name(test: Test, tests: Register[Test], texts: Mapping[str, str]) -> str:
    """A signal's own words with its text, unless somebody has renamed it."""
    assert test.signal
    name, plain = test.name, _plain(test.signal)
    if name == plain or name.startswith((f"{plain}: ", f"{plain} (t")):
        name = plain if test.signal.is_pair else with_text(plain, test.signal.name, texts)
    other = tests.known_as(name)
    is_taken = other and other.id != test.id and other.status != "undone"
    return f"{name} ({test.id})" if is_taken else name
