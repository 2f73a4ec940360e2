"""Why a cause is ranked where it is, and why a test would help."""

from dataclasses import dataclass, replace

import numpy as np

from faultbook_engines.bayes.folding import fold
from faultbook_engines.bayes.information import about
from faultbook_engines.bayes.network import Evidence, Finding, ImpossibleEvidence, Network
from faultbook_engines.bayes.posterior import Probes, expect
from faultbook_engines.bayes.ranking import posteriors


@dataclass(frozen=True)
class Outlook:
    """How likely one outcome is, and which cause would then lead among those not ruled out."""

    probability: float
    leader: str | None
    leader_probability: float


def effects(network: Network, evidence: Evidence, cause: str) -> dict[str, float]:
    """For each finding, the cause's posterior with it less its posterior without it."""
    presence = [Probes.presence(np.array([network.cause_index[cause]]))]

    def posterior(leaving_out: str | None) -> float:
        findings = tuple(finding for finding in evidence.findings if finding.test != leaving_out)
        folded = fold(network, replace(evidence, findings=findings))
        return float(expect(folded, presence).values[0])

    now = posterior(None)
    return {finding.test: now - posterior(finding.test) for finding in evidence.findings}


def outlook(network: Network, evidence: Evidence, test: str) -> list[Outlook]:
    """What each outcome of the test would lead to, normal first."""
    index = network.test_index[test]
    questions = about(network, index)
    answer = expect(fold(network, evidence), [questions.ignoring(network, evidence.ruled_out)])
    chances = questions.chances(answer.values, index + 1)[index, : network.outcomes_of(test)]
    return [
        _after(network, evidence, Finding(test, outcome, evidence.ruled_out), chance)
        for outcome, chance in enumerate(chances.tolist())
    ]


def _after(network: Network, evidence: Evidence, finding: Finding, chance: float) -> Outlook:
    try:
        causes = posteriors(network, replace(evidence, findings=(*evidence.findings, finding)))
    except ImpossibleEvidence:
        return Outlook(0.0, None, 0.0)
    for cause, probability in causes.items():
        if probability > 0 and cause not in evidence.ruled_out:
            return Outlook(chance, cause, probability)
    return Outlook(chance, None, 0.0)
