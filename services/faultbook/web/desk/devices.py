"""A type's devices: their rules, their parts and what they were last asked."""

from fastapi import APIRouter

from faultbook.web.desk.desk import Desk, shows
from faultbook_replay.devices import reports

router = APIRouter(prefix="/types/{stream}")


@shows(router, "/devices", "reader")
def devices(desk: Desk) -> str:
    return desk.draw("devices.html", devices=reports.device_list(desk.history))


@shows(router, "/device", "reader")
def device(desk: Desk) -> str:
    history, name = desk.history, desk.form.text("name")
    rules = reports.rule_report(history, name)
    return desk.draw(
        "device.html",
        rules=rules,
        listing=desk.listing([*rules.d_rules, *rules.p_rules]),
        sheet=reports.device_sheet(history, name),
        diagnoses=reports.past_diagnoses(history, name, latest=10),
    )
