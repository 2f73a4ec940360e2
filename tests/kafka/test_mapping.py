"""Mappings, addresses and settings. None of these needs a broker."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from faultbook.ingest.messages import Message, read_message
from faultbook_schemas.mapping import MessageMapping
from faultbook_schemas.refusal import Refusal
from tests.kafka.sender import binary, down, structured

MAPPING = """\
source: urn:mes:line-3
event:
  from: $.status
  values: {STOPPED: down, 3: down, RUNNING: up, IDLE: ignore}
time: $.at
time_format: "%d.%m.%Y %H:%M"
timezone: Europe/Berlin
equipment_type: press
machine: $.asset.name
symptom: $.alarms[0]["text.en"]
planned: {from: $.kind, values: {PM: true}, otherwise: false}
"""


def stop(**changes):
    return {"status": "STOPPED", "at": "02.03.2026 07:15", "asset": {"name": 7}, **changes}


def mapping(**changes):
    return MessageMapping.model_validate(yaml.safe_load(MAPPING) | changes)


def message(value, headers=(), key=None):
    return Message("plant.inbox", 0, 0, 0, key, value, list(headers))


@pytest.fixture
def files(tmp_path):
    def write(rules, *messages):
        (tmp_path / "mes.yaml").write_text(rules)
        (tmp_path / "messages.jsonl").write_text("".join(f"{json.dumps(m)}\n" for m in messages))
        return tmp_path / "mes.yaml", tmp_path / "messages.jsonl"

    return write


def test_a_mapping_can_be_tried_and_its_events_published(cli, files, tmp_path):
    alarmed = stop(status=3, kind=" pm ", alarms=[{"text.en": "Oil low"}])
    tried = cli("mapping", "try", *files(MAPPING, alarmed, stop(status="idle")))
    [event] = map(json.loads, tried.splitlines())
    assert (event["type"], event["time"]) == ("faultbook.machine.down.v1", "2026-03-02T06:15:00Z")
    data = {"equipment_type": "press", "machine": "7", "symptom": "Oil low", "planned": True}
    assert event["data"] == data
    (tmp_path / "events.jsonl").write_text(tried)
    assert cli.json("publish", tmp_path / "events.jsonl")["stored"] == 1


def test_without_an_id_a_repeat_is_known_by_what_it_says():
    first = mapping().event_of(stop())
    repeat = mapping().event_of(stop(sent="later", asset={"name": " 7 "}))
    assert first.id == repeat.id == "557b01f749648939d340142c1199e9d3"
    assert mapping().event_of(stop(at="02.03.2026 07:16")).id != first.id


@pytest.mark.parametrize(
    ("time_format", "written"),
    [
        ("iso", "2026-03-02 07:15:00"),
        ("iso", "2026-03-02T01:15:00.000-05:00"),
        ("seconds", 1772432100),
        ("milliseconds", "1772432100000"),
        ("%Y%m%d%H%M", 202603020715),
    ],
)
def test_times_come_in_several_forms(time_format, written):
    event = mapping(time_format=time_format).event_of(stop(at=written))
    assert event.time.isoformat() == "2026-03-02T06:15:00+00:00"


@pytest.mark.parametrize(
    ("rules", "sent", "said"),
    [
        ({}, {"status": "JAMMED"}, "status is 'JAMMED', which the mapping does not list"),
        ({}, {"status": None}, "nothing at .*status"),
        ({}, {"asset": {"name": " "}}, "nothing at .*asset.name, where machine should be"),
        ({}, {"asset": {"name": ["P-07"]}}, "'machine' of 'data' must be text"),
        ({}, {"at": "25.10.2026 02:30"}, "The clocks change"),
        ({"timezone": None}, {}, "has no offset; give the mapping a timezone"),
        ({"time_format": "iso"}, {"at": 1772432100}, "does not fit"),
        ({"time_format": "seconds"}, {"at": 1772432100000}, "does not fit"),
        ({"time_format": "milliseconds"}, {"at": 1772432100}, "does not fit"),
    ],
)
def test_a_message_that_does_not_fit_is_refused_with_the_cause(rules, sent, said):
    with pytest.raises(Refusal, match=said):
        mapping(**rules).event_of(stop(**sent))


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("$.asset.name", "$asset", "line 9: check 'machine': '$asset' is no path"),
        ("$.asset.name", "asset.name", "line 9: check 'machine'"),
        ("type: press", "type:", "line 8: check 'equipment_type': give a constant"),
        ("symptom:", "symtom:", "line 10: 'symtom'"),
        ("RUNNING: up", "RUNNING: on", "event must come to down, up or ignore"),
        ("3: down", "idle: down", "differ only in letter case"),
        ("Europe/Berlin", "Berlin", "line 7: check 'timezone'"),
        ("%d.%m.%Y %H:%M", "dd.MM.yyyy", "time_format"),
    ],
)
def test_a_mistake_in_a_mapping_is_named(cli, files, right, wrong, said):
    assert said in cli.refused("mapping", "try", *files(MAPPING.replace(right, wrong), stop()))


def test_the_key_can_name_the_machine_and_cloudevents_pass_a_mapping_by():
    keyed = mapping(machine="$key")
    assert (
        read_message(message(json.dumps(stop()).encode(), key=b"P-9"), keyed).data.machine == "P-9"
    )
    for mode in (structured, binary):
        assert read_message(message(**mode(down(1))), keyed).id == "down-1"


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=20),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("name"), inner),
)


@given(
    st.dictionaries(st.sampled_from(["status", "at", "asset", "alarms", "kind"]), anything),
    st.sampled_from(["iso", "seconds", "%d.%m.%Y %H:%M"]),
    st.lists(st.tuples(st.sampled_from(["ce_id", "ce_type", "content-type"]), st.binary())),
    st.booleans(),
)
def test_any_message_is_read_or_refused_in_one_line(changes, time_format, headers, mapped):
    sent = message(json.dumps(stop(**changes)).encode(), headers)
    try:
        read_message(sent, mapping(time_format=time_format) if mapped else None)
    except Refusal as refusal:
        assert len(str(refusal).splitlines()) == 1


@pytest.mark.parametrize(
    "address",
    [
        "kafka://127.0.0.1/plant",
        "kafka://127.0.0.1:9092",
        "kafka://127.0.0.1:99999/plant",
        "kafka://127.0.0.1:9092/../plant",
        "kafka://plant:hunter2@127.0.0.1:9092/plant",
    ],
)
def test_a_wrong_address_is_refused_without_being_shown(cli, address):
    said = cli.refused("--store", address, "rank", "press")
    assert "kafka://HOST:PORT" in said
    assert "hunter2" not in said


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("PASSWORD", "hunter2", "go together"),
        ("MECHANISM", "hunter2", "FAULTBOOK_KAFKA_MECHANISM must be"),
        ("CA_FILE", "absent.pem", "FAULTBOOK_KAFKA_CA_FILE must name a file that exists"),
        ("CA_FILE", __file__, "The TLS files cannot be used"),
    ],
)
def test_a_wrong_setting_is_named_before_anything_connects(cli, monkeypatch, key, value, said):
    monkeypatch.setenv(f"FAULTBOOK_KAFKA_{key}", value)
    refusal = cli.refused("--store", "kafka://127.0.0.1:9092/plant", "rank", "press")
    assert said in refusal
    assert "hunter2" not in refusal
