"""Tuning the default policy to a type: the settings under which its own repairs are best foreseen.

The repairs are dealt into parts, and each part is forecast by a model that learned from the others.
One setting at a time moves along its few values, for as long as that clearly lowers the log loss.
So a type with few repairs keeps the defaults. The result goes into an event, and no fold repeats
the search, which may therefore change between releases.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from faultbook_engines.bayes.network import Floats
from faultbook_engines.bayes.scoring import Solved, log_losses
from faultbook_replay.model.knowledge import Knowledge, Pair
from faultbook_replay.model.policies.cases_2 import Learner
from faultbook_replay.model.tally import count
from faultbook_schemas.events.cases import Example
from faultbook_schemas.events.session import Case
from faultbook_schemas.knowledge import Tuning

VALUES: dict[str, Sequence[float]] = {
    "least_abnormal": (0, 1, 2),
    "symptom_silence": (0.3, 1),
    "silence": (0, 0.03, 0.1, 0.3, 1),
    "usual_worth": (0.5, 1, 2, 4, 8, 16, 32, 64),
    "evenness": (0, 0.5),
    "guess_worth": (0, 1, 4),
    "symptom_worth": (1, 2, 4, 8),
    "stated_worth": (2, 4, 8, 16),
}
PARTS = 4
CLEAR_GAIN = 1.0
"""The least fall in log loss, over all repairs, that is worth a change."""
STANDARD_ERRORS = 1.0
"""The standard errors that are first taken off that fall, so that chance moves no setting."""
FIRST_AT, GROWTH = 12, 1.25
"""A type is tuned at so many repairs, and again whenever they have grown by this factor."""
MOST_PAIRS = 20_000
"""Of causes and symptoms. Linking more than these would make each step slow, so it is not tried."""
MOST_CASES = 1000
"""How many of the latest cases are used, so that the time does not grow with the history."""


def due_at(repairs: int) -> int:
    """The number of repairs at which the last tuning fell due; 0 before the first."""
    last, following = 0, FIRST_AT
    while following <= repairs:
        last, following = following, round(following * GROWTH)
    return last


def tune(known: Knowledge, cases: Sequence[Case | Example]) -> Tuning:
    """The best settings for what people stated and these cases, oldest first."""
    cases = cases[-MOST_CASES:]
    parts = [_part(known, cases, part) for part in range(PARTS)]

    @cache
    def losses(tuning: Tuning) -> Floats:
        return np.hstack(
            [log_losses(each.estimates(tuning).network(), held) for each, held in parts]
        )

    pairs = len(list(known.causes)) * sum(test.symptom for test in known.tests)
    tried = VALUES | ({"least_abnormal": (1, 2)} if pairs > MOST_PAIRS else {})
    best, before = Tuning(), None
    while any(held for _, held in parts) and best != before:
        before = best
        for name, values in tried.items():
            best = _best_along(best, name, values, losses)
    return best


def _best_along(
    start: Tuning, name: str, values: Sequence[float], losses: Callable[[Tuning], Floats]
) -> Tuning:
    """The value of one setting with the surest gain, from those on the way to the lowest loss."""

    def sure_gain(tuning: Tuning) -> float:
        gains = losses(start) - losses(tuning)
        return float(gains.sum() - STANDARD_ERRORS * gains.std() * len(gains) ** 0.5)

    line = [start.model_copy(update={name: value}) for value in values]
    at, tried = line.index(start), [start]
    for way in (line[at + 1 :], line[:at][::-1]):
        for tuning in way:
            if losses(tuning).sum() > min(losses(each).sum() for each in tried) + CLEAR_GAIN:
                break
            tried.append(tuning)
    best = max(tried, key=sure_gain)
    return best if sure_gain(best) > CLEAR_GAIN else start


def _part(
    known: Knowledge, cases: Sequence[Case | Example], part: int
) -> tuple[Learner, list[Solved]]:
    """What the other parts teach, and this part's cases."""
    solved = [_solved(known, case) for case in cases]
    # A link that was guessed in a held-out session would give that session's cause away.
    first: dict[tuple[Pair, bool], int] = {}
    for n, (case, each) in enumerate(zip(cases, solved, strict=True)):
        for shown in _shown(each, known.tests.today(case.symptom or "")):
            first.setdefault(shown, n)
    given_away = {pair for (pair, _), n in first.items() if n % PARTS == part}
    links = {
        key: link
        for key, link in known.links.items()
        if link.status != "guessed" or (link.cause, link.test) not in given_away
    }
    others = Knowledge(known.causes, known.tests, links)
    for n, case in enumerate(cases):
        if n % PARTS != part:
            count(others.tallies, case)
    return Learner(others), [each for each in solved[part::PARTS] if each.levels]


def _solved(known: Knowledge, case: Case | Example) -> Solved:
    levels = case.results | ({case.symptom: case.symptom_level or 1} if case.symptom else {})
    causes = frozenset(map(known.causes.today, case.causes))
    return Solved(causes, {known.tests.today(test): level for test, level in levels.items()})


def _shown(case: Solved, symptom: str) -> Iterator[tuple[Pair, bool]]:
    """Each cause with each abnormal test, and whether that opened the session."""
    abnormal = [test for test, level in case.levels.items() if level]
    return (((cause, test), test == symptom) for cause in case.causes for test in abnormal)
