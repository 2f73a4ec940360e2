import pytest

from faultbook.commands.corrections import CorrectRepair
from faultbook.commands.knowledge import AdoptPolicy, Merge, PutCause, PutLink
from faultbook.commands.repairs import Close, ConfirmRepair
from faultbook.commands.session_edits import AddCause
from faultbook_replay.audit.cases import number_with_cases
from faultbook_replay.model.ranking import rank
from tests.learning import press


def in_use(book, cause=None, test=None):
    return number_with_cases(book.history("press"), cause, test).in_use


def something_else(book):
    return rank(book.history("press").model, [("Stalls", "abnormal")]).something_else


def test_a_repair_moves_the_priors_and_keeps_their_total(book):
    press.install(book)
    press.session(book, "Pump")
    assert in_use(book, "Pump") == pytest.approx(0.09 * (20 / 3 + 1) / 21)
    assert in_use(book, "Pump") + in_use(book, "Seal") == pytest.approx(0.09)


def test_one_repair_does_not_swing_the_priors_of_a_large_model(book):
    press.install(book, seal=0.001, pump=0.001)
    for n in range(198):
        book.run("press", PutCause(name=f"Cause {n}"))
    press.session(book, "Pump")
    assert in_use(book, "Pump") == pytest.approx(2 * in_use(book, "Seal"))


def test_by_cases_1_a_result_trains_its_causes_link_or_else_the_leak_and_never_the_symptom(book):
    press.install(book)
    book.run("press", AdoptPolicy(policy="cases-1"))
    press.session(book, "Seal", Drip="normal", Noise="abnormal")
    assert in_use(book, "Seal", "Drip") == pytest.approx(0.9 * 8 / 9)
    assert in_use(book, test="Noise") == pytest.approx((0.01 * 100 + 1) / 101)
    assert (in_use(book, "Pump", "Noise"), in_use(book, "Seal", "Stalls")) == (0.8, 0.8)


def test_by_cases_1_a_result_that_two_confirmed_causes_could_explain_trains_neither(book):
    press.install(book, more_links=({"cause": "Pump", "test": "Drip"},))
    book.run("press", AdoptPolicy(policy="cases-1"))
    press.session(book, "Seal", "Pump", Drip="abnormal")
    assert (in_use(book, "Seal", "Drip"), in_use(book, "Pump", "Drip")) == (0.9, 0.8)


def test_a_link_made_later_takes_over_the_results_that_had_trained_the_leak(book):
    press.install(book)
    press.session(book, "Seal", Noise="abnormal")
    book.run("press", PutLink(cause="Seal", test="Noise"))
    assert in_use(book, test="Noise") == 0.01
    assert in_use(book, "Seal", "Noise") == pytest.approx((0.8 * 8 + 1) / 9)


def test_abandoned_sessions_and_withdrawn_repairs_leave_no_trace(book):
    press.install(book)
    before = book.history("press").model.network
    book.step(Close(session=press.session(book, Drip="abnormal"), abandoned=True))
    book.run("press", CorrectRepair(session=press.session(book, "Seal", Drip="normal")))
    after = book.history("press").model.network
    assert (after.priors, after.leaks, after.strengths) == (
        before.priors,
        before.leaks,
        before.strengths,
    )
    assert number_with_cases(book.history("press"), "Seal", "Drip").cases == ()


def test_the_policy_for_priors_alone_leaves_strengths_as_stated(book):
    press.install(book)
    book.run("press", AdoptPolicy(policy="priors-1"))
    press.session(book, "Seal", Drip="normal")
    found = number_with_cases(book.history("press"), "Seal", "Drip")
    assert (found.in_use, found.worth, found.cases) == (0.9, None, ())


def test_something_else_starts_at_a_tenth_and_follows_the_share_of_new_causes(book):
    press.install(book)
    assert something_else(book) == pytest.approx(0.1)
    id = press.session(book)
    book.step(AddCause(session=id, name="Valve"))
    book.step(ConfirmRepair(session=id, causes=("Valve",)))
    assert something_else(book) == pytest.approx((20 * 0.1 + 1) / 21)


def test_the_cases_shown_for_a_number_give_that_number_even_after_a_merge(book, cli):
    press.install(book)
    book.run("press", PutCause(name="Gasket"))
    sessions = [
        press.session(book, "Seal", Drip="abnormal"),
        press.session(book, "Gasket", Drip="normal"),
    ]
    press.session(book, "Pump", Drip="normal")
    book.run("press", Merge(kind="cause", name="Gasket", into="Seal"))
    found = cli.json("replay", "cases", "press", "--cause", "seal", "--test", "drip")
    assert [case["session"] for case in found["cases"]] == sessions
    abnormal = sum(case["level"] for case in found["cases"])
    expected = (found["worth"] * found["stated"] + abnormal) / (found["worth"] + 2)
    assert found["in_use"] == pytest.approx(expected)
    assert sessions[1] in cli("replay", "cases", "press", "--cause", "Seal")
    assert "Name a cause" in cli.refused("replay", "cases", "press")
