import json
import random

import pytest

from faultbook.api.routes.events import BATCH, MAX_BATCH, STRUCTURED
from faultbook.store.rejected import KEPT, rejected_events
from faultbook_schemas.events.outage import MachineReport


def down(id="4711", **data):
    return {
        "specversion": "1.0",
        "id": id,
        "source": "urn:mes:line-3",
        "type": "faultbook.machine.down.v1",
        "time": "2026-03-02T05:15:00Z",
        "data": {"equipment_type": "press", "machine": "P-07", **data},
    }


def send(client, content, kind=STRUCTURED, **headers):
    body = content if isinstance(content, bytes) else json.dumps(content)
    return client.post("/events", content=body, headers={"Content-Type": kind, **headers})


def send_binary(client, event, body=None):
    headers = {f"ce-{name}": value for name, value in event.items() if name != "data"}
    return send(client, event["data"] if body is None else body, "application/json", **headers)


def stored(book):
    return list(book.history_or_empty("press").events(MachineReport))


def test_the_three_modes_carry_the_same_event(client, book):
    answers = [
        send(client, down(), f"{STRUCTURED}; charset=UTF-8"),
        send_binary(client, down()),
        send(client, [down(), down("4712")], BATCH),
        send(client, down(), "application/json"),
    ]
    counts = [(a.json()["stored"], a.json()["repeated"]) for a in answers]
    assert counts == [(1, 0), (0, 1), (1, 1), (0, 1)]
    assert [event.id for event in stored(book)] == ["4711", "4712"]


def test_a_session_opens_with_the_alarms_and_tags_of_a_down(client):
    send(client, down(alarms=["E104", 7002], readings={"Door": True})).raise_for_status()
    said = client.post("/api/v1/types/press/sessions", json={"machine": "P-07"}).json()[
        "controller"
    ]
    assert ({alarm["name"] for alarm in said["alarms"]}, said["tag_count"]) == ({"E104", "7002"}, 1)


def test_binary_headers_are_percent_decoded(client, book):
    send_binary(client, down("Stra%C3%9Fe%207") | {"time": "2026-03-02T06:15:00+01:00"})
    assert send(client, down("Straße 7")).json()["repeated"] == 1


def test_a_sender_cannot_name_the_actor_or_the_recorded_time(client, book, clock, token_of):
    client.headers.update(token_of("publisher"))
    claims = {"actor": "admin", "actorrole": "admin", "recordedtime": "2020-01-01T00:00:00Z"}
    send(client, down("1") | claims)
    send_binary(client, down("2") | claims)
    assert [(book.people.names()[e.actor], e.actorrole, e.recordedtime) for e in stored(book)] == [
        ("publisher", "publisher", clock.now)
    ] * 2


def test_a_senders_own_fields_are_named_and_its_event_is_stored(client, book):
    answer = send(client, [down("1", shift="B"), down("2", line=3, shift="C")], BATCH).json()
    assert answer["warnings"] == ["Unknown fields in data, which are not stored: 'line', 'shift'."]
    assert (answer["stored"], answer["new_types"]) == (2, ["press"])
    assert send(client, down("1") | {"dropped": ["x"]}).json()["warnings"] == []


def test_a_mistyped_type_is_refused_and_kept_for_the_clean_up_list(client, book):
    send(client, down())
    assert (send(client, down("2", equipment_type="pres")).status_code, book.types()) == (
        409,
        ["press"],
    )
    assert "slip for 'press'" in client.ask("rejected")["items"][0]["reason"]


def test_what_is_put_away_leaves_the_lists_until_it_is_brought_back(client):
    def names(path, **query):
        return [item["name"] for item in client.ask(path, **query)["items"]]

    send(client, [down(), down("2", machine="TEST"), down("3", equipment_type="trial")], BATCH)
    client.do("types/trial/put-away")
    client.do("types/press/machines/put-away", machine="TEST")
    assert (names("types"), names("types", put_away=True)) == (["press"], ["trial"])
    assert names("types/press/machines") == ["P-07"]
    assert names("types/press/machines", put_away=True) == ["TEST"]
    client.do("types/trial/bring-back")
    client.do("types/press/machines/bring-back", machine="TEST")
    assert (names("types"), names("types/press/machines")) == (["press", "trial"], ["P-07", "TEST"])


def test_only_downs_and_ups_can_be_published(client, book):
    response = send(client, down() | {"type": "faultbook.session.repair-confirmed.v1"})
    assert (response.status_code, book.types()) == (422, [])


def test_one_bad_event_refuses_its_batch_and_every_bad_one_is_kept(client, book):
    batch = [down("1"), down("2") | {"time": "2026-03-02T05:15"}, down("3", machine=" ")]
    response = send(client, batch, BATCH)
    assert response.status_code == 422
    assert "Event 2 of 3: 'time' must be a time with its offset" in response.json()["detail"]
    assert not stored(book)
    kept = client.ask("rejected")["items"]
    assert [json.loads(event["excerpt"]) for event in kept] == [batch[2], batch[1]]
    client.answer("DELETE", "rejected", 204)
    assert client.ask("rejected")["total"] == 0


def test_an_id_with_other_content_is_a_conflict_and_stores_nothing(client, book):
    send(client, down())
    assert send(client, [down("1"), down(machine="P-08")], BATCH).status_code == 409
    assert len(stored(book)) == 1
    assert "other content" in rejected_events(book.folder)[0].reason


def test_only_the_latest_rejected_events_are_kept(client, book):
    send(client, list(range(KEPT)), BATCH)
    send(client, b"x" * 100_000)
    kept = rejected_events(book.folder)
    assert (len(kept), len(kept[0].excerpt), kept[-1].excerpt) == (KEPT, 2000, "1")


@pytest.mark.parametrize(
    ("content", "kind", "status"),
    [
        ([], BATCH, 200),
        (down(), BATCH, 422),
        ([down()], STRUCTURED, 422),
        (b"[" * 100_000, BATCH, 422),
        (down(), "text/plain", 415),
        ([0] * (MAX_BATCH + 1), BATCH, 413),
    ],
    ids=["empty", "no array", "array", "nested", "text", "too many"],
)
def test_what_is_not_a_cloudevent_is_named(client, book, content, kind, status):
    assert (send(client, content, kind).status_code, book.types()) == (status, [])


def test_a_down_is_stored_even_if_its_readings_cannot_be_used(client, book):
    answer = send(client, down(device="starter", readings={"I0.0": 1})).json()
    assert (answer["stored"], len(answer["warnings"])) == (1, 1)


def test_damaged_bytes_are_taken_or_refused_and_never_fail(client):
    draw = random.Random(0)
    for number in range(100):
        event = down(str(number), planned=True)
        whole = draw.choice([event, [event], event["data"]])
        body = bytearray(json.dumps(whole).encode())
        at = draw.randrange(len(body))
        body[at : at + draw.randrange(3)] = draw.choice(
            [b"\xff", b"\\ud800", b"1e999", b"\0", b'"']
        )
        if whole is event["data"]:
            response = send_binary(client, event, bytes(body))
        else:
            response = send(client, bytes(body), STRUCTURED if whole is event else BATCH)
        assert response.status_code in (200, 422), response.text
