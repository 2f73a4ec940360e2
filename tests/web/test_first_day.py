"""From an empty store to a guided repair and a report, in Chromium alone, with real files."""

import re

import pytest
from playwright.sync_api import expect

from faultbook_replay.imports import imports_of
from tests.web.browser import DESKTOP, PASSWORD, button, heading, link, serving

pytestmark = [pytest.mark.browser, pytest.mark.realdata, pytest.mark.xdist_group("browser")]


@pytest.fixture
def service(chromium, tmp_path):
    with serving(tmp_path / "plant", tmp_path, [], "--workers=1") as service:
        yield service


def send(page, kind, file):
    page.get_by_role("radio", name=re.compile(f"^{kind}")).check()
    page.get_by_label("The file").set_input_files(file)
    button(page, "Preview it").click()


def confirm(page):
    button(page, "Import").dblclick()
    link(page, "Start a repair").wait_for()


def first_rows(file, folder):
    (part := folder / file.name).write_bytes(b"".join(file.read_bytes().splitlines(True)[:301]))
    return part


def test_real_files_lead_to_a_guided_repair_and_a_report(device, service, shared, tmp_path):
    page, data = device(None, DESKTOP, timezone_id="America/New_York"), shared / "data"
    page.goto(service.process.stdout.readline().decode().split()[-1])
    page.get_by_label("Your name").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    button(page, "Become the admin").click()
    link(page, "Board").click()

    link(page, "Import a file").click()
    page.get_by_label("Equipment type").fill("Elevator")
    send(page, "Outages", first_rows(data / "downtime/mta_elevator_outages.csv", tmp_path))
    page.get_by_label(re.compile("^Up ·")).select_option("first_missed")
    page.get_by_role("checkbox", name="Inspection").check()
    button(page, "Go on").click()
    confirm(page)
    expect(heading(page, "300 rows: 300 taken")).to_be_visible()

    link(page, "Import another file").click()
    send(page, "Work orders", first_rows(data / "work_orders/excavators.csv", tmp_path))
    confirm(page)
    link(page, "Import another file").click()
    send(page, "An FMEA", data / "knowledge/valve_fmeca.csv")
    confirm(page)
    done = page.url

    link(page, "Start a repair").click()
    page.get_by_label("Machine").first.fill("EL107")
    button(page, "FE01_Valve_switching_times").click()
    link(page, "Fixed it").click()
    button(page, "It is fixed").click()
    expect(page.locator("dialog")).to_be_hidden()

    page.goto(done)
    with page.expect_download() as download:
        link(page, "Download the report").click()
    report = download.value.path().read_text()
    assert "Availability" in report and "confirmed 1 repair" in report
    history = service.book.history("elevator")
    assert history.equipment.settings.timezone == "America/New_York"
    assert [each.kind for each in imports_of(history)] == ["downtime", "cases", "model"]
