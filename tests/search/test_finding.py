"""What a search answers, and what a session that starts with new words makes of it."""

import pytest

from faultbook.commands.repairs import Close, ConfirmRepair
from faultbook.commands.session_edits import AddTest
from faultbook.commands.session_steps import Observe
from faultbook.commands.sessions import StartSession

NOTHING = {"symptoms": [], "fixes": [], "cases": []}


@pytest.fixture
def fixes(cli):
    def fixes(text, *flags):
        return [(f["name"], f["cases"]) for f in cli.json("search", "press", text, *flags)["fixes"]]

    return fixes


def test_a_fix_is_its_cause_or_else_its_action_in_any_spelling(orders, cli, fixes):
    orders(
        ("Hydraulic oil leak at ram", "Worn seal", "Fitted a kit", "P-1", "2025-01-05"),
        ("hyd oil leaking", "WORN SEAL", "", "", "2025-02-01"),
        ("Oil leak", "", "Tightened #2 hose clamp"),
        ("OIL LEAK.", "", "tigthened hose clamps"),
        ("Oil leak, bad", "", "Replaced hose"),
        ("Guard door sticks", "Bent hinge"),
    )
    assert dict(fixes("oil leak")) == {
        "Worn seal": 2,
        "tigthened hose clamps": 2,
        "Replaced hose": 1,
    }
    found = cli.json("search", "press", "hydraulic oil leak at ram")
    assert found["symptoms"][0] == {"name": "Hydraulic oil leak at ram", "cases": 1}
    assert (
        found["cases"][0].items()
        >= {
            "problem": "Hydraulic oil leak at ram",
            "action": "Fitted a kit",
            "causes": ["Worn seal"],
            "machine": "P-1",
            "time": "2025-01-05T00:00:00Z",
        }.items()
    )
    assert "Fitted a kit" in cli("search", "press", "oil leak at ram")


def test_the_first_fixes_are_different_things_to_try(orders, fixes):
    actions = ["Replaced gasket"] * 3 + ["Removed and replaced gasket"] * 2 + ["Tightened screws"]
    orders(*(("Cover leaks", "", action, f"P-{n}") for n, action in enumerate(actions)))
    assert [count for _, count in fixes("cover leaks")] == [3, 1, 2]


@pytest.mark.parametrize(
    "text", ["zebra", " ", '"', "a OR b", "NEAR(x y)", "terms:*", "^\0", "x" * 999]
)
def test_a_text_is_never_a_query_and_may_find_nothing(orders, cli, text):
    orders(("Oil leak", "Worn seal"))
    assert cli.json("search", "press", text) == NOTHING
    assert "Nothing like this" in cli("search", "press", text)
    assert cli.json("search", "press", f"oil NOT leak {text}")["cases"]


def test_a_machine_and_a_later_date_count_for_more(orders, cli, fixes):
    orders(
        ("Ram slow", "Oil low", "", "P-1", "2015-01-01"),
        ("Ram slow", "Pump", "", "P-2", "2016-01-01"),
    )
    assert fixes("ram slow")[0] == ("Pump", 1)
    assert fixes("ram slow", "--machine", "p-1")[0] == ("Oil low", 1)
    assert "no machine 'P-9'" in cli.refused("search", "press", "ram slow", "--machine", "P-9")


def test_a_session_is_found_by_all_that_it_holds_once_it_has_ended(book, cli, repaired, fixes):
    repaired("Ram stalls", "Blocked filter", note="Swarf in the sump", remedy="Flushed it")
    session = book.start("press", StartSession(machine="P-2", symptom="Door jams")).session
    book.step(AddTest(session=session, name="Hinge", outcomes=("fine", "rusty")))
    book.step(Observe(session=session, test="Hinge", outcome="rusty"))
    assert cli.json("search", "press", "door")["cases"] == []
    book.step(Close(session=session))
    for text in ("stalling", "swarf", "filter", "flush"):
        assert fixes(text) == [("Blocked filter", 1)]
    [case] = cli.json("search", "press", "rust")["cases"]
    assert (case["session"], case["state"], case["causes"]) == (session, "no fault found", [])


def test_a_search_follows_corrections_renames_merges_and_undone_imports(
    orders, cli, repaired, fixes
):
    batch = orders(("Ram slow", "Seal"), ("Ram is slow", "Packing"))
    session = repaired("Ram crawls", "Pump")
    assert dict(fixes("ram")) == {"Seal": 1, "Packing": 1, "Pump": 1}
    before = cli.json("session", "show", session)["position"]
    cli("model", "merge", "press", "cause", "Packing", "Seal")
    cli("model", "rename", "press", "cause", "Seal", "Gland")
    cli("model", "rename", "press", "test", "Ram crawls", "Slide creeps")
    assert (fixes("ram"), fixes("creeping")) == ([("Gland", 2)], [("Pump", 1)])
    cli("session", "correct", session, "Gland")
    cli("imports", "undo", "press", batch)
    assert (fixes("ram"), fixes("creeping")) == ([], [("Gland", 1)])
    assert dict(fixes("ram", "--at", before)) == {"Seal": 1, "Packing": 1, "Pump": 1}


