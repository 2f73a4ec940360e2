"""What an expert or an auditor does at the desk with no terminal: machines, model and audits."""

from datetime import UTC, date, datetime

import pytest

from faultbook.commands.breakdowns import MarkDown, MarkUp
from faultbook.commands.knowledge import PutCause, PutLink, PutTest
from faultbook.commands.machines import AddMachines, MergeMachines, SetServiceDates
from faultbook.commands.repairs import ConfirmRepair
from faultbook.commands.session_steps import Observe
from faultbook.commands.sessions import StartSession
from faultbook.views.refinement import _trial
from faultbook_replay.audit.cases import number_with_cases
from faultbook_schemas.events.refinement import HeldOut
from tests.web.reader import words


@pytest.fixture
def desk(press, visit):
    return lambda page, **query: visit(f"/types/press/{page}", **query)


def repair(book, cause, rod="wet", machine="P-08", symptom="Ram stalls", **more):
    session = book.start("press", StartSession(machine=machine, symptom=symptom)).session
    book.step(Observe(session=session, test="Rod", outcome=rod))
    book.step(ConfirmRepair(session=session, causes=[cause], add_cause=True, **more))


def machines(book):
    return {machine.name: machine for machine in book.history("press").equipment.machines}


def beside(page):
    """The field that is marked as wrong, what it still holds, and the message."""
    field = page.root.find(".//input[@aria-invalid]")
    return field.get("name"), field.get("value"), words(page.root.find(".//*[@id='slip']"))


def test_two_machines_are_merged_either_way_after_a_preview_and_parted_again(desk, book):
    book.run("press", AddMachines(machines=["P-O7"]))
    page = desk("machines").follow("Merge two").press("Preview", machine="P-07", into="P-O7")
    assert "1 outage go to P-O7" in page.text and "Machines 3 2" in page.text
    page = page.follow("The other way round").press("Merge P-O7 into P-07")
    assert [*machines(book)] == ["P-07", "P-08"]
    page.press("Take the merge back: P-O7")
    assert [*machines(book)] == ["P-07", "P-08", "P-O7"]


def test_an_old_page_neither_merges_another_machine_nor_replaces_a_date(desk, book):
    book.run("press", AddMachines(machines=["P-O7"]))
    merge, dates = desk("merge", machine="P-O7", into="P-07"), desk("edit-machine", name="P-07")
    book.run("press", MergeMachines(machine="P-O7", into="P-08"))
    book.run("press", SetServiceDates(machine="P-07", in_service_from="2026-01-01T00:00:30Z"))
    assert merge.press("Merge P-O7").status == 409
    assert dates.press("Save the dates", in_service_from="2026-02-01").status == 409
    dates.press("Save the dates", in_service_until="2026-06-01")
    assert machines(book)["P-07"].in_service_until == datetime(2026, 5, 31, 22, tzinfo=UTC)
    desk("edit-machine", name="P-07").press("Save the dates", in_service_until="")
    assert machines(book)["P-07"].in_service_until is None
    assert machines(book)["P-07"].in_service_from.second == 30


def test_closed_dates_and_the_observed_span_are_set_and_cleared(desk, book):
    closed = "2026-12-24..2026-12-26\n2026-12-31"
    page = desk("machines").press("Save the settings", closed=closed, observed_from="2026-01-01")
    settings = book.history("press").equipment.settings
    assert settings.closed_dates == tuple(date(2026, 12, day) for day in (24, 25, 26, 31))
    assert settings.observed_from == datetime(2025, 12, 31, 23, tzinfo=UTC)
    assert closed in page.html
    page.press("Save the settings", closed="", observed_from="")
    settings = book.history("press").equipment.settings
    assert (settings.closed_dates, settings.observed_from) == ((), None)


