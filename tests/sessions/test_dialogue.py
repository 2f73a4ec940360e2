import io

import pytest

from faultbook.commands.knowledge import PutTest
from faultbook.commands.session_steps import Observe
from faultbook_replay.sessions.listing import every_session


@pytest.fixture
def talk(cli, monkeypatch):
    def talk(*answers, arguments=("press",)):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in answers)))
        status, out, err = cli.run("troubleshoot", *arguments)
        assert status == 0, err
        return out + err

    return talk


def test_a_first_breakdown_builds_a_model_and_an_outage_from_nothing(cli, talk):
    said = talk(
        *("P-07", "Ram stalls", "y", "90 min"),
        *("c", "Worn seal", "Fit a kit", "45"),
        *("a", "Oil pressure", "y", "120", "", "bar", "At the main gauge", "Hot oil", "2"),
        *("y", "always"),
        "95",
        *("r", "1", "1", "y", "n"),
        *("y", "30 min"),
    )
    assert "WARNING: Hot oil" in said
    assert "Oil pressure: low (95 bar)" in said
    assert "Repaired: Worn seal." in said
    model = cli.json("replay", "model", "press")
    assert model["causes"][0]["remedies"] == [{"name": "Fit a kit", "minutes": 45}]
    assert [link["test"] for link in model["links"]] == ["Ram stalls", "Oil pressure"]
    assert cli.json("replay", "reliability", "press")["mttr_hours"] == pytest.approx(1, abs=0.05)


def test_a_session_that_was_left_is_offered_to_the_next_person(book, talk, press):
    talk(
        "Ram stalls",
        "n",
        "t",
        "Oil on the rod",
        "2",
        "m",
        "Kit ordered",
        "q",
        arguments=("press", "P-07"),
    )
    said = talk("1", "y", "f", "y")
    assert "Oil on the rod: abnormal" in said and "Note: Kit ordered" in said
    assert [session.state for session in every_session(book.history("press"))] == ["no fault found"]


def test_a_mistyped_name_is_offered_the_known_one(book, talk, session):
    said = talk("P-07", "y", "c", "Worn seel", "y", "", "q")
    assert "Did you mean 'Worn seal'?" in said
    assert len(list(book.history("press").model.causes)) == 3


def test_a_question_takes_y_and_n_and_is_echoed_in_its_own_words(book, talk, session):
    book.run("press", PutTest(name="Oil is hot", symptom=True))
    for answer, echo in [("y", "yes"), ("N", "no"), ("x", "can't tell")]:
        said = talk("P-07", "y", "t", "Oil is hot", "maybe", answer, "u", "q")
        assert "give no, yes." in said
        assert f"Oil is hot: {echo}\n" in said


def test_leaving_in_the_middle_of_a_repair_leaves_no_new_cause(book, talk, session):
    talk("P-07", "y", "r", "Air lock", "Bleed it")
    assert not book.history("press").model.causes.find("Air lock")


def test_a_cause_that_was_ruled_out_is_brought_back(book, talk, session):
    talk("P-07", "y", "o", "Worn seal", "i", "1", "q")
    assert not any(cause.ruled_out for cause in book.guide(session).causes)


@pytest.mark.parametrize(("insists", "outcome"), [("y", "abnormal"), ("n", "normal")])
def test_a_colleagues_answer_is_replaced_only_when_asked(
    book, cli, session, monkeypatch, insists, outcome
):
    def typed():
        yield from ("P-07", "y", "t", "Oil on the rod")
        book.step(Observe(session=session, test="Oil on the rod", outcome="normal"))
        yield from ("2", insists, "q")

    answers = typed()
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    cli("troubleshoot", "press")
    assert [seen.outcome for seen in book.guide(session).seen] == [outcome]


def test_wrong_answers_and_the_end_of_input_lose_nothing(book, talk, session):
    said = talk(
        "P-07", "y", "banana", "?", "u", "o", "", "x", "w", "1", "o", "1", "l", "Low oil", "1", ""
    )
    assert "is no outcome" in said and "nothing to undo" in said and "The input ended" in said
    advice = book.guide(session)
    assert (len(advice.skipped), advice.state) == (1, "open")
    assert [cause.name for cause in advice.causes if cause.ruled_out] == ["Worn seal"]


def test_an_electrician_measures_skips_undoes_and_looks_again(cli, talk):
    cli("device", "import", "press", "guard", "guard-circuit")
    said = talk(
        *("Will not start", "n", "p"),
        *("2x4", "24,1", "on", "off", "1", "on", "on", "off", "off"),
        *("live", "off", "x", "u", "on"),
        *("g", "", "", "on", "", "", "off", "", ""),
        "q",
        arguments=("press", "P-07"),
    )
    assert "is '2x4', and must be a number" in said
    assert "control_supply 24.1 V (live)" in said
    assert "Measure pole_link (15 min)\n  WARNING: 400 V." in said
    assert "is 'live', and must be 0 or 1" in said
    assert "Skipped: pole_link" in said
    assert "The readings point to K2 coil open or poles burnt." in said
    assert "Readings of guard, observation 2" in said


def test_a_limit_that_was_mistyped_in_this_session_is_asked_for_again(talk):
    def add(low):
        return "a", "Oil pressure", "y", low, "", "bar", "", "", "", "y", "always"

    start = "P-07", "Ram stalls", "n", "c", "Worn seal", "Fit a kit", "45"
    said = talk(*start, *add("1200"), "135", *add("120"), "q")
    assert said.index("low (135 bar)") < said.index("normal (135 bar)")
