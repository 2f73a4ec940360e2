"""The CloudEvents 1.0 specifications, with the official SDK as the other side."""

import json
from base64 import b64encode
from datetime import UTC, datetime
from pathlib import Path

import pytest
from cloudevents.core.bindings import http, kafka
from cloudevents.core.formats.json import JSONFormat
from cloudevents.core.v1.event import CloudEvent

from faultbook.api.routes.events import BATCH
from faultbook.commands.machines import AddMachines
from faultbook.ingest.messages import Message, read_message
from faultbook.log.records import NewEvent, seal
from faultbook_schemas.inbound import Inbound
from faultbook_schemas.mapping import MessageMapping
from faultbook_schemas.refusal import Clash, Refusal
from tests.service.test_events import down, send, send_binary, stored

RELEASED = Path(__file__).parents[1] / "frozen" / "0.1.jsonl"
ID = '"Störung" 100% \\ 油圧 %41'
DATA = {"equipment_type": "press", "machine": "Presse Süd"}
AS_JSON_OR_BYTES = pytest.mark.parametrize("data", [DATA, json.dumps(DATA).encode()], ids=type)


def sdk_event(data):
    attributes = {name: value for name, value in down(ID).items() if name != "data"}
    return CloudEvent(attributes | {"time": datetime(2026, 3, 2, tzinfo=UTC)}, data)


@AS_JSON_OR_BYTES
@pytest.mark.parametrize("mode", [http.to_binary_event, http.to_structured_event])
def test_what_the_sdk_sends_over_http_is_stored(client, book, mode, data):
    message = mode(sdk_event(data))
    client.post("/events", headers=message.headers, content=message.body).raise_for_status()
    assert [(event.id, event.data.machine) for event in stored(book)] == [(ID, "Presse Süd")]


@AS_JSON_OR_BYTES
@pytest.mark.parametrize("mode", [kafka.to_binary_event, kafka.to_structured_event])
def test_what_the_sdk_sends_to_kafka_is_read(mode, data):
    sent = mode(sdk_event(data))
    event = read_message(Message("inbox", 0, 0, 0, None, sent.value, list(sent.headers.items())))
    assert (event.id, event.data.machine) == (ID, "Presse Süd")


def test_base64_and_plain_data_are_one_event_in_a_file_and_in_a_batch(cli, client, tmp_path):
    lines = [JSONFormat().write(sdk_event(data)) for data in (json.dumps(DATA).encode(), DATA)]
    (file := tmp_path / "events.jsonl").write_bytes(b"\n".join(lines))
    assert cli("publish", file) == "1 events stored, 1 already known.\n"
    assert send(client, b"[%s]" % b",".join(lines), BATCH).json()["repeated"] == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data_base64": b64encode(json.dumps(DATA).encode()).decode()}, "either data or"),
        ({"data": None}, "either data or"),
        *(({"data": None, "data_base64": bad}, "in Base64") for bad in ("e30", "ö", 7, "PGEvPg==")),
        ({"data": None, "data_base64": "e30="}, "'equipment_type' of 'data'"),
    ],
)
def test_data_that_cannot_be_read_is_named(client, change, cause):
    response = send(client, down() | change)
    assert response.status_code == 422 and cause in response.json()["detail"]


@pytest.mark.parametrize(
    ("header", "id"),
    [('"a b"', "a b"), (r'"a\"b\\c"', 'a"b\\c'), ('"%c3%b6"', "ö"), ("%22a%22", '"a"')],
)
def test_a_header_loses_its_quotes_and_is_then_decoded_once(client, book, header, id):
    send_binary(client, down(header))
    assert [event.id for event in stored(book)] == [id]


@pytest.mark.parametrize("id", ["St%F6r", "%C0%A0", "%ED%A0%80"])
def test_a_header_that_is_not_utf_8_is_refused_and_kept(client, book, id):
    response = send_binary(client, down(id))
    assert (response.status_code, stored(book)) == (422, [])
    assert response.json()["detail"].startswith("ce-id is not UTF-8")
    assert id in client.ask("rejected")["items"][0]["excerpt"]


def test_the_media_type_decides_the_mode_and_only_then_the_headers(client):
    assert send(client, down(), **{"ce-id": "St%F6r"}).status_code == 200
    assert send(client, down(), "application/cloudevents+avro", **{"ce-id": "1"}).status_code == 415
    headers = [("content-type", b"Application/CloudEvents+JSON"), ("ce_id", b"other")]
    message = Message("inbox", 0, 0, 0, None, json.dumps(down()).encode(), headers)
    assert read_message(message).id == "4711"


def test_an_attribute_with_two_values_is_refused(client):
    message = http.to_binary_event(sdk_event(DATA))
    headers = [*message.headers.items(), ("ce-id", "other")]
    assert "twice" in client.post("/events", headers=headers, content=message.body).json()["detail"]


def test_a_kafka_key_that_is_not_utf_8_is_refused_only_where_it_is_used():
    rules = {"source": "mes", "event": "down", "time": "$.at", "equipment_type": "press"}
    body = b'{"at": "2026-03-02T06:15:00Z", "name": "P-07"}'
    message = Message("mes", 0, 0, 0, b"St\xf6r", body, [])
    assert read_message(message, MessageMapping(**rules, machine="$.name")).data.machine == "P-07"
    with pytest.raises(Refusal, match="'machine' of 'data'"):
        read_message(message, MessageMapping(**rules, machine="$key"))


def test_a_source_and_id_name_one_event_whatever_its_equipment_type(client, book):
    lathe = down(equipment_type="lathe")
    assert (send(client, [down(), lathe], BATCH).status_code, book.types()) == (409, [])
    send(client, down())
    assert (send(client, lathe).status_code, book.types()) == (409, ["press"])
    assert send(client, lathe | {"source": "urn:other"}).json()["stored"] == 1
    assert "for the equipment type 'press'" in send(client, lathe).json()["detail"]


def test_an_id_that_an_earlier_release_stored_for_two_types_is_a_repeat_in_both(client, book):
    events = [down(equipment_type=stream) for stream in ("lathe", "press")]
    for event in map(Inbound.model_validate, events):
        stream, new = event.data.equipment_type, (event.source, event.id, event.time, event.fact)
        book.run(stream, AddMachines(machines=["P-07"]))
        head = book.log.table.head(stream)
        book.log.commit(seal(stream, [NewEvent(*new, "machine/m1")], head, event.time), head)
    assert send(client, events, BATCH).json()["repeated"] == 2


def test_no_two_events_that_go_out_share_a_source_and_id(client):
    read = []
    for stream in ("press", "lathe"):
        client.do(f"types/{stream}/devices/shipped", key="same", device="box", design="adder-1")
        send(client, down(stream, equipment_type=stream, device="box", readings={"a": 1}))
        events = client.ask(f"types/{stream}/events")["events"]
        read += [JSONFormat().read(None, json.dumps(event)) for event in events]
    assert [event.get_type() for event in read].count("faultbook.device.diagnosed.v1") == 2
    assert len({(event.get_source(), event.get_id()) for event in read}) == len(read)


def test_the_requests_and_diagnoses_of_a_released_log_are_still_done_once(cli, client, book):
    cli("log", "import", RELEASED)
    history = book.history("press")
    [reported] = history.find("urn:mes:line-3", ["4711"])
    assert reported.data.readings
    send(client, reported.model_dump(mode="json", exclude_none=True)).raise_for_status()
    with pytest.raises(Clash, match="used for something else"):
        book.run("press", AddMachines(machines=["P-99"]), history.event(1).request)
    assert book.history("press").position == history.position
