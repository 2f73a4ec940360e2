from datetime import UTC, datetime, timedelta

from faultbook_engines.reliability.failures import history_of
from faultbook_engines.reliability.figures import counted
from faultbook_engines.reliability.outages import Outage
from faultbook_engines.reliability.patterns import Claim, failure_during, hours_by_cause, repeats
from faultbook_engines.reliability.periods import HOUR, Period


def at(hour):
    return datetime(2026, 3, 2, tzinfo=UTC) + timedelta(hours=hour)


WHOLE = Period(at(0), at(100))
HISTORY = history_of(
    [
        Outage(1, "P1", at(0), at(1), reason="Alarm"),
        Outage(2, "P1", at(0), at(6), reason="Jam"),
        Outage(3, "P1", at(10), at(12), reason="Jam+Leak"),
        Outage(4, "P1", at(60), at(62)),
        Outage(5, "P2", at(7), at(8), planned=True),
    ],
    WHOLE,
)


def claims(failure):
    return [Claim(o, o.reason.split("+") if o.reason else [None]) for o in failure.outages]


def test_causes_share_the_hours_that_they_have_in_common():
    shares = [hours_by_cause(HISTORY, e, claims(e.failure)) for e in counted(HISTORY, WHOLE)]
    assert shares == [{"Alarm": 0.5, "Jam": 5.5}, {"Jam": 1, "Leak": 1}, {None: 2}]


def test_a_repeat_has_a_cause_that_was_repaired_shortly_before_even_before_the_period():
    found = repeats(HISTORY, Period(at(9), at(100)), 60 * HOUR, claims)
    assert [(earlier.id, later.id, cause) for earlier, later, cause in found] == [(1, 3, "Jam")]
    assert not list(repeats(HISTORY, WHOLE, 3 * HOUR, claims))


def test_a_session_belongs_to_the_failure_that_it_overlaps():
    failures = HISTORY.machines[0].failures
    work = [(1, 11), (9, 11), (12, 13), (61, 61), (70, 80)]
    found = [failure_during(failures, Period(at(start), at(end))) for start, end in work]
    assert [failure and failure.id for failure in found] == [1, 3, None, 4, None]
