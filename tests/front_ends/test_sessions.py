"""The rules of sessions and of marking machines, behind every front end."""

from contextlib import contextmanager
from datetime import timedelta

import pytest

from faultbook.commands.breakdowns import MarkDown, MarkUp
from faultbook.commands.knowledge import PutLink, PutTest, Retire
from faultbook_replay.reliability.outages import events_of, outage_at, outages_of
from faultbook_replay.sessions.session import load_session
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.knowledge import Limits, Remedy
from tests.front_ends.drivers import Refused
from tests.front_ends.floor import FLOOR, SESSION
from tests.web import press


@pytest.fixture
def role():
    return "technician"


@pytest.fixture
def day(book, seat, role, clock):
    """In a session on P-07, which has been down for 20 minutes."""
    press.build(book)
    day = seat(FLOOR, "day shift", role)
    day.start("P-07", "Ram stalls", down=True)
    clock.advance(minutes=20)
    return day


@pytest.fixture
def night(day, seat, role):
    return seat(FLOOR, "night shift", role)


@pytest.fixture
def commits(book):
    """Asserts how many commits a block writes, apart from advice and tuning."""

    @contextmanager
    def commits(count):
        before = book.history("press").position
        yield
        events = book.history("press").events(Fact, after=before)
        own = (e for e in events if not type(e.data).__name__.startswith(("Advice", "Policy")))
        assert len({event.request for event in own}) == count

    return commits


def outages(book, machine):
    history = book.history("press")
    events, _ = events_of(history, history.equipment.machines.require(machine).id)
    return [(o.down, o.up, o.planned) for o in outages_of(events, history).outages]


def found(book):
    guidance = book.guide(SESSION)
    return {seen.test: seen.outcome for seen in guidance.seen} | dict.fromkeys(guidance.skipped)


def test_two_starts_on_one_breakdown_meet_in_one_session(book, day, night):
    assert night.start("P-07", "Ram stalls", down=True) == SESSION
    assert book.people.names()[load_session(book.history("press"), SESSION).holder] == "night shift"
    assert night.start("P-07", "Oil leaks") == "press-2"
    assert len(outages(book, "P-07")) == 1


def test_a_start_after_running_again_is_a_new_breakdown(book, clock, day, commits):
    day.look()
    day.mark("up", "P-07")
    clock.advance(minutes=10)
    with commits(1):
        assert day.start("P-07", "Ram stalls", down=True) == "press-2"
    assert outages(book, "P-07")[1] == (clock.now, None, False)
    history = book.history("press")
    assert book.guide("press-2").outage == outage_at(history, "m1", clock.now).id


def test_a_start_never_joins_the_session_of_a_breakdown_that_is_over(book, clock, day):
    book.run("press", MarkUp(machine="P-07"))
    assert day.start("P-07", "Ram stalls") == "press-2"
    for mark in (MarkDown, MarkUp, MarkDown):
        clock.advance(minutes=5)
        book.run("press", mark(machine="P-07"))
    assert day.start("P-07", "Ram stalls") == "press-3"


def test_joining_a_session_on_a_running_machine_still_marks_it_down(book, clock, day, night):
    assert day.start("P-08", "Ram stalls") == night.start("P-08", "Ram stalls", down=True)
    assert outages(book, "P-08") == [(clock.now, None, False)]


def test_an_up_before_its_down_is_refused(clock, day, commits, front_end):
    if front_end == "pages":
        day.look()
    with commits(0), pytest.raises(Refused, match="went down after that time"):
        day.mark("up", "P-07", time=(clock.now - timedelta(hours=1)).isoformat())


def test_a_planned_earlier_stop_after_a_colleagues_mark_is_told_and_kept(book, clock, day, night):
    earlier = clock.now - timedelta(minutes=45)
    day.look()
    night.look()
    day.mark("down", "P-08")
    with pytest.raises(Refused, match="already down as a breakdown, since 07:20"):
        night.mark("down", "P-08", time=earlier.isoformat(), planned=True)
    assert outages(book, "P-08") == [(clock.now, None, False)]
    night.insist()
    clock.advance(minutes=5)
    day.look()
    day.mark("up", "P-08")
    assert outages(book, "P-08") == [(earlier, clock.now, True)]


@pytest.mark.parametrize(("way", "machine"), [("down", "P-08"), ("up", "P-07")])
def test_two_equal_marks_are_logged_once(day, night, commits, way, machine):
    day.look()
    night.look()
    with commits(1):
        day.mark(way, machine)
        night.mark(way, machine)


def test_a_repair_with_a_new_cause_and_running_again_is_one_commit(book, clock, day, commits):
    day.look()
    with commits(1):
        day.repair("Air lock", running=True)
    assert load_session(book.history("press"), SESSION).case.novel
    assert outages(book, "P-07")[0][1] == clock.now


def test_a_repair_stands_when_the_machine_was_marked_as_running_meanwhile(book, clock, day):
    day.look()
    ran = clock.now
    book.run("press", MarkUp(machine="P-07"))
    clock.advance(minutes=10)
    day.repair("Worn seal", running=True)
    assert (book.guide(SESSION).state, outages(book, "P-07")[0][1]) == ("repaired", ran)


def test_a_refused_repair_leaves_nothing_behind(book, clock, day, commits):
    day.look()
    book.run("press", MarkUp(machine="P-07"))
    clock.advance(minutes=1)
    book.run("press", MarkDown(machine="P-07"))
    with commits(0), pytest.raises(Refused, match="gone down again"):
        day.repair("Air lock", running=True)


