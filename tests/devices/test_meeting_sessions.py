import json

import pytest

NO_START = {"IW64": 24, "IW66": 400, "I0.0": 0, "I0.1": 1, "I0.2": 0, "I0.3": 0, "IW68": 0}
SYMPTOM = "Motor does not start"


@pytest.fixture
def down(cli, tmp_path):
    def down(machine="P-1", readings=NO_START, device="starter", minute=0):
        data = {"equipment_type": "press", "machine": machine}
        event = {
            "specversion": "1.0",
            "id": f"{machine}/{minute}",
            "source": "urn:plc",
            "type": "faultbook.machine.down.v1",
            "time": f"2026-03-02T06:{minute:02}:00Z",
            "data": data | {"device": device, "readings": readings},
        }
        (tmp_path / "down.jsonl").write_text(json.dumps(event))
        return cli.json("publish", tmp_path / "down.jsonl")

    return down


@pytest.fixture
def starter(cli):
    cli("device", "import", "press", "starter", "motor-starter")


def start(cli, machine="P-1"):
    return cli.json("session", "start", "press", machine, "--symptom", SYMPTOM)


def suspects(guidance):
    return {
        s["components"][0]: s["probability"] for n in guidance["suspects"] for s in n["suspects"]
    }


def chances(guidance):
    return {cause["name"]: cause["probability"] for cause in guidance["causes"]}


def test_the_session_of_an_outage_opens_with_its_suspects(cli, starter, down):
    down()
    guidance = start(cli)
    assert list(suspects(guidance)) == ["F1", "K1 coil", "F2", "S0", "S1", "X1"]
    assert list(chances(guidance))[:2] == ["Control fuse blown", "Contactor coil burnt out"]
    assert sum(chances(guidance).values()) < 1.3
    assert start(cli, "P-2")["suspects"] == []


def test_the_readings_outweigh_a_cause_that_is_usually_to_blame(cli, starter, down):
    for _ in range(4):
        cli("session", "repair", start(cli)["session"], "Main fuse blown")
    assert next(iter(chances(start(cli, "P-2")))) == "Main fuse blown"
    down("P-3")
    informed = chances(start(cli, "P-3"))
    assert informed["Control fuse blown"] > 3 * informed["Main fuse blown"] > 0


def test_a_repair_teaches_the_network_and_the_device_through_a_rename(cli, starter, down):
    down()
    before = start(cli)
    cli("session", "repair", before["session"], "Stop button faulty")
    cli("model", "rename", "press", "cause", "Stop button faulty", "Stop button stuck")
    down("P-2")
    after = start(cli, "P-2")
    assert suspects(before)["S0"] == pytest.approx(0.8 / 7.7)  # 8 in 10 faults open a contact
    assert suspects(after)["S0"] == pytest.approx(1.6 / 8.5)
    assert chances(after)["Stop button stuck"] > chances(before)["Stop button faulty"]
    assert cli.json("device", "show", "press", "starter")["device"]["uncovered_repairs"] == []


def test_a_repair_that_no_candidate_covers_is_reported_and_switches_learning_on(cli, starter, down):
    cli("device", "strategy", "press", "starter", "ebl:0.9")
    down()
    session = start(cli)["session"]
    assert not cli.json("device", "list", "press")["devices"][0]["learning"]
    cli("session", "repair", session, "Motor winding open")
    status = cli.json("device", "list", "press")["devices"][0]
    assert [found["causes"] for found in status["uncovered_repairs"]] == [["Motor winding open"]]
    assert (status["learning"], status["errors"]) == (True, 0)

    cli("session", "correct", session, "Control fuse blown")
    sheet = cli.json("device", "show", "press", "starter")
    assert sheet["device"]["uncovered_repairs"] == []
    assert {c["name"] for c in sheet["components"] if c["failures"]} == {"F1"}


def test_later_readings_reach_an_open_session_and_earlier_ones_do_not(cli, starter, down):
    session = start(cli)["session"]
    down(minute=5)
    assert len(suspects(cli.json("session", "show", session))) == 6
    down(minute=9, readings=NO_START | {"wire_1": 0})
    down(minute=7)
    assert list(suspects(cli.json("session", "show", session))) == ["F1"]


def test_a_repeated_down_is_diagnosed_once(cli, starter, down):
    assert (down()["stored"], down()["stored"]) == (1, 0)
    assert cli.json("device", "list", "press")["devices"][0]["diagnoses"] == 1


def test_a_down_is_kept_whatever_its_readings_and_waits_for_its_device(cli, down):
    published = down(readings=NO_START | {"Spare": 1, "IW66": "n/a"})
    assert published["stored"] == 1
    assert "no device 'starter'" in published["warnings"][0]
    cli("device", "import", "press", "starter", "motor-starter")
    assert "F1" in suspects(start(cli))


def test_a_component_without_a_cause_becomes_one_when_it_is_a_suspect(cli, down):
    cli("device", "import", "press", "adder", "adder-1")
    down(device="adder", readings={"a": 0, "b": 1, "cin": 1, "sum": 0, "carry": 0})
    assert set(chances(start(cli))) == {"adder A2", "adder O1"}
