"""A measuring point is weighed against tests and repairs on their own scale."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from faultbook_engines.bayes.network import Evidence, Finding, Network
from faultbook_engines.bayes.planning import Efforts, plan
from faultbook_engines.bayes.points import Point
from faultbook_engines.bayes.ranking import rank
from faultbook_engines.bayes.searching import Search
from tests.bayes.brute_force import random_network

SPLITS = Point({"fuse": (1, 0), "coil": (0, 1)}, (0.5, 0.5), 2)
SAME = Point({"fuse": (1, 0), "coil": (1, 0)}, (1, 0), 2)


def step(point, tests=None, repairs=None):
    network = Network(
        {"fuse": 0.05, "coil": 0.05},
        {"stopped": (0.001,), "hum": (0.01,)},
        {("fuse", "stopped"): (0.8,), ("coil", "stopped"): (0.8,), ("coil", "hum"): (0.7,)},
    )
    evidence, efforts = (
        Evidence((Finding("stopped", 1),), "stopped"),
        Efforts(tests or {}, repairs or {}),
    )
    found = plan(network, evidence, rank(network, evidence), efforts, points={"wire": point})
    return found.test or found.repair


def test_where_the_model_has_no_minutes_a_point_is_next_only_if_it_tells_something():
    assert SPLITS.bits({"fuse": 0.4, "coil": 0.4}, 0.2) == pytest.approx(0.8)
    assert (step(SPLITS), step(SAME)) == ("wire", "hum")


def test_with_minutes_a_point_a_test_or_a_repair_may_be_next():
    repairs = {"fuse": 30, "coil": 40}
    assert step(SPLITS, {"hum": 2}, repairs) == "wire"
    assert step(replace(SPLITS, minutes=10), {"hum": 1}, repairs) == "hum"
    assert step(replace(SPLITS, minutes=60), {"hum": 60}, repairs) == "fuse"


@pytest.mark.parametrize("seed", range(10))
def test_a_points_saving_equals_that_from_trying_every_order_of_repairs(seed):
    network, draw = random_network(seed, causes=5, tests=2), np.random.default_rng(seed)
    causes, tests = list(network.causes), list(network.tests)
    blame, minutes = draw.dirichlet(np.ones(5)), draw.uniform(1, 90, 5)
    values = 2 + seed % 4
    rows = np.vstack(
        [np.eye(values)[draw.integers(values, size=2)], *draw.dirichlet([1] * values, 2)]
    )
    point = Point(dict(zip(causes[:3], rows[:3].tolist(), strict=True)), rows[3].tolist(), 1)
    orders = [list(order) for order in itertools.permutations(range(5))]

    def best(chances):
        return min(chances[order] @ minutes[order].cumsum() for order in orders)

    saved = Search(network, causes, minutes, tests, np.ones(3), [point]).saved(blame)
    after = sum(best(blame * column) for column in rows[[0, 1, 2, 3, 3]].T)
    assert saved[-1] == pytest.approx(best(blame) - after, abs=1e-9)
    assert saved[:2] == pytest.approx(
        Search(network, causes, minutes, tests, np.ones(2)).saved(blame)
    )


def test_a_quick_point_that_cannot_change_the_first_repair_alone_is_still_worth_a_start():
    """After either value the fuse is the better first try, but two such points would settle it."""
    hint = Point({"fuse": (0.9, 0.1), "coil": (0.5, 0.5)}, (0.7, 0.3), 1)
    repairs = {"fuse": 30, "coil": 170}
    assert step(hint, {"hum": 500}, repairs) == "wire"
    assert step(replace(hint, minutes=10), {"hum": 500}, repairs) == "fuse"
