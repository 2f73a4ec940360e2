"""The next step: run a test, or try a repair.

Without minutes this is the paper's policy. With them, the aim is the fewest expected minutes to the
repair that ends the breakdown. Looking ahead supposes that one of the suspects is that repair:

- Repairs alone are best tried by probability per minute, which gives their expected minutes.
- A test saves the fall in those minutes that its outcome is expected to bring.
- A test can wait until the best repair has failed, and is then not always needed. So it comes first
  only if it saves more now than it would then. When none does, it is time to repair.

"Something else" is one more suspect, which no test points to. So a quick test that would confirm
the only known cause comes before its long repair. Once something else is all but sure, no repair
is advised: it is time to add a cause.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from faultbook_engines.bayes.folding import fold
from faultbook_engines.bayes.network import Evidence, Floats, Network
from faultbook_engines.bayes.ranking import Ranking
from faultbook_engines.bayes.searching import Search

SURE_ENOUGH = 0.8
LEAST_BITS = 0.01
TESTS_PER_REPAIR = 10
"""How much longer a repair is taken to be than a test, where minutes are known for only one."""

LOOKING = 0.25
"""How long it is taken to be to look for a cause that the model lacks, in usual repairs."""

MOST_SUSPECTS = 300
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
    tests = [test for test, bits in ranking.tests.items() if bits > 0 and test not in skip]
    if causes and (test_minutes or repair_minutes):
        suspects, blame = _suspects(network, evidence, causes)
        unknown = ranking.something_else or 0.0
        step = _by_minutes(network, suspects, blame, unknown, tests, test_minutes, repair_minutes)
    else:
        step = _by_information(causes, tests, ranking)
    if step.repair and (ranking.something_else or 0.0) >= SURE_ENOUGH:
        return replace(step, repair=None, minutes_left=None)
    return step


def _by_information(causes: dict[str, float], tests: list[str], ranking: Ranking) -> Plan:
    cause, probability = next(iter(causes.items()), (None, 0.0))
    if probability < SURE_ENOUGH and tests and ranking.tests[tests[0]] >= LEAST_BITS:
        return Plan(tests[0], None, None, {}, False)
    return Plan(None, cause, None, {}, False)


def _by_minutes(
    network: Network,
    suspects: list[str],
    if_known: Floats,
    unknown: float,
    tests: list[str],
    test_minutes: Mapping[str, float],
    repair_minutes: Mapping[str, float],
) -> Plan:
    usual_test, usual_repair = _usual_minutes(test_minutes, repair_minutes)
    known_repairs = (repair_minutes.get(cause, usual_repair) for cause in suspects)
    repairs = np.maximum([*known_repairs, LOOKING * usual_repair], _INSTANT)
    costs = np.maximum([test_minutes.get(test, usual_test) for test in tests], _INSTANT)
    search = Search(network, suspects, repairs, tests, costs)
    left = search.minutes_left(np.append(if_known, 0.0)) if repair_minutes else None

    blame = np.append(if_known * (1 - unknown), unknown)
    first = int(np.argmax((if_known / repairs[:-1]).round(14)))
    after_failure = np.where(np.arange(len(blame)) == first, 0.0, blame)
    saved = search.saved(blame)
    net_later = search.saved(after_failure) - after_failure.sum() * costs
    urgent = saved - costs > np.maximum(net_later, 0.0) + 1e-9
    order = np.lexsort((-(saved / costs).round(9), ~urgent)).tolist()
    net = (saved - costs).tolist()
    savings = {tests[n]: net[n] for n in order}
    if urgent.any():
        return Plan(tests[order[0]], None, left, savings, True)
    return Plan(None, suspects[first], left, savings, True)


def _usual_minutes(tests: Mapping[str, float], repairs: Mapping[str, float]) -> tuple[float, float]:
    test = median(tests.values()) if tests else median(repairs.values()) / TESTS_PER_REPAIR
    return test, median(repairs.values()) if repairs else max(test, _INSTANT) * TESTS_PER_REPAIR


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
