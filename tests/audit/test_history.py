"""History, diff, blame and transcripts."""

import random
import re

import pytest

from faultbook.commands import knowledge as desk
from faultbook.commands.command import Command
from faultbook.commands.corrections import CorrectRepair
from faultbook.commands.repairs import FailRepair
from faultbook.commands.session_steps import LeaveNote, Observe, Skip, Undo
from faultbook.commands.sessions import StartSession
from faultbook.people.directory import Actor
from faultbook_replay.audit.blame import blame
from faultbook_replay.audit.cases import number_with_cases
from faultbook_replay.audit.changes import changes
from faultbook_replay.audit.diff import diff
from faultbook_replay.audit.transcript import every_line, transcript
from faultbook_schemas.events.refinement import RefinementAccepted
from faultbook_schemas.knowledge import Link
from tests.audit.histories import breakdown, random_requests


def words(history, **of):
    return [change.words for change in changes(history, **of)]


def test_a_change_says_who_made_it_when_in_which_session_and_whether_it_was_inferred(book, clock):
    expert = book.people.enrol("Expert 1", "expert")
    clock.advance(hours=1)
    session = breakdown(book.acting_as(expert), "Seal")
    added, linked, repaired = changes(book.history("press"), cause="seal ")
    assert (added.actor, added.role, added.recorded) == (expert.id, "expert", clock.now)
    assert {added.session, linked.session, repaired.session} == {session}
    assert (added.inferred, linked.inferred) == (False, True)
    assert (added.revertible, repaired.revertible) == (True, False)
    assert linked.words == "Added the link 'Seal' → 'Ram slow': strength 0.8."


def test_a_causes_history_runs_through_renames_and_merges_under_any_of_its_names(book):
    for command in (
        desk.PutCause(name="Seal"),
        desk.PutCause(name="Gasket", prior=0.01),
        desk.PutCause(name="Pump"),
        desk.Rename(kind="cause", name="Seal", to="Ram seal"),
        desk.Merge(kind="cause", name="Gasket", into="Ram seal"),
        desk.Retire(kind="cause", name="Ram seal"),
    ):
        book.run("press", command)
    for name in ("Seal", "Gasket", "Ram seal"):
        assert words(book.history("press"), cause=name) == [
            "Added the cause 'Seal'.",
            "Added the cause 'Gasket': prior 0.01.",
            "Changed the cause 'Seal': prior from none to 0.1.",
            "Renamed the cause 'Seal' to 'Ram seal'.",
            "Merged the cause 'Gasket' into 'Ram seal'.",
            "Changed the cause 'Ram seal': prior from 0.1 to 0.11.",
            "Retired the cause 'Ram seal'.",
        ]


def test_a_links_history_holds_its_changes_and_the_repairs_that_saw_its_test(book):
    breakdown(book, "Seal", [("Oil on ram", "abnormal")])
    breakdown(book, "Seal")
    breakdown(book, "Pump", [("Oil on ram", "normal")])
    book.run("press", desk.PutLink(cause="Seal", test="Oil on ram", strength="always"))
    book.run("press", desk.RemoveLink(cause="Seal", test="Oil on ram"))
    assert words(book.history("press"), cause="Seal", test="Oil on ram") == [
        "Added the link 'Seal' → 'Oil on ram': strength 0.8.",
        "Confirmed the repair of 'Seal'.",
        "Changed the link 'Seal' → 'Oil on ram': strength from 0.8 to 0.99 (always).",
        "Removed the link 'Seal' → 'Oil on ram'.",
    ]


def test_the_command_line_names_people_and_says_where_it_cannot(cli, book):
    cli("--as", "Expert [bold]1", "model", "cause", "press", "Seal")
    book.acting_as(Actor("feedbeef", "expert")).run("press", desk.PutCause(name="Pump"))
    shown = cli("replay", "history", "press")
    assert "Expert [bold]1" in shown
    assert "(erased or unknown)" in shown
    assert "feedbeef" not in shown
    assert set(cli.json("replay", "history", "press")["people"].values()) == {
        "Expert [bold]1",
        None,
    }
    assert "did you mean 'Seal'" in cli.refused("replay", "history", "press", "--cause", "Seall")


class Refine(Command):
    def decide(self, history):
        link = Link(cause="c1", test="t2", strength=(0.6,), absorbed=(0, 1))
        yield RefinementAccepted(proposal=1, links=(link,), tests=())


def test_an_accepted_refinement_is_listed_blamed_and_reverted_like_any_change(book, cli):
    breakdown(book, "Seal", [("Oil on ram", "abnormal")])
    before = book.history("press").model.network.strengths
    position = book.run("press", Refine()).position
    assert "strength from 0.8 to 0.6" in words(book.history("press"), test="Oil on ram")[-1]
    (strength,) = blame(book.history("press"), "Seal", "Oil on ram").numbers
    assert (strength.stated_by.position, strength.in_use) == (position, (0.6,))
    cli("model", "revert", "press", position)
    assert book.history("press").model.network.strengths == before


