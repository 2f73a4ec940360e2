import pytest

from faultbook_replay.sessions.session import load_session
from tests.front_ends.floor import FLOOR
from tests.web import press


@pytest.fixture
def day(book, seat):
    press.build(book)
    return seat(FLOOR, "day shift", "technician")


@pytest.fixture
def night(day, seat):
    return seat(FLOOR, "night shift", "technician")


def test_a_session_is_held_by_whoever_started_it(book, day, night):
    ids = day.start("P-07", "Ram stalls"), night.start("P-08", "Ram stalls")
    holders = [load_session(book.history("press"), id).holder for id in ids]
    assert [book.people.names()[holder] for holder in holders] == ["day shift", "night shift"]
