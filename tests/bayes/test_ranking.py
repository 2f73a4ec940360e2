import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.dense import dense_case, gibbs
from faultbook_engines.bayes import ranking as rankings
from faultbook_engines.bayes.conditioning import condition
from faultbook_engines.bayes.explaining import outlook
from faultbook_engines.bayes.information import _entropy_as_powers
from faultbook_engines.bayes.network import Evidence, Finding, ImpossibleEvidence, Network
from faultbook_engines.bayes.ranking import posteriors, rank
from faultbook_engines.bayes.scenarios import Weighing, listed
from tests.bayes.brute_force import Joint, random_evidence, random_network


def assert_agrees_with_brute_force(network, evidence):
    joint, ranking = Joint(network, evidence), rank(network, evidence)
    assert ranking.exact
    assert ranking.causes == pytest.approx(joint.causes(), abs=1e-11)
    assert ranking.tests == pytest.approx(joint.tests(), abs=1e-9)
    assert ranking.something_else == pytest.approx(joint.something_else(), abs=1e-11)
    for values in (list(ranking.causes.values()), list(ranking.tests.values())):
        assert values == sorted(values, reverse=True)


def all_abnormal(network, count):
    return Evidence(tuple(Finding(test, 1) for test in network.tests[:count]), network.tests[0])


@pytest.mark.realdata
def test_the_five_reference_rankings_are_met(shared, reference_network):
    lines = (shared / "reference/trial-size-rankings.jsonl").read_text().splitlines()
    assert len(lines) == 5
    for case in map(json.loads, lines):
        findings = tuple(Finding(t, int(o == "abnormal")) for t, o in case["evidence"].items())
        ranking = rank(reference_network, Evidence(findings, "Machine stopped"))
        assert ranking.exact
        assert ranking.causes == pytest.approx(case["causes"], abs=1e-12)
        assert ranking.tests == pytest.approx(case["tests"], abs=1e-11)


@pytest.mark.realdata
def test_a_trial_size_model_stays_exact_with_every_test_abnormal(reference_network):
    assert rank(reference_network, all_abnormal(reference_network, 116)).exact


def test_random_networks_agree_with_brute_force_or_name_a_minimal_conflict():
    conflicts = 0
    for seed in range(400):
        network = random_network(seed, causes=seed % 8, tests=seed % 9)
        evidence = random_evidence(seed, network)
        if Joint(network, evidence).possible:
            assert_agrees_with_brute_force(network, evidence)
            continue
        conflicts += 1
        with pytest.raises(ImpossibleEvidence) as refusal:
            rank(network, evidence)
        named = [finding for finding in evidence.findings if finding.test in refusal.value.tests]
        assert not Joint(network, replace(evidence, findings=tuple(named))).possible
        for spared in named:
            rest = tuple(finding for finding in named if finding != spared)
            assert Joint(network, replace(evidence, findings=rest)).possible
    assert 20 < conflicts < 200


@pytest.mark.parametrize("seed", range(12))
def test_wide_tests_agree_with_brute_force(seed):
    network = random_network(seed, causes=13, tests=6, density=0.9, extremes=seed % 2)
    evidence = random_evidence(seed, network, observed=0.4)
    if not Joint(network, evidence).possible:
        evidence = Evidence()
    assert_agrees_with_brute_force(network, evidence)


def test_the_sum_of_powers_is_the_binary_entropy():
    powers, weights = _entropy_as_powers()
    hazards = np.geomspace(1e-16, 700, 20_000)
    quiet, fired = np.exp(-hazards), -np.expm1(-hazards)
    exact = -quiet * np.log2(quiet) - fired * np.log2(fired)
    assert np.abs(np.exp(-np.outer(hazards, powers)) @ weights - exact).max() < 1e-10


@pytest.mark.parametrize("seed", range(3))
def test_forty_findings_that_share_a_dozen_causes_are_exact(seed):
    network = random_network(seed, causes=12, tests=44, density=0.6, extremes=False)
    assert_agrees_with_brute_force(network, all_abnormal(network, 40))


def test_hundreds_of_unlikely_findings_do_not_underflow():
    priors = {f"c{n}": 1e-6 for n in range(301)}
    leaks = {f"t{n}": (1e-6,) for n in range(300)}
    strengths = {(f"c{n + side}", f"t{n}"): (0.9,) for n in range(300) for side in (0, 1)}
    network = Network(priors, leaks, strengths)
    causes = posteriors(network, all_abnormal(network, 300))
    assert causes["c1"] == pytest.approx(causes["c299"], abs=1e-9)
    assert sum(causes.values()) == pytest.approx(150, abs=0.5)


