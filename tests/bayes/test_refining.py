import math
import random

import numpy as np
import pytest

from faultbook_engines.bayes.choices import Choice, standing
from faultbook_engines.bayes.network import Evidence, Finding, Network
from faultbook_engines.refinement.constraints import Constraint
from faultbook_engines.refinement.fitting import refine
from faultbook_engines.refinement.numbers import Numbers
from faultbook_engines.refinement.slopes import Slopes
from tests.bayes.brute_force import Joint, random_evidence, random_network

OPENING = Evidence((Finding("symptom", 1),), "symptom")


def with_symptom(network, priors):
    strengths = network.strengths | {(cause, "symptom"): (0.8,) for cause in priors}
    return Network(priors, network.leaks | {"symptom": (min(priors.values()) / 10,)}, strengths)


def refined(network, *choices, frozen=("symptom",)):
    constraints = [Constraint(choice, 1, standing(network, choice)) for choice in choices]
    return constraints, refine(network, constraints, frozen, breakdowns=20)


@pytest.mark.parametrize("kind", ["cause", "test"])
@pytest.mark.parametrize("seed", range(4))
def test_slopes_equal_finite_differences_where_faults_are_rare(seed, kind):
    priors = {f"c{n}": 1e-7 * (n + 1) for n in range(5)}
    network = with_symptom(random_network(seed, 5, 5, density=0.6, extremes=False), priors)
    evidence = Evidence((*OPENING.findings, Finding("t0", 1), Finding("t1", 0)), "symptom")
    choice = Choice(kind, evidence, ("c0" if kind == "cause" else "t2",))
    numbers, found = Numbers(network, ["symptom"], 20), standing(network, choice)
    (slopes,) = Slopes(network).of(choice, found.causes, [found.chosen])
    for n in np.flatnonzero(numbers.free):
        nudged = numbers.network(numbers.start + 1e-5 * (np.arange(len(slopes)) == n))
        measured = math.log(standing(nudged, choice).value / found.value) / 1e-5
        assert slopes[n] == pytest.approx(measured, abs=2e-3)


def test_the_answer_is_about_as_near_as_the_nearest_on_a_grid():
    priors, leaks = {"c1": 0.06, "c2": 0.03}, {"t1": (0.0,), "t2": (0.0,)}
    network = with_symptom(
        Network(priors, leaks, {("c1", "t1"): (0.9,), ("c2", "t2"): (0.7,)}), priors
    )
    _, answer = refined(network, choice := Choice("test", OPENING, ("t2",)))
    numbers, distances = Numbers(network, ["symptom"], 20), []
    for moves in np.mgrid[-1.5:0:0.05, 0:1.5:0.05].reshape(2, -1).T:
        values = numbers.start.copy()
        values[numbers.free] += moves
        found = standing(numbers.network(values), choice)
        if found.value >= 1.05 * found.rivals["t1"]:
            distances.append(numbers.distance(values)[0])
    bits = Joint(answer.network, OPENING).tests()
    assert bits["t2"] >= 1.05 * bits["t1"]
    assert numbers.distance(numbers.values_in(answer.network))[0] < 1.4 * min(distances)


def test_whatever_the_cases_those_that_led_still_lead_and_fixed_numbers_stay():
    fixed = 0
    for seed in range(25):
        network, draw, choices = random_network(seed, 5, 6), random.Random(seed), []
        for n in range(5):
            evidence = random_evidence(100 * seed + n, network, observed=0.4)
            joint = Joint(network, evidence)
            kind, options = draw.choice([("cause", joint.causes()), ("test", joint.tests())])
            if joint.possible and options:
                choices.append(Choice(kind, evidence, (draw.choice(list(options)),)))
        constraints, answer = refined(network, *choices, frozen=["t0"])
        for constraint in constraints:
            holds = standing(answer.network, constraint.choice).rank == 1
            assert holds or not constraint.led
            fixed += holds and not constraint.held
        assert answer.network.priors == network.priors
        assert answer.network.leaks["t0"] == network.leaks["t0"]
        for link, strength in network.strengths.items():
            if link[1] == "t0" or sum(strength) in (0, 1):
                assert answer.network.strengths[link] == strength
    assert fixed > 10
