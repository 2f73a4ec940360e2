from concurrent.futures import ThreadPoolExecutor

import pytest

from faultbook import Faultbook
from faultbook.commands.session_edits import AddCause
from faultbook.commands.sessions import StartSession
from faultbook_schemas.refusal import Clash

START = StartSession(machine="P-07", symptom="Ram stalls")


def test_a_repeated_request_gets_its_first_answer_however_the_model_has_moved(book):
    first = book.start("press", START, "tap-1")
    added = book.step(AddCause(session=first.session, name="Worn seal"), "tap-2")
    book.step(AddCause(session=first.session, name="Low oil"))
    position = book.history("press").position
    assert book.start("press", START, "tap-1") == first
    assert book.step(AddCause(session=first.session, name="Worn seal"), "tap-2") == added
    assert book.history("press").position == position


def test_a_request_id_cannot_be_used_for_something_else(book):
    book.run("press", START, "tap-1")
    with pytest.raises(Clash, match="tap-1"):
        book.run("press", START.model_copy(update={"machine": "P-08"}), "tap-1")


def test_a_request_sent_by_many_at_once_is_done_once(store):
    def send(_):
        with Faultbook(store) as book:
            return book.start("press", START, "tap-1").session

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(send, range(6))) == {"press-1"}


def test_the_command_line_takes_a_request_id(cli):
    words = ["--request-id", "7", "session", "start", "press", "P-07", "--symptom", "Noise"]
    assert cli.json(*words) == cli.json(*words)


def test_the_log_holds_an_opaque_actor_and_never_a_name(cli, book):
    cli("--as", "Night Shift", "machine", "down", "press", "P-07")
    records = list(book.log.table.records("press"))
    assert not any(b"Night" in record.body for record in records)
    event = records[-1].event()
    assert (book.people.names()[event.actor], event.actorrole) == ("Night Shift", "technician")


def test_a_point_in_time_follows_when_events_were_recorded(book, clock):
    first = book.run("press", START)
    clock.advance(hours=2)
    second = book.run("press", START)
    points = ["2026-03-02T05:59", "2026-03-02T06:00", "2026-03-02T08:59+01:00", "2026-03-03"]
    assert [book.history("press", point).position for point in points] == [
        *(0, first.position, first.position, second.position)
    ]
