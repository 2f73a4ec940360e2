import json
import random
from contextlib import suppress
from itertools import product
from math import prod

import pyagrum
import pytest

from faultbook.importers.model_files import MODEL_ENDINGS, read_model_file, write_model_file
from faultbook.importers.networks.pgmpy_models import from_pgmpy, to_pgmpy
from faultbook_schemas.model_file import ModelFile
from faultbook_schemas.refusal import Refusal
from tests.importers.tables import damaged

NETWORKS = (".bif", ".xdsl", ".net")
NAMES = ["Worn seal", "worn-seal", 'Öl <&> "leer"; 50%', "table", "1e3", "漏れ", "Pressure"]
MODEL = ModelFile.model_validate(
    {
        "causes": [{"name": name, "prior": (n + 1) / 100} for n, name in enumerate(NAMES)]
        + [{"name": "Unlinked", "prior": 0.7, "remedies": [{"name": "Hit it", "minutes": 5}]}],
        "tests": [
            {"name": "Pressure", "leak": [0.01, 0.02], "limits": {"low": 4, "high": 6}},
            {"name": "Stops", "leak": 0.6, "symptom": True, "warning": "Lock out\nfirst"},
            {"name": "Lamp", "leak": [0.1, 0], "outcomes": ["dim green", "ok", "rot/grün"]},
        ],
        "links": [
            {"cause": name, "test": "Pressure", "strength": [n / 10, 0.25]}
            for n, name in enumerate(NAMES)
        ]
        + [{"cause": "table", "test": "Stops", "strength": 1}],
    }
)


def rounded(model):
    content = json.loads(model.model_dump_json(), parse_float=lambda text: round(float(text), 10))
    return content | {"links": sorted(content["links"], key=str)}


def written(folder, text, name):
    (folder / name).write_text(text)
    return folder / name


def exported(folder, model, ending):
    write_model_file(model, folder / f"model{ending}")
    return folder / f"model{ending}"


def posteriors(path, evidence, causes):
    engine = pyagrum.LazyPropagation(network := pyagrum.loadBN(str(path)))
    # pyAgrum names the nodes of an XDSL file by their labels.
    ids = {name.replace(" ", "_"): network.idFromName(name) for name in network.names()}
    engine.setEvidence({ids[test.replace(" ", "_")]: state for test, state in evidence.items()})
    return {cause: engine.posterior(ids[cause.replace(" ", "_")])[1] for cause in causes}


def by_enumeration(outcome):
    """P(Worn seal | Pressure) in MODEL, summed over every state of the causes."""
    joint = [0, 0]
    for present in product((0, 1), repeat=len(NAMES)):
        prior = prod((n + 1) / 100 if p else 1 - (n + 1) / 100 for n, p in enumerate(present))
        normal = 0.97 * prod(0.75 - n / 10 for n, p in enumerate(present) if p)
        not_high = 0.98 * 0.75 ** sum(present)
        joint[present[0]] += prior * {"low": not_high - normal, "high": 1 - not_high}[outcome]
    return joint[1] / sum(joint)


@pytest.mark.parametrize("ending", MODEL_ENDINGS)
def test_an_exported_model_comes_back_with_its_names_details_and_numbers(tmp_path, ending):
    assert rounded(read_model_file(exported(tmp_path, MODEL, ending))) == rounded(MODEL)


@pytest.mark.parametrize("ending", NETWORKS)
@pytest.mark.parametrize("outcome", ["low", "high"])
def test_pyagrum_finds_the_posterior_of_a_chained_noisy_max(tmp_path, ending, outcome):
    test = "Pressure (test)" if ending == ".xdsl" else "Pressure_2"
    found = posteriors(exported(tmp_path, MODEL, ending), {test: outcome}, ["Worn seal"])
    assert found["Worn seal"] == pytest.approx(by_enumeration(outcome), abs=1e-6)


def test_a_pgmpy_model_has_the_same_posterior_and_comes_back():
    from pgmpy.inference import VariableElimination

    network = to_pgmpy(MODEL)
    answer = VariableElimination(network).query(["Worn seal"], {"Pressure (test)": "low"})
    assert answer.values[1] == pytest.approx(by_enumeration("low"), abs=1e-12)
    assert rounded(from_pgmpy(network)) == rounded(MODEL)


@pytest.mark.realdata
@pytest.mark.parametrize("ending", NETWORKS)
def test_the_trial_size_model_gives_the_reference_posteriors_in_pyagrum(shared, tmp_path, ending):
    model = read_model_file(shared / "reference/trial-size-model.json")
    path = exported(tmp_path, model, ending)
    for line in (shared / "reference/trial-size-rankings.jsonl").read_text().splitlines():
        case = json.loads(line)
        found = posteriors(path, case["evidence"], case["causes"])
        assert found == pytest.approx(case["causes"], abs=1e-6)
    assert rounded(read_model_file(path)) == rounded(model)


