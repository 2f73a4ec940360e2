"""What a technician may put right, behind every front end. The press is an hour ahead of UTC."""

from datetime import UTC, datetime

import pytest

from faultbook.commands.breakdowns import MarkDown, MarkUp
from faultbook.commands.outages import CorrectOutage
from faultbook.people.directory import Actor
from faultbook.publishing import publish
from faultbook_replay.reliability.outages import outage_by_name
from faultbook_schemas.inbound import Inbound
from tests.front_ends.drivers import Refused
from tests.front_ends.floor import FLOOR
from tests.front_ends.test_sessions import outages
from tests.web import press


def at(hour, minute=0, second=0):
    return datetime(2026, 3, 2, hour - 1, minute, second, tzinfo=UTC)


@pytest.fixture
def day(book, seat):
    press.build(book)
    day = seat(FLOOR, "day shift", "technician")
    day.start("P-07", "Ram stalls")
    return day


@pytest.fixture
def stop(day, book, clock):
    """A colleague's mark on P-08 at 07:00:30, which `day` looks at 20 minutes later."""
    clock.advance(seconds=30)
    id = book.run("press", MarkDown(machine="P-08")).position
    clock.advance(minutes=20)
    day.look()
    return id


def test_a_mark_is_taken_back_and_the_next_stop_is_one_of_its_own(day, stop, book, clock):
    day.take_back_mark("P-08", stop)
    assert outages(book, "P-08") == []
    day.look()
    day.mark("down", "P-08")
    assert outages(book, "P-08") == [(clock.now, None, False)]


def test_a_stop_is_made_planned_then_moved_and_still_ends_with_its_up(day, stop, book, clock):
    day.correct_mark("P-08", stop, planned=True)
    assert outages(book, "P-08") == [(at(7, 0, 30), None, True)]
    for start, time in (("07:10", at(7, 10)), ("06:15", at(6, 15))):
        day.look()
        day.correct_mark("P-08", stop, down=f"2026-03-02T{start}")
        assert outages(book, "P-08") == [(time, None, True)]
    day.look()
    day.mark("up", "P-08")
    assert outages(book, "P-08") == [(at(6, 15), clock.now, True)]


def test_a_stop_that_is_over_can_be_put_right_for_a_day(day, stop, book, clock, seat):
    book.run("press", MarkUp(machine="P-08"))
    clock.advance(hours=8)
    day.look()
    day.correct_mark("P-08", stop, up="2026-03-02T07:05")
    assert outages(book, "P-08") == [(at(7, 0, 30), at(7, 5), False)]
    clock.advance(hours=25)
    (night := seat(FLOOR, "night shift", "technician")).look()
    with pytest.raises(Refused, match="an expert can correct it"):
        night.take_back_mark("P-08", stop)


def test_a_mark_that_a_colleague_has_changed_since_is_not_taken_back(day, stop, book):
    book.run("press", MarkUp(machine="P-08"))
    with pytest.raises(Refused, match="changed since you looked"):
        day.take_back_mark("P-08", stop)


@pytest.mark.parametrize("source", ["feed", "expert"])
def test_the_word_of_a_feed_or_an_expert_is_left_to_an_expert(day, stop, book, clock, source):
    if source == "feed":
        publish(book, [Inbound.model_validate(press.down(clock.now, machine="P-08"))])
    else:
        expert = book.acting_as(Actor(book.people.enrol("lead").id, "expert"))
        expert.run("press", CorrectOutage(outage=stop, planned=True))
    day.look()
    with pytest.raises(Refused, match="an expert can correct it"):
        day.take_back_mark("P-08", stop)
    assert outage_by_name(book.history("press"), "P-08")


def test_a_forgotten_stop_is_entered_while_the_machine_is_down_again(day, stop, book):
    day.add_stop("P-08", "2026-03-02T02:10", "2026-03-02T02:45", planned=True, symptom="Die change")
    assert outages(book, "P-08") == [(at(2, 10), at(2, 45), True), (at(7, 0, 30), None, False)]
    day.look()
    with pytest.raises(Refused, match="already on record as down from 02:10"):
        day.correct_mark("P-08", stop, down="2026-03-02T02:30")


@pytest.mark.parametrize(
    ("down", "up", "words"),
    [
        ("2026-03-02T06:30", "2026-03-02T07:10", "from 07:00 on 2026-03-02 until now"),
        ("2026-03-02T03:00", "2026-03-02T02:00", "must run again after it stopped"),
        ("2025-03-02T02:00", "2026-03-02T03:00", "over 30 days ago"),
        ("2026-03-02T02:00", "2026-03-03T03:00", "in the future"),
    ],
)
def test_a_slip_in_a_forgotten_stop_is_refused(day, stop, book, down, up, words):
    with pytest.raises(Refused, match=words):
        day.add_stop("P-08", down, up)
    assert len(outages(book, "P-08")) == 1
