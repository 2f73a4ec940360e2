import io
import json

import pytest

DOWN = {
    "specversion": "1.0",
    "id": "4711",
    "source": "urn:mes:line-3",
    "type": "faultbook.machine.down.v1",
    "time": "2026-03-02T06:15:00Z",
    "data": {"equipment_type": "press", "machine": "P-07"},
}
UP = DOWN | {"id": "4712", "type": "faultbook.machine.up.v1", "time": "2026-03-02T09:15:00+01:00"}
MARCH = ["--from", "2026-03-02", "--to", "2026-03-03"]


@pytest.fixture
def file(tmp_path):
    def write(*events, encoding="utf-8", newline="\n"):
        path = tmp_path / "events.jsonl"
        path.write_text("".join(f"{json.dumps(e)}\n\n" for e in events), encoding, newline=newline)
        return path

    return write


def test_published_events_reach_the_figures_and_a_second_run_adds_nothing(cli, file):
    path = file(UP, DOWN, DOWN, encoding="utf-8-sig", newline="\r\n")
    first = cli.json("publish", path)
    assert (first["stored"], first["repeated"], first["new_machines"]) == (2, 1, ["P-07"])
    before = cli.json("log", "verify")
    assert cli.json("publish", path)["stored"] == 0
    assert cli.json("log", "verify") == before
    assert cli.json("replay", "reliability", "press", *MARCH)["downtime_hours"] == 2


def test_a_dash_is_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(DOWN).encode())))
    assert cli.json("publish", "-")["stored"] == 1


def test_a_sender_cannot_set_the_actor_or_the_recorded_time(cli, book, file):
    forged = {"actor": "manager", "recordedtime": "2020-01-01T00:00:00Z", "position": 1}
    cli("publish", file(DOWN | forged))
    [event] = book.history("press").find("urn:mes:line-3", ["4711"])
    assert event.actor != "manager" and event.recordedtime.year > 2020


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"time": "2026-03-02T06:15:00"}, "'time' must be a time with its offset"),
        ({"type": "faultbook.session.repair-confirmed.v1"}, "'type' must be"),
        ({"source": "faultbook"}, "Faultbook's own"),
        ({"data": {"equipment_type": "press"}}, "'machine' of 'data'"),
        ({"data": {"equipment_type": "*?", "machine": "1"}}, "'equipment_type'"),
        ({"data": DOWN["data"] | {"planed": True}}, "did you mean 'planned'"),
        (
            {"data": DOWN["data"] | {"device": "d", "readings": {"a": float("nan")}}},
            "'readings' of 'data'",
        ),
        ({"padding": "x" * 300_000}, "larger than"),
        ({"id": "4711"}, "other content"),
    ],
)
def test_one_bad_line_is_named_and_refuses_the_whole_file(cli, book, file, change, cause):
    refusal = cli.refused("publish", file(DOWN, UP | change))
    assert refusal.startswith("Line 3: ") and cause in refusal
    assert book.types() == []


def test_a_file_in_utf_16_is_refused_by_name(cli, file):
    assert "not UTF-8" in cli.refused("publish", file(DOWN, encoding="utf-16"))


def test_a_blank_optional_field_counts_as_absent_and_a_future_time_is_mentioned(cli, file):
    event = DOWN | {"time": "2162-01-01T00:00:00Z", "data": DOWN["data"] | {"symptom": ""}}
    published = cli.json("publish", file(event))
    assert published["stored"] == 1 and "future" in published["warnings"][0]
