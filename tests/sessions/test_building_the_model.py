import pytest

from faultbook import Refusal
from faultbook.commands.corrections import CorrectRepair
from faultbook.commands.knowledge import Merge, PutCause, PutTest, Rename, Retire
from faultbook.commands.model_import import ImportModel
from faultbook.commands.repairs import Close, ConfirmRepair
from faultbook.commands.session_edits import AddCause, AddLink, AddTest, Unlink
from faultbook.commands.session_steps import Observe, SelectCause
from faultbook.commands.sessions import StartSession
from faultbook_replay.model.export import model_file
from faultbook_schemas.events import model as changes
from faultbook_schemas.events.session import CauseSelected
from faultbook_schemas.knowledge import Cause, Link
from tests.sessions.conftest import PRESS


def numbers(book):
    return model_file(book.history("press").model)


def priors(book):
    return {cause.name: cause.prior for cause in numbers(book).causes}


def repaired(book, cause):
    session = book.start("press", StartSession(machine="P-01", symptom="Ram stalls")).session
    book.step(ConfirmRepair(session=session, causes=(cause,)))
    return session


@pytest.mark.parametrize("causes", [1, 5, 40])
def test_something_else_starts_at_a_tenth_however_large_the_model(book, causes):
    started = book.start("lathe", StartSession(machine="L-1", symptom="Chatter"))
    assert started.something_else == pytest.approx(1)
    for n in range(causes):
        advice = book.step(AddCause(session=started.session, name=f"Cause {n}"))
    assert advice.something_else == pytest.approx(0.1)
    assert sum(book.history("lathe").model.network.priors.values()) == pytest.approx(0.1)


def test_a_new_cause_is_linked_to_the_symptom_and_selected(when):
    assert when(AddCause, name="Air in the oil") == [
        changes.CauseAdded(cause=Cause(id="c4", name="Air in the oil")),
        changes.Linked(
            link=Link(cause="c4", test="t1", strength=(0.8,), status="guessed"), inferred=True
        ),
        CauseSelected(cause="c4"),
    ]
    assert when(AddCause, name="AIR in the  oil") == [CauseSelected(cause="c4")]


def test_a_new_test_is_linked_to_the_selected_cause_with_its_word_and_number(when):
    when(SelectCause, cause="Low oil")
    _, linked, _ = when(
        AddTest, name="Level", outcomes=("ok", "low", "empty"), strength="sometimes"
    )
    link = Link(cause="c3", test="t4", strength=(0.2, 0.2), word="sometimes")
    assert linked == changes.Linked(link=link, inferred=True)


def test_a_confirmed_repair_links_its_cause_to_the_symptom(when):
    linked, _ = when(ConfirmRepair, causes=("Low oil",))
    assert linked == changes.Linked(
        link=Link(cause="c3", test="t1", strength=(0.8,), status="guessed"), inferred=True
    )


def test_links_come_and_go_by_hand(when, chances):
    before = chances()
    when(AddLink, cause="Low oil", test="Ram stalls")
    assert chances()["Low oil"] > 0.1
    assert when(AddLink, cause="Low oil", test="Ram stalls") == []
    when(Unlink, cause="Low oil", test="Ram stalls")
    assert chances() == before


def test_imported_priors_stand_until_a_repair_moves_them_and_then_keep_their_total(book, when):
    when(AddCause, name="Air in the oil")
    when(Close)
    assert list(priors(book).values())[:3] == [0.02, 0.01, 0.01]
    repaired(book, "Sticking valve")
    after = priors(book)
    assert after["Sticking valve"] > after["Low oil"]
    assert sum(after.values()) == pytest.approx(0.04)


def test_a_withdrawn_repair_is_unlearned_with_the_link_that_it_inferred(book, session, when):
    before = numbers(book)
    when(Observe, test="Oil on the rod", outcome="abnormal")
    when(ConfirmRepair, causes=("Low oil",))
    during = book.history("press").position
    assert numbers(book) != before
    book.run("press", CorrectRepair(session=session, reason="It came back"))
    assert numbers(book) == before
    assert model_file(book.history("press", during).model) != before


def test_a_corrected_repair_teaches_what_the_right_one_would_have(book, clock, session, when):
    when(ConfirmRepair, causes=("Worn seal",))
    ended, right = clock.now, priors(book)
    clock.advance(days=2)
    book.run("press", CorrectRepair(session=session, causes=("Sticking valve",)))
    assert priors(book)["Sticking valve"] > right["Sticking valve"]
    again = book.run("press", CorrectRepair(session=session, causes=("Worn seal",)))
    assert priors(book) == right
    assert again.events[-1].time == ended


