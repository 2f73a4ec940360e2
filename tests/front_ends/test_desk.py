"""Two experts at the desk, each with a form that may have been open for a while."""

import pytest

from faultbook.commands.breakdowns import MarkDown, MarkUp
from faultbook.commands.knowledge import AdoptPolicy, Merge, PutCause, PutLink, RemoveLink
from faultbook.commands.refinement import AcceptProposal, RecordProposal
from faultbook.commands.repairs import Close, ConfirmRepair
from faultbook.commands.restoring import Revert, Rollback
from faultbook.commands.session_steps import Observe
from faultbook.commands.sessions import StartSession
from faultbook_replay.audit.transcript import transcript
from faultbook_replay.reliability.breakdowns import Breakdowns
from faultbook_replay.sessions.session import load_session
from tests.front_ends.desk import DESK
from tests.front_ends.drivers import Refused
from tests.web import press

HOURS = "Mon-Fri 06:00-22:00"


@pytest.fixture
def first(book, seat):
    press.build(book)
    return seat(DESK, "first expert", "expert")


@pytest.fixture
def second(first, seat):
    return seat(DESK, "second expert", "expert")


@pytest.fixture
def outage(first, book, clock):
    """P-07 was down from 07:00 to 08:00, plant time."""
    id = book.run("press", MarkDown(machine="P-07")).position
    clock.advance(hours=1)
    book.run("press", MarkUp(machine="P-07"))
    clock.advance(hours=1)
    return id


def model(book):
    return book.history("press").model


def repaired(book, *causes, rod="wet", remedy=None):
    session = book.start("press", StartSession(machine="P-08", symptom="Ram stalls")).session
    book.step(Observe(session=session, test="Rod", outcome=rod))
    book.step(ConfirmRepair(session=session, causes=causes, remedy=remedy))
    return session


def fixes(book, session):
    return [(f.name, f.remedy) for f in load_session(book.history("press"), session).case.fixes]


def refused_as_stale(book, what, send, *values, **fields):
    position = book.history("press").position
    with pytest.raises(Refused, match=f"{what}.* changed since you looked"):
        send(*values, **fields)
    assert book.history("press").position == position


def test_two_settings_both_stand_and_one_is_not_replaced_unseen(book, first, second):
    other, same = second.settings(), second.settings()
    assert first.settings()(hours=HOURS)
    assert other(hour_cost=900)
    refused_as_stale(book, "working hours", same, hours="Sat 06:00-12:00")
    assert not same(hours=HOURS)
    settings = book.history("press").equipment.settings
    assert (list(map(str, settings.working_hours)), settings.hour_cost) == ([HOURS], 900)


def test_two_fields_of_a_test_both_stand_and_one_is_not_replaced_unseen(book, first, second):
    send = second.test("Pressure")
    assert first.test("Pressure")(warning="Lock out first")
    assert send(minutes=7)
    refused_as_stale(book, "test 'Pressure'", send, warning="Wear gloves")
    test = model(book).tests.require("Pressure")
    assert (test.warning, test.minutes, test.limits.low) == ("Lock out first", 7, 120)


def test_remedies_and_links_are_not_replaced_unseen(book, first, second):
    remedy, link = second.remedy("Worn seal"), second.link("Worn seal", "Rod")
    assert first.remedy("Worn seal")("Bind it") and first.link("Worn seal", "Rod")("always")
    refused_as_stale(book, "cause 'Worn seal'", remedy, "Glue it")
    refused_as_stale(book, "link 'Worn seal' → 'Rod'", link, "rarely")


def test_a_form_of_a_merged_cause_does_not_replace_the_kept_ones_remedies(book, first):
    book.run("press", PutCause(name="Leak"))
    send = first.remedy("Leak")
    book.run("press", Merge(kind="cause", name="Leak", into="Worn seal"))
    refused_as_stale(book, "cause 'Worn seal'", send, "Glue it")


def test_planned_outlasts_a_correction_of_the_time(book, first, second, outage):
    send, void = second.outage(outage), second.void(outage)
    assert first.outage(outage)(planned=True)
    refused_as_stale(book, "planned", void)
    assert send(up="2026-03-02T07:30")
    [found] = Breakdowns(book.history("press")).log.outages
    assert (found.planned, (found.up - found.down).seconds) == (True, 30 * 60)
    refused_as_stale(book, "up time", send, up="2026-03-02T07:45")


def test_a_void_is_undone_only_by_somebody_who_saw_it(book, first, second, outage):
    send, void = second.outage(outage), second.void(outage)
    assert first.void(outage)()
    refused_as_stale(book, "void", send, up="2026-03-02T07:30")
    assert not void()
    assert second.outage(outage)()
    assert len(Breakdowns(book.history("press")).log.outages) == 1
    assert not first.outage(outage)()


