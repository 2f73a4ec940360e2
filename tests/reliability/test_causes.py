"""The Pareto, from the log to the list, SQL and the report."""

import pytest

from faultbook.commands.repairs import ConfirmRepair
from faultbook.commands.session_edits import AddCause
from faultbook.commands.sessions import StartSession
from faultbook.views.reliability import details


def pareto(presses):
    found = presses.figures(0, 1000).pareto
    return {bar.cause: (bar.failures, bar.hours, bar.confirmed_hours) for bar in found}


@pytest.fixture
def repair(presses, book, clock):
    def repair(hour, cause):
        clock.now = presses.at(hour)
        session = book.start("press", StartSession(machine="P1", symptom="Noise")).session
        book.step(AddCause(session=session, name=cause))
        book.step(ConfirmRepair(session=session, causes=(cause,)))
        clock.now = presses.at(hour + 0.5)

    return repair


def test_overlapping_causes_keep_their_own_hours_in_the_pareto_and_in_sql(presses, cli):
    presses.table("P1,2026-02-02 08:00Z,2,Belt,1", "P1,2026-02-02 09:00Z,10,Bearing,2")
    assert pareto(presses) == {"Bearing": (1, 9.5, 0), "Belt": (1, 1.5, 0)}
    assert "Bearing" in cli("outage", "list", "press")

    def rows(query):
        return [tuple(row.values()) for row in cli.json("replay", "sql", "press", query)["rows"]]

    assert rows("SELECT cause FROM outages ORDER BY down") == [("Belt",), ("Bearing",)]
    shares = "SELECT s.cause, s.hours FROM outages, unnest(cause_hours) t(s) ORDER BY 1"
    assert rows(shares) == [("Bearing", 9.5), ("Belt", 1.5)]


def test_two_rows_that_differ_only_in_their_cause_share_the_hours(presses):
    presses.table("P1,2026-02-02 08:00Z,2,Belt", "P1,2026-02-02 08:00Z,2,Bearing")
    assert pareto(presses) == {"Bearing": (1, 1, 0), "Belt": (1, 1, 0)}
    assert presses.figures().failures == 1


def test_a_tables_cause_outweighs_the_symptom_of_the_same_breakdown(presses):
    presses.table("P1,2026-02-02 08:00Z,2,Belt")
    presses.outage("P1", 8, 10, symptom="Noise")
    assert pareto(presses) == {"Belt": (1, 2, 0)}


def test_a_session_confirms_the_hours_of_its_own_failure_only(presses, repair):
    presses.table("P1,2026-03-01 00:00Z,20,Belt", "P1,2026-03-01 21:00Z,4,Seal")
    presses.outage("P1", 679, 680)
    repair(679.5, "Belt")
    assert pareto(presses) == {"Belt": (2, 21, 1), "Seal": (1, 4, 0)}
    found = presses.figures(0, 1000)
    assert not any(bar.confirmed for bar in found.pareto)
    by_cause = next(part for part in details(found) if part.title == "Where the hours went")
    assert "a confirmed cause hold 4% of the hours" in by_cause.parts[0][0]


def test_each_session_speaks_for_the_outage_that_it_was_about(presses, repair):
    presses.outage("P1", 679, 681, outage="A", symptom="Noise")
    presses.outage("P1", 680, 690, outage="B", symptom="Heat")
    repair(679.5, "Belt")
    repair(689.5, "Bearing")
    assert pareto(presses) == {"Bearing": (1, 9.5, 9.5), "Belt": (1, 1.5, 1.5)}


def test_a_renamed_symptom_or_cause_keeps_one_row(presses, cli):
    cli("model", "test", "press", "Noise")
    cli("model", "cause", "press", "Belt")
    presses.outage("P1", 1, 2, symptom="noise")
    presses.table("P1,2026-02-02 08:00Z,4,Belt")
    cli("model", "rename", "press", "test", "Noise", "Squeal")
    cli("model", "rename", "press", "cause", "Belt", "Worn belt")
    presses.outage("P1", 3, 5, symptom="Squeal")
    assert pareto(presses) == {"Worn belt": (1, 4, 0), "Squeal": (2, 3, 0)}
    assert [line.cause or line.reason for line in presses.lines()] == ["Squeal"] * 2 + ["Worn belt"]