@pytest.mark.realdata
@pytest.mark.parametrize("name", ["valve_fmeca.xdsl", "win95pts.bif", "alarm.net"])
def test_a_deeper_network_is_refused_naming_the_node(shared, name):
    with pytest.raises(Refusal, match=r"the node '\w+' has both a parent.*third layer"):
        read_model_file(shared / "data/networks" / name)


@pytest.mark.parametrize("ending", NETWORKS)
def test_a_noisy_or_saved_by_pyagrum_is_imported(tmp_path, ending):
    network = pyagrum.fastBN("Dirt{true|false}->Noise{yes|no}<-Power{true|false}")
    network.cpt("Dirt").fillWith([0.1, 0.9])
    network.cpt("Power").fillWith([0.98, 0.02])
    for dirt, power in product(("true", "false"), repeat=2):
        quiet = 0.99 * (0.2 if dirt == "true" else 1) * (0.5 if power == "false" else 1)
        network.cpt("Noise")[{"Dirt": dirt, "Power": power}] = [1 - quiet, quiet]
    pyagrum.saveBN(network, str(tmp_path / f"a{ending}"))
    model = read_model_file(tmp_path / f"a{ending}")
    assert {c.name: c.prior for c in model.causes} == {"Dirt": 0.1, "Power: false": 0.02}
    assert (model.tests[0].outcomes, model.tests[0].leak) == (("no", "yes"), 0.01)
    assert {k.cause: k.strength for k in model.links} == {"Dirt": 0.8, "Power: false": 0.5}


def noisy_or(strengths, spell, spoil=0.0):
    """A BIF file with one test, whose row for all causes at once can be spoiled."""
    causes = [f"c{n}" for n in range(len(strengths))]
    text = "network n {}"
    text += "".join(f"variable {n} {{type discrete[2] {{ok, bad}};}}" for n in (*causes, "t"))
    text += "".join(f"probability ({cause}) {{table 0.9 0.1;}}" for cause in causes)
    text += f"probability (t | {', '.join(causes)}) {{"
    for case in product(("ok", "bad"), repeat=len(causes)):
        quiet = 0.987 * prod(1 - s for s, c in zip(strengths, case, strict=True) if c == "bad")
        quiet += spoil * ("ok" not in case)
        text += f"({', '.join(case)}) {quiet:{spell}}, {1 - quiet:{spell}};"
    return text + "}"


@pytest.mark.parametrize(("spell", "unit"), [(".2f", 1e-2), (".4f", 1e-4), (".6g", 1e-6)])
def test_a_table_is_judged_to_the_digits_that_it_was_rounded_to(tmp_path, spell, unit):
    rng = random.Random(spell)
    for _ in range(20):
        strengths = [rng.uniform(0.02, 0.9) for _ in range(rng.randint(2, 6))]
        model = read_model_file(written(tmp_path, noisy_or(strengths, spell), "a.bif"))
        assert [link.strength for link in model.links] == pytest.approx(strengths, abs=unit)
        with pytest.raises(Refusal, match="no noisy-OR"):
            read_model_file(written(tmp_path, noisy_or(strengths, spell, 12 * unit), "a.bif"))


def test_thirds_may_be_rounded_but_a_row_may_not_lose_a_hundredth(tmp_path):
    text = """network n {} variable a {type discrete[2] {ok, bad};}
        variable t {type discrete[3] {ok, low, high};} probability (a) {table 0.9 0.1;}
        probability (t | a) {(ok) 1, 0, 0; (bad) 0.33, 0.33, 0.33;}"""
    [link] = read_model_file(written(tmp_path, text, "a.bif")).links
    assert link.strength == pytest.approx((1 / 3, 1 / 3))
    with pytest.raises(Refusal, match="adding up to 1"):
        read_model_file(written(tmp_path, text.replace("0.9 0.1", "0.9 0.09"), "a.bif"))


GENIE = """<?xml version="1.0" encoding="ISO-8859-1"?>
<smile version="1.0" id="pump"><nodes>
  <cpt id="a" diagtype="target"><state id="s0"/><state id="s1" fault="true"/>
    <probabilities>0.4 0.6</probabilities></cpt>
  <cpt id="b"><state id="s0"/><state id="s1"/><probabilities>0.1 0.9</probabilities></cpt>
  <noisymax id="t" diagtype="observation"><state id="high"/><state id="low"/><state id="fine"/>
    <parents>a b</parents><strengths>1 0 0 1</strengths>
    <parameters>0.5 0.3 0.2 0 0 1 0.1 0.6 0.3 0 0 1 0.01 0.02 0.97</parameters></noisymax>
  <deterministic id="u"><state id="alarm"/><state id="quiet"/><parents>a b</parents>
    <resultingstates>alarm quiet alarm alarm</resultingstates></deterministic>
</nodes><extensions><genie><submodel><node id="a"><name>Worn seal</name></node></submodel></genie>
</extensions></smile>"""


