import json
from math import log2

import pytest

from faultbook.importers.devices.sources import read_device
from faultbook_engines.devices.budget import Budget
from faultbook_engines.devices.circuit import Circuit, members
from faultbook_engines.devices.memory import Memory, is_p_rule
from faultbook_engines.devices.moves import next_moves
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.ranking import failure_odds, ranked
from faultbook_engines.devices.static import TooLarge, compile_rules
from faultbook_engines.devices.strategies import Diagnostician
from faultbook_engines.devices.wording import in_words
from faultbook_schemas.rules import Strategy
from tests.devices.oracle import names, sets

POLYBOX = {"a": 3, "b": 2, "c": 2, "d": 3, "e": 3, "f": 10, "g": 12}
FIRST_ROW = {"a": 1, "b": 1, "cin": 1, "sum": 0, "carry": 0}
SECOND_ROW = FIRST_ROW | {"a": 0}
TWO_BITS = {"cin": 1, "a": 0, "b": 1, "a'": 0, "b'": 1, "sum": 1, "sum'": 1, "carry'": 0}


def doctor_of(source, strategy="ebl"):
    return Diagnostician(Circuit(read_device(source)), Memory(Strategy.parse(strategy)))


def diagnose(doctor, readings, asked="all"):
    return doctor.diagnose(doctor.instruments.take(readings).readings, asked, Budget())


def conflicts(doctor, readings):
    found = doctor.rules.conflicts(doctor.instruments.take(readings).readings)
    return {frozenset(doctor.circuit.named(members(conflict))) for conflict in found}


def rules(doctor, p_rules):
    kept = (k.rule for k in doctor.memory.rules.values() if is_p_rule(k.rule) == p_rules)
    return [in_words(doctor.circuit, rule) for rule in kept]


@pytest.mark.parametrize("strategy", ["mbd", "ebl", "static", "ebl:0.9"])
@pytest.mark.parametrize(
    ("device", "readings", "expected"),
    [
        ("polybox", POLYBOX, "M1, A1, M2 M3, M2 A2"),
        ("polybox", POLYBOX | {"f": 12}, ""),
        ("adder-1", FIRST_ROW, "X1 O1, X2 A1, X2 O1, X1 A1 A2"),
        ("adder-1", SECOND_ROW, "A2, O1, X1 X2"),
        ("adder-2", TWO_BITS, "X1, X2 A2, X2 O1, X2 X1', X2 X2' A2', X2 X2' O1'"),
    ],
)
def test_the_papers_examples_give_the_papers_candidates(device, readings, expected, strategy):
    doctor = doctor_of(device, strategy)
    assert names(doctor.circuit, diagnose(doctor, readings).answer) == sets(expected)


def test_one_example_teaches_the_polyboxs_four_p_rules():
    doctor = doctor_of("polybox")
    diagnose(doctor, POLYBOX)
    assert conflicts(doctor, POLYBOX) == sets("M1 M2 A1, M1 M3 A1 A2")
    assert rules(doctor, p_rules=True) == [
        "If M1, M2, A1 are healthy, then f = a × c + b × d.",
        "If M1, M3, A2, A1 are healthy, then f = a × c + g − c × e.",
        "If M2, M3, A2 are healthy, then g = b × d + c × e.",
        "If M1, A1, M3, A2 are healthy, then g = f − a × c + c × e.",
    ]


def test_the_polybox_has_five_d_rules():
    doctor = doctor_of("polybox")
    for f in range(9, 15):
        for g in range(9, 15):
            diagnose(doctor, POLYBOX | {"f": f, "g": g})
    assert (len(rules(doctor, p_rules=True)), len(rules(doctor, p_rules=False))) == (4, 5)


def test_rules_fire_on_readings_never_seen_before():
    doctor = doctor_of("polybox", "ebl:0.5")
    taught = diagnose(doctor, POLYBOX).lesson.learned
    unseen = {"a": -7, "b": 11, "c": 5, "d": 9, "e": 40, "f": 1, "g": 299}
    answer, lesson = diagnose(doctor, unseen)
    assert answer.route == "rules"
    assert names(doctor.circuit, answer) == sets("M1, A1, M2 M3, M2 A2")
    assert not lesson.learned
    assert len(lesson.hits) == 3
    assert set(lesson.hits) <= set(taught)


def test_rules_alone_miss_a_conflict_in_the_adder_and_the_default_does_not():
    alone, default = doctor_of("adder-1", "ebl:0.9"), doctor_of("adder-1")
    for doctor in (alone, default):
        diagnose(doctor, FIRST_ROW)
        assert conflicts(doctor, SECOND_ROW) == sets("X2 A2 O1")
    answer = diagnose(alone, SECOND_ROW).answer
    assert (names(alone.circuit, answer), answer.complete) == (sets("X2, A2, O1"), False)
    assert names(default.circuit, diagnose(default, SECOND_ROW).answer) == sets("A2, O1, X1 X2")
    assert conflicts(default, SECOND_ROW) == sets("X2 A2 O1, X1 A2 O1")


