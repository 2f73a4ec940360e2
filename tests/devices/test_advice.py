"""What an electrician is told: the way that a part failed, the findings, and the next move."""

import json

import pytest
import yaml

from faultbook.devices.diagnosing import Question, budget_of, check_answers, diagnose
from faultbook.devices.setting_up import choose_strategy, import_device
from faultbook.importers.devices.sources import read_device
from faultbook_engines.devices import ways
from faultbook_engines.devices.budget import Answer
from faultbook_engines.devices.dangers import MOVING, warnings_of
from faultbook_engines.devices.strategies import Diagnostician, Outcome
from faultbook_replay.devices.projection import Devices
from faultbook_replay.devices.rederive import rederive
from faultbook_replay.devices.rerun import Rerunner
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.rules import Lesson, Strategy
from tests.devices.oracle import circuit_of
from tests.devices.test_worked_answers import FIRST_ROW, SECOND_ROW

HEATER = """
parts:
  thermostat:
    inputs: {power: [off, on], cold: [off, on]}
    outputs: {call: [off, on]}
    table: [[on, on, on], [any, any, off]]
nets:
  control: {tag: AI0, unit: V, ranges: {off: [~, 3], on: [21, 27]}}
  line: {tag: DI0}
  cold: {tag: DI1}
  call: {tag: DI2}
  hot: {tag: DI3}
components:
  F: {part: fuse, in: control, out: fused, weight: 3}
  T: {part: thermostat, power: fused, cold: cold, call: call, weight: 0.5}
  K: {part: coil, in: call, out: pulled}
  Km: {part: contact, in: line, actuator: pulled, out: switched}
  W: {part: fuse, in: switched, out: hot}
"""
CALLING = {"AI0": 24, "DI0": 1, "DI1": 1, "DI2": 1, "DI3": 1}
AXIS = ("to_work", "to_home", "at_work", "at_home")
STARTER = {"IW64": 24, "IW66": 400, "I0.0": 0, "I0.1": 1, "I0.2": 0, "I0.3": 1, "IW68": 7}
GUARD = {"IW64": 24, "I0.0": 0, "I0.1": 1, "M10.0": 1, "I0.5": 1, "I0.2": 1, "I0.3": 0, "I0.4": 1}


@pytest.fixture
def ask(book, tmp_path):
    """Diagnoses a shipped device, or the heater with more said about its nets."""

    def ask(*observations, device=None, **nets):
        file = yaml.safe_load(HEATER)
        file["nets"] |= nets
        design = read_device(device) if device else circuit_of(file, tmp_path).device
        import_device(book, "rig", "d", design)
        found = diagnose(book, "rig", "d", Question(readings=list(observations)))
        assert {one.verdict for one in rederive(book.history("rig"), budget_of)} == {"same"}
        return found

    return ask


def told(found):
    return {suspect.text: suspect.probability for suspect in found.leading}


def moves(found):
    return [found.measure_next, *found.other_moves]


def test_a_fuse_is_not_blamed_for_making_power_and_is_not_ruled_out(ask):
    found = ask(CALLING | {"AI0": 0})
    assert found.candidates == [("T",), ("F",)]
    assert told(found) == pytest.approx({"T": 0.5 / 0.53, "F in an unknown way": 0.03 / 0.53})


def test_two_known_faults_stand_beside_one_unknown_fault(ask):
    released = GUARD | {"I0.0": 1, "I0.2": 0, "I0.4": 0}
    found = ask(GUARD | {"I0.4": 0}, released, device="guard-circuit")
    assert set(found.candidates) == {("K1",), ("K2",)}
    *single, (both, chance) = told(found).items()
    assert [text for text, _ in single] == ["K1 in an unknown way", "K2 in an unknown way"]
    assert both == "K1 coil open or another way + K2 welded or another way"
    assert 0.15 < chance < 0.25


def test_too_many_ways_to_weigh_favour_no_suspect(ask, monkeypatch):
    monkeypatch.setattr(ways, "MAX_EXPLANATIONS", 2)
    found = ask(CALLING | {"DI3": 0})
    assert (found.complete, found.weighed) == (True, False)
    assert told(found) == pytest.approx(dict.fromkeys(["K", "Km", "W"], 1 / 3))


def test_a_second_observation_narrows_the_way(ask):
    released = GUARD | {"I0.0": 1, "I0.2": 0, "I0.4": 0}
    assert "K1 welded or mirror contact open" in told(ask(released, device="guard-circuit"))
    assert list(told(ask(released, released | {"pole_link": 1}, device="guard-circuit"))) == [
        "K1 welded"
    ]


