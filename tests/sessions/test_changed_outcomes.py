"""A test's outcomes may be renamed or moved, and no past result then turns into its opposite."""

import pytest

from faultbook import Refusal
from faultbook.commands.knowledge import Merge, PutLink, PutTest, Retire
from faultbook.commands.repairs import ConfirmRepair
from faultbook.commands.restoring import Rollback
from faultbook.commands.session_steps import Observe
from faultbook_schemas.knowledge import Limits


@pytest.fixture
def put(book, session):
    def put(*outcomes, name="Rod", **details):
        book.run("press", PutTest(name=name, outcomes=outcomes or None, **details))

    return put


@pytest.mark.parametrize(
    ("edits", "seen", "level"),
    [
        ([("wet", "dry")], "wet", 0),
        ([("clean", "oily")], "oily", 1),
        ([("wet", "dry"), ("oily", "dry")], "oily", 0),
        ([("dry", "oily"), ("oily", "dry"), ("slick", "dry")], "slick", 0),
    ],
)
def test_a_repair_teaches_what_was_seen(book, session, when, put, edits, seen, level):
    put("dry", "wet")
    when(Observe, test="Rod", outcome="wet")
    for outcomes in edits:
        put(*outcomes)
    assert [result.outcome for result in book.guide(session).seen] == [seen]
    [confirmed] = when(ConfirmRepair, causes=("Worn seal",))
    assert list(confirmed.case.results.values()) == [level]


def test_outcomes_that_repairs_have_taught_keep_their_places(book, when, put):
    put("dry", "wet")
    put("wet", "dry", name="Shaft")
    when(Observe, test="Rod", outcome="wet")
    when(ConfirmRepair, causes=("Worn seal",))
    with pytest.raises(Refusal, match="taught 'Rod' with its outcomes as dry, wet"):
        put("wet", "dry")
    with pytest.raises(Refusal, match="taught 'Rod'"):
        book.run("press", Merge(kind="test", name="Rod", into="Shaft"))
    put("dry", "oily")
    old = book.history("press").model.tests.require("Rod").id
    book.run("press", Retire(kind="test", name="Rod"))
    put("oily", "dry")
    assert book.history("press").model.tests.require("Rod").id != old


def test_a_rollback_does_not_turn_what_repairs_have_taught(book, when, put):
    put("wet", "dry")
    point = book.history("press").position
    put("dry", "wet")
    when(Observe, test="Rod", outcome="wet")
    when(ConfirmRepair, causes=("Worn seal",))
    with pytest.raises(Refusal, match="taught 'Rod'"):
        book.run("press", Rollback(point=point))


def test_outcomes_are_not_renamed_and_moved_at_once(put):
    put("dry", "wet")
    with pytest.raises(Refusal, match="renamed and moved"):
        put("wet", "damp")


def test_low_does_not_become_high_with_the_limit(book, session, when, put):
    put(limits=Limits(low=5))
    when(Observe, test="Rod", outcome="low")
    put(limits=Limits(high=5))
    assert [result.outcome for result in book.guide(session).seen] == ["normal"]


def test_chances_move_with_their_outcomes(book, put):
    put("right", "slow", "fast", leak=(0.02, 0.01))
    book.run("press", PutLink(cause="Worn seal", test="Rod", strength=(0.7, 0.1)))
    put("right", "fast", "slow")
    model = book.history("press").model
    test = model.tests.require("Rod")
    assert (test.leak, model.link("c1", test.id).strength) == ((0.01, 0.02), (0.1, 0.7))
