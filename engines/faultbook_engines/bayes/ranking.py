"""One step of a session: causes by posterior, and tests by what they would tell about the causes.

A test is valued by its mutual information with all the causes jointly, as in equation 3 of the
paper on query-based diagnostics.
"""

from dataclasses import dataclass

import numpy as np

from faultbook_engines.bayes.folding import fold
from faultbook_engines.bayes.information import about_all
from faultbook_engines.bayes.network import Evidence, Floats, Network
from faultbook_engines.bayes.posterior import Probes, expect


@dataclass(frozen=True)
class Ranking:
    """Every cause with its probability and every unobserved test with its bits, best first.

    `something_else` is the probability that no known cause produced the symptom.
    """

    causes: dict[str, float]
    tests: dict[str, float]
    something_else: float | None
    exact: bool


def rank(network: Network, evidence: Evidence) -> Ranking:
    observed = {finding.test for finding in evidence.findings}
    questions = about_all(network, observed)
    count = len(network.causes)
    asked = Probes.presence(np.arange(count)), questions.ignoring(network, evidence.ruled_out)
    answer = expect(fold(network, evidence), asked)
    causes = best_first(network.causes, np.minimum(answer.values[:count], 1.0))
    if not answer.exact:  # Without the tests' probes, far more findings can stay exact.
        causes = posteriors(network, evidence)
    tests = best_first(network.tests, questions.bits(answer.values[count:], len(network.tests)))
    for test in observed:
        del tests[test]
    return Ranking(causes, tests, answer.something_else, answer.exact)


def posteriors(network: Network, evidence: Evidence) -> dict[str, float]:
    """The causes of `rank` alone, for less work."""
    answer = expect(fold(network, evidence), [Probes.presence(np.arange(len(network.causes)))])
    return best_first(network.causes, np.minimum(answer.values, 1.0))


def best_first(names: tuple[str, ...], values: Floats) -> dict[str, float]:
    """Values that differ only by rounding are ties, which keep their order and never rise."""
    order = np.argsort(-values.round(12), kind="stable")
    falling = np.minimum.accumulate(values[order])
    return dict(zip([names[n] for n in order.tolist()], falling.tolist(), strict=True))
