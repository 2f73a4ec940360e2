"""Simulated plants of the field trial's size, whose true numbers are known.

Each has 82 causes, 115 tests and 188 links, and causes with a frequency proportional to 1/rank.
The plain plant has one machine, one symptom that every cause gives, and one fault a breakdown.

The hard plant has ten symptoms, of which each cause has one to three with unequal shares. Three of
its twelve machines have one cause, chosen at random, at ten times its usual rate. One breakdown in
ten has a second fault that can give the same symptom, and goes on until both are repaired. In one
of four, the technician volunteers one of the abnormal findings.
"""

import math
import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from faultbook_engines.bayes.network import Evidence, Finding, Network
from faultbook_engines.bayes.planning import QUESTION_MINUTES, Efforts, Plan, plan
from faultbook_engines.bayes.ranking import rank

SYMPTOM, MACHINE = "Machine stopped", "M1"
CAUSES, TESTS, LINKS = 82, 115, 188
LEAK = 0.02
TOTAL_PRIOR = 0.1
OPENING = Evidence((Finding(SYMPTOM, 1),), SYMPTOM)


@dataclass(frozen=True)
class Breakdown:
    """The fault, and the tests that would be abnormal, so that all policies have the same luck."""

    cause: str
    abnormal: frozenset[str]
    symptom: str = SYMPTOM
    machine: str = MACHINE
    second: "Breakdown | None" = None
    volunteered: str | None = None

    @property
    def faults(self) -> tuple["Breakdown", ...]:
        return (self, self.second) if self.second else (self,)

    def shows(self, test: str, repaired: frozenset[str]) -> bool:
        return any(test in fault.abnormal for fault in self.faults if fault.cause not in repaired)


@dataclass(frozen=True)
class Plant:
    frequency: dict[str, float]
    strengths: dict[tuple[str, str], float]
    test_minutes: dict[str, float]
    repair_minutes: dict[str, float]
    shares: dict[tuple[str, str], float] = field(default_factory=dict)
    """Of the hard plant: how often each cause opens with each of its symptoms."""
    machines: dict[str, dict[str, float]] = field(default_factory=lambda: {MACHINE: {}})
    """For each, the factors on the frequencies of some causes."""

    @property
    def symptom_links(self) -> dict[tuple[str, str], float]:
        return self.shares or {(cause, SYMPTOM): 0.8 for cause in self.frequency}

    @property
    def symptoms(self) -> list[str]:
        return sorted({symptom for _, symptom in self.symptom_links})

    @property
    def efforts(self) -> Efforts:
        return Efforts(self.test_minutes, self.repair_minutes, questions=frozenset(self.symptoms))

    def breakdowns(self, count: int, seed: object) -> list[Breakdown]:
        draw = random.Random(str(seed))
        if self.shares:
            return [self._hard_breakdown(draw) for _ in range(count)]
        causes = draw.choices(list(self.frequency), list(self.frequency.values()), k=count)
        return [Breakdown(cause, self._abnormal(draw, cause, LEAK)) for cause in causes]

    def fresh_breakdowns(self, draws: int) -> list[tuple[float, Breakdown]]:
        """With the weight of each. On the plain plant every cause is drawn, however rare."""
        if self.shares:
            return [(1 / draws, breakdown) for breakdown in self.breakdowns(draws, "fresh")]
        return [
            (share / count, breakdown)
            for cause, share in self.frequency.items()
            for count in [math.ceil(share * draws)]
            for breakdown in replace(self, frequency={cause: 1}).breakdowns(count, f"fresh {cause}")
        ]

    def true_network(self) -> Network:
        return Network(
            {cause: TOTAL_PRIOR * share for cause, share in self.frequency.items()},
            dict.fromkeys(self.symptoms, (0.001 / len(self.symptoms),))
            | dict.fromkeys(self.test_minutes, (LEAK,)),
            {link: (strength,) for link, strength in (self.symptom_links | self.strengths).items()},
        )

    def minutes_of(self, step: Plan) -> float:
        if step.test:
            return self.test_minutes.get(step.test, QUESTION_MINUTES)
        return self.repair_minutes[step.repair or ""]

    def _abnormal(self, draw: random.Random, cause: str, leak: float) -> frozenset[str]:
        def shows(test: str) -> bool:
            return draw.random() > (1 - leak) * (1 - self.strengths.get((cause, test), 0.0))

        return frozenset(filter(shows, self.test_minutes))

    def _hard_breakdown(self, draw: random.Random) -> Breakdown:
        machine = draw.choice(list(self.machines))
        own = {c: share * self.machines[machine].get(c, 1) for c, share in self.frequency.items()}

        def one_of(weights: Mapping[str, float]) -> str:
            return draw.choices(list(weights), list(weights.values()))[0]

        def fault(cause: str, leak: float) -> Breakdown:
            """Asked about another of its symptoms, a technician says yes as often as it opens."""
            also = {
                s for (c, s), share in self.shares.items() if c == cause and draw.random() < share
            }
            return Breakdown(cause, self._abnormal(draw, cause, leak) | also, symptom, machine)

        cause = one_of(own)
        symptom = one_of({s: share for (c, s), share in self.shares.items() if c == cause})
        first = fault(cause, LEAK)
        rivals = {c: own[c] * p for (c, s), p in self.shares.items() if s == symptom and c != cause}
        both = replace(first, second=fault(one_of(rivals), 0) if draw.random() < 0.1 else None)
        shown = [test for test in self.test_minutes if both.shows(test, frozenset())]
        return replace(
            both, volunteered=draw.choice(shown) if shown and draw.random() < 0.25 else None
        )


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


