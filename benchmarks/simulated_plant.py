"""A simulated plant of the field trial's size, whose true numbers are known.

It has 82 causes, 115 tests and 188 links, and one symptom that every cause gives. Each breakdown
has one fault, drawn with frequency proportional to 1/rank.
"""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from faultbook_engines.bayes.network import Evidence, Finding, Network
from faultbook_engines.bayes.planning import Plan, plan
from faultbook_engines.bayes.ranking import rank

SYMPTOM = "Machine stopped"
CAUSES, TESTS, LINKS = 82, 115, 188
LEAK = 0.02
TOTAL_PRIOR = 0.1
OPENING = Evidence((Finding(SYMPTOM, 1),), SYMPTOM)


@dataclass(frozen=True)
class Breakdown:
    """The fault, and the tests that would be abnormal, so that all policies have the same luck."""

    cause: str
    abnormal: frozenset[str]


@dataclass(frozen=True)
class Plant:
    frequency: dict[str, float]
    strengths: dict[tuple[str, str], float]
    test_minutes: dict[str, float]
    repair_minutes: dict[str, float]

    def breakdowns(self, count: int, seed: object) -> list[Breakdown]:
        draw = random.Random(str(seed))
        causes = draw.choices(list(self.frequency), list(self.frequency.values()), k=count)

        def shows(cause: str, test: str) -> bool:
            return draw.random() > (1 - LEAK) * (1 - self.strengths.get((cause, test), 0.0))

        return [
            Breakdown(cause, frozenset(test for test in self.test_minutes if shows(cause, test)))
            for cause in causes
        ]

    def true_network(self) -> Network:
        """The symptom is what makes a fault a breakdown, so it favours no cause."""
        return Network(
            {cause: TOTAL_PRIOR * share for cause, share in self.frequency.items()},
            {SYMPTOM: (0.001,)} | dict.fromkeys(self.test_minutes, (LEAK,)),
            {(cause, SYMPTOM): (0.8,) for cause in self.frequency}
            | {link: (strength,) for link, strength in self.strengths.items()},
        )

    def minutes_of(self, step: Plan) -> float:
        return self.test_minutes[step.test] if step.test else self.repair_minutes[step.repair or ""]


def make_plant(seed: int, scale: int = 1) -> Plant:
    draw = random.Random(seed)
    causes = [f"Cause {n}" for n in range(CAUSES * scale)]
    tests = [f"Test {n}" for n in range(TESTS * scale)]
    # Every cause and every test has a link, and the remaining links fall at random.
    first_causes = causes + draw.choices(causes, k=len(tests) - len(causes))
    links = dict.fromkeys(zip(first_causes, tests, strict=True))
    while len(links) < LINKS * scale:
        links[draw.choice(causes), draw.choice(tests)] = None
    weights = [1 / place for place in draw.sample(range(1, len(causes) + 1), len(causes))]
    total = sum(weights)
    return Plant(
        {cause: weight / total for cause, weight in zip(causes, weights, strict=True)},
        {link: draw.uniform(0.5, 0.99) for link in links},
        {test: draw.lognormvariate(math.log(5), 0.9) for test in tests},
        {cause: draw.lognormvariate(math.log(45), 0.7) for cause in causes},
    )


Adviser = Callable[[Evidence], Plan]


def adviser(network: Network, plant: Plant | None = None) -> Adviser:
    """The product's advice: with a plant's minutes, or else by the paper's policy."""
    minutes = (plant.test_minutes, plant.repair_minutes) if plant else ({}, {})

    @cache  # Breakdowns share their first steps.
    def advise(findings: tuple[Finding, ...], ruled_out: frozenset[str]) -> Plan:
        evidence = Evidence(findings, SYMPTOM, ruled_out)
        ranking = rank(network, evidence)
        step = plan(network, evidence, ranking, *minutes)
        if step.test or step.repair:
            return step
        # The advice is to add a cause. This plant has no other, so the repairs go on.
        return replace(step, repair=next(c for c in ranking.causes if c not in ruled_out))

    return lambda evidence: advise(evidence.findings, evidence.ruled_out)


def follow(advice: Adviser, breakdown: Breakdown) -> Iterator[tuple[Evidence, Plan]]:
    """Each step of a technician who does as advised, up to the right repair."""
    evidence = OPENING
    while True:
        yield evidence, (step := advice(evidence))
        if step.repair == breakdown.cause:
            return
        evidence = after(evidence, step, breakdown)


def mean_minutes(plant: Plant, advice: Adviser, draws: int) -> float:
    """To the right repair, on fresh breakdowns. Every cause is drawn, and weighted by frequency."""
    total = 0.0
    for cause, share in plant.frequency.items():
        count = math.ceil(share * draws)
        for breakdown in replace(plant, frequency={cause: 1}).breakdowns(count, f"fresh {cause}"):
            total += share / count * sum(plant.minutes_of(s) for _, s in follow(advice, breakdown))
    return total


def after(evidence: Evidence, step: Plan, breakdown: Breakdown) -> Evidence:
    """The evidence once a test has been run, or a repair has failed."""
    symptom, *results = evidence.findings
    if step.test:
        result = Finding(step.test, int(step.test in breakdown.abnormal), evidence.ruled_out)
        return replace(evidence, findings=(symptom, *results, result))
    assert step.repair, "the true cause is still to be tried"
    ruled_out = evidence.ruled_out | {step.repair}
    return Evidence((replace(symptom, without=ruled_out), *results), SYMPTOM, ruled_out)
