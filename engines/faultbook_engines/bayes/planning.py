"""The next step: run a test, or try a repair.

Without minutes this is the paper's policy. With them, the aim is the fewest expected minutes to the
repair that ends the breakdown. Looking ahead supposes that one of the suspects is that repair:

- Repairs alone are best tried by probability per minute, which gives their expected minutes.
- A test saves the fall in those minutes that its outcome is expected to bring.
- A test can wait until the best repair has failed, and is then not always needed. So it comes first
  only if it saves more now than it would then. When none does, it is time to repair.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from faultbook_engines.bayes.folding import fold
from faultbook_engines.bayes.network import Evidence, Floats, Network
from faultbook_engines.bayes.ranking import Ranking

SURE_ENOUGH = 0.8
LEAST_BITS = 0.01
TESTS_PER_REPAIR = 10
"""How much longer a repair is taken to be than a test, where minutes are known for only one."""

MOST_SUSPECTS = 200
"""Looking ahead considers this many causes, so that its cost does not grow with the model."""

_INSTANT = 0.01  # Minutes. Nothing is free, and minutes are divided by.


@dataclass(frozen=True)
class Plan:
    """At most one of `test` and `repair` is set.

    `savings` has the net minutes that each test would save against repairing with no more tests,
    in the order in which they are advised. `minutes_left` supposes that the cause is a known one.
    """

    test: str | None
    repair: str | None
    minutes_left: float | None
    savings: dict[str, float]
    by_minutes: bool


def plan(
    network: Network,
    evidence: Evidence,
    ranking: Ranking,
    test_minutes: Mapping[str, float],
    repair_minutes: Mapping[str, float],
    skip: frozenset[str] = frozenset(),
) -> Plan:
    """The mappings hold the minutes that are known. The rest are taken to be the median."""
    causes = {c: p for c, p in ranking.causes.items() if p > 0 and c not in evidence.ruled_out}
    tests = {test: bits for test, bits in ranking.tests.items() if bits > 0 and test not in skip}
    if not causes or not (test_minutes or repair_minutes):
        return _by_information(causes, tests)
    usual_test, usual_repair = _usual_minutes(test_minutes, repair_minutes)
    suspects, blame = _suspects(network, evidence, causes)
    useful, outcomes = _outcomes(network, suspects, list(tests))
    repairs = np.maximum([repair_minutes.get(c, usual_repair) for c in suspects], _INSTANT)
    costs = np.maximum([test_minutes.get(test, usual_test) for test in useful], _INSTANT)

    first = int(np.argmax(blame / repairs))
    saved = _saved(blame, outcomes, repairs)
    after_failure = np.where(np.arange(len(blame)) == first, 0.0, blame)
    net_later = _saved(after_failure, outcomes, repairs) - after_failure.sum() * costs
    urgent = saved - costs > np.maximum(net_later, 0.0) + 1e-9
    order = np.lexsort((-(saved / costs).round(9), ~urgent)).tolist()
    savings = {useful[n]: float(saved[n] - costs[n]) for n in order}
    left = _minutes_left(blame, outcomes, repairs, costs) if repair_minutes else None
    if urgent.any():
        return Plan(useful[order[0]], None, left, savings, True)
    return Plan(None, suspects[first], left, savings, True)


def _by_information(causes: dict[str, float], tests: dict[str, float]) -> Plan:
    cause, probability = next(iter(causes.items()), (None, 0.0))
    test, bits = next(iter(tests.items()), (None, 0.0))
    if probability < SURE_ENOUGH and bits >= LEAST_BITS:
        return Plan(test, None, None, {}, False)
    return Plan(None, cause, None, {}, False)


def _usual_minutes(tests: Mapping[str, float], repairs: Mapping[str, float]) -> tuple[float, float]:
    test = median(tests.values()) if tests else median(repairs.values()) / TESTS_PER_REPAIR
    return test, median(repairs.values()) if repairs else test * TESTS_PER_REPAIR


def _suspects(
    network: Network, evidence: Evidence, causes: dict[str, float]
) -> tuple[list[str], Floats]:
    """The likeliest causes, with the chance of each that it is behind this breakdown.

    A cause keeps a small posterior merely because any machine may have it. Repairing that would
    end no breakdown, so blame is the part of the posterior that the abnormal findings added.
    """
    normal = tuple(finding for finding in evidence.findings if finding.outcome == 0)
    cleared = {cause: ratio for cause, ratio in evidence.likelihoods.items() if ratio < 1}
    anyway = fold(network, replace(evidence, findings=normal, likelihoods=cleared)).present
    names = list(causes)
    background = anyway[[network.cause_index[cause] for cause in names]]
    posterior = np.array(list(causes.values()))
    added = 1 - (1 - posterior) / np.maximum(1 - background, 1e-300)
    blame = np.maximum(added, 1e-3 * posterior)
    kept = np.sort(np.argsort(-blame, kind="stable")[:MOST_SUSPECTS])
    return [names[n] for n in kept], blame[kept] / blame[kept].sum()


def _outcomes(network: Network, suspects: list[str], tests: list[str]) -> tuple[list[str], Floats]:
    """The tests that bear on the suspects, and P(outcome | one alone) by outcome and test."""
    column = np.full(len(network.causes), -1)
    column[[network.cause_index[cause] for cause in suspects]] = np.arange(len(suspects))
    bearing = column[network.link_cause] >= 0
    offered = np.array([network.test_index[test] for test in tests], dtype=np.intp)
    useful = offered[np.bincount(network.link_test, bearing, len(network.tests))[offered] > 0]
    row = np.full(len(network.tests), -1)
    row[useful] = np.arange(len(useful))
    links = np.flatnonzero(bearing & (row[network.link_test] >= 0))
    chances = np.repeat(network.leak.at_most[useful].T[:, :, None], len(suspects), axis=2)
    cells = row[network.link_test[links]], column[network.link_cause[links]]
    chances[:, cells[0], cells[1]] *= network.link.at_most[links].T
    chances[1:] -= chances[:-1].copy()
    return [network.tests[n] for n in useful.tolist()], chances


def _search_minutes(found: Floats, minutes: Floats) -> Floats:
    """Expected minutes of attempts made by chance per minute, until one succeeds."""
    order = np.argsort(-found / minutes, axis=-1, kind="stable")
    spent = np.cumsum(minutes[order], axis=-1)
    expected: Floats = (np.take_along_axis(found, order, axis=-1) * spent).sum(axis=-1)
    return expected


def _saved(blame: Floats, outcomes: Floats, repairs: Floats) -> Floats:
    informed = _search_minutes(outcomes * blame, repairs).sum(axis=0)
    saved: Floats = _search_minutes(blame, repairs) - informed
    return saved


def _minutes_left(blame: Floats, outcomes: Floats, repairs: Floats, costs: Floats) -> float:
    """Expected minutes of a sweep through tests and repairs, each by what it finds per minute.

    A test that points at a cause is followed by that repair. What the tests miss is found by
    repairs on the off chance. A test looks only for causes that it finds faster than those would.
    """
    pointing = 1 - outcomes[0]
    false_alarm = pointing.min(axis=1, initial=1.0, keepdims=True)
    pointing = pointing - false_alarm
    rate = (pointing @ blame) / costs
    order = np.argsort(-rate, kind="stable")
    pointing = pointing[order] * (rate[order, None] > blame / repairs)
    missed = blame * np.cumprod(np.vstack((np.ones_like(blame), 1 - pointing)), axis=0)
    caught = missed[:-1] * pointing
    found = np.concatenate((caught.sum(axis=1), missed[-1]))
    sweep = _search_minutes(found, np.concatenate((costs[order], repairs)))
    following_up = sum(_search_minutes(caught, repairs).tolist())
    return float(min(sweep + following_up, _search_minutes(blame, repairs)))