@pytest.mark.parametrize("volts", [17, "17,0", "17 V", 35])
def test_a_supply_out_of_range_is_the_fault_and_excuses_what_it_feeds(ask, volts):
    found = ask(CALLING | {"AI0": volts, "DI2": 0, "DI3": 0})
    assert (told(found), found.measure_next, found.ignored) == (
        {"control out of range": 1},
        None,
        {},
    )
    assert "control (AI0) is out of range at" in found.findings[0].text


def test_a_brown_out_excuses_nothing_beyond_a_good_reading(ask):
    found = ask(CALLING | {"AI0": 17, "DI3": 0})
    assert set(found.candidates) == {(part, "control") for part in ("K", "Km", "W")}


def test_a_driven_net_out_of_range_points_upstream_and_is_not_asked_for_again(ask):
    found = ask(STARTER | {"IW68": 1.2}, device="motor-starter")
    assert next(iter(told(found))) == "K1 main burnt"
    assert set(found.candidates) == {("K1 main",), ("F3",), ("M1",)}
    assert [move.net for move in moves(found) if not move.setting] == ["line", "motor_terminals"]


def test_an_input_with_a_normal_value_is_at_fault_whether_it_is_read_or_not(ask):
    dead = STARTER | {"IW64": 0, "I0.3": 0, "IW68": 0}
    found = ask(dead, device="motor-starter")
    assert told(found) == {"control_voltage not live": 1}
    assert found.findings[0].text == "control_voltage (IW64) is dead, and should be live."
    assert ("control_voltage",) in ask(dead | {"IW64": None}, device="motor-starter").candidates


def test_a_safe_point_comes_first_and_one_of_unknown_voltage_is_never_bare(ask):
    safe, other = moves(ask(CALLING | {"DI3": 0}))
    assert (safe.net, safe.warning, other.net) == ("pulled", None, "switched")
    assert "May be live from line" in other.warning


def test_the_file_says_what_a_point_takes_and_what_its_danger_is(ask, cli):
    ask(CALLING, switched={"description": "Terminal 2", "minutes": 1, "warning": "230 V"})
    readings = (f"--read={tag}={value}" for tag, value in (CALLING | {"DI3": 0}).items())
    out = cli("device", "diagnose", "rig", "d", *readings)
    assert "Next: Measure switched: Terminal 2 (0.95 bits in 1 min).\n  WARNING: 230 V" in out
    position = cli.json("replay", "diagnoses", "rig", "d")["diagnoses"][0]["position"]
    assert "230 V" in cli("replay", "diagnosis", "rig", position)
    assert "open, welded, burnt" in cli("device", "show", "rig", "d")


@pytest.mark.parametrize(
    ("line", "warned"),
    [
        ({"volts": 24}, {}),
        ({"unit": "bar"}, {}),
        ({"volts": 230}, {"line", "switched"}),
        ({"tag": "AI1", "unit": "V AC", "ranges": {"off": [0, 9], "on": [99, None]}}, {"switched"}),
    ],
)
def test_voltage_is_followed_through_contacts_and_not_through_their_actuators(
    line, warned, tmp_path
):
    file = yaml.safe_load(HEATER)
    file["nets"]["line"] = line
    circuit = circuit_of(file, tmp_path)
    assert {circuit.nets[net].name for net in warnings_of(circuit)} == set(warned)


def test_a_line_behind_a_valve_is_never_opened_bare(cli, tmp_path):
    (path := tmp_path / "air.yaml").write_text("""
state: steady
components:
  V1: {part: valve, in: air, pilot: go, out: line}
  C1: {part: spring_cylinder, extend: line, position: rod}
""")
    cli("device", "import", "rig", "air", path)
    readings = "--read=air=on", "--read=go=on", "--read=rod=retracted"
    move = cli.json("device", "diagnose", "rig", "air", *readings)["measure_next"]
    assert move["net"] == "line" and "pressure" in move["warning"]


def test_only_a_settable_input_is_changed_and_never_without_a_warning(ask):
    stuck_on, slow = CALLING | {"DI1": 0, "DI2": 0}, {"minutes": 60, "volts": 24}
    dear = {"pulled": slow, "switched": slow}
    assert not any(move.setting for move in moves(ask(stuck_on, **dear)))
    move = ask(stuck_on, **dear, line={"tag": "DI0", "settable": True}).measure_next
    assert (move.setting, move.net, move.warning) == ({"line": "off"}, "hot", MOVING)


def test_an_axis_is_sent_back_and_never_given_both_commands(ask):
    found = ask(dict(zip(AXIS, (1, 0, 0, 0), strict=True)), device="axis")
    settings = [move.setting for move in moves(found) if move.setting]
    assert settings == [{"to_work": "off", "to_home": "on"}]
    both = ask(dict(zip(AXIS, (1, 0, 1, 1), strict=True)), device="axis")
    assert next(iter(told(both))) == "B2 shorted"


