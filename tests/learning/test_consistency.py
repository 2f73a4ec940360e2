import pytest

from faultbook.commands.corrections import CorrectRepair
from faultbook.commands.knowledge import Merge, PutCause, PutLink, Rename
from faultbook.commands.repairs import ConfirmRepair, FailRepair
from faultbook.commands.session_edits import AddCause, AddTest
from faultbook.commands.session_steps import Observe, Retract, Skip, Undo
from faultbook_replay.consistency.summary import consistency, what_if
from faultbook_replay.consistency.versions import version_at, version_in_file
from faultbook_replay.model.ranking import rank
from tests.learning import press


def judged(book, **options):
    return consistency(book.history("press"), **options)


def test_a_confirmed_cause_that_did_not_lead_is_a_violation_with_rank_and_margin(book):
    press.install(book)
    seal, pump = rank(book.history("press").model, [("Stalls", "abnormal")]).causes
    id = press.session(book, "Pump")
    (violation,) = judged(book).violations
    assert (violation.kind, violation.session, violation.chosen) == ("cause", id, ("Pump",))
    assert (violation.rank, violation.rival) == (2, "Seal")
    assert violation.margin == pytest.approx(pump.probability - seal.probability)
    assert judged(book, level=2).violations == ()


def test_each_test_is_judged_on_the_evidence_before_it(book):
    press.install(book)
    press.session(book, Noise="normal", Drip="abnormal")
    found = judged(book)
    assert [(v.kind, v.chosen, v.rival) for v in found.violations] == [("test", ("Noise",), "Drip")]
    assert (found.tests.judged, found.tests.violation_rate, found.causes.judged) == (2, 0.5, 0)


def test_ties_are_no_violation(book):
    press.install(book, seal=0.05, pump=0.05, drip=0.8)
    press.session(book, Noise="normal")
    press.session(book, "Pump")
    assert (judged(book).tests.consistent, judged(book).causes.consistent) == (1, 1)


def test_two_confirmed_causes_share_the_lead(book):
    press.install(book)
    press.session(book, "Pump", "Seal")
    assert judged(book).causes.consistent == 1


def test_a_test_that_cannot_be_run_is_no_rival(book):
    press.install(book)
    id = press.session(book)
    book.step(Skip(session=id, test="Drip"))
    book.step(Observe(session=id, test="Noise", outcome="normal"))
    assert judged(book).tests.consistent == 1


def test_the_cause_is_judged_before_the_first_repair_attempt(book):
    press.install(book)
    id = press.session(book)
    book.step(FailRepair(session=id, cause="Seal"))
    book.step(Observe(session=id, test="Noise", outcome="abnormal"))
    book.step(ConfirmRepair(session=id, causes=("Pump",)))
    assert judged(book).causes.violations == 1


def test_steps_that_were_taken_back_are_no_cases(book):
    press.install(book)
    id = press.session(book, Noise="normal")
    book.step(Retract(session=id, test="Noise"))
    book.step(FailRepair(session=id, cause="Seal"))
    book.step(Undo(session=id))
    book.step(Observe(session=id, test="Drip", outcome="normal"))
    book.step(Observe(session=id, test="Drip", outcome="normal"))
    book.step(ConfirmRepair(session=id, causes=("Pump",)))
    found = judged(book)
    assert (found.tests.judged, found.causes.judged, found.violations) == (1, 1, ())


def test_a_corrected_repair_is_judged_as_corrected_and_as_it_was_known(book):
    press.install(book)
    id = press.session(book, "Pump")
    then = book.history("press")
    book.run("press", CorrectRepair(session=id, causes=("Seal",)))
    assert (consistency(then).causes.violations, judged(book).causes.consistent) == (1, 1)


def test_what_a_session_added_is_counted_apart(book):
    press.install(book)
    id = press.session(book)
    book.step(AddCause(session=id, name="Valve"))
    book.step(AddTest(session=id, name="Hiss"))
    book.step(Observe(session=id, test="Hiss", outcome="normal"))
    book.step(ConfirmRepair(session=id, causes=("Valve",)))
    found = judged(book)
    assert (found.causes.unknown, found.tests.unknown, found.violations) == (1, 1, ())
    assert found.causes.violation_rate is None


def test_following_advice_that_weighed_minutes_is_no_violation(book):
    press.install(book, minutes=True)
    press.session(book, Noise="normal")
    assert (judged(book).tests.by_minutes, judged(book).violations) == (1, ())


def test_later_changes_do_not_alter_a_verdict_unless_that_version_is_asked_for(book):
    press.install(book)
    press.session(book, Noise="normal")
    book.run("press", PutLink(cause="Seal", test="Drip", strength=0.1))
    book.run("press", Rename(kind="test", name="Noise", to="Whine"))
    history = book.history("press")
    latest = version_at(history, history.position)
    assert [violation.chosen for violation in judged(book).violations] == [("Whine",)]
    assert judged(book, version=latest).violations == ()
    compared = what_if(history, latest)
    assert (len(compared.fixed), compared.broken, compared.before.tests.violations) == (1, (), 1)


def test_a_model_file_is_tied_to_past_sessions_by_name_across_merges(book):
    press.install(book)
    book.run("press", PutCause(name="Gasket", prior=0.9))
    press.session(book, "Gasket")
    book.run("press", Merge(kind="cause", name="Gasket", into="Seal"))
    history = book.history("press")
    compared = what_if(history, version_in_file(history, press.model(seal=0.001), "other.json"))
    (broken,) = compared.broken
    assert (broken.after.chosen, broken.after.rival) == (("Seal",), "Pump")


def test_the_trend_has_every_week_even_an_empty_one(book, clock):
    press.install(book)
    press.session(book, "Pump")
    clock.advance(weeks=2, days=3)
    press.session(book, "Seal")
    weeks = [(str(week.monday), week.causes.violation_rate) for week in judged(book).weeks]
    assert weeks == [("2026-03-02", 1.0), ("2026-03-09", None), ("2026-03-16", 0.0)]


def test_the_command_line_lists_violations_and_compares_with_a_file(book, cli, tmp_path):
    press.install(book)
    id = press.session(book, "Pump")
    (violation,) = cli.json("replay", "consistency", "press")["violations"]
    assert (violation["kind"], violation["session"]) == ("cause", id)
    assert id in cli("replay", "consistency", "press")
    file = tmp_path / "other.json"
    file.write_text(press.model(pump=0.2).model_dump_json())
    assert "Fixed" in cli("replay", "what-if", "press", "--model", file)
    file.write_text('{"tests": [{"name": "Drip", "outcomes": ["dry", "damp", "wet"]}]}')
    assert "'Drip' 3 outcomes" in cli.refused("replay", "what-if", "press", "--model", file)
