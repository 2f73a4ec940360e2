"""Why a cause is ranked where it is, and why a test would help."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

import numpy as np

from faultbook_engines.bayes.conditioning import condition
from faultbook_engines.bayes.information import about
from faultbook_engines.bayes.network import Evidence, Finding, ImpossibleEvidence, Network
from faultbook_engines.bayes.posterior import cheapest, expect
from faultbook_engines.bayes.ranking import Ranking, best_first, chances_of, posteriors
from faultbook_engines.bayes.scenarios import Scenarios


@dataclass(frozen=True)
class Outlook:
    """How likely one outcome is, and which cause would then lead among those not ruled out."""

    probability: float
    leader: str | None
    leader_probability: float


def effects(
    network: Network, evidence: Evidence, cause: str, passing_over: Container[str] = ()
) -> dict[str, float]:
    """For each finding, the cause's posterior with it less its posterior without it."""
    tests = [finding.test for finding in evidence.findings if finding.test not in passing_over]
    asked, effort = np.array([network.cause_index[cause]]), 4 / (4 + len(tests))

    def posterior(leaving_out: str | None) -> float:
        findings = tuple(finding for finding in evidence.findings if finding.test != leaving_out)
        conditioned = condition(network, replace(evidence, findings=findings))
        return float(chances_of(conditioned, asked, effort)[0])

    now = posterior(None)
    return {test: now - posterior(test) for test in tests}


def outlook(network: Network, evidence: Evidence, ranking: Ranking, test: str) -> list[Outlook]:
    """What each outcome of the test would lead to, normal first, from the evidence's ranking."""
    if ranking.scenarios:
        results = _in_scenarios(network, evidence, ranking.scenarios, test)
    else:
        results = _by_probes(network, evidence, test)
    return [_outlook(chance, causes, evidence.ruled_out) for chance, causes in results]


_Result = tuple[float, dict[str, float]]
"""An outcome's chance, and the posteriors after it."""


def _in_scenarios(
    network: Network, evidence: Evidence, found: Scenarios, test: str
) -> Iterator[_Result]:
    outcomes = found.outcomes(network, np.array([network.test_index[test]]), evidence.ruled_out)
    for likelihood in outcomes[:, 0, : network.outcomes_of(test)].T:
        chance = float(found.weights @ likelihood)
        after = replace(found, weights=found.weights * likelihood / max(chance, 1e-300))
        yield chance, best_first(network.causes, np.minimum(after.causes(), 1.0))


def _by_probes(network: Network, evidence: Evidence, test: str) -> Iterator[_Result]:
    index, conditioned = network.test_index[test], condition(network, evidence)
    questions = about(network, index)
    probes = questions.ignoring(network, evidence.ruled_out)
    answer = expect(conditioned, cheapest(conditioned, probes.count), [probes])
    chances = questions.chances(answer.values, index + 1)[index, : network.outcomes_of(test)]
    for outcome, chance in enumerate(chances.tolist()):
        findings = (*evidence.findings, Finding(test, outcome, evidence.ruled_out))
        try:
            yield chance, posteriors(network, replace(evidence, findings=findings))
        except ImpossibleEvidence:
            yield 0.0, {}


def _outlook(chance: float, causes: dict[str, float], ruled_out: frozenset[str]) -> Outlook:
    for cause, probability in causes.items():
        if probability > 0 and cause not in ruled_out:
            return Outlook(chance, cause, probability)
    return Outlook(chance, None, 0.0)