def test_evidence_past_the_budget_gets_a_close_and_repeatable_approximation(monkeypatch):
    monkeypatch.setattr(rankings, "MOST_WORK", 2e4)
    errors = []
    for seed in range(3):
        network = random_network(seed, 14, 30, density=0.3, extremes=False, most_outcomes=2)
        evidence = all_abnormal(network, 24)
        ranking, truth = rank(network, evidence), Joint(network, evidence).causes()
        assert not ranking.exact
        assert ranking == rank(network, evidence)
        errors.append(max(abs(ranking.causes[cause] - truth[cause]) for cause in truth))
    assert max(errors) < 0.02


@pytest.mark.parametrize("seed", range(40))
def test_a_list_of_scenarios_agrees_with_brute_force(seed):
    network = random_network(seed, causes=9, tests=12, density=0.7, extremes=seed % 2)
    evidence = random_evidence(seed, network)
    if not Joint(network, evidence).possible:
        evidence = Evidence()
    joint, found = Joint(network, evidence), listed(Weighing(condition(network, evidence)), 1e4)
    tests = np.array([network.test_index[test] for test in joint.tests()], dtype=np.intp)
    assert found.causes() == pytest.approx(list(joint.causes().values()), abs=1e-10)
    assert found.something_else == pytest.approx(joint.something_else(), abs=1e-10)
    bits = found.bits(network, tests, evidence.ruled_out)
    assert bits == pytest.approx(list(joint.tests().values()), abs=1e-9)


def test_a_dense_learned_model_is_ranked_exactly_from_a_short_list():
    dense = random_network(1, causes=15, tests=30, density=1, extremes=False, most_outcomes=2)
    network = Network(dict.fromkeys(dense.causes, 0.005), dense.leaks, dense.strengths)
    evidence = all_abnormal(network, 6)
    ranking, joint = rank(network, evidence), Joint(network, evidence)
    assert ranking.exact and len(ranking.scenarios.weights) < 2**15
    assert ranking.causes == pytest.approx(joint.causes(), abs=1e-10)
    assert ranking.tests == pytest.approx(joint.tests(), abs=1e-4)
    chances = [each.probability for each in outlook(network, evidence, ranking, "t20")]
    assert chances == pytest.approx(joint.chances("t20"), abs=1e-10)


def test_thirty_abnormal_findings_in_a_dense_network_agree_with_another_sampler():
    case = dense_case(seed=7, total=0.1, weakest=0.05, normal=0)
    ranking = rank(*case)
    assert not ranking.exact
    assert ranking.causes == pytest.approx(gibbs(*case, seed=1, sweeps=200), abs=0.03)


def test_ties_keep_the_order_of_the_network():
    causes = [f"c{n}" for n in range(40, 0, -1)]
    network = Network(
        dict.fromkeys(causes, 0.01), {"s": (0.01,)}, {(c, "s"): (0.8,) for c in causes}
    )
    assert list(rank(network, all_abnormal(network, 1)).causes) == causes


def test_something_else_is_certain_once_every_linked_cause_is_ruled_out():
    network = Network({"seal": 0.1}, {"drip": (0.01,)}, {("seal", "drip"): (0.8,)})
    out = frozenset({"seal"})
    ranking = rank(network, Evidence((Finding("drip", 1, out),), "drip", out))
    assert ranking.something_else == pytest.approx(1)
    assert ranking.causes == pytest.approx({"seal": 0.1})


@pytest.mark.filterwarnings("ignore")
def test_random_networks_agree_with_pgmpy():
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork

    for seed in range(15):
        network = random_network(seed, causes=5, tests=6, extremes=False)
        evidence = random_evidence(seed, network, ruling_out=False)
        peer = DiscreteBayesianNetwork([(c, t) for c in network.causes for t in network.tests])
        peer.add_cpds(*(TabularCPD(c, 2, [[1 - p], [p]]) for c, p in network.priors.items()))
        for test in network.tests:
            table = Joint(network).table(test).T
            peer.add_cpds(TabularCPD(test, len(table), table, list(network.causes), [2] * 5))
        observed = {finding.test: finding.outcome for finding in evidence.findings}
        answers = VariableElimination(peer).query(
            list(network.causes), observed, joint=False, show_progress=False
        )
        expected = {cause: answer.values[1] for cause, answer in answers.items()}
        assert rank(network, evidence).causes == pytest.approx(expected, abs=1e-11)