def test_a_point_is_measured_in_the_state_in_which_the_fault_shows(ask):
    pressed = STARTER | {"I0.3": 0, "IW68": 0}
    found = ask(pressed, pressed | {"I0.1": 0}, device="motor-starter")
    after_the_button = next(move for move in moves(found) if move.net == "wire_4")
    assert (after_the_button.observation, after_the_button.warning) == (1, MOVING)


def test_going_back_to_a_pulled_in_contactor_warns_although_the_inputs_are_the_same(ask):
    sealed_in = STARTER | {"I0.1": 0, "IW68": 0}
    found = ask(sealed_in, sealed_in | {"I0.3": 0}, device="motor-starter")
    [back] = (move for move in moves(found) if move.observation)
    assert back.warning.startswith(MOVING)


def test_all_lines_together_get_one_answer_from_the_rules_of_each(cli, tmp_path):
    cli("device", "import", "rig", "adder", "adder-1")
    lines = [json.dumps({"readings": row}) for row in (FIRST_ROW, SECOND_ROW)]
    (file := tmp_path / "r.jsonl").write_text("\n".join(lines))
    cli("device", "diagnose", "rig", "adder", "--readings", file)
    before = cli.json("replay", "rules", "rig", "adder")["p_rules"]
    found = cli.json("device", "diagnose", "rig", "adder", "--readings", file, "--together")
    assert sorted(found["candidates"]) == [
        ["X1", "A1", "A2"], ["X1", "O1"], ["X1", "X2", "A1"], ["X2", "A1", "A2"], ["X2", "O1"]
    ]  # fmt: skip
    after = cli.json("replay", "rules", "rig", "adder")["p_rules"]
    assert len(after) == len(before)
    assert sum(rule["hits"] for rule in after) > sum(rule["hits"] for rule in before)
    reruns = cli.json("replay", "strategies", "rig", "adder", "--strategy", "ebl")["strategies"]
    assert (reruns[0]["diagnoses"], reruns[0]["accuracy"]) == (3, 1)


def test_a_design_from_before_ways_gains_them_and_keeps_its_version_and_rules(book, tmp_path):
    design = circuit_of(yaml.safe_load(HEATER), tmp_path).device
    bare = tuple(table.model_copy(update={"ways": None}) for table in design.tables)
    import_device(book, "rig", "d", design.model_copy(update={"tables": bare}))
    choose_strategy(book, "rig", "d", Strategy(name="static"))
    before = book.history("rig").fold(Devices).require("d")
    found = diagnose(book, "rig", "d", Question(readings=CALLING | {"AI0": 0}))
    after = book.history("rig").fold(Devices).require("d")
    assert found.candidates == [("T",), ("F",)]
    assert (after.design, after.version, after.memory.proven) == (design, before.version, True)
    assert after.memory.rules.keys() >= before.memory.rules.keys() != set()


def test_a_new_normal_value_keeps_the_rules_but_not_their_proof(ask, book):
    ask(CALLING)
    choose_strategy(book, "rig", "d", Strategy(name="static"))
    version = book.history("rig").fold(Devices).require("d").version
    dead = CALLING | {"DI0": 0, "DI3": 0}
    assert ask(dead, line={"tag": "DI0", "normal": "on"}).candidates == [("line",)]
    assert book.history("rig").fold(Devices).require("d").version == version
    assert ask(dead).candidates == [()]
    assert book.history("rig").fold(Devices).require("d").version > version


def test_a_check_that_runs_out_of_time_is_no_error(book, monkeypatch):
    import_device(book, "rig", "adder", read_device("adder-1"))
    choose_strategy(book, "rig", "adder", Strategy(p=0.9))
    monkeypatch.setattr(
        Diagnostician, "second_opinion", lambda *_: Outcome(Answer([], False), Lesson())
    )
    for _ in range(4):
        diagnose(book, "rig", "adder", Question(readings=FIRST_ROW))
        assert not any(check.wrong for check in check_answers(book, "rig", "adder"))
    memory = book.history("rig").fold(Devices).require("adder").memory
    assert (memory.errors, memory.problems) == (0, 1)
    rerun = Rerunner.of(book.history("rig"), "adder", lambda: 0, 1).under(Strategy(p=0.9))
    assert rerun.unchecked == 3


def test_a_reading_with_two_meanings_is_refused(ask):
    with pytest.raises(Refusal, match="two ways"):
        ask(CALLING | {"AI0": "1,234"})
