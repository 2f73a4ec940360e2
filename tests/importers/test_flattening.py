"""Deep networks as two layers. pyAgrum, which reads the same files, is the oracle."""

import random

import pyagrum
import pytest

from faultbook.importers.model_files import read_network, write_model_file
from faultbook_schemas.refusal import Refusal
from tests.importers.test_networks import GENIE, MODEL, NETWORKS, exported, written


def pump(folder, ending=".bif"):
    """A supply that fails in two ways, a valve whose fault also silences the noise, and a seal."""
    network = pyagrum.fastBN(
        "Supply{low|ok|high}->Flow{fine|poor}->Gauge{high|normal|low};Seal{true|false}->Flow;"
        "Valve{open|stuck}->Noise{no|yes}<-Flow;Supply->Gauge"
    )
    network.cpt("Supply").fillWith([0.06, 0.9, 0.04])
    network.cpt("Seal").fillWith([0.1, 0.9])
    network.cpt("Valve").fillWith([0.95, 0.05])
    for supply, poor in {"low": 0.7, "ok": 0.02, "high": 0.02}.items():
        network.cpt("Flow")[{"Supply": supply, "Seal": "false"}] = [1 - poor, poor]
        network.cpt("Flow")[{"Supply": supply, "Seal": "true"}] = [0.2, 0.8]
        network.cpt("Gauge")[{"Supply": supply, "Flow": "fine"}] = [0.01, 0.98, 0.01]
        network.cpt("Gauge")[{"Supply": supply, "Flow": "poor"}] = [0.01, 0.09, 0.9]
    network.cpt("Gauge")[{"Supply": "high"}] = [[0.9, 0.097, 0.003]] * 2
    network.cpt("Noise")[{"Valve": "open", "Flow": "fine"}] = [0.9, 0.1]
    network.cpt("Noise")[{"Valve": "open", "Flow": "poor"}] = [0.3, 0.7]
    network.cpt("Noise")[{"Valve": "stuck"}] = [[0.99, 0.01]] * 2
    pyagrum.saveBN(network, str(folder / f"pump{ending}"))
    return folder / f"pump{ending}"


def knowing(network, evidence):
    """A function from a node to the chances of its states."""
    engine = pyagrum.LazyPropagation(network)
    engine.setEvidence(evidence)
    return lambda n: dict(zip(network[n].labels(), engine.posterior(n).tolist(), strict=True))


def check_against_pyagrum(path, model, healthy):
    """The leaks are exact, and so is each fault alone, unless a noisy-MAX cannot say it."""
    network = pyagrum.loadBN(str(path))
    strengths = {(link.cause, link.test): sum(link.strength) for link in model.links}
    at_rest = knowing(network, healthy)
    for test in model.tests:
        leak = [at_rest(test.name)[outcome] for outcome in test.outcomes[1:]]
        assert test.leak == pytest.approx(leak, abs=1e-6)
    for cause in model.causes:
        root, _, state = cause.name.partition(": ")
        [state] = [state] if state else set(network[root].labels()) - {healthy[root]}
        alone = knowing(network, healthy | {root: state})
        for test in model.tests:
            normal = min(alone(test.name)[test.outcomes[0]], 1 - sum(test.leak))
            flat = (1 - sum(test.leak)) * (1 - strengths.get((cause.name, test.name), 0))
            assert flat <= normal + 2e-6
            assert flat >= normal - 2e-6 or len(test.outcomes) > 2


@pytest.mark.parametrize("ending", NETWORKS)
def test_faulty_states_become_causes_and_leaves_get_their_exact_numbers(tmp_path, ending):
    model, loss = read_network(path := pump(tmp_path, ending), flatten=True)
    assert {cause.name: cause.prior for cause in model.causes} == pytest.approx(
        {"Supply: low": 6 / 96, "Supply: high": 4 / 94, "Seal": 0.1, "Valve: stuck": 0.05}
    )
    assert {test.outcomes[0] for test in model.tests} == {"normal", "no"}
    check_against_pyagrum(path, model, {"Supply": "ok", "Seal": "false", "Valve": "open"})
    assert (loss.nodes_left_out, loss.links_left_out) == (["Flow"], [("Valve: stuck", "Noise")])


