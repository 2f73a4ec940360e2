from dataclasses import replace

import pytest

from faultbook_engines.bayes.explaining import Outlook, effects, outlook
from faultbook_engines.bayes.network import Evidence, Finding, Network
from faultbook_engines.bayes.ranking import rank
from tests.bayes.brute_force import Joint, random_evidence, random_network


@pytest.mark.parametrize("seed", range(10))
def test_a_findings_effect_is_what_taking_it_back_would_change(seed):
    network = random_network(seed, extremes=False)
    evidence = random_evidence(seed, network)
    now, expected = Joint(network, evidence).causes()["c0"], {}
    for finding in evidence.findings:
        rest = tuple(other for other in evidence.findings if other != finding)
        expected[finding.test] = (
            now - Joint(network, replace(evidence, findings=rest)).causes()["c0"]
        )
    assert effects(network, evidence, "c0") == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("seed", range(10))
def test_an_outlook_gives_each_outcomes_chance_and_leader(seed):
    network = random_network(seed, causes=9, density=0.7, extremes=False)
    evidence = random_evidence(seed, network)
    evidence = replace(evidence, findings=tuple(f for f in evidence.findings if f.test != "t6"))
    outlooks = outlook(network, evidence, rank(network, evidence), "t6")
    assert [o.probability for o in outlooks] == pytest.approx(
        Joint(network, evidence).chances("t6")
    )
    for outcome, seen in enumerate(outlooks):
        findings = (*evidence.findings, Finding("t6", outcome, evidence.ruled_out))
        causes = Joint(network, replace(evidence, findings=findings)).causes()
        leader = max(causes.keys() - evidence.ruled_out, key=causes.get)
        assert (seen.leader, seen.leader_probability) == (leader, pytest.approx(causes[leader]))


def test_an_impossible_outcome_has_no_leader():
    network = Network({"seal": 0.1}, {"drip": (0.0,)}, {})
    assert outlook(network, Evidence(), rank(network, Evidence()), "drip")[1] == Outlook(
        0.0, None, 0.0
    )
