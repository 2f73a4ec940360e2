import pytest

from faultbook import Refusal
from faultbook.commands.model_import import ImportModel
from faultbook.commands.repairs import Close, ConfirmRepair, FailRepair, RuleOut
from faultbook.commands.session_steps import (
    LeaveNote,
    Observe,
    Resume,
    Retract,
    SelectTest,
    Skip,
    Undo,
)
from faultbook.commands.sessions import StartSession
from faultbook_replay.sessions.session import load_session
from faultbook_schemas.events import session as facts
from faultbook_schemas.model_file import ModelFile


def test_a_result_moves_the_causes_as_bayes_rule_says(when, chances):
    when(Observe, test=" OIL on the rod ", outcome="Abnormal")

    def weight(seal, valve):
        prior = (0.02 if seal else 0.98) * (0.01 if valve else 0.99)
        return prior * (1 - 0.999 * 0.2 ** (seal + valve)) * (1 - 0.99 * 0.1**seal)

    with_seal = weight(1, 0) + weight(1, 1)
    assert chances()["Worn seal"] == pytest.approx(
        with_seal / (with_seal + weight(0, 0) + weight(0, 1))
    )


@pytest.mark.parametrize(
    ("typed", "outcome", "reading"),
    [
        ("120", "normal", 120),
        ("119,5", "low", 119.5),
        ("161 bar", "high", 161),
        ("LOW", "low", None),
    ],
)
def test_a_reading_is_mapped_by_the_tests_limits(when, typed, outcome, reading):
    [observed] = when(Observe, test="Pressure", outcome=typed)
    assert (observed.result.outcome, observed.result.reading) == (outcome, reading)


@pytest.mark.parametrize(
    ("test", "outcome", "cause"),
    [
        ("Pressure", "abnormal", "give normal, low, high or a reading"),
        ("Pressure", "nan", "no outcome"),
        ("Pressure", "1,200", "two ways"),
        ("Presure", "low", "did you mean 'Pressure'"),
        ("Ram stalls", "normal", "symptom"),
    ],
)
def test_a_result_that_does_not_fit_is_refused_with_the_cause(book, when, test, outcome, cause):
    before = book.history("press").position
    with pytest.raises(Refusal, match=cause):
        when(Observe, test=test, outcome=outcome)
    assert book.history("press").position == before


def test_a_retracted_result_no_longer_counts(when, chances):
    before = chances()
    when(Observe, test="Pressure", outcome=170)
    assert chances() != before
    when(Retract, test="Pressure")
    assert chances() == before
    with pytest.raises(Refusal, match="no result"):
        when(Retract, test="Pressure")


def test_undo_walks_back_one_step_at_a_time(when, advice):
    when(Observe, test="Pressure", outcome=170)
    when(Observe, test="Pressure", outcome=130)
    when(FailRepair, cause="Sticking valve")
    when(Undo)
    assert not any(cause.ruled_out for cause in advice().causes)
    when(Undo)
    assert [seen.outcome for seen in advice().seen] == ["high"]
    when(Undo)
    assert not advice().can_undo
    with pytest.raises(Refusal, match="nothing to undo"):
        when(Undo)


def test_a_test_that_cannot_be_run_leaves_the_advice_until_that_is_retracted(when, advice):
    first = advice().next_test.name
    when(Skip, test=first, reason="No gauge")
    assert first not in [advice().next_test.name, *(test.name for test in advice().tests)]
    when(Retract, test=first)
    assert advice().next_test.name == first


def test_a_selected_test_comes_up_with_its_warning(when, advice):
    when(SelectTest, test="Oil on the rod")
    assert (advice().next_test.chosen, advice().next_test.warning) == (True, "Hot oil")


def test_a_cause_is_ruled_out_only_after_its_last_remedy(when):
    assert when(FailRepair, cause="Worn seal") == [
        facts.RepairFailed(cause="c1", remedy="Tighten the gland")
    ]
    assert when(FailRepair, cause="Worn seal") == [
        facts.RepairFailed(cause="c1", remedy="Fit a kit"),
        facts.CauseRuledOut(cause="c1", inferred=True),
    ]


def test_a_ruled_out_cause_explains_earlier_findings_but_not_later_ones(when, chances):
    when(Observe, test="Oil on the rod", outcome="abnormal")
    when(RuleOut, cause="Worn seal")
    assert chances()["Worn seal"] == pytest.approx(0.02 * 0.901 / (0.02 * 0.901 + 0.98 * 0.01))
    when(Observe, test="Oil on the rod", outcome="abnormal")
    assert chances()["Worn seal"] == pytest.approx(0.02)


def test_with_every_linked_cause_ruled_out_it_is_something_else(when, advice):
    when(RuleOut, cause="Worn seal")
    when(RuleOut, cause="Sticking valve")
    assert advice().something_else == pytest.approx(1)


def test_two_faults_can_be_confirmed_though_one_repair_alone_failed(when, advice):
    when(Observe, test="Pressure", outcome=170)
    when(FailRepair, cause="Sticking valve")
    when(Observe, test="Oil on the rod", outcome="abnormal")
    [confirmed] = when(ConfirmRepair, causes=("Sticking valve", "Worn seal"))
    assert confirmed.case.results == {"t3": 2}
    assert advice().confirmed == ("Sticking valve", "Worn seal")


def test_a_session_that_has_ended_takes_no_more_steps(when, advice):
    when(Close)
    assert advice().state == "no fault found"
    with pytest.raises(Refusal, match="has ended"):
        when(Close, abandoned=True)


def test_the_next_shift_takes_over_with_the_findings_and_notes(book, session, when):
    when(Observe, test="Pressure", outcome=100)
    when(LeaveNote, text="Kit is on order")
    nights = book.people.enrol("night shift")
    resumed = book.acting_as(nights).step(Resume(session=session))
    assert (resumed.seen[0].outcome, resumed.notes[0].text) == ("low", "Kit is on order")
    assert load_session(book.history("press"), session).holder == nights.id


def test_advice_is_recorded_when_it_changes(book, session):
    book.step(LeaveNote(session=session, text="Nothing new"))
    shown = book.step(Observe(session=session, test="Pressure", outcome=170))
    first, second = (event.data for event in book.history("press").events(facts.AdviceShown))
    assert first.as_of < second.as_of == shown.position
    assert list(second.causes.values()) == [cause.probability for cause in shown.causes]


def test_an_impossible_result_is_kept_and_its_conflict_is_named(book):
    rigid = {
        "causes": [{"name": "Fuse", "prior": 0.1}],
        "tests": [{"name": "Dead", "leak": 0}, {"name": "Lamp off", "leak": 0}],
        "links": [{"cause": "Fuse", "test": test, "strength": 1} for test in ("Dead", "Lamp off")],
    }
    book.run("oven", ImportModel(model=ModelFile.model_validate(rigid)))
    session = book.start("oven", StartSession(machine="O-1", symptom="Dead")).session
    stuck = book.step(Observe(session=session, test="Lamp off", outcome="normal"))
    assert "'Dead'" in stuck.conflict and "'Lamp off'" in stuck.conflict
    assert book.step(Undo(session=session)).conflict is None