def test_a_correction_of_a_repair_is_not_replaced_unseen(book, first, second):
    book.run("press", PutCause(name="Air lock"))
    send = second.correction(session := repaired(book, "Worn seal"))
    assert first.correction(session)("Weak pump")
    refused_as_stale(book, "repair of session press-1", send, "Air lock")
    assert not send("Weak pump")
    assert fixes(book, session) == [("Weak pump", None)]


def test_correcting_one_of_two_causes_keeps_the_other_with_its_remedy(book, first):
    book.run("press", PutCause(name="Air lock"))
    session = repaired(book, "Worn seal", "Weak pump", remedy="Fit a kit")
    assert first.correction(session)("Air lock", keep=["Worn seal"])
    assert fixes(book, session) == [("Worn seal", "Fit a kit"), ("Air lock", None)]


def test_a_reason_is_kept_where_there_was_no_repair_to_withdraw(book, first):
    session = book.start("press", StartSession(machine="P-08", symptom="Ram stalls")).session
    book.step(Close(session=session))
    assert first.correction(session)("Weak pump", reason="Found on the bench")
    assert "(Found on the bench)" in transcript(book.history("press"), session).lines[-1].words


def test_a_rollback_takes_only_what_was_seen_and_says_when_it_took_nothing(book, first, second):
    point = book.history("press").position
    book.run("press", PutCause(name="Air lock"))
    stale = first.rollback(point)
    book.run("press", PutCause(name="Loose hose"))
    refused_as_stale(book, "cause 'Loose hose'", stale)
    mine, theirs = first.rollback(point), second.rollback(point)
    assert (mine(), theirs()) == (True, False)
    assert [cause.name for cause in model(book).causes] == ["Worn seal", "Weak pump"]


def test_the_second_to_revert_a_change_is_told_that_nothing_was_changed(book, first, second):
    position = book.run("press", PutCause(name="Air lock")).position
    mine, theirs = first.revert(position), second.revert(position)
    assert (mine(), theirs()) == (True, False)


@pytest.mark.parametrize("verb", ["revert", "rollback"])
def test_the_removal_of_a_learned_link_and_its_lifting_are_shown(book, first, front_end, verb):
    for _ in range(2):
        repaired(book, "Weak pump")
    assert model(book).is_learned("c2", "t2")
    removal = book.run("press", RemoveLink(cause="Weak pump", test="Rod")).position
    assert "Removed the link 'Weak pump' → 'Rod'" in first.diff(removal - 1).replace("\\", "")
    position, lifted = removal - (verb == "rollback"), "Brought back the link 'Weak pump' → 'Rod'"
    if front_end != "api":
        assert lifted in first.preview(verb, position)
    assert getattr(first, verb)(position)()
    assert model(book).is_learned("c2", "t2")
    assert lifted in first.diff(removal).replace("\\", "")


def test_a_refused_revert_names_the_repair_first_and_then_every_later_change(book, first):
    added = book.run("press", PutCause(name="Air lock")).position
    for test in ("Rod", "Pressure"):
        book.run("press", PutLink(cause="Air lock", test=test))
    book.run("press", PutCause(name="Air lock", prior=0.1))
    repaired(book, "Air lock")
    with pytest.raises(Refused) as refusal:
        first.revert(added)()
    named = [
        "A confirmed repair depends on the cause 'Air lock'",
        "the link 'Air lock' → 'Ram stalls' was added",
        f"the cause 'Air lock' was changed again at position {added + 3}",
        f"the link 'Air lock' → 'Pressure' was added at position {added + 2}",
        f"the link 'Air lock' → 'Rod' was added at position {added + 1}",
    ]
    places = [str(refusal.value).index(words) for words in named]
    assert places == sorted(places)


def test_a_comparison_that_starts_after_its_end_is_refused(book, first, clock):
    clock.advance(hours=2)
    book.run("press", PutCause(name="Air lock"))
    clock.advance(hours=2)
    early, late = "2026-03-02T08:00", "2026-03-02T10:00"
    assert "Air lock" in first.diff(early, at=late)
    with pytest.raises(Refused, match=f"starts at {late}, after its end at 2026-03-02 08:00"):
        first.diff(late, at=early)


def test_a_refinement_shows_as_accepted_only_while_it_stands(book, first):
    book.run("press", AdoptPolicy(policy="cases-1"))  # The default would learn it by itself.
    book.run("press", PutCause(name="Weak pump", prior=0.02))
    for _ in range(3):
        repaired(book, "Weak pump")
    number = book.run("press", RecordProposal.optimised(book.history("press"))).position
    accepted = book.run("press", AcceptProposal(proposal=number)).position
    for command, state in [
        (Revert(position=accepted), "reverted"),
        (Revert(position=accepted + 1), "accepted"),
        (Rollback(point=number), "reverted"),
        (Rollback(point=accepted), "accepted"),
    ]:
        book.run("press", command)
        assert first.proposal(number) == state
