"""Numbers, times and names as people type them, in the reader itself and through each front end."""

import io
import shlex
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from faultbook.commands.knowledge import PutTest
from faultbook.commands.session_steps import Observe, SelectTest
from faultbook_schemas.equipment import stream_of
from faultbook_schemas.knowledge import Limits
from faultbook_schemas.numerals import read_number, unmistakable
from faultbook_schemas.refusal import Unclear


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        *((text, 90_000) for text in ("90000", "90 000", "90\u202f000", "90'000", "90,000.0")),
        *((text, 1_234_567.5) for text in ("1,234,567.5", "1.234.567,5", "1 234 567,5")),
        *(("0,125", 0.125), ("−2,5", -2.5), (",5", 0.5), ("1234.567", 1234.567), ("1e3", 1000)),
        *((text, None) for text in ("", "-", "nan", "1e999", "1,2,3", "12 34", "1.2.3")),
    ],
)
def test_a_number_with_one_meaning_is_read(typed, number):
    assert read_number(typed) == number


@pytest.mark.parametrize(("typed", "both"), [("90,000", [90_000, 90]), ("-1.234", [-1234, -1.234])])
def test_each_of_two_meanings_is_offered_as_a_text_with_only_that_one(typed, both):
    with pytest.raises(Unclear) as unclear:
        read_number(typed)
    assert [read_number(text) for text in unclear.value.choices] == both


@given(st.integers(-(10**9), 10**9), st.integers(0, 9))
def test_what_a_form_shows_is_read_back_without_a_question(digits, places):
    assert read_number(unmistakable(digits / 10**places)) == digits / 10**places


@pytest.mark.parametrize("typed", ["2,050", "2.050 mm"])
@pytest.mark.parametrize(
    ("low", "high", "reading"),
    [(1.9, 2.1, 2.05), (1900, 2100, 2050), (None, 1.5, 2.05), (0, 3000, None), (120, None, None)],
)
def test_limits_settle_a_reading_where_only_one_meaning_is_plausible(typed, low, high, reading):
    limits = Limits(low=low, high=high, unit="mm")
    if reading:
        assert limits.read(typed) == reading
    else:
        with pytest.raises(Unclear):
            limits.read(typed)


def test_the_floor_asks_which_reading_was_meant_and_shows_it_with_its_unit(screen, book, visit):
    book.step(SelectTest(session="press-1", test="Pressure"))
    page = visit("/sessions/press-1")
    assert "low (1.2 bar)" in page.press("Enter", outcome="1.200").press("1.2").text
    book.step(Observe(session="press-1", test="Pressure", outcome="1 234 567"))
    assert "(1234567 bar)" in visit("/sessions/press-1/transcript").text


def test_the_dialogue_asks_too_but_a_scripts_point_is_a_decimal_point(screen, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nt\nPressure\n1,200\na\nq\n"))
    assert "Pressure: normal (1200 bar)" in cli("troubleshoot", "press", "P-07")
    assert "low (1.2 bar)" in cli("session", "observe", "press-1", "Pressure", "1.200")


def test_a_limit_with_three_decimals_is_saved_again_without_a_question(press, book, visit):
    book.run("press", PutTest(name="Gap", limits=Limits(high=1.125)))
    assert "saved" in visit("/types/press/test", name="Gap").press("Save the test", cost="3").text
    assert book.history("press").model.tests.require("Gap").limits.high == 1.125


@pytest.mark.parametrize(("which", "hour"), [("The first", 0), ("The second", 1)])
def test_the_repeated_autumn_hour_is_a_choice(press, book, visit, which, hour):
    sheet = visit("/types/press/mark", machine="P-08")
    sheet.press("Mark", time="2025-10-26T02:30").press(which)
    history = book.history("press")
    assert history.event(history.position).time == datetime(2025, 10, 26, hour, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("name", "stream"),
    [
        ("Operator's lathe", "operators-lathe"),
        ("Press (200 t)", "press-200-t"),
        ("R&D oven", "r-and-d-oven"),
        ("Press A+", "press-a-plus"),
    ],
)
def test_a_type_keeps_its_punctuation_and_its_ids_have_none(visit, cli, tmp_path, name, stream):
    assert name in visit("/").press("Add the equipment type", name=name, machines="M1").text
    assert stream_of(name) == stream_of(stream) == stream
    started = cli.json("session", "start", name, "M1", "--symptom", "Noise")
    assert started["session"] == f"{stream}-1"
    assert name in visit(f"/types/{stream}/sessions").text
    (table := tmp_path / "stops.csv").write_text("m,d,u\nM1,2026-01-05T08:00Z,2026-01-05T09:00Z\n")
    said = cli("downtime", "import", name, table, "--machine=m", "--down=d", "--up=u")
    cli(*shlex.split(said.rpartition("faultbook ")[2]))
