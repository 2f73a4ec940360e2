"""A session hears what the controller said."""

import io

import pytest

from faultbook.commands.repairs import Close
from faultbook.commands.session_steps import Observe, SetAside, Undo
from faultbook.commands.sessions import StartSession
from faultbook_replay.sessions.guidance import why
from faultbook_replay.sessions.session import load_session
from faultbook_schemas.refusal import Refusal


def chances(advice):
    return {cause.name: cause.probability for cause in advice.causes}


def test_a_session_needs_no_symptom_where_the_controller_spoke(lathe, cli):
    lathe.learn_two_faults()
    machine = lathe.down(["E2", "W9"])
    advice = cli.json("session", "start", "lathe", machine)
    assert advice["next_repair"] == "Filter" and advice["tests"] == advice["questions"] == []
    weighed = [(alarm["name"], alarm["weighed"]) for alarm in advice["controller"]["alarms"]]
    assert weighed == [("E2", True), ("W9", False)]
    assert "W9" in cli("session", "alarms", advice["session"])
    assert "Alarm E2" in cli("replay", "session", advice["session"])
    assert cli.json("session", "start", "lathe", machine)["session"] == advice["session"]
    assert "--symptom" in cli.refused("session", "start", "lathe", lathe.down())
    assert "is not down" in cli.refused("session", "start", "lathe", "L0")
    cli("log", "verify", "--deep")


def test_the_advice_is_the_ranking_of_the_exported_model_on_the_same_findings(lathe, cli, tmp_path):
    lathe.learn_two_faults()
    advice = lathe.start(["E1"])
    cli("model", "export", "lathe", tmp_path / "lathe.json")
    cli("model", "import", "copy", tmp_path / "lathe.json")
    seen = "Controller reports a fault=abnormal", "Alarm E1=abnormal", "Alarm E2=normal"
    ranked = cli.json("rank", "copy", *(word for each in seen for word in ("--observe", each)))
    assert {c["name"]: c["probability"] for c in ranked["causes"]} == pytest.approx(chances(advice))


def test_an_absent_alarm_is_evidence_only_where_alarms_were_listed(lathe):
    for _ in range(4):
        lathe.repair("Pump", ["E1"])
    for _ in range(3):
        lathe.repair("Belt", [])
    assert lathe.start([]).causes[0].name == "Belt"
    assert lathe.start(readings={"Job": "A7"}).causes[0].name == "Pump"


@pytest.mark.parametrize("typed", ["Never seen before", "Noise"])
def test_a_typed_symptom_works_beside_the_alarms(lathe, typed):
    lathe.learn_two_faults()
    lathe.repair("Pump", typed="Noise")
    advice = lathe.start(["E2"], typed)
    assert advice.symptom == typed and advice.next_repair == "Filter"
    joined = lathe.book.start("lathe", StartSession(machine=advice.machine))
    assert joined.session == advice.session


def test_the_downs_symptom_is_taken_unless_the_stop_is_planned(lathe):
    assert lathe.start(["E1"], symptom="Noise").symptom == "Noise"
    assert lathe.start(["E1"], symptom="Service", planned=True).symptom.startswith("Controller")


def test_a_later_down_adds_alarms_to_the_open_session(lathe, book, clock):
    lathe.learn_two_faults()
    session = lathe.start(["W9"], machine="L", outage="WO-1").session
    clock.advance(days=1)
    lathe.down(["E2"], machine="L", outage="WO-1")
    advice = book.guide(session)
    assert [alarm.name for alarm in advice.controller.alarms] == ["E2", "W9"]
    assert advice.next_repair == "Filter"


def test_the_alarms_of_an_earlier_stop_whose_up_was_lost_do_not_count(lathe, clock):
    lathe.down(["E1"], machine="L")
    clock.advance(days=1)
    assert [alarm.name for alarm in lathe.start(["E2"], machine="L").controller.alarms] == ["E2"]


def test_an_open_session_takes_up_signals_that_are_chosen_meanwhile(lathe, book):
    session = lathe.start(["E2"]).session
    lathe.learn_two_faults()
    assert book.guide(session).next_repair == "Filter"


def test_what_is_set_aside_is_no_evidence_and_teaches_nothing(lathe, book):
    lathe.learn_two_faults()
    before, counts = lathe.start(["E1", "E2"]), lathe.counts
    session = before.session
    assert book.step(SetAside(session=session, name="e1")).causes[0].name == "Filter"
    assert chances(book.step(Undo(session=session))) == chances(before)
    book.step(SetAside(session=session))
    with pytest.raises(Refusal, match="all of it"):
        book.step(SetAside(session=session, name="E1", back=True))
    assert chances(book.step(SetAside(session=session, back=True))) == chances(before)
    with pytest.raises(Refusal, match="said nothing of 'E3'"):
        book.step(SetAside(session=session, name="E3"))
    book.step(SetAside(session=session, name="Alarm E1"))
    lathe.finish(before, "Filter")
    assert lathe.counts == counts | {("Alarm E2", "Filter"): (0, 4)}


def test_tests_that_are_named_after_alarms_and_tags_are_answered_and_not_advised(lathe, book, cli):
    links = {"Oil low (E101)": "Leak", "E102": "Pump", "Pressure": "Pump", "Look at it": "Leak"}
    cli("model", "test", "lathe", "Pressure", "--low", "100")
    for test, cause in links.items():
        cli("model", "cause", "lathe", cause)
        cli("model", "test", "lathe", test)
        cli("model", "link", "lathe", cause, test)
    advice = lathe.start(["E101"], readings={"pressure": 120})
    assert [test.name for test in advice.tests] == ["Look at it"]
    assert advice.causes[0].name == "Leak"
    history = book.history("lathe")
    reasons = why(history.model, load_session(history, advice.session), "Pump").reasons
    assert {("E102", "normal"), ("Pressure", "normal")} < {(r.test, r.outcome) for r in reasons}
    own = book.step(Observe(session=advice.session, test="Pressure", outcome=60))
    assert chances(own)["Pump"] > 10 * chances(advice)["Pump"]
    lathe.finish(advice, "Leak")
    assert lathe.signals == []


def test_a_fault_comes_back_only_with_the_same_alarms(lathe, book, clock):
    lathe.repair("Pump", ["E1"], machine="L")
    clock.advance(hours=1)
    other = lathe.start(["E2"], machine="L")
    assert other.came_back is None
    book.step(Close(session=other.session))
    clock.advance(hours=9)
    lathe.down(["E1"], machine="L")
    assert book.start("lathe", StartSession(machine="L")).came_back.not_held


def test_the_dialogue_starts_from_the_alarms_and_sets_one_aside(lathe, cli, monkeypatch):
    machine = lathe.down(["E1", "E2"])
    monkeypatch.setattr("sys.stdin", io.StringIO("y\ne\n2\nq\n"))
    assert "Alarm E2 (set aside)" in cli("troubleshoot", "lathe", machine)
