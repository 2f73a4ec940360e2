"""The pages in Chromium, on a Kafka store that a second host writes to as well."""

# ruff: noqa: F401, F811

import pytest
from playwright.sync_api import expect

from faultbook import Faultbook
from faultbook.commands.breakdowns import MarkDown
from faultbook_replay.sessions.session import load_session
from tests.web import press
from tests.web.browser import button, chromium, device, link, serving, wait_for

pytestmark = [pytest.mark.kafka, pytest.mark.browser, pytest.mark.xdist_group("kafka")]


@pytest.fixture
def service(address, tmp_path):
    with serving(address, tmp_path, ["technician"], "--workers=0") as service:
        yield service


def test_another_hosts_breakdown_reaches_the_board_and_its_repair_reaches_that_host(
    device,
    address,
    new_host,
):
    new_host()
    with Faultbook(address) as elsewhere:
        press.build(elsewhere)
        page = device("technician")
        elsewhere.run("press", MarkDown(machine="P-07", symptom="Ram stalls"))
        wait_for(page, button(page, "Start on P-07"))
        button(page, "Start on P-07").click()
        button(page, "wet").click()
        link(page, "Fixed it").click()
        button(page, "It is fixed").click()
        expect(page.get_by_text("P-07 is on the board as running")).to_be_visible()
        case = load_session(elsewhere.history("press"), "press-1").case
    assert [(fix.name, fix.remedy) for fix in case.fixes] == [("Worn seal", "Fit a kit")]
