"""Chromium against `faultbook serve` on loopback, with accounts."""

from datetime import UTC, datetime, timedelta
from itertools import count
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from faultbook.commands.knowledge import PutTest
from faultbook_replay.sessions.session import load_session
from tests.web import press
from tests.web.browser import DESKTOP, button, heading, link, serving, sign_in

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

NUMBERS = count(1)


@pytest.fixture(scope="module")
def service(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    roles = "technician", "expert", "auditor", "publisher"
    with serving(folder / "store", folder, roles, "--workers=1") as service:
        yield service


@pytest.fixture
def plant(service):
    """A type of this test's own, on the one server."""
    kind = f"press{(number := next(NUMBERS))}"
    press.build(service.book, kind)
    machine = f"Q-{number:02}"

    def publish():
        token = service.accounts.issue_token("publisher", kind)
        headers = {
            "authorization": f"Bearer {token}",
            "content-type": "application/cloudevents+json",
        }
        event = press.down(datetime.now(UTC) - timedelta(minutes=5), kind, kind, machine=machine)
        httpx.post(f"{service.address}/events", json=event, headers=headers).raise_for_status()

    def results():
        events = load_session(service.book.history(kind), f"{kind}-1").events
        return [e.data.result.outcome for e in events if e.type.endswith("test-observed.v1")]

    return SimpleNamespace(kind=kind, machine=machine, publish=publish, results=results)


@pytest.fixture
def phone(device, plant):
    """On the first screen of a session."""
    plant.publish()
    page = device("technician")
    button(page, f"Start on {plant.machine}").click()
    expect(heading(page, "Rod")).to_be_visible()
    return page


def tab_to(page, control):
    """Reach a control with the Tab key alone, and press Enter on it."""
    control.wait_for()
    for _ in range(60):
        if control.evaluate("control => control === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {control}")


def test_a_breakdown_from_the_published_event_to_the_repair_and_its_audit(device, plant):
    page = device("technician", has_touch=True, is_mobile=True)
    plant.publish()  # The board is not reloaded.
    button(page, f"Start on {plant.machine}").tap()
    expect(page.get_by_text(press.WARNING)).to_be_in_viewport(ratio=1)
    for name in ("dry", "wet", "Can't run it"):
        expect(button(page, name)).to_be_in_viewport(ratio=1)
    for control in page.locator("main :is(button, .button, a.row)").all():
        assert min(control.bounding_box()["height"], control.bounding_box()["width"]) >= 48
    button(page, "dry").tap()
    page.get_by_label("Reading").fill("135")
    button(page, "Enter").tap()

    link(page, "Add a cause").tap()
    page.get_by_label("What could be wrong?").fill("pump")
    expect(page.get_by_role("group", name="Names in use")).to_have_text("Weak pump")
    page.get_by_label("What could be wrong?").fill("Air in the line")
    page.get_by_label("Minutes").fill("soon")
    page.get_by_label("How is it repaired?").fill("Bleed it")
    button(page, "Add the cause").tap()
    expect(page.get_by_role("dialog")).to_contain_text("'soon' is no number")
    page.get_by_label("Minutes").fill("10")
    button(page, "Add the cause").tap()
    expect(heading(page, "Air in the line")).to_be_visible()
    link(page, "Fixed it").tap()
    button(page, "It is fixed").tap()
    link(page.get_by_role("main"), "Back to the board").tap()
    expect(button(page, f"Mark down : {plant.machine}")).to_be_visible()

    desk = device("auditor", DESKTOP)
    desk.goto(f"/types/{plant.kind}/model")
    expect(desk.get_by_role("img", name="Dots join")).to_contain_text("Air in the line")
    link(desk, "History").click()
    added = desk.get_by_role("row").filter(has_text="Added the cause 'Air in the line'")
    expect(added).to_contain_text("technician")
    link(added, "Session 1").click()
    for words in ("Advised to run Rod", "'Pressure' was normal (135 bar)", "by 'Bleed it'"):
        expect(desk.get_by_role("table")).to_contain_text(words)
    menu = desk.get_by_role("navigation", name="Desk")
    for name in menu.get_by_role("link").all_inner_texts()[1:]:
        link(menu, name).click()
        expect(heading(desk, name)).to_be_visible()
        assert desk.evaluate("document.documentElement.scrollWidth") <= DESKTOP["width"]
        if name in ("Growth", "Consistency", "Reliability"):
            expect(desk.locator("figure svg").first).to_be_visible()


def test_a_session_by_keyboard_alone(phone, plant):
    tab_to(phone, button(phone, "wet"))
    expect(heading(phone, "Worn seal")).to_be_focused()
    tab_to(phone, link(phone, "Add a link"))
    expect(phone.get_by_label("Cause", exact=True)).to_be_focused()
    phone.keyboard.type("pum")
    tab_to(phone, button(phone, "Weak pump"))
    expect(phone.get_by_label("Cause", exact=True)).to_have_value("Weak pump")
    phone.keyboard.press("Escape")
    expect(link(phone, "Add a link")).to_be_focused()
    tab_to(phone, link(phone, "Fixed it"))
    tab_to(phone, button(phone, "It is fixed"))
    expect(phone.get_by_text("Repaired", exact=True)).to_be_visible()


def test_a_second_tap_does_not_land_on_the_next_screen(phone, plant):
    button(phone, "wet").click(trial=True)
    # The tap comes the moment that the next screen does, however slow this computer is.
    phone.evaluate("""() => new MutationObserver(() => {
        const box = document.querySelector(".outcomes button").getBoundingClientRect();
        document.elementFromPoint(box.x + 20, box.y + 20).click();
    }).observe(document.body, { childList: true })""")
    sent = []
    phone.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    button(phone, "wet").dblclick()
    button(phone, "Not fixed").click(trial=True)
    assert (len(sent), plant.results()) == (1, ["wet"])


def test_an_action_without_wifi_is_shown_as_unsent_and_sent_when_it_is_back(phone, plant):
    phone.context.set_offline(True)
    button(phone, "wet").click()
    expect(phone.locator("#unsent")).to_contain_text("Not sent yet: Rod: wet")
    button(phone, "Can't run it").click()
    expect(button(phone, "Send again")).to_be_focused()
    assert plant.results() == []
    phone.context.set_offline(False)
    expect(heading(phone, "Worn seal")).to_be_visible()
    expect(phone.locator("#unsent")).to_be_hidden()
    assert plant.results() == ["wet"]


def test_an_action_whose_answer_was_lost_survives_a_reload_and_is_stored_once(phone, plant):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    phone.route("**/observe", lose_the_answer)
    button(phone, "wet").click()
    expect(phone.locator("#unsent")).to_be_visible()
    phone.reload()
    expect(phone.locator("#unsent")).to_be_visible()
    phone.unroute_all(behavior="wait")
    expect(phone.locator("#unsent")).to_be_hidden()
    phone.go_back()
    expect(button(phone, f"Resume on {plant.machine}")).to_be_visible()
    assert plant.results() == ["wet"]


def test_an_action_outlives_signing_out_and_waits_for_the_one_who_tapped(phone, plant):
    phone.route("**/news*", lambda route: route.fulfill(status=204))
    phone.context.clear_cookies()
    button(phone, "wet").click()
    sign_in(phone, "expert")
    expect(phone.locator("#unsent")).to_contain_text("by somebody else")
    phone.goto("/")
    assert plant.results() == []
    button(phone, "Sign out").click()
    sign_in(phone, "technician")
    expect(heading(phone, "Worn seal")).to_be_visible()
    assert plant.results() == ["wet"]


def test_a_colleagues_step_is_announced_and_moves_no_button(phone, device, plant):
    place, other = button(phone, "wet").bounding_box(), device("expert")
    button(other, f"Resume on {plant.machine}").click()
    button(other, "dry").click()
    expect(phone.get_by_text("expert added to this session")).to_be_visible()
    expect(heading(other, "Pressure")).to_be_visible()
    assert button(phone, "wet").bounding_box() == place
    link(phone, "Show it").click()
    expect(heading(phone, "Pressure")).to_be_visible()


def test_long_instructions_do_not_push_the_answers_off_the_screen(phone, plant, service):
    service.book.run(plant.kind, PutTest(name="Rod", instructions="Wipe the rod.\n" * 60))
    phone.reload()
    expect(button(phone, "wet")).to_be_in_viewport(ratio=1)
    expect(phone.get_by_text(press.WARNING)).to_be_in_viewport(ratio=1)


def test_it_all_works_without_scripts(device, plant):
    plant.publish()
    page = device("technician", java_script_enabled=False)
    for control in (button(page, f"Start on {plant.machine}"), button(page, "wet")):
        control.press("Enter")
    link(page, "Fixed it").press("Enter")
    button(page, "It is fixed").press("Enter")
    expect(page.get_by_text("Repaired", exact=True)).to_be_visible()
