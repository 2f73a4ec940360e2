"""Expectations under the posterior, for many questions in one pass.

Every question is a *probe*: a product of one factor for each of a few causes. Once conditioned,
the causes are independent with chances p, but for the coupled findings, whose chance is Z(p). A
probe only tilts its own causes' chances to p', so

    E[probe | evidence] = E[probe] × Z(p') / Z(p)

Z is worked out for all the probes side by side, by whichever exact method counts less work.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from faultbook_engines.bayes.conditioning import Conditioned
from faultbook_engines.bayes.enumeration import Enumeration
from faultbook_engines.bayes.network import CERTAIN, Floats, Indices, chance_of, hazard_of
from faultbook_engines.bayes.recursion import Recursion

QUICK = 6e5
"""Terms of arithmetic that take about a millisecond."""

_CHUNK = 2**16  # Numbers in the state at once, so that it stays in the processor's cache.


Method = Recursion | Enumeration


@dataclass(frozen=True)
class Probes:
    """`count` products. Each entry gives one of them a factor, by the state of one cause."""

    count: int
    probe: Indices
    cause: Indices
    if_absent: Floats
    if_present: Floats

    @staticmethod
    def presence(causes: Indices) -> "Probes":
        count = len(causes)
        return Probes(count, np.arange(count), causes, np.zeros(count), np.ones(count))

    @staticmethod
    def join(parts: Sequence["Probes"]) -> "Probes":
        count, numbered = 0, []
        for part in parts:
            numbered.append(part.probe + count)
            count += part.count
        return Probes(
            count,
            np.concatenate(numbered),
            np.concatenate([part.cause for part in parts]),
            np.concatenate([part.if_absent for part in parts]),
            np.concatenate([part.if_present for part in parts]),
        )


@dataclass(frozen=True)
class Expectations:
    values: Floats
    something_else: float | None


def expect(conditioned: Conditioned, method: Method, asked: Sequence[Probes]) -> Expectations:
    """The posterior mean of each probe, and the chance that only the leak gave the symptom."""
    probes = Probes.join([*asked, _symptom_left_quiet(conditioned), _CONSTANT])
    with np.errstate(divide="ignore"):
        prior = conditioned.present[probes.cause]
        if_present = probes.if_present * prior
        mean = probes.if_absent * (1 - prior) + if_present
        tilted = if_present / np.maximum(mean, 1e-300)
        present, hazard = _columns(conditioned, method.causes, probes, tilted)
        if conditioned.has_symptom:
            hazard[0, -2] = CERTAIN  # This column supposes that the leak triggered the symptom.
        log_values = np.bincount(probes.probe, np.log(mean), probes.count).astype(np.float64)
        width = max(1, _CHUNK // method.size)
        for start in range(0, probes.count, width):
            chunk = slice(start, start + width)
            log_values[chunk] += method.log_likelihood(present[:, chunk], hazard[:, chunk])
        something_else = None
        if conditioned.has_symptom:
            log_leak = np.log(-np.expm1(-conditioned.couplings[0].leak))
            something_else = float(np.exp(min(0.0, log_leak + log_values[-2] - log_values[-1])))
    return Expectations(np.exp(log_values[:-2] - log_values[-1]), something_else)


_NONE = np.zeros(0, dtype=np.intp)
_CONSTANT = Probes(1, _NONE, _NONE, np.zeros(0), np.zeros(0))


def _symptom_left_quiet(conditioned: Conditioned) -> Probes:
    if not conditioned.has_symptom:
        return _CONSTANT
    causes, hazards = conditioned.couplings[0].causes, conditioned.couplings[0].hazards
    return Probes(1, np.zeros_like(causes), causes, np.ones(len(causes)), np.exp(-hazards))


def cheapest(conditioned: Conditioned, probes: int) -> Method:
    recursion = Recursion(conditioned.couplings, len(conditioned.present))
    if recursion.work * probes < QUICK:
        return recursion
    enumeration = Enumeration(conditioned.couplings)
    return enumeration if enumeration.work < recursion.work else recursion


def _columns(
    conditioned: Conditioned, shared: Indices, probes: Probes, tilted: Floats
) -> tuple[Floats, Floats]:
    """For each probe: the shared causes' chances, and each finding's hazard from everything else.

    A cause of one finding only is as good as a part of that finding's leak.
    """
    causes, findings = len(conditioned.present), len(conditioned.couplings)
    row = np.full(causes, -1)
    row[shared] = np.arange(len(shared))
    present = np.repeat(conditioned.present[shared, None], probes.count, axis=1)
    rows = row[probes.cause]
    among = rows >= 0
    present[rows[among], probes.probe[among]] = tilted[among]
    if not findings:
        return present, np.zeros((0, probes.count))

    finding_of, link = np.zeros(causes, dtype=np.intp), np.zeros(causes)
    for finding, coupling in enumerate(conditioned.couplings):
        finding_of[coupling.causes], link[coupling.causes] = finding, coupling.hazards
    link[shared] = 0.0
    strength = chance_of(link)
    own = hazard_of(conditioned.present * strength)
    usual = np.bincount(finding_of, own, findings) + [c.leak for c in conditioned.couplings]
    change = hazard_of(tilted * strength[probes.cause]) - own[probes.cause]
    cell = finding_of[probes.cause] * probes.count + probes.probe
    changes = np.bincount(cell, change, findings * probes.count).reshape(findings, -1)
    return present, np.maximum(usual[:, None] + changes, 0.0)