def test_genie_noisy_max_nodes_roles_and_labels_are_read(tmp_path):
    model = read_model_file(written(tmp_path, GENIE, "a.xdsl"))
    assert [(c.name, c.prior) for c in model.causes] == [("Worn seal", 0.6), ("b", 0.1)]
    assert [(t.outcomes, t.leak) for t in model.tests] == [
        (("fine", "low", "high"), (0.02, 0.01)),
        (("quiet", "alarm"), 0),
    ]
    assert [link.strength for link in model.links] == [(0.3, 0.5), (0.6, 0.1), 1, 1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("alarm quiet alarm alarm", "alarm quiet quiet alarm", "table of 'u' is no noisy-OR"),
        ("0.1 0.9<", "0.1 0.7<", "'b' has a row that is not probabilities"),
        ('"observation"', '"target"', "'t' is a fault with parents"),
        ("deterministic", "utility", "'u' is of the kind <utility>"),
        ("a b</parents><s", "a c</parents><s", "'c' is used but not declared"),
        ("<smile", '<!DOCTYPE s [<!ENTITY a "b">]><smile', "declares a document type"),
        ("<nodes>", "<a>" * 100_000, "nested more than 50 deep"),
    ],
    ids=lambda value: value[:20],
)
def test_any_other_network_is_refused_with_the_reason(tmp_path, old, new, message):
    with pytest.raises(Refusal, match=message):
        read_model_file(written(tmp_path, GENIE.replace(old, new), "a.xdsl"))


def test_a_bif_may_use_comments_whole_tables_and_default_rows(tmp_path):
    text = """network "pump" { property note = "x;y" ; } // made by hand
        variable "a" { type discrete[2] { "ok" "bad" }; } /* two tests */
        variable t { type discrete[2] { ok, bad }; }
        variable u { type discrete[2] { ok, bad }; }
        probability (a) { table 0.9 0.1; }
        probability (t | a) { table 1 0.25 0 0.75; }
        probability (u | a) { default 1, 0; (bad) 0.5, 0.5; }"""
    model = read_model_file(written(tmp_path, text, "a.bif"))
    assert [link.strength for link in model.links] == [0.75, 0.5]


def test_a_table_too_wide_to_hold_is_refused_before_it_is_built(tmp_path):
    names = [f"c{n}" for n in range(60)]
    text = "network n {}" + "".join(f"variable {n} {{type discrete[2] {{a,b}};}}" for n in names)
    text += f"probability (c0 | {','.join(names[1:])}) {{ default 1 0; }}"
    with pytest.raises(Refusal, match="table of 'c0' takes the network past"):
        read_model_file(written(tmp_path, text, "a.bif"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"causes": [{"name": "a", "prior": 2}]}', "'prior' of item 1 of 'causes'"),
        ("a.json", '{"causes": [], "causes": []}', "'causes' is given twice"),
        ("a.json", '{"causes": [\n}', "line 2: not JSON"),
        ("a.json", "[" * 100_000, "deeper nesting"),
        ("a.yaml", "causes:\n- name: a\n- name: b\n  prio: 1\n", "line 4: 'prio' of item 2"),
        ("a.yaml", "", "holds no model"),
        ("a.net", "net { a = " + "(" * 100_000, "nested more than 50 deep"),
        ("a.docx", "", "ends in one of"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_in_a_model_file_is_named_with_its_place(tmp_path, name, text, message):
    with pytest.raises(Refusal, match=message):
        read_model_file(written(tmp_path, text, name))


@pytest.mark.parametrize("ending", [*NETWORKS, ".json"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(tmp_path, ending):
    rng, path = random.Random(ending), exported(tmp_path, MODEL, ending)
    contents = [path.read_bytes(), *([GENIE.encode()] if ending == ".xdsl" else [])]
    survived = 0
    for _ in range(150):
        path.write_bytes(damaged(rng.choice(contents), rng))
        with suppress(Refusal):
            survived += bool(read_model_file(path))
    assert 0 < survived < 150


@pytest.mark.parametrize("ending", NETWORKS)
def test_pgmpy_reads_each_format_and_finds_the_same_posterior(tmp_path, ending):
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader, NETReader, XDSLReader

    reader = {".bif": BIFReader, ".xdsl": XDSLReader, ".net": NETReader}[ending]
    network = reader(str(exported(tmp_path, MODEL, ending))).get_model()
    answer = VariableElimination(network).query(["Worn_seal"], {"Pressure_2": "low"})
    assert answer.values[1] == pytest.approx(by_enumeration("low"), abs=1e-12)