def test_the_reported_shares_are_those_that_pyagrum_expects(tmp_path):
    model, loss = read_network(path := pump(tmp_path), flatten=True)
    assert read_network(path, flatten=True)[1] == loss
    write_model_file(model, tmp_path / "flat.bif")
    deep, flat = pyagrum.loadBN(str(path)), pyagrum.loadBN(str(tmp_path / "flat.bif"))
    faults = [("Supply", "low"), ("Supply", "high"), ("Seal", "true"), ("Valve", "stuck")]
    flat_names = ["Supply_low", "Supply_high", "Seal", "Valve_stuck"]
    total = exact = right = 0
    for gauge in ("high", "normal", "low"):
        for noise in ("yes",) if gauge == "normal" else ("yes", "no"):
            seen = {"Gauge": gauge, "Noise": noise}
            engine = pyagrum.LazyPropagation(deep)
            engine.setEvidence(seen)
            weight = engine.evidenceProbability()
            engine.setEvidence(seen | {"Supply": "ok", "Seal": "false", "Valve": "open"})
            total += weight - engine.evidenceProbability()
            truth = [weight * knowing(deep, seen)(root)[state] for root, state in faults]
            odds = [knowing(flat, seen)(name)["present"] for name in flat_names]
            exact, right = exact + max(truth), right + truth[odds.index(max(odds))]
    assert loss.breakdowns == 500
    assert (loss.right, loss.right_if_exact) == pytest.approx(
        (right / total, exact / total), abs=0.05
    )


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("name", "causes", "right", "exact"),
    [("win95pts.bif", 34, 0.70, 0.71), ("alarm.net", 14, 0.66, 0.78)],
)
def test_public_networks_agree_with_pyagrum_and_the_manual(shared, name, causes, right, exact):
    model, loss = read_network(path := shared / "data/networks" / name, flatten=True)
    network = pyagrum.loadBN(str(path))
    roots = [root for root in network.names() if not network.parents(root)]
    healthy = {r: network[r].label(int(network.cpt(r).toarray().argmax())) for r in roots}
    check_against_pyagrum(path, model, healthy)
    assert len(model.causes) == causes
    assert (loss.right, loss.right_if_exact) == pytest.approx((right, exact), abs=0.005)


@pytest.mark.realdata
def test_faults_of_one_in_a_million_still_give_breakdowns(shared):
    model, loss = read_network(shared / "data/networks/valve_fmeca.xdsl", flatten=True)
    assert (len(model.causes), len(model.tests), loss.breakdowns) == (7, 15, 500)
    assert loss.right > 0.99


def test_a_noisy_max_leaf_keeps_its_numbers_when_its_neighbour_needs_flattening(tmp_path):
    either_not_both = GENIE.replace("alarm quiet alarm alarm", "alarm quiet quiet alarm")
    model, _ = read_network(written(tmp_path, either_not_both, "a.xdsl"), flatten=True)
    assert (model.tests[0].outcomes, model.tests[0].leak) == (("fine", "low", "high"), (0.02, 0.01))
    assert [link.strength for link in model.links] == [(0.3, 0.5), (0.6, 0.1), (1,), (1,)]


def test_two_layers_are_taken_as_they_are(tmp_path):
    path = exported(tmp_path, MODEL, ".bif")
    assert read_network(path, flatten=True) == (read_network(path)[0], None)


def bif(parents):
    text = "network n {}"
    text += "".join(f"variable n{n} {{type discrete[2] {{ok, bad}};}}" for n in parents)
    for node, above in parents.items():
        text += f"probability (n{node} | {' '.join(f'n{p}' for p in above)}) {{default 0.9 0.1;}}"
    return text


@pytest.mark.parametrize(
    ("parents", "message"),
    [
        ({n: [n - 1][:n] for n in range(301)}, "more than 300 nodes"),
        ({n: random.Random(n).sample(range(n), 5 * (n > 20)) for n in range(150)}, "too densely"),
        ({0: [], 1: [0, 2], 2: [1], 3: [2]}, "descends from itself"),
        ({0: [], 1: [0], 2: [1, 1]}, "same parent twice"),
    ],
    ids=["large", "dense", "circle", "twice"],
)
def test_what_cannot_be_inferred_is_refused(tmp_path, parents, message):
    with pytest.raises(Refusal, match=message):
        read_network(written(tmp_path, bif(parents), "a.bif"), flatten=True)


def test_a_network_whose_faults_never_show_has_no_figures(tmp_path):
    text = bif({0: [], 1: [0], 2: [1]}).replace("n1) {default 0.9 0.1", "n1) {default 1 0")
    model, loss = read_network(written(tmp_path, text, "a.bif"), flatten=True)
    assert (model.links, loss.breakdowns, loss.right) == ((), 0, None)


def test_the_terminal_names_the_way_out_and_reports_the_loss(cli, store, tmp_path):
    command = "model", "import", "press", pump(tmp_path)
    assert "with --flatten" in cli.refused(*command)
    assert "In 500 sampled breakdowns" in cli(*command, "--flatten", "--dry-run")
    assert not store.exists()
    done = cli.json(*command, "--flatten")
    assert (done["changes"]["causes"], done["flattening"]["nodes_left_out"]) == (4, ["Flow"])
    assert cli.json(*command, "--flatten")["import"] is None
    assert "is no network" in cli.refused(*command[:3], tmp_path / "a.csv", "--flatten")
