import itertools
import random

import numpy as np
import pytest

from benchmarks.simulated_plant import OPENING, adviser, make_plant, mean_minutes
from faultbook_engines.bayes.network import Evidence, Finding, Network
from faultbook_engines.bayes.planning import Efforts, plan
from faultbook_engines.bayes.ranking import rank
from faultbook_engines.bayes.searching import Search
from tests.bayes.brute_force import Joint, random_network


def advice(test_minutes, repair_minutes, seal=0.05, ruled_out=frozenset(), skip=frozenset()):
    network = Network(
        {"seal": seal, "pump": 0.04},
        {"stopped": (0.001,), "drip": (0.01,)},
        {("seal", "stopped"): (0.8,), ("pump", "stopped"): (0.8,), ("seal", "drip"): (0.95,)},
    )
    evidence = Evidence((Finding("stopped", 1, ruled_out),), "stopped", ruled_out)
    return plan(
        network, evidence, rank(network, evidence), Efforts(test_minutes, repair_minutes), skip
    )


def test_without_minutes_the_most_informative_test_runs_until_a_cause_is_sure_enough():
    assert (advice({}, {}).test, advice({}, {}).by_minutes) == ("drip", False)
    assert advice({}, {}, seal=0.3).repair == "seal"


def test_a_quick_test_comes_before_a_long_repair():
    step = advice({"drip": 2}, {"seal": 60, "pump": 90})
    assert (step.test, step.repair, step.by_minutes) == ("drip", None, True)
    assert step.savings["drip"] > 0
    assert 60 < step.minutes_left < 60 + 90 / 2


def test_a_quick_repair_is_tried_before_a_slow_test_and_a_likelier_cause():
    step = advice({"drip": 30}, {"seal": 60, "pump": 5})
    assert (step.test, step.repair) == (None, "pump")


def test_a_test_that_cannot_be_run_is_not_advised():
    step = advice({"drip": 2}, {"seal": 60, "pump": 90}, skip=frozenset({"drip"}))
    assert (step.repair, step.savings) == ("seal", {})


@pytest.mark.parametrize("minutes", [{}, {"seal": 1, "pump": 500}])
def test_a_ruled_out_cause_is_never_advised(minutes):
    assert advice({}, minutes, ruled_out=frozenset({"seal"})).repair == "pump"
    nothing = advice({}, minutes, ruled_out=frozenset({"seal", "pump"}))
    assert (nothing.test, nothing.repair, nothing.minutes_left) == (None, None, None)


def test_minutes_left_are_not_guessed_when_no_repair_has_minutes():
    step = advice({"drip": 0}, {})
    assert (step.test, step.minutes_left) == ("drip", None)


@pytest.mark.parametrize("seed", range(30))
def test_a_tests_saving_equals_that_from_trying_every_order_of_repairs(seed):
    network, draw = random_network(seed, causes=5, tests=4, density=0.5), random.Random(seed)
    blame = np.array([draw.choice([0, 1, draw.random()]) for _ in range(5)]) / 5
    minutes = np.array([draw.uniform(1, 90) for _ in range(5)])
    orders = [list(order) for order in itertools.permutations(range(5))]

    def best(chances):
        return min(chances[order] @ minutes[order].cumsum() for order in orders)

    alone = [16, 8, 4, 2, 1]
    expected = [
        best(blame) - sum(best(blame * outcome) for outcome in Joint(network).table(test)[alone].T)
        for test in network.tests
    ]
    search = Search(network, list(network.causes), minutes, list(network.tests), np.ones(4))
    assert search.saved(blame) == pytest.approx(expected, abs=1e-9)


def test_on_a_simulated_plant_minutes_beat_the_papers_policy_and_are_foreseen():
    plant = make_plant(seed=0)
    weighed, by_information = adviser(plant.true_network(), plant), adviser(plant.true_network())
    taken = mean_minutes(plant, weighed, draws=20)
    assert taken < 0.9 * mean_minutes(plant, by_information, draws=20)
    assert weighed(OPENING).minutes_left == pytest.approx(taken, rel=0.3)


def young(leak, *findings):
    """One known cause with a long repair, and a quick test for it."""
    strengths = {("seal", "stopped"): (0.8,), ("seal", "drip"): (0.8,)}
    network = Network({"seal": 0.1}, {"stopped": (leak,), "drip": (0.01,)}, strengths)
    evidence = Evidence((Finding("stopped", 1), *findings), "stopped")
    return plan(network, evidence, rank(network, evidence), Efforts({"drip": 3}, {"seal": 240}))


@pytest.mark.parametrize("leak", [0.01, 0.03, 0.07])
def test_a_quick_test_confirms_the_only_known_cause_before_its_long_repair(leak):
    assert young(leak).test == "drip"
    assert young(leak, Finding("drip", 1)).repair == "seal"


def test_no_repair_is_advised_once_something_else_is_all_but_sure():
    step = young(0.1, Finding("drip", 0))
    assert (step.test, step.repair, step.minutes_left) == (None, None, None)