def test_symptoms_and_tests_are_made_with_their_outcomes_or_limits(desk, book):
    desk("tests").press("Add it as a symptom", name="Smoke")
    desk("tests").press("Add the test", name="Colour", outcomes="clear\nmilky\nblack")
    form, limits = desk("tests"), {"low": "1,9", "high": "2,1", "unit": "mm"}
    assert [form.press("Add the test", name="Gap", **limits).status for _ in "12"] == [200, 200]
    assert desk("tests").press("Add the test", name="Gap", low="5", high="6").status == 409
    tests = book.history("press").model.tests
    assert tests.require("Smoke").symptom and len(tests.require("Colour").outcomes) == 3
    assert str(tests.require("Gap").limits) == "1.9 to 2.1 mm"


def test_a_test_that_was_never_run_takes_other_limits_and_keeps_the_rest(desk, book):
    page = desk("test", name="Rod").press("Save the test", low="1", high="2")
    model = book.history("press").model
    rod = model.tests.require("Rod")
    assert (rod.outcomes, bool(rod.warning)) == (("normal", "low", "high"), True)
    assert model.link(model.causes.require("Worn seal").id, rod.id).strength == (0.4, 0.4)
    assert "Everything is in use" in desk("retired").text
    page.follow("Its history").follow("Revert position").press("Revert it")
    assert book.history("press").model.tests.require("Rod").outcomes == ("dry", "wet")


def test_nothing_typed_is_dropped_from_a_form_that_is_saved(desk, book):
    position = book.history("press").position
    assert "needs a limit" in desk("test", name="Rod").press("Save the test", unit="mm").text
    cause = desk("cause", name="Worn seal")
    assert "belong to a remedy" in cause.press("Save the remedies", minutes_2="15").text
    assert book.history("press").position == position
    cause.press("Save the remedies", removed="1")
    desk("test", name="Pressure").press("Save the test", low="", unit="")
    model = book.history("press").model
    assert (model.causes.require("Worn seal").remedies, model.tests["t3"].limits) == ((), None)


def test_a_retired_cause_is_listed_and_comes_back_with_its_links(desk, book):
    repair(book, "Worn seal")
    before = book.history("press").model.network.strengths
    asked = desk("cause", name="Worn seal").press("Retire")
    assert "2 links and 1 confirmed repair" in asked.text
    asked.press("Retire it").follow("Out of use").press("Bring back: Worn seal")
    assert book.history("press").model.network.strengths == before


def test_a_cause_without_a_symptom_is_pointed_out_until_it_has_one(desk, book, cli):
    page = desk("causes").press("Add the cause", name="Air lock")
    assert "linked to no symptom" in page.text and "Air lock no symptom" in desk("causes").text
    assert cli.json("replay", "cleanup", "press")["without_symptom"] == ["Air lock"]
    assert "no symptom" not in page.press("Save the link", test="Ram stalls").text


@pytest.mark.parametrize(
    ("page", "field", "typed", "told"),
    [
        ("causes", "at", "last week", "is no time"),
        ("history", "at", "99999", "has no position"),
        ("outages", "from", "31.02.2026", "is no time"),
        ("outages", "cause", "Ram stals", "did you mean 'Ram stalls'"),
        ("sessions", "machine", "P-7", "did you mean 'P-07'"),
        ("sessions", "person", "nobody", "Nobody is called"),
        ("diff", "since", "2025-10-26 02:30", "The second 02:30"),
    ],
)
def test_a_slip_keeps_the_page_and_is_told_beside_its_field(desk, page, field, typed, told):
    shown = desk(page, **{field: typed})
    assert beside(shown)[:2] == (field, typed) and told in beside(shown)[2]
    assert shown.status in (404, 422) and shown.follow("Machines").status in (200, 422)


def test_a_cause_as_of_before_it_existed_is_shown_as_it_is_now(desk):
    page = desk("cause", name="Worn seal").press("Go", at="2")
    assert beside(page)[0] == "at" and "Fit a kit" in page.html