def test_a_test_with_a_new_cause_is_one_commit_or_none(book, day, commits):
    with commits(0), pytest.raises(Refused, match="has 2 outcomes"):
        day.add_test("Ram stalls", "Clogged filter", low=1, high=9)
    with commits(1):
        day.add_test("Flow", "Clogged filter", low=1, high=9)
    assert book.history("press").model.link("c3", "t4")


@pytest.mark.parametrize("retired", [False, True])
def test_adding_a_known_test_only_fills_what_is_empty(book, day, retired):
    book.run("press", PutTest(name="Pressure", warning="The terminal box is live"))
    book.run("press", PutLink(cause="Weak pump", test="Pressure", strength="always"))
    if retired:
        book.run("press", Retire(kind="test", name="Pressure"))
    details = {"warning": "Wear gloves", "instructions": "At the gauge", "strength": "rarely"}
    day.add_test("pressure", "Weak pump", low=200, minutes=1, **details)
    model = book.history("press").model
    test = model.tests.require("Pressure")
    assert (test.warning, test.limits.low, test.minutes) == ("The terminal box is live", 120, 5)
    assert (test.instructions, model.link("c2", test.id).word) == ("At the gauge", "always")


def test_a_known_remedy_only_gains_what_it_lacks(book, day):
    day.add_cause("Worn seal", remedy="fit a kit", minutes=5, cost=40)
    remedies = book.history("press").model.causes.require("Worn seal").remedies
    assert remedies == (Remedy(name="Fit a kit", minutes=120, cost=40),)


def test_a_strength_that_was_not_seen_is_replaced_only_when_asked(book, day):
    with pytest.raises(Refused, match=r"already linked.*80%"):
        day.link("Worn seal", "Rod", "rarely")
    day.insist()
    assert book.history("press").model.link("c1", "t2").word == "rarely"


@pytest.mark.parametrize("role", ["technician", None])
@pytest.mark.parametrize("second", ["dry", None])
def test_the_second_to_answer_a_test_is_told_and_chooses(book, day, night, second):
    day.look("Rod")
    night.look("Rod")
    day.answer("Rod", "wet")
    with pytest.raises(Refused, match="Rod: wet"):
        night.answer("Rod", second) if second else night.skip("Rod")
    assert found(book) == {"Rod": "wet"}
    night.insist()
    assert found(book) == {"Rod": second}


@pytest.mark.parametrize("front_end", ["terminal", "api"])
def test_a_script_that_gives_no_position_is_told_of_a_colleagues_answer_too(book, day, night):
    day.answer("Rod", "dry")
    day.answer("Rod", "wet")
    with pytest.raises(Refused, match="Rod: wet"):
        night.answer("Rod", "dry")
    with pytest.raises(Refused, match="Rod: wet"):
        night.step("undo", {})
    night.start("P-07", "Ram stalls")
    night.answer("Rod", "dry")
    assert found(book) == {"Rod": "dry"}


@pytest.mark.parametrize("outcome", ["wet", None])
def test_equal_answers_are_logged_once(day, night, commits, outcome):
    day.look("Rod")
    night.look("Rod")
    with commits(1):
        for person in (day, night):
            person.answer("Rod", outcome) if outcome else person.skip("Rod")


def test_taking_back_a_result_spares_a_colleagues_later_one(book, day, night):
    day.look("Rod")
    night.look("Rod")
    day.answer("Rod", "wet")
    day.look()
    with pytest.raises(Refused):
        night.answer("Rod", "dry")
    night.insist()
    with pytest.raises(Refused, match="Rod: dry"):
        day.take_back("Rod")


def test_an_open_session_follows_a_corrected_limit(book, day):
    day.look("Pressure")
    day.answer("Pressure", "100")
    assert book.guide(SESSION).causes[0].name == "Weak pump"
    book.run("press", PutTest(name="Pressure", limits=Limits(low=90, unit="bar")))
    assert (found(book), book.guide(SESSION).causes[0].name) == (
        {"Pressure": "normal"},
        "Worn seal",
    )
    day.repair("Worn seal")
    assert load_session(book.history("press"), SESSION).case.results == {"t3": 0}


def test_a_cause_that_was_ruled_out_by_mistake_is_brought_back(book, day):
    day.look("Rod")
    day.rule_out("Worn seal")
    day.answer("Rod", "wet")
    day.bring_back("Worn seal")
    leader = book.guide(SESSION).causes[0]
    assert (leader.name, leader.ruled_out, found(book)) == ("Worn seal", False, {"Rod": "wet"})
    day.rule_out("Worn seal")
    day.add_cause("Worn seal", remedy="Tape it", minutes=5, cost=1)
    assert not any(cause.ruled_out for cause in book.guide(SESSION).causes)


def test_a_session_that_a_colleague_has_ended_takes_a_note(book, day, night):
    night.look()
    night.repair("Worn seal")
    day.note("The rod is scored too")
    assert [note.text for note in book.guide(SESSION).notes] == ["The rod is scored too"]


@pytest.mark.parametrize("who", ["its author", "a colleague", "its author, after an expert"])
def test_a_mistyped_limit_is_corrected_only_by_its_author(book, day, night, who):
    day.add_test("Flow", "Weak pump", low="1200")
    day.look("Flow")
    day.answer("Flow", "135")
    if "expert" in who:
        book.run("press", PutTest(name="Flow", limits=Limits(low=140)))
    (night if "colleague" in who else day).correct_limits("Flow", "Weak pump", "120")
    expected = {"its author": (120, "normal"), "a colleague": (1200, "low")}.get(who, (140, "low"))
    [seen] = book.guide(SESSION).seen
    assert (book.history("press").model.tests.require("Flow").limits.low, seen.outcome) == expected
