import random
from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from faultbook_engines.reliability.outages import Mark, Outage, ongoing, pair

START = datetime(2026, 3, 2, tzinfo=UTC)
HOURS = [*range(7), 200, 201, 500]


def at(hour):
    return None if hour is None else START + timedelta(hours=hour)


def marks(*written):
    """Each is "down 3" or "up 5 TICKET", in the order of arrival."""
    words = (text.split() for text in written)
    return [
        Mark("P1", at(int(hour)), kind == "down", position, *ticket)
        for position, (kind, hour, *ticket) in enumerate(words, 1)
    ]


def spans(pairing):
    return [(outage.down, outage.up) for outage in pairing.outages]


def test_a_down_while_down_continues_the_outage_and_marks_it():
    pairing = pair(marks("down 1", "down 2", "up 3"))
    assert spans(pairing) == [(at(1), at(3))]
    assert pairing.outages[0].possibly_missing_up
    assert [mark.time for mark in pairing.repeated_downs] == [at(2)]


def test_a_down_continues_the_outage_however_long_after_the_last():
    assert spans(pair(marks("down 1", "down 240", "up 241"))) == [(at(1), at(241))]


def test_a_machine_that_is_marked_down_again_is_down_whatever_ticket_came_between():
    outages = pair(marks("down 1", "down 50 A", "up 51 A", "down 200")).outages
    assert ongoing(outages, at(201)) == outages[0]


def test_an_up_while_up_changes_nothing_and_is_counted():
    pairing = pair(marks("up 0", "down 1", "up 3", "up 4"))
    assert spans(pairing) == [(at(1), at(3))]
    assert [mark.time for mark in pairing.stray_ups] == [at(0), at(4)]


def test_at_one_instant_an_up_first_closes_an_open_outage():
    pairing = pair(marks("down 1", "down 2", "up 2", "up 3"))
    assert spans(pairing) == [(at(1), at(2)), (at(2), at(3))]


def test_at_one_instant_the_down_comes_first_when_the_machine_was_up():
    assert spans(pair(marks("up 2", "down 2"))) == [(at(2), at(2))]


def test_an_up_closes_only_the_outage_with_its_ticket():
    pairing = pair(marks("down 1 A", "down 2 B", "up 3 B", "up 4 C"))
    assert spans(pairing) == [(at(1), None), (at(2), at(3))]
    assert [mark.ticket for mark in pairing.stray_ups] == ["C"]


def test_an_up_without_a_ticket_closes_a_ticket_that_has_no_up_of_its_own():
    assert spans(pair(marks("down 1 A", "up 3"))) == [(at(1), at(3))]
    assert spans(pair(marks("down 1 A", "up 3", "up 5 A"))) == [(at(1), at(5))]


def test_an_up_without_a_ticket_leaves_a_ticket_that_was_never_closed():
    assert spans(pair(marks("down 1 A", "down 2 B", "up 3 B", "up 90")))[0] == (at(1), None)


def test_a_tickets_up_closes_a_down_that_somebody_also_marked_by_hand():
    both = [(at(6), at(8)), (at(7), at(8))]
    assert spans(pair(marks("down 6 A", "down 7", "up 8 A"))) == both
    assert spans(pair(marks("down 6", "down 7 A", "up 8 A"))) == both
    assert spans(pair(marks("down 6 A", "down 7", "up 8 A", "down 50", "up 51")))[:2] == both


def test_a_down_by_hand_keeps_its_own_up_and_ignores_a_much_later_ticket():
    assert spans(pair(marks("down 6 A", "down 7", "up 8 A", "up 9")))[1] == (at(7), at(9))
    assert spans(pair(marks("down 1", "down 50 A", "up 51 A")))[0] == (at(1), None)


def test_a_failure_during_a_planned_stop_takes_over_from_it():
    stop, again = (Mark("P1", at(hour), True, hour, planned=True) for hour in (6, 8))
    pairing = pair([stop, again, *marks("down 7", "down 9", "up 12")])
    assert [(o.down, o.up, o.planned) for o in pairing.outages] == [
        (at(6), at(7), True),
        (at(7), at(12), False),
    ]


def test_a_later_recorded_down_corrects_its_ticket_and_opens_nothing():
    first = Mark("P1", at(1), True, 1, "A", symptom="Jam")
    correction = Mark("P1", at(9), True, 3, "A", planned=True)
    pairing = pair([correction, Mark("P1", at(2), False, 2, "A"), first])
    assert pairing.outages == [Outage(1, "P1", at(1), at(2), True, "Jam", "A")]


def test_a_reopened_ticket_is_two_outages():
    pairing = pair(marks("down 1 A", "up 2 A", "down 5 A", "up 6 A"))
    assert spans(pairing) == [(at(1), at(2)), (at(5), at(6))]


@given(
    st.lists(
        st.tuples(st.sampled_from(["down", "up"]), st.sampled_from(HOURS), st.sampled_from(" AB"))
    ),
    st.integers(),
)
def test_neither_order_nor_repeats_change_the_outages(sent, seed):
    written = [f"{kind} {hour} {ticket}" for kind, hour, ticket in sent]
    again = written + written[::2]
    random.Random(seed).shuffle(again)

    def found(texts):
        return {
            (o.down, o.up, o.ticket, o.possibly_missing_up) for o in pair(marks(*texts)).outages
        }

    assert found(again) == found(written)


def test_the_ongoing_outage_is_a_failure_before_a_planned_stop():
    failure, stop = Outage(1, "P1", at(1), at(5)), Outage(2, "P1", at(2), at(8), planned=True)
    found = [ongoing([failure, stop], at(hour)) for hour in (0, 1, 3, 5, 8)]
    assert found == [None, failure, failure, stop, None]


def test_an_outage_that_was_never_closed_is_not_ongoing():
    forgotten = Outage(1, "P1", at(1), None)
    assert ongoing([forgotten], at(9)) == forgotten
    assert ongoing([forgotten, Outage(2, "P1", at(3), at(4))], at(9)) is None