def test_a_trial_asks_for_the_meaning_of_its_volume_and_states_its_inputs(desk, book, clock, cli):
    for day in range(15):
        book.run("press", MarkUp(machine="P-07"))
        clock.advance(hours=20)
        book.run("press", MarkDown(machine="P-07"))
        clock.advance(hours=4 if day < 7 else 3)
    first, second = ("2026-03-02", "2026-03-09"), ("2026-03-09", "2026-03-16")
    names = "baseline_start", "baseline_end", "trial_start", "trial_end"
    windows = dict(zip(names, first + second, strict=True))
    asked = desk("roi").press("Judge", **windows, volume="90.000", contribution="0,5")
    assert beside(asked)[:2] == ("volume", "90.000")
    page = asked.follow("90000")
    assert "90 000 units a week; a contribution of 0.5 a unit" in page.text
    assert "give both" in page.press("Judge", contribution="").text
    turned = page.press("Judge", **dict(zip(names, second + first, strict=True)))
    assert (turned.status, "lies before its baseline" in turned.text) == (422, True)


def test_the_period_stays_from_page_to_page(desk):
    page = desk("reliability", **{"from": "2026-03-02", "to": "2026-03-03"})
    page = page.follow("Blame").press("Show", cause="Worn seal").follow("Outages")
    assert 'value="2026-03-02"' in page.html and 'value="2026-03-03"' in page.html


def test_sessions_are_found_by_machine_person_date_and_symptom(desk, book, clock, cli, client):
    one, other = (book.acting_as(book.people.enrol(name)) for name in ("early", "late"))
    repair(one, "Worn seal", remedy="Fit a kit")
    clock.advance(days=1)
    repair(other, "Weak pump", machine="P-07")
    repair(one, "Weak pump", symptom="Smoke")
    for asked, numbers in [
        ({"machine": "p-08"}, [1, 3]),
        ({"person": "Late"}, [2]),
        ({"symptom": "Smoke"}, [3]),
        ({"from": "2026-03-03", "person": "early"}, [3]),
        ({"to": "2026-03-03"}, [1]),
    ]:
        ids, options = [f"press-{n}" for n in numbers], [f"--{k}={v}" for k, v in asked.items()]
        listed = cli.json("session", "list", "press", "--all", *options)["sessions"]
        served = client.get("/api/v1/types/press/sessions", params=asked).json()["items"]
        assert [s["session"] for s in listed] == [s["session"] for s in served] == ids
    page = desk("sessions").press("Show", to="2026-03-03")
    assert "2026-03-02 07:20 P-08 Ram stalls early repaired Worn seal (Fit a kit)" in page.text


def test_a_transcript_says_why_a_step_was_advised_as_things_stood_then(desk, book, visit):
    repair(book, "Worn seal")
    then = visit("/sessions/press-1/transcript").text
    assert "shorten the search most. Chosen: run “Rod” (takes 1 min, saves " in then
    assert "Rival: run “Pressure” (takes 5 min, saves " in then
    assert "Chosen: repair “Worn seal” (99% likely, takes 2 h)" in then
    book.run("press", PutTest(name="Rod", minutes=500))
    book.run("press", PutLink(cause="Weak pump", test="Rod"))
    assert visit("/sessions/press-1/transcript").text == then


@pytest.mark.parametrize("number", [("Worn seal", None), ("Worn seal", "Rod")])
def test_each_case_has_the_move_that_the_model_made_at_its_position(desk, book, number):
    for cause, rod in [("Worn seal", "wet"), ("Weak pump", "dry"), ("Worn seal", "dry")]:
        repair(book, cause, rod)
    history = book.history("press")
    cases = number_with_cases(history, *number).cases
    assert len(cases) == 2
    for case in cases:
        around = (history.upto(case.position + step) for step in (-1, 0))
        assert [case.before, case.after] == [number_with_cases(h, *number).in_use for h in around]
    assert " points" in desk("cases", cause=number[0], test=number[1] or "").text
    assert "% → " in desk("blame", cause="Worn seal").text