def make_hard_plant(seed: int) -> Plant:
    plant, draw = make_plant(seed), random.Random(f"hard {seed}")
    shares = {}
    for cause in plant.frequency:
        weights = {n: draw.expovariate(1) for n in draw.sample(range(10), draw.randint(1, 3))}
        shares |= {(cause, f"Symptom {n}"): w / sum(weights.values()) for n, w in weights.items()}
    machines = {
        f"M{n}": {draw.choice(list(plant.frequency)): 10.0} if n <= 3 else {} for n in range(1, 13)
    }
    return replace(plant, shares=shares, machines=machines)


Adviser = Callable[[Evidence], Plan]
OwnOdds = Callable[[str, str], Mapping[str, float]]
"""The factors on the fleet's odds, for a machine and a symptom."""


def adviser(network: Network, plant: Plant | None = None) -> Adviser:
    """The product's advice: with a plant's minutes, or else by information alone.

    A question comes as the test, since the technician always answers it.
    """
    efforts = plant.efforts if plant else Efforts()

    @cache  # Breakdowns share their first steps.
    def advise(findings: tuple[Finding, ...], ruled_out: frozenset[str], odds: tuple) -> Plan:
        evidence = Evidence(findings, findings[0].test, ruled_out, own_odds=dict(odds))
        ranking = rank(network, evidence)
        step = plan(network, evidence, ranking, efforts)
        if step.question:
            return replace(step, test=step.question, repair=None)
        if step.test or step.repair:
            return step
        # The advice is to add a cause. This plant has no other, so the repairs go on.
        return replace(step, repair=next(c for c in ranking.causes if c not in ruled_out))

    return lambda seen: advise(seen.findings, seen.ruled_out, tuple(seen.own_odds.items()))


def follow(
    advice: Adviser, breakdown: Breakdown, own_odds: OwnOdds | None = None
) -> Iterator[tuple[Evidence, Plan]]:
    """Each step of a technician who does as advised, up to the repair that ends the breakdown."""
    known = tuple(Finding(test, 1) for test in (breakdown.symptom, breakdown.volunteered) if test)
    odds = own_odds(breakdown.machine, breakdown.symptom) if own_odds else {}
    evidence = Evidence(known, breakdown.symptom, own_odds=odds)
    while not all(fault.cause in evidence.ruled_out for fault in breakdown.faults):
        yield evidence, (step := advice(evidence))
        evidence = after(evidence, step, breakdown)


def mean_minutes(
    plant: Plant, advice: Adviser, draws: int, own_odds: OwnOdds | None = None
) -> float:
    """To the right repair, on fresh breakdowns."""
    return sum(
        weight * plant.minutes_of(step)
        for weight, breakdown in plant.fresh_breakdowns(draws)
        for _, step in follow(advice, breakdown, own_odds)
    )


def after(evidence: Evidence, step: Plan, breakdown: Breakdown) -> Evidence:
    """The evidence once a test has been run, or a repair has been tried."""
    symptom, *results = evidence.findings
    if step.test:
        abnormal = breakdown.shows(step.test, evidence.ruled_out)
        result = Finding(step.test, int(abnormal), evidence.ruled_out)
        return replace(evidence, findings=(symptom, *results, result))
    assert step.repair, "the true cause is still to be tried"
    ruled_out = evidence.ruled_out | {step.repair}
    findings = replace(symptom, without=ruled_out), *results
    return replace(evidence, findings=findings, ruled_out=ruled_out)
