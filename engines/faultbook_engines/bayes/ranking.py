"""One step of a session: causes by posterior, and tests by what they would tell about the causes.

A test is valued by its mutual information with all the causes jointly, as in query-based
diagnostics.
"""

from dataclasses import dataclass, field

import numpy as np

from faultbook_engines.bayes.conditioning import Conditioned, condition
from faultbook_engines.bayes.information import about_all, probes_for
from faultbook_engines.bayes.network import Evidence, Floats, Indices, Network
from faultbook_engines.bayes.posterior import QUICK, Method, Probes, cheapest, expect
from faultbook_engines.bayes.sampling import sampled
from faultbook_engines.bayes.scenarios import Scenarios, Weighing, listed

MOST_WORK = 1000 * QUICK
"""Terms of arithmetic for an exact answer: about a second."""
MOST_LISTED = 200_000
WIDE = 12
"""The most causes that a test may have for its bits to be right to 1e-9. Above, it is 1e-3."""
THINNED = 2000
"""How many scenarios give the bits of such a wide test."""

_TERMS_A_CELL = 20  # A logarithm and its like take as long as so many terms of the recursion.


@dataclass(frozen=True)
class Ranking:
    """Every cause with its probability and every unobserved test with its bits, best first.

    `something_else` is the probability that no known cause produced the symptom.
    """

    causes: dict[str, float]
    tests: dict[str, float]
    something_else: float | None
    exact: bool
    scenarios: Scenarios | None = field(default=None, compare=False, repr=False)
    """The scenarios that it was worked out from, if any. They answer further questions quickly."""


def rank(network: Network, evidence: Evidence) -> Ranking:
    observed = {finding.test for finding in evidence.findings}
    names = tuple(test for test in network.tests if test not in observed)
    tests = np.array([network.test_index[test] for test in names], dtype=np.intp)
    conditioned, count = condition(network, evidence), len(network.causes)
    probes, factors = probes_for(network, tests)
    way = _way(conditioned, count + probes, factors)
    if isinstance(way, Scenarios):
        causes, bits = way.causes(), _bits(way, network, tests, evidence.ruled_out)
        something_else, exact, scenarios = way.something_else, way.exact, way
    else:
        questions = about_all(network, observed)
        asked = Probes.presence(np.arange(count)), questions.ignoring(network, evidence.ruled_out)
        answer = expect(conditioned, way, asked)
        causes = answer.values[:count]
        bits = questions.bits(answer.values[count:], len(network.tests))[tests]
        something_else, exact, scenarios = answer.something_else, True, None
    ranked = best_first(network.causes, np.minimum(causes, 1.0))
    return Ranking(ranked, best_first(names, bits), something_else, exact, scenarios)


def posteriors(network: Network, evidence: Evidence) -> dict[str, float]:
    """The causes of `rank` alone, for less work."""
    causes = chances_of(condition(network, evidence), np.arange(len(network.causes)))
    return best_first(network.causes, np.minimum(causes, 1.0))


def chances_of(conditioned: Conditioned, causes: Indices, effort: float = 1.0) -> Floats:
    """The posteriors of these causes. Less `effort` makes an approximation quicker and rougher."""
    way = _way(conditioned, len(causes), effort=effort)
    if isinstance(way, Scenarios):
        return way.causes()[causes]
    return expect(conditioned, way, [Probes.presence(causes)]).values


def _way(
    conditioned: Conditioned, probes: int, factors: int = 0, effort: float = 1.0
) -> Method | Scenarios:
    """The quickest exact way to answer so many probes; or else, a sample.

    A list of scenarios is tried for no longer than the probes would take.
    """
    method = cheapest(conditioned, probes + 2)
    work = method.work * (probes + 2)
    if (total := work + 5 * _TERMS_A_CELL * factors) < min(5 * QUICK, MOST_WORK):
        return method
    weighing = Weighing(conditioned)
    cells = _TERMS_A_CELL * (len(conditioned.couplings) + len(weighing.causes) / 8 + 4)
    found = listed(weighing, min(min(total, MOST_WORK / 4) / cells, MOST_LISTED))
    return found or (method if work <= MOST_WORK else sampled(weighing, effort))


def _bits(found: Scenarios, network: Network, tests: Indices, ruled_out: frozenset[str]) -> Floats:
    fine = (network.width[tests] <= WIDE) & found.exact
    rough = max(THINNED, 2 * found.holding(0.995)) if found.exact else THINNED
    bits = np.zeros(len(tests))
    bits[fine] = found.bits(network, tests[fine], ruled_out)
    bits[~fine] = found.thinned(rough).bits(network, tests[~fine], ruled_out)
    return bits


def best_first(names: tuple[str, ...], values: Floats) -> dict[str, float]:
    """Values that differ only by rounding are ties, which keep their order and never rise."""
    order = np.argsort(-values.round(12), kind="stable")
    falling = np.minimum.accumulate(values[order])
    return dict(zip([names[n] for n in order.tolist()], falling.tolist(), strict=True))
