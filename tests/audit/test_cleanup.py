"""Growth, and the clean-up list."""

import pytest

from faultbook.commands import knowledge as desk
from faultbook.commands.repairs import Close
from faultbook.commands.session_edits import AddCause, AddLink
from faultbook.commands.session_steps import LeaveNote, Observe, Undo
from faultbook.commands.sessions import StartSession
from faultbook_replay.audit.cleanup import cleanup
from faultbook_replay.audit.duplicates import alike_pairs
from faultbook_replay.audit.growth import growth
from tests.audit.histories import breakdown


def begin(book):
    machine = f"P-{book.history('press').position}" if book.types() else "P-1"
    return book.run("press", StartSession(machine=machine, symptom="Ram slow")).events[-1].session


def test_growth_counts_additions_and_results_but_no_edits_undone_steps_or_desk_work(book, cli):
    breakdown(book, "Seal", [("Oil on ram", "abnormal"), ("Hot", "normal")])
    book.run("press", desk.PutCause(name="Pump"))
    id = begin(book)
    for step in (
        AddCause(session=id, name="Seal"),
        AddLink(session=id, cause="Seal", test="Hot", strength="rarely"),
        AddLink(session=id, cause="Pump", test="Hot"),
        Observe(session=id, test="Hot", outcome="normal"),
        Observe(session=id, test="Oil on ram", outcome="normal"),
        Undo(session=id),
    ):
        book.run("press", step)
    found = growth(book.history("press"))
    assert [(s.causes, s.tests, s.links, s.diagnostic) for s in found.sessions] == [
        (1, 3, 3, 2),
        (0, 0, 1, 1),
    ]
    assert (found.sessions[-1].total_building, found.sessions[-1].total_diagnostic) == (8, 3)
    assert (found.causes, found.tests, found.links, found.added_outside_sessions) == (2, 3, 4, 1)
    assert "too early" in cli("replay", "growth", "press")


@pytest.mark.parametrize(
    ("adds", "tests", "verdict"),
    [
        (lambda n: True, 0, "growing"),
        (lambda n: True, 3, "growing"),
        (lambda n: n < 10 or n % 3 == 0, 0, "growing"),
        (lambda n: n < 10 or n % 3 == 0, 3, "saturating"),
        (lambda n: False, 0, "saturating"),
    ],
)
def test_a_model_saturates_once_building_has_died_down_below_testing(book, adds, tests, verdict):
    book.run("press", desk.PutTest(name="Hot"))
    for n in range(20):
        id = begin(book)
        if adds(n):
            book.run("press", AddCause(session=id, name=f"Cause {n}"))
        for outcome in ("normal", "abnormal", "normal")[:tests]:
            book.run("press", Observe(session=id, test="Hot", outcome=outcome))
    assert growth(book.history("press")).verdict == verdict


@pytest.mark.parametrize(
    "names",
    [
        ("Worn seal", "Seal is worn"),
        ("Worn seal", "Worn seals"),
        ("Hydraulic leak", "Hydralic leak"),
        ("Hydraulic leak", "Hydrualic leak"),
        ("Valve leak", "Leaking valve"),
        ("Oil pump worn", "Oilpump, worn"),
        ("P-07", "p7"),
        ("Ölfilter verstopft", "Verstopfter Ölfilter"),
    ],
)
def test_names_that_differ_by_order_spacing_a_slip_or_an_ending_are_alike(names):
    assert alike_pairs(["Other", *names]) == [(1, 2)]


@pytest.mark.parametrize(
    "names",
    [
        ("Inlet valve stuck open", "Inlet valve stuck shut"),
        ("Inlet valve leaks", "Outlet valve leaks"),
        ("Low oil pressure", "Low air pressure"),
        ("P-07", "P-08"),
        ("P-1-12", "P-11-2"),
        ("Press A", "Press B"),
        ("Line 1 press 2", "Line 2 press 1"),
        ("Pump runs", "Pump not runs"),
        ("?", "!"),
    ],
)
def test_names_that_differ_in_meaning_or_number_are_not(names):
    assert alike_pairs(names) == []


def test_duplicates_are_listed_until_they_are_merged(cli):
    for words in (("cause", "Worn seal"), ("cause", "Seal worn"), ("test", "Worn seal")):
        cli("model", words[0], "press", words[1])
    cli("machine", "add", "press", "P-07", "P7", "P-08")
    assert cli.json("replay", "cleanup", "press")["duplicates"] == [
        {"kind": "cause", "name": "Seal worn", "into": "Worn seal"},
        {"kind": "machine", "name": "P7", "into": "P-07"},
    ]
    cli("model", "merge", "press", "cause", "Seal worn", "Worn seal")
    cli("machine", "merge", "press", "P7", "P-07")
    assert "Nothing to clean up" in cli("replay", "cleanup", "press")


def test_causes_look_alike_until_a_test_or_an_outcome_tells_them_apart(book):
    book.run("press", desk.PutTest(name="Pressure", outcomes=("normal", "low", "high")))
    for cause, strength in (("Seal", (0.8, 0)), ("Pump", (0.6, 0.1)), ("Valve", (0, 0.8))):
        book.run("press", desk.PutCause(name=cause))
        book.run("press", desk.PutLink(cause=cause, test="Pressure", strength=strength))
    (group,) = cleanup(book.history("press")).look_alikes
    assert (group.causes, group.tests) == (("Seal", "Pump"), ("Pressure",))
    book.run("press", desk.PutTest(name="Noise"))
    book.run("press", desk.PutLink(cause="Pump", test="Noise"))
    assert not cleanup(book.history("press")).look_alikes


def test_a_session_is_idle_a_day_after_its_last_step_even_if_somebody_looked_at_it(book, clock):
    idle, worked_on, closed = begin(book), begin(book), begin(book)
    book.run("press", Close(session=closed))
    clock.advance(hours=20)
    book.run("press", LeaveNote(session=worked_on, text="Waiting for a part"))
    book.guide(idle)
    clock.advance(hours=5)
    assert [s.session for s in cleanup(book.history("press")).idle_sessions] == [idle]


def test_an_outage_that_a_later_one_overtook_is_listed_as_never_closed(cli, tmp_path):
    table = tmp_path / "outages.csv"
    table.write_text(
        "machine,down,up\nP-1,2026-01-05T08:00Z,\nP-1,2026-01-09T08:00Z,2026-01-09T09:00Z\n"
    )
    cli("downtime", "import", "press", table)
    (outage,) = cli.json("replay", "cleanup", "press")["never_closed"]
    assert outage["down"].startswith("2026-01-05")
    assert "2026-01-05 08:00" in cli("replay", "cleanup", "press")