def test_a_conflict_that_only_the_solver_finds_keeps_just_the_readings_that_it_needs(tmp_path):
    lines = "INPUT(a)", "INPUT(b)", "n = NOT(a)", "z = AND(a, n)", "w = NOR(a, n)", "y = OR(z, w)"
    (tmp_path / "c.bench").write_text("\n".join(lines))
    doctor = doctor_of(tmp_path / "c.bench")
    assert names(doctor.circuit, diagnose(doctor, {"b": 1, "y": 1}).answer) == sets("n, z, w, y")
    assert rules(doctor, p_rules=True) == ["If y = 1, then {n, z, w, y} cannot all be healthy."]


@pytest.mark.parametrize(
    ("errors", "problems", "p", "learning"),
    [(0, 0, 0.9, True), (0, 1, 0.9, False), (3, 30, 0.9, True), (3, 31, 0.9, False),
     (3, 10, 0.7, True), (0, 99, 1, True)],
)  # fmt: skip
def test_learning_is_off_while_errors_are_under_their_share(errors, problems, p, learning):
    assert Memory(Strategy(p=p), errors=errors, problems=problems).learning == learning


def test_static_is_proven_only_where_every_reading_was_tried():
    assert compile_rules(Circuit(read_device("adder-2")), Budget()).proven
    assert not compile_rules(Circuit(read_device("polybox")), Budget()).proven
    with pytest.raises(TooLarge, match="10,000 ways"):
        compile_rules(Circuit(read_device("adder-5")), Budget())
    with pytest.raises(TooLarge, match="budget"):
        compile_rules(Circuit(read_device("adder-2")), Budget(lambda: True))


def test_the_polybox_is_best_measured_at_x():
    doctor = doctor_of("polybox")
    ranking = ranked(diagnose(doctor, POLYBOX).answer.candidates, failure_odds([1] * 5))
    assert [one.probability for one in ranking] == pytest.approx(
        [100 / 202, 100 / 202, 1 / 202, 1 / 202]
    )
    readings = doctor.instruments.take(POLYBOX).readings
    net, bits, *_ = next_moves(doctor.compiled, [Observation(readings)], ranking)[0]
    x_is_4 = 100 / 202  # only if M1 is broken
    assert doctor.circuit.nets[net].name == "x"
    assert bits == pytest.approx(-x_is_4 * log2(x_is_4) - (1 - x_is_4) * log2(1 - x_is_4))


def test_a_long_chain_is_best_measured_in_its_middle(tmp_path):
    gates = "".join(f"n{n + 1} = BUFF(n{n})\n" for n in range(1000))
    (tmp_path / "chain.bench").write_text("INPUT(n0)\n" + gates)
    doctor, readings = doctor_of(tmp_path / "chain.bench", "mbd"), {0: 0, 1000: 1}
    candidates = doctor.diagnose(readings, "smallest", Budget()).answer.candidates
    moves = next_moves(doctor.compiled, [Observation(readings)], ranked(candidates, [0.01] * 1000))
    assert 480 <= moves[0].net <= 520


def test_a_motor_that_runs_unbidden_may_be_sealed_in_but_not_with_stop_pressed():
    doctor = doctor_of("motor-starter")
    running = {"IW64": 24.1, "IW66": 398, "I0.0": 0, "I0.1": 0, "I0.2": 0, "I0.3": 1, "IW68": 7.5}
    assert diagnose(doctor, running).answer.candidates == [()]
    found = names(doctor.circuit, diagnose(doctor, running | {"I0.0": 1}).answer)
    assert found == {frozenset([part]) for part in ("S0", "S1", "K1 seal-in", "X1", "K1 coil")}


def test_a_clamp_seen_at_both_ends_has_a_bad_switch():
    doctor = doctor_of("pneumatic-clamp")
    readings = {"IW80": 6, "Q4.0": True, "I4.0": "on", "I4.1": 1, "I4.2": 1}
    assert names(doctor.circuit, diagnose(doctor, readings, "smallest").answer) == sets("B2")


@pytest.mark.realdata
def test_every_published_dxc_answer_is_met(shared):
    met = 0
    for bench in sorted((shared / "data/circuits/dxc").glob("*.bench")):
        doctor = doctor_of(bench)
        for scenario in map(json.loads, bench.with_suffix(".jsonl").read_text().splitlines()):
            if scenario["expected"]:
                answer = diagnose(doctor, scenario["readings"], "smallest").answer
                assert answer.complete
                assert names(doctor.circuit, answer) == set(map(frozenset, scenario["expected"]))
                met += 1
    assert met == 210