def test_a_renamed_cause_keeps_its_repairs_and_answers_to_its_old_name(book, press):
    repaired(book, "Low oil")
    before = priors(book)["Low oil"]
    book.run("press", Rename(kind="cause", name="Low oil", to="Oil level low"))
    assert priors(book)["Oil level low"] == before
    assert book.run("press", ImportModel(model=PRESS)).events == []
    with pytest.raises(Refusal, match="already a cause"):
        book.run("press", Rename(kind="cause", name="Low oil", to="worn seal"))


def test_a_merge_pools_the_priors_repairs_and_links(book, press):
    repaired(book, "Sticking valve")
    before = priors(book)
    book.run("press", Merge(kind="cause", name="Sticking valve", into="Low oil"))
    assert priors(book) == pytest.approx(
        {"Worn seal": before["Worn seal"], "Low oil": before["Low oil"] + before["Sticking valve"]}
    )
    assert {link.test for link in numbers(book).links if link.cause == "Low oil"} == {
        "Ram stalls",
        "Pressure",
    }
    assert book.run("press", ImportModel(model=PRESS)).events == []


def test_a_merge_keeps_one_spelling_of_a_remedy(book, press):
    book.run("press", PutCause(name="Low oil", remedies=("FIT A KIT", "Top up")))
    book.run("press", Merge(kind="cause", name="Low oil", into="Worn seal"))
    remedies = book.history("press").model.causes.require("Worn seal").remedies
    assert [remedy.name for remedy in remedies] == ["Tighten the gland", "Fit a kit", "Top up"]


def test_an_open_session_follows_a_merge_of_tests_and_the_warning_survives(book, when, advice):
    book.run("press", PutTest(name="Wet rod"))
    when(Observe, test="Oil on the rod", outcome="abnormal")
    before = advice().causes
    book.run("press", Merge(kind="test", name="Oil on the rod", into="Wet rod"))
    assert (advice().causes, advice().seen[0].test) == (before, "Wet rod")
    assert book.history("press").model.tests.require("Wet rod").warning == "Hot oil"


def test_a_retired_cause_leaves_the_ranking_and_comes_back_as_it_was(book, when, chances):
    before = numbers(book)
    book.run("press", Retire(kind="cause", name="Worn seal"))
    assert "Worn seal" not in chances()
    with pytest.raises(Refusal, match="is retired"):
        when(ConfirmRepair, causes=("Worn seal",))
    book.run("press", PutCause(name="Worn seal"))
    assert numbers(book) == before


def test_the_symptom_of_an_open_session_cannot_be_retired(book, when):
    retire = Retire(kind="test", name="Ram stalls")
    with pytest.raises(Refusal, match="press-1 is open on the symptom"):
        book.run("press", retire)
    when(Close)
    assert book.run("press", retire).records


def test_a_test_that_was_run_cannot_change_its_number_of_outcomes(book, when):
    when(Observe, test="Oil on the rod", outcome="abnormal")
    with pytest.raises(Refusal, match="past results depend"):
        book.run("press", PutTest(name="Oil on the rod", outcomes=("dry", "damp", "wet")))


def test_a_name_close_to_a_known_one_gets_a_suggestion(cli, session):
    assert "Did you mean 'Worn seal'?" in cli.run("session", "add-cause", session, "Seal, worn")[2]
    assert "Did you mean" not in cli.run("session", "add-cause", session, "Blocked filter")[2]


def test_importing_a_models_own_export_counts_no_repair_twice(book, session, when):
    when(Observe, test="Oil on the rod", outcome="abnormal")
    when(ConfirmRepair, causes=("Worn seal",))
    exported = numbers(book)
    assert book.run("press", ImportModel(model=exported)).events == []
    links = (*exported.links[:-1], exported.links[-1].model_copy(update={"strength": 0.5}))
    edited = book.run("press", ImportModel(model=exported.model_copy(update={"links": links})))
    assert [type(event.data) for event in edited.events[1:-1]] == [changes.Linked]


def test_one_stated_prior_lifts_its_cause_and_not_all_the_others(book):
    for n in range(10):
        book.run("press", PutCause(name=f"Cause {n}"))
    book.run("press", PutCause(name="Cause 0", prior=0.03))
    assert list(priors(book).values()) == pytest.approx([0.03] + [0.01] * 9)