def test_a_rollback_has_a_date_all_its_changes_and_a_warning(desk, book, cli, client):
    point = book.history("press").position
    for n in range(25):
        book.run("press", PutCause(name=f"Cause {n}"))
    repair(book, "Cause 3")
    sheet, warning = desk("rollback", position=point), "'Cause 3', which has 1 confirmed repair"
    assert f"position {point} (2026-03-02 07:00)" in sheet.text
    assert all(f"Removed the cause 'Cause {n}'" in sheet.text for n in range(25))
    served = client.get("/api/v1/types/press/model/rollback/preview", params={"point": point})
    said = cli.run("model", "rollback", "press", point, "--dry-run")[2]
    assert all(warning in text for text in (sheet.text, served.text, said))


@pytest.mark.parametrize(("after", "verdict"), [(3, "It helped"), (4, "not help"), (5, "worse")])
def test_a_proposal_says_what_it_did_for_the_sessions_that_were_held_out(after, verdict):
    held = HeldOut(sessions=5, cases=9, violations_before=4, violations_after=after)
    assert verdict in str(_trial(held))


def test_a_session_without_a_result_is_listed_with_what_it_took_from_a_link(desk, book):
    repair(book, "Worn seal", symptom="Smoke")
    found = number_with_cases(book.history("press"), "Worn seal", "Ram stalls")
    (silent,) = found.silent_cases
    assert (silent.before, silent.after) == (0.8, found.in_use) and found.in_use < 0.8
    assert "no result 80%" in desk("cases", cause="Worn seal", test="Ram stalls").text


def test_the_floor_drops_neither_the_limits_nor_the_outcomes_of_a_new_test(screen, book):
    sheet, test = screen.follow("Add a test"), {"name": "Oil", "cause": "Worn seal"}
    assert sheet.press("Add the test", **test, low="1", abnormal="milky").status == 422
    sheet.press("Add the test", **test, normal="clear")
    assert book.history("press").model.tests.require("Oil").outcomes == ("clear", "abnormal")


def test_a_session_can_be_read_as_of_the_position_where_it_began_with_a_new_symptom(
    desk, book, cli
):
    began = book.history("press").position + 1
    book.start("press", StartSession(machine="P-08", symptom="Oil smokes"))
    assert "Oil smokes" in desk("sessions", at=began).follow("Session 1").text
    assert "Oil smokes" in cli("replay", "session", "press-1", "--at", began)
    assert "Oil smokes" not in desk("tests", at=began - 1).text


def test_a_refused_time_is_named_as_the_plants_clocks_show_it(desk):
    sheet = desk("outages").follow("Correct")
    refused = sheet.press("Save", down="2025-07-02T08:00", up="2025-07-01T09:30", reason="Slip")
    assert "up at 09:30 on 2025-07-01, before it went down at 08:00 on 2025-07-02" in refused.text
    assert (
        "08:00 on 2099-07-02 is in" in sheet.press("Save", up="2099-07-02T08:00", reason="x").text
    )


@pytest.mark.parametrize("page", ["devices", "suggestions"])
def test_an_empty_page_leads_to_the_import_that_fills_it(desk, page):
    assert desk(page).follow("Import a file").path == "/import"


def test_a_technician_gets_no_link_to_a_page_that_is_for_auditors(press, cli, signed_in):
    cli("device", "import", "press", "axis", "axis")
    cli("device", "diagnose", "press", "axis", "--read=to_work=on", "--read=at_work=off")
    for role, is_led in (("technician", False), ("auditor", True)):
        sheet = (
            signed_in(role, role).follow("Desk").follow("Model").follow("Devices").follow("axis")
        )
        assert "Latest diagnoses" in sheet.text and ("/diagnosis?" in sheet.html) == is_led
