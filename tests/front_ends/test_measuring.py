"""Measuring as a step of a session, behind every front end."""

import pytest

from faultbook.commands.sessions import StartSession
from faultbook.devices.setting_up import import_device
from faultbook.importers.devices.sources import read_device
from faultbook_replay.audit.rederiving import deep_check
from faultbook_replay.audit.transcript import transcript
from faultbook_schemas.events.device import DeviceDiagnosed
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.session import AdviceShown
from tests.devices.downs import send_down
from tests.front_ends.circuit import CIRCUIT
from tests.front_ends.drivers import Refused
from tests.front_ends.floor import SESSION

INPUTS = {"control_supply": "24.1", "mains": "on", "stop_pressed": "off"}
INPUTS |= {"field_free": "on", "reset_done": "on"}
NOT_ENABLED = INPUTS | {"enabled": "off", "dropped_out": "on", "motor_live": "off"}
NO_MOTOR = INPUTS | {
    "enabled": "on",
    "dropped_out": "off",
    "motor_live": "off",
    "mirror_link": "off",
}


@pytest.fixture
def begin(book, seat):
    def begin(readings, device="guard-circuit"):
        import_device(book, "press", "guard", read_device(device))
        send_down(book, "guard", readings)
        book.start("press", StartSession(machine="P-07", symptom="Will not start"))
        day = seat(CIRCUIT, "day shift", "technician")
        day.look()
        return day

    return begin


def now(book):
    guidance = book.look_at(book.history("press"), SESSION)
    steps = guidance.next_test, guidance.next_measurement, guidance.next_repair
    assert sum(step is not None for step in steps) <= 1
    return guidance


def suspects(book):
    return [s.text for s in now(book).circuits[0].suspects if s.probability > 0.02]


def readings(book):
    return [{r.net: r.value for r in seen} for seen in now(book).circuits[0].observations]


def test_each_reading_is_one_commit_and_the_suspects_and_causes_follow(begin, book):
    day = begin(NOT_ENABLED)
    for net in ("channel_1", "channel_2"):
        assert now(book).next_measurement.net == net
        day.look()
        before = book.history("press").position
        day.answer("on")
        written = book.history("press").events(Fact, after=before)
        assert len({e.request for e in written if not isinstance(e.data, AdviceShown)}) == 1
    assert suspects(book) == ["A1 locked out"]
    assert now(book).causes[0].name == now(book).next_repair == "Safety relay faulty"
    lines = [line.words for line in transcript(book.history("press"), SESSION).lines]
    assert "Measured in 'guard': channel_2: on." in lines
    assert any(line.startswith("Advised to measure channel_2") for line in lines)
    check = deep_check(book.history("press"))
    assert (check.diagnoses, check.discrepancies) == (3, ())


def test_a_dangerous_point_comes_with_its_warning_and_can_be_skipped(begin, book):
    day = begin(NO_MOTOR)
    assert now(book).next_measurement.net == "pole_link"
    assert day.warning.startswith("400 V. Only for an electrician")
    day.cannot()
    assert now(book).next_repair in ("Contactor K1 faulty", "Contactor K2 faulty")
    day.look()
    day.undo()
    day.look()
    day.answer("on")
    assert suspects(book) == ["K2 coil open or poles burnt"]


def test_an_undone_reading_leaves_no_trace_in_what_the_repair_teaches(begin, book, cli):
    day = begin(NO_MOTOR)
    before = now(book)
    day.answer("on")
    day.look()
    day.undo()
    assert now(book).circuits == before.circuits
    assert now(book).causes == before.causes
    cli("session", "repair", SESSION, "Contactor K1 faulty")
    sheet = cli.json("device", "show", "press", "guard")
    assert sheet["device"]["uncovered_repairs"] == []
    assert {c["name"]: c["failures"] for c in sheet["components"] if c["failures"]} == {"K1": 1}
    undone, first = cli.json("replay", "diagnoses", "press", "guard")["diagnoses"]
    assert [s["undone"] for s in undone["sessions"] + first["sessions"]] == [True, False]
    shown = " ".join(cli("replay", "diagnosis", "press", first["position"]).split())
    for words in (
        "guard on P-07",
        "24.1 V (live)",
        "press-1",
        "Contactor K1 faulty (suspected at 25%)",
    ):
        assert words in shown


def test_a_colleagues_reading_of_the_same_point_is_not_replaced_unseen(begin, book, seat):
    day, night = begin(NO_MOTOR), seat(CIRCUIT, "night shift", "technician")
    night.look()
    day.answer("on")
    night.answer("on")
    night.cannot()
    assert len(list(book.history("press").events(DeviceDiagnosed))) == 2
    late = seat(CIRCUIT, "late shift", "technician")
    day.look()
    day.undo()
    late.look()
    day.look()
    day.answer("on")
    with pytest.raises(Refused, match="pole_link: on"):
        late.answer("off")
    late.insist()
    assert suspects(book) == ["K1 poles burnt"]


def test_a_reading_does_not_join_a_state_that_a_colleague_has_changed(begin, book, seat):
    day, night = begin(NOT_ENABLED), seat(CIRCUIT, "night shift", "technician")
    night.look()
    night.look_again(stop_pressed="on", enabled="off")
    with pytest.raises(Refused, match="stop_pressed: on"):
        day.answer("on")
    assert all("channel_1" not in seen for seen in readings(book))


def test_a_number_may_have_a_comma_and_its_unit_and_a_typo_stores_nothing(begin, book):
    day = begin(NOT_ENABLED)
    position = book.history("press").position
    with pytest.raises(Refused, match=r"'2x4'.* must be a number"):
        day.measure(control_supply="2x4")
    assert book.history("press").position == position
    day.measure(control_supply="23,5 V")
    assert [seen["control_supply"] for seen in readings(book)] == ["23.5 V (live)"]
    day.look()
    day.take_back("enabled")
    assert "enabled" not in readings(book)[0]


def test_a_diagnosis_begins_without_readings_and_uses_all_observations(begin, book):
    day = begin(None, "axis")
    day.enter(to_work="on", to_home="off", at_work="off", at_home="off")
    assert {"B1 dead", "Axis stuck halfway"} <= set(suspects(book))
    day.look()
    day.look_again(to_work="off", to_home="on", at_home="on")
    assert readings(book)[1] == {"to_work": "off", "to_home": "on", "at_home": "on"}
    assert "B1 dead" in suspects(book)
    assert not any("halfway" in suspect for suspect in suspects(book))


def test_the_advice_may_be_to_change_an_input_and_look_again(begin, book):
    day = begin({"to_work": 1, "to_home": 0, "at_work": 0, "at_home": 0}, "axis")
    while not now(book).next_measurement.setting:
        day.cannot()
        day.look()
    move = now(book).next_measurement
    assert "Parts may move" in day.warning
    day.answer(move.point.values[-1])
    assert readings(book)[1].items() >= {**move.setting, move.net: move.point.values[-1]}.items()
    assert len(readings(book)[0]) == 4
