from datetime import timedelta

import pytest

from faultbook import Refusal
from faultbook.commands.breakdowns import MarkDown, MarkUp
from faultbook.commands.repairs import Close, ConfirmRepair
from faultbook.commands.sessions import StartSession
from faultbook.publishing import publish
from faultbook_replay.reliability.outages import outage_at
from faultbook_schemas.inbound import Inbound

START = StartSession(machine="p-07", symptom="Ram stalls")


def ticketed_down(book, time):
    data = {"equipment_type": "Press", "machine": "P-07", "outage": 4711}
    event = {"specversion": "1.0", "id": "1", "source": "mes", "time": time, "data": data}
    publish(book, [Inbound.model_validate(event | {"type": "faultbook.machine.down.v1"})])


def test_a_session_joins_the_open_outage_and_no_earlier_one(book, clock):
    for _ in range(50):
        book.run("press", MarkDown(machine="P-07"))
        clock.advance(hours=1)
        book.run("press", MarkUp(machine="P-07"))
        clock.advance(hours=1)
    started = book.start("press", START)
    assert started.outage is None
    book.step(Close(session=started.session))
    down = book.run("press", MarkDown(machine="P-07", time=clock.now - timedelta(minutes=20)))
    assert book.start("press", START).outage == down.position


def test_a_repair_carries_the_ticket_even_if_the_down_arrived_late(book, clock, session, when):
    ticketed_down(book, clock.now - timedelta(minutes=5))
    [confirmed] = when(ConfirmRepair, causes=("Worn seal",))
    assert (confirmed.machine, confirmed.ticket) == ("P-07", "4711")


def test_marking_a_machine_up_closes_its_ticket(book, clock):
    ticketed_down(book, clock.now - timedelta(hours=1))
    assert outage_at(book.history("press"), "m1", clock.now).ticket == "4711"
    book.run("press", MarkUp(machine="P-07"))
    assert outage_at(book.history("press"), "m1", clock.now) is None


def test_a_mark_in_the_future_is_refused(book, clock):
    with pytest.raises(Refusal, match="future"):
        book.run("press", MarkDown(machine="P-07", time=clock.now + timedelta(hours=1)))