@pytest.fixture
def leaks(orders):
    """A cause that is common elsewhere is the rarer one of a leak."""
    orders(
        *((f"Oil leak at port {n}", "Worn seal") for n in range(6)),
        *((f"Oil leak at flange {n}", "Loose bolt") for n in range(2)),
        *((f"Rattle {n}", "Loose bolt") for n in range(200)),
        *((f"Smell {n}", "Cracked pipe") for n in range(3)),
    )


def test_new_words_get_the_causes_of_similar_cases_as_their_first_advice(leaks, cli):
    votes = cli.json("search", "press", "leaking oil")["fixes"]
    advice = cli.json("session", "start", "press", "P-1", "--symptom", "leaking oil")
    first, second = advice["causes"][:2]
    assert (first["name"], second["name"]) == ("Worn seal", "Loose bolt")
    # A common cause may also be there by chance, as a second fault.
    odds = first["probability"] / second["probability"]
    assert odds == pytest.approx(votes[0]["share"] / votes[1]["share"], rel=0.25)
    assert advice["something_else"] < 0.15
    assert advice["fixed_before"] == []


def test_two_real_repairs_outweigh_the_guesses(leaks, cli, repaired):
    for machine in ("P-1", "P-2"):
        repaired("leaking oil", "Cracked pipe", machine)
    ranked = cli.json("rank", "press", "--observe", "leaking oil=abnormal")
    assert ranked["causes"][0]["name"] == "Cracked pipe"


def test_a_symptom_with_links_gets_no_guesses(leaks, book, cli):
    cli("model", "test", "press", "Oil leak", "--symptom")
    cli("model", "link", "press", "Cracked pipe", "Oil leak")
    links = book.history("press").model.links
    book.start("press", StartSession(machine="P-1", symptom="Oil leak"))
    assert book.history("press").model.links == links


def test_a_repeated_start_gives_its_first_answer_whatever_the_search_now_finds(
    leaks, book, repaired
):
    start = StartSession(machine="P-1", symptom="leaking oil")
    first = book.start("press", start, "r1")
    repaired("oil is leaking", "Cracked pipe", "P-2")
    position = book.history("press").position
    again = book.start("press", start, "r1")
    assert (again.session, again.causes[0]) == (first.session, first.causes[0])
    assert book.history("press").position == position


def test_a_session_shows_actions_until_one_has_become_a_cause(orders, book, cli):
    orders(
        ("Belt squeals", "", "Tensioned belt"),
        ("belt squealing badly", "", "New pulley"),
        ("belt squeals a lot", "", "tensioned the belts"),
    )
    assert "2× Tensioned belt" in cli(
        "session", "start", "press", "P-1", "--symptom", "belt squeal"
    )
    book.step(ConfirmRepair(session="press-1", causes=["Tensioned belt"], add_cause=True))
    advice = book.start("press", StartSession(machine="P-2", symptom="squealing belt"))
    assert advice.next_repair == "Tensioned belt"
    assert [fix.name for fix in advice.fixed_before] == ["New pulley"]


def test_the_dialogue_searches_and_offers_what_fixed_it(orders, cli, book, monkeypatch):
    orders(("Belt squeals", "", "Tensioned belt"), ("Ram slow", "Oil low"))

    def dialogue(*answers):
        typed = iter(answers)
        monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
        return cli("troubleshoot", "press", "P-1")

    assert "Belt squeals" in dialogue("squealing", "n", "r", "1", "", "y", "n")
    assert "Oil low" in dialogue("slow rma", "1", "n", "q")
    sessions = cli.json("session", "list", "press", "--all")["sessions"]
    assert [(s["symptom"], s["confirmed"]) for s in sessions] == [
        ("squealing", ["Tensioned belt"]),
        ("Ram slow", []),
    ]


def test_an_import_can_be_undone_under_a_session_that_it_advised(orders, cli):
    batch = orders(("Oil leak at port", "Worn seal"))
    advice = cli.json("session", "start", "press", "P-1", "--symptom", "leaking oil")
    assert advice["next_repair"] == "Worn seal"
    cli("imports", "undo", "press", batch)
    assert cli.json("session", "show", "press-1")["causes"] == []
