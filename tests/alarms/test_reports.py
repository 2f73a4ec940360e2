"""Alarms and tags on their way in."""

import json

import pytest

from faultbook.publishing import publish
from faultbook_schemas.events.outage import MachineDown
from faultbook_schemas.inbound import parse_inbound
from faultbook_schemas.mapping import MessageMapping
from faultbook_schemas.refusal import Clash


def down(**data):
    event = {"specversion": "1.0", "id": "1", "source": "plc", "time": "2026-03-02T05:00:00Z"}
    data = {"equipment_type": "press", "machine": "P-07", **data}
    return parse_inbound(json.dumps(event | {"type": MachineDown.TYPE, "data": data}))


@pytest.mark.parametrize(
    ("sent", "codes"),
    [
        (["E1", 7002, 7003.0, " E1 ", "", None], ("E1", "7002", "7003")),
        ("E1, E2;E3", ("E1", "E2", "E3")),
        (7002, ("7002",)),
        ([], ()),
        (None, None),
    ],
)
def test_alarm_codes_are_taken_as_senders_write_them(sent, codes):
    assert down(alarms=sent).data.alarms == codes


@pytest.mark.parametrize("data", [{"alarms": [{"code": 1}]}, {"alarms": True}, {"alarm": "E1"}])
def test_a_down_is_stored_with_a_warning_where_its_alarms_cannot_be(book, data):
    published = publish(book, [down(**data)])
    assert published.stored == 1 and "alarm" in published.warnings[0].lower()


def test_tags_need_no_device_and_may_be_nested_or_blank(book):
    event = down(readings={"Ram": {"up": True, "at": [1.5, 2]}, "Tool": "", "Job": "A7\0\0"})
    tags = {"Ram.up": True, "Ram.at.0": 1.5, "Ram.at.1": 2, "Tool": None, "Job": "A7"}
    assert event.fact.tags == tags and publish(book, [event]).warnings == ()


def test_a_down_whose_alarms_were_once_dropped_is_a_repeat_but_other_alarms_are_not(book):
    publish(book, [down()])
    assert publish(book, [down(alarms=["E1"])]).repeated == 1
    publish(book, [down(alarms=["E1"]).model_copy(update={"id": "2"})])
    with pytest.raises(Clash):
        publish(book, [down(alarms=["E2"]).model_copy(update={"id": "2"})])


def test_a_mapping_collects_codes_from_a_list_of_objects():
    rules = {"source": "plc", "event": "$.is", "time": "$.at", "equipment_type": "press"}
    mapping = MessageMapping(**rules, machine="$.id", alarms="$.on[*].no", readings="$.tags")
    message = {"at": "2026-03-02T05:00Z", "id": 7, "on": [{"no": 1}, {"no": "E2"}, {}]}
    mapped = mapping.event_of(message | {"is": "down", "tags": {"Oil": 3}}).data
    assert (mapped.alarms, mapped.readings) == (("1", "E2"), {"Oil": 3})
    assert mapping.event_of(message | {"is": "up"}).data.alarms is None


def test_the_terminal_marks_a_machine_down_with_alarms_and_tags(cli, book):
    tags = "--reading", "Oil=0", "--reading", "Door=off", "--reading", "Job=A7"
    cli("machine", "down", "press", "P-07", "--alarm", "E1", "--alarm", "7", *tags)
    [event] = book.history("press").events(MachineDown)
    assert event.data.alarms == ("E1", "7")
    assert json.dumps(event.data.tags) == '{"Oil": 0.0, "Door": false, "Job": "A7"}'
