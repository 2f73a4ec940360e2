import pytest

from faultbook.commands.corrections import CorrectRepair
from faultbook.commands.repairs import ConfirmRepair
from faultbook.commands.session_edits import AddCause
from faultbook_replay.consistency.evaluation import evaluate
from faultbook_replay.consistency.versions import version_in_file
from faultbook_replay.model.ranking import rank
from tests.learning import press


def test_each_session_is_scored_by_the_model_and_the_repairs_before_it(book):
    press.install(book)
    press.session(book, "Pump", Noise="abnormal")
    press.session(book, "Pump")
    press.session(book, "Seal")
    press.session(book, Drip="normal")
    found = evaluate(book.history("press"))
    assert found.sessions == 3
    assert (found.after_tests.top_1, found.after_tests.top_3) == pytest.approx((2 / 3, 1))
    assert found.at_opening.top_1 == pytest.approx(1 / 3)
    assert (found.most_frequent.top_1, found.most_frequent.top_3) == pytest.approx((1 / 3, 1 / 3))


def test_a_cause_added_in_the_session_is_a_miss(book):
    press.install(book)
    id = press.session(book)
    book.step(AddCause(session=id, name="Valve"))
    book.step(ConfirmRepair(session=id, causes=("Valve",)))
    found = evaluate(book.history("press"))
    assert (found.unknown, found.after_tests.top_3) == (1, 0)


def test_a_tie_earns_only_its_share(book):
    press.install(book, seal=0.05, pump=0.05)
    press.session(book, "Seal")
    assert evaluate(book.history("press")).after_tests.top_1 == 0.5


def test_calibration_sets_the_stated_probability_beside_how_often_it_was_right(book):
    press.install(book)
    stated = rank(book.history("press").model, [("Stalls", "abnormal")]).causes[0].probability
    for cause in ("Seal", "Seal", "Seal", "Pump"):
        press.session(book, cause)
    history = book.history("press")
    found = evaluate(history, version_in_file(history, press.model(), "start.json"))
    (band,) = (band for band in found.calibration if band.sessions)
    assert (band.sessions, band.stated, band.right) == pytest.approx((4, stated, 0.75))
    assert found.brier == pytest.approx(0.75 * (1 - stated) ** 2 + 0.25 * stated**2)


def test_a_withdrawn_repair_is_neither_scored_nor_counted_by_the_baseline(book, cli):
    press.install(book)
    book.run("press", CorrectRepair(session=press.session(book, "Pump")))
    assert cli.json("replay", "evaluate", "press")["after_tests"]["top_1"] is None
    press.session(book, "Pump")
    assert cli.json("replay", "evaluate", "press")["most_frequent"]["top_1"] == 0
    assert "The most frequent cause" in cli("replay", "evaluate", "press")
