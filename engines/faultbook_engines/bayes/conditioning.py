"""Take into the priors all the evidence that leaves the causes independent.

Every finding says "nothing proposed a later outcome", which is a product over the causes. An
abnormal one also says "something proposed this outcome". With one cause, that too is a factor of
that cause alone. With several it couples them, and is left for `posterior` to deal with.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from faultbook_engines.bayes.network import (
    Evidence,
    Finding,
    Floats,
    ImpossibleEvidence,
    Indices,
    Network,
    chance_of,
    spans,
)


@dataclass(frozen=True)
class Coupling:
    """An abnormal finding that the leak or one of these causes must have triggered."""

    causes: Indices
    hazards: Floats
    leak: float


@dataclass(frozen=True)
class Conditioned:
    """Independent causes, conditioned on the couplings. An abnormal symptom is the first one."""

    present: Floats
    couplings: tuple[Coupling, ...]
    has_symptom: bool


def condition(network: Network, evidence: Evidence) -> Conditioned:
    conditioned = _condition(network, evidence)
    if conditioned is None:
        raise ImpossibleEvidence(_conflict(network, evidence))
    return conditioned


def _condition(network: Network, evidence: Evidence) -> Conditioned | None:
    """The causes given the evidence, or None if it is impossible."""
    findings = evidence.findings
    tests = np.array([network.test_index[finding.test] for finding in findings], dtype=np.intp)
    outcomes = np.array([finding.outcome for finding in findings], dtype=np.intp)
    if not network.leak.at_most[tests, outcomes].all():
        return None
    owner, links = acting_links(network, findings, tests)
    causes = network.link_cause[links]
    symptom: list[Coupling] = []
    shared: list[Coupling] = []
    with np.errstate(divide="ignore", invalid="ignore"):
        nothing_later = network.link.log_at_most[links, outcomes[owner]]
        log_odds = _prior_log_odds(network, evidence)
        log_odds += np.bincount(causes, nothing_later, len(log_odds))
        for n in outcomes.nonzero()[0].tolist():
            own, leak = owner == n, network.leak.hazard[tests[n], outcomes[n]]
            coupling = Coupling(causes[own], network.link.hazard[links[own], outcomes[n]], leak)
            if findings[n].test == evidence.symptom and not symptom:
                symptom.append(coupling)
            elif len(coupling.causes) == 1 and leak > 0:
                ratio = chance_of(leak + coupling.hazards) / chance_of(leak)
                log_odds[coupling.causes] += np.log(ratio)
            else:
                shared.append(coupling)
    if np.isnan(log_odds).any():  # ∞ - ∞: a cause is both certain and excluded.
        return None
    present = chance_from_log_odds(log_odds)
    shared.sort(key=lambda coupling: -len(coupling.causes))
    couplings = tuple(_possible_part(coupling, present) for coupling in symptom + shared)
    if any(coupling.leak == 0 and not len(coupling.causes) for coupling in couplings):
        return None
    return Conditioned(present, couplings, bool(symptom))


def acting_links(
    network: Network, findings: tuple[Finding, ...], tests: Indices
) -> tuple[Indices, Indices]:
    """The links that may explain the findings: each one's finding, and then its own number."""
    owner, links = spans(network.first_link[tests], network.width[tests])
    exclusions = {without: n for n, without in enumerate({f.without: 0 for f in findings})}
    if not any(exclusions):
        return owner, links
    barred = np.array([network.marking(without) for without in exclusions])
    exclusion = np.array([exclusions[finding.without] for finding in findings])
    acting = ~barred[exclusion[owner], network.link_cause[links]]
    return owner[acting], links[acting]


def chance_from_log_odds(log_odds: Floats) -> Floats:
    """Chances from log-odds. Only -∞ gives 0: a remote cause may be the last explanation."""
    chance = 1 / (1 + np.exp(-np.maximum(log_odds, -600.0)))
    return np.where(log_odds == -np.inf, 0.0, chance)


def _prior_log_odds(network: Network, evidence: Evidence) -> Floats:
    log_odds = np.log(network.prior) - np.log1p(-network.prior)
    for cause, factor in (*evidence.likelihoods.items(), *evidence.own_odds.items()):
        if 0 < network.priors.get(cause, 0) < 1:
            log_odds[network.cause_index[cause]] += math.log(factor) if factor else -np.inf
    return log_odds


def _possible_part(coupling: Coupling, present: Floats) -> Coupling:
    possible = (present[coupling.causes] > 0) & (coupling.hazards > 0)
    return Coupling(coupling.causes[possible], coupling.hazards[possible], coupling.leak)


def _conflict(network: Network, evidence: Evidence) -> tuple[str, ...]:
    """A minimal set of tests whose findings are impossible together."""
    needed = evidence.findings
    for finding in evidence.findings:
        rest = tuple(other for other in needed if other != finding)
        if _condition(network, replace(evidence, findings=rest)) is None:
            needed = rest
    return tuple(dict.fromkeys(finding.test for finding in needed))
