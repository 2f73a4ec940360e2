"""Random small networks, and their answers from the full joint table."""

import itertools
import random

import numpy as np

from faultbook_engines.bayes.network import Evidence, Finding, Network


def random_network(seed, causes=6, tests=7, density=0.4, extremes=True, most_outcomes=4):
    draw = random.Random(seed)

    def chances(count, scale):
        total = draw.choice([0.0, 1.0]) if extremes and draw.random() < 0.12 else None
        total = scale * draw.uniform(0.02, 1) if total is None else total
        if total == 1.0:
            return tuple(draw.sample([1.0] + [0.0] * (count - 1), count))
        parts = [draw.uniform(0.1, 1) for _ in range(count)]
        return tuple(total * part / sum(parts) for part in parts)

    priors = {f"c{n}": chances(1, draw.choice([1e-4, 0.05, 0.6]))[0] for n in range(causes)}
    leaks = {f"t{n}": chances(draw.randrange(1, most_outcomes), 0.1) for n in range(tests)}
    links = [(c, t) for c in priors for t in leaks if draw.random() < density]
    return Network(priors, leaks, {(c, t): chances(len(leaks[t]), 0.99) for c, t in links})


def random_evidence(seed, network, observed=0.6, ruling_out=True):
    draw = random.Random(seed)
    ruled_out = frozenset(c for c in network.causes if ruling_out and draw.random() < 0.15)
    findings = tuple(
        Finding(t, draw.randrange(network.outcomes_of(t)), draw.choice([ruled_out, frozenset()]))
        for t in network.tests
        if draw.random() < observed
    )
    likelihoods = {c: draw.uniform(0.1, 30) for c in network.causes if draw.random() < 0.15}
    symptom = findings[0].test if findings else None
    return Evidence(findings, symptom, ruled_out, likelihoods if ruling_out else {})


class Joint:
    def __init__(self, network, evidence=Evidence()):  # noqa: B008
        self.network, self.evidence = network, evidence
        states = list(itertools.product([False, True], repeat=len(network.causes)))
        self.states = np.array(states, dtype=bool).reshape(len(states), -1)
        ratios = np.array([evidence.likelihoods.get(c, 1.0) for c in network.causes])
        weights = np.where(self.states, network.prior * ratios, 1 - network.prior).prod(axis=1)
        for finding in evidence.findings:
            weights = weights * self.table(finding.test, finding.without)[:, finding.outcome]
        self.possible = weights.sum() > 0
        self.weights = weights / (weights.sum() or 1)

    def table(self, test, without=frozenset(), leak=None):
        """P(outcome | state), by letting each present cause raise the outcome in turn."""
        leak = leak or self.network.leaks[test]
        table = np.tile([1 - sum(leak), *leak], (len(self.states), 1))
        for n, cause in enumerate(self.network.causes):
            strength = self.network.strengths.get((cause, test))
            if strength and cause not in without:
                raised = np.zeros_like(table)
                for proposed, chance in enumerate([1 - sum(strength), *strength]):
                    for before in range(table.shape[1]):
                        raised[:, max(before, proposed)] += chance * table[:, before]
                table = np.where(self.states[:, [n]], raised, table)
        return table

    def causes(self):
        return dict(zip(self.network.causes, self.weights @ self.states, strict=True))

    def chances(self, test):
        return self.weights @ self.table(test, self.evidence.ruled_out)

    def tests(self):
        observed = {finding.test for finding in self.evidence.findings}
        return {test: self.bits(test) for test in self.network.tests if test not in observed}

    def bits(self, test):
        table = self.table(test, self.evidence.ruled_out)
        joint, marginal = self.weights[:, None] * table, self.weights @ table
        with np.errstate(all="ignore"):
            return np.where(joint > 0, joint * np.log2(table / marginal), 0).sum()

    def something_else(self):
        symptom = next((f for f in self.evidence.findings if f.test == self.evidence.symptom), None)
        if symptom is None or symptom.outcome == 0:
            return None
        leak, outcome = self.network.leaks[symptom.test], symptom.outcome
        by_causes = self.table(symptom.test, symptom.without, leak=(0.0,) * len(leak))
        by_leak_alone = by_causes[:, :outcome].sum(axis=1) * leak[outcome - 1]
        at_all = self.table(symptom.test, symptom.without)[:, outcome]
        return self.weights @ (by_leak_alone / np.where(at_all > 0, at_all, 1))
