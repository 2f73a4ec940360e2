"""The page where a session starts, and a machine's page, as a browser without scripts uses them."""

import pytest

from tests.web.reader import Page

ORDERS = """Problem,Cause,Action,Notes,Machine,Date
Ram stalls under load,Worn seal,Fitted a kit,Kit 4711 fits too,P-08,2025-01-05
Drive belt squeals,,Tensioned the belt,,P-08,2025-02-05
Drive belt squealing,,tensioned belt,,P-08,2025-03-05
"""


@pytest.fixture
def sheet(press, visit, cli, tmp_path):
    (table := tmp_path / "orders.csv").write_text(ORDERS)
    cli("cases", "import", "press", table)
    return visit("/").follow("Start on P-08")


def searched(sheet, **typed):
    """The Search button sends its form as a query."""
    [button] = sheet.root.iterfind(".//button[@formmethod='get']")
    assert button is sheet.root.find(".//main//form//button"), "Enter must search"
    return Page(sheet.client, sheet.client.get(sheet.path, params={"machine": "P-08"} | typed))


def test_own_words_find_symptoms_fixes_and_cases_and_one_tap_starts(sheet, book):
    found = searched(sheet, symptom="ram staling")
    assert "What fixed it before Worn seal1 case Fitted a kit · last on 2025-01-05" in found.text
    assert "Kit 4711 fits too" in found.text
    assert found.press("Ram stalls").path == "/sessions/press-1"
    assert not book.history("press").model.tests.find("ram staling")


def test_a_search_keeps_what_the_form_held(sheet, book):
    found = searched(sheet, machine="P-9", symptom="zebra", stopped="yes")
    assert "Nothing like this is on record" in found.text
    screen = found.press("Start the session")
    assert "P-9zebra Down since" in screen.text
    assert "Down since" not in searched(sheet, symptom="zebra").press("Start the session").text


def test_own_words_start_with_the_causes_of_similar_cases(sheet):
    screen = sheet.press("Start the session", symptom="it stops when loaded, the ram")
    assert "Worn seal" in screen.text.partition("Likely causes")[2]


def test_what_fixed_it_before_becomes_the_repair_and_the_machine_shows_it(sheet, visit):
    screen = sheet.press("Start the session", symptom="belt is squealing")
    assert "tensioned belt2 cases" in screen.text
    ended = screen.follow("tensioned belt").press("It is fixed")
    for page in (ended, visit("/")):
        story = page.follow("P-08").text
        assert "Repaired belt is squealingFix: tensioned belt" in story
        assert story.index("Down") < story.index("Work order") < story.index("Ram stalls under")


def test_a_technician_may_search_over_the_api(sheet, client, signed_in):
    found = client.get("/api/v1/types/press/search", params={"text": "belt"}).json()
    assert [(fix["name"], fix["cases"]) for fix in found["fixes"]] == [("tensioned belt", 2)]
    assert client.get("/api/v1/types/press/search").status_code == 422
    assert "Ram stalls" in signed_in("tech", "technician").follow("P-07").text