def test_a_diff_gives_net_changes_and_moved_numbers_in_either_direction(book, clock, cli):
    book.run("press", desk.PutCause(name="Seal", prior=0.02))
    start = book.run("press", desk.PutCause(name="Pump", prior=0.02)).position
    clock.advance(days=1)
    book.run("press", desk.Rename(kind="cause", name="Pump", to="Motor"))
    book.run("press", desk.Rename(kind="cause", name="Motor", to="Pump"))
    cli("model", "revert", "press", book.run("press", desk.PutCause(name="Hose")).position)
    assert not diff(book.history("press"), start).changes
    breakdown(book, "Seal")
    history = book.history("press")
    forward, back = diff(history, start), diff(history, history.position, start)
    assert [(c.action, c.names) for c in forward.changes] == [
        ("added", ("Ram slow",)),
        ("added", ("Seal", "Ram slow")),
    ]
    assert [c.action for c in back.changes] == ["removed", "removed"]
    moved = {m.cause: m.after[0] - m.before[0] for m in forward.moved}
    assert moved["Seal"] == pytest.approx(-moved["Pump"]) and moved["Seal"] > 0
    assert forward.repairs_confirmed == back.repairs_confirmed == 1
    assert cli.json("replay", "diff", "press", "2026-03-02T12:00")["since"] == start
    shown = cli("replay", "diff", "press", start)
    assert re.search(r"by people +2 .*\n.*that moved +2 .*\nRepairs confirmed +1 ", shown)


def test_blame_gives_the_change_that_stated_a_number_and_the_cases_that_still_stand(book, cli):
    first = breakdown(book, "Seal", [("Oil on ram", "abnormal")])
    stated = book.run("press", desk.PutLink(cause="Seal", test="Oil on ram", strength=0.5)).position
    book.run("press", desk.Rename(kind="test", name="Oil on ram", to="Wet ram"))
    wrong, last = (breakdown(book, "Seal", [("Wet ram", "normal")]) for _ in range(2))
    book.run("press", CorrectRepair(session=wrong, causes=()))
    (number,) = blame(book.history("press"), "Seal", "Wet ram").numbers
    assert (number.stated, number.stated_by.position) == ((0.5,), stated)
    assert [(c.session, c.outcome) for c in number.cases] == [(first, "abnormal"), (last, "normal")]
    listed = f"{last} 2026-03-02 06:00 (normal), {first} 2026-03-02 06:00 (abnormal)"
    assert listed in cli("replay", "blame", "press")


@pytest.mark.parametrize("seed", range(2))
def test_every_strength_can_be_worked_out_again_from_its_blame(book, seed):
    rng = random.Random(seed)
    for _ in range(6):
        results = [(test, rng.choice(["normal", "abnormal"])) for test in ("Hot", "Wet")]
        breakdown(book, rng.choice(["Seal", "Pump"]), results)
    checked = 0
    for _, history in random_requests(book, rng, 40):
        for number in blame(history).numbers:
            if number.number == "strength":
                cases = len(number.cases)
                basis = number_with_cases(history, number.cause, number.test)
                worth, cases = basis.worth or 1, cases + basis.silence * len(number.silent)
                hits = sum(bool(case.level) for case in number.cases)
                expected = (worth * basis.start + hits) / (worth + cases)
                assert sum(number.in_use) == pytest.approx(expected)
                checked += bool(cases)
    assert checked


def test_a_transcript_keeps_the_names_and_the_advice_of_its_time(book, cli):
    breakdown(book, "Seal", [("Oil on ram", "abnormal")])
    breakdown(book, "Pump", [("Pump noisy", "abnormal")])
    shown = [book.start("press", StartSession(machine="P-2", symptom="Ram slow"))]
    id, advised = shown[0].session, shown[0].next_test.name
    other = ({"Oil on ram", "Pump noisy"} - {advised}).pop()
    for step in (
        Observe(session=id, test=other, outcome="abnormal"),
        Undo(session=id),
        Observe(session=id, test=advised, outcome="normal"),
    ):
        shown.append(book.step(step))
    book.run("press", desk.Rename(kind="cause", name="Seal", to="Ram seal"))
    book.run("press", FailRepair(session=id, cause="Ram seal"))
    book.run("press", desk.Rename(kind="cause", name="Ram seal", to="Main seal"))

    lines = transcript(book.history("press"), id).lines
    assert [
        [(c.name, c.probability) for c in line.advice.causes] for line in lines if line.advice
    ] == [[(c.name, c.probability) for c in guidance.causes] for guidance in shown]
    assert [(li.words, li.undone, li.as_advised) for li in lines if not li.advice] == [
        ("Began on 'P-2': 'Ram slow' was abnormal.", False, None),
        (f"Found that {other!r} was abnormal.", True, False),
        (f"Undid the step at position {lines[2].position}.", False, None),
        (f"Found that {advised!r} was normal.", False, True),
        ("Tried a repair for 'Ram seal', and the fault remained.", False, None),
        ("Ruled out 'Ram seal'.", False, None),
    ]
    in_sql = [line for line in every_line(book.history("press")) if line.session == id]
    assert [line.model_copy(update={"reason": None}) for line in lines] == in_sql
    assert "(undone) (own choice)" in cli("replay", "session", id)
    assert len(cli.json("replay", "session", id, "--at", lines[1].position)["lines"]) == 2


def test_a_transcript_names_a_symptom_that_the_session_itself_added(book):
    id = breakdown(book, "Seal")
    lines = transcript(book.history("press"), id).lines
    assert (lines[0].test, lines[0].words) == (
        "Ram slow",
        "Began on 'P-1': 'Ram slow' was abnormal.",
    )


def test_a_note_cannot_steer_the_terminal(book, cli):
    book.run("press", desk.PutTest(name="Hot"))
    id = book.start("press", StartSession(machine="P-1", symptom="Ram slow")).session
    book.step(LeaveNote(session=id, text="[red]see\x1b[2J me"))
    book.step(Skip(session=id, test="Hot", reason="No probe"))
    shown = cli("replay", "session", id)
    assert "Noted: [red]see [2J me" in shown
    assert "Could not run 'Hot' (No probe)." in shown
    assert "no session" in cli.refused("replay", "session", "press-9")
