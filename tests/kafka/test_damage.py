"""Topics that could lose history, or have."""

import time

import pytest
from kafka import TopicPartition
from kafka.admin import ConfigResource

from faultbook.log.kafka import topics
from faultbook.log.kafka.commits import Commit
from faultbook.log.records import Head, seal
from faultbook_schemas.refusal import Damaged, Refusal
from tests.kafka.sender import send
from tests.log.contract import NOW, note, read

pytestmark = [pytest.mark.kafka, pytest.mark.xdist_group("kafka")]


@pytest.fixture
def log(open_log, monkeypatch, address):
    """With two events, on the only partition."""
    monkeypatch.setenv("FAULTBOOK_KAFKA_PARTITIONS", "1")
    log = open_log()
    log.append("press", [note(1)], 0, NOW)
    log.append("press", [note(2)], 1, NOW)
    return log


def soon(condition):
    """A broker learns of a change a moment after the controller has made it."""
    assert any(condition() or time.sleep(0.05) for _ in range(400))


def refusal(log):
    try:
        log.catch_up()
    except Refusal as refused:
        return str(refused)
    return ""


@pytest.mark.parametrize(
    ("setting", "value", "safe"),
    [
        ("retention.bytes", "1000000000", "-1"),
        ("cleanup.policy", "compact", "delete"),
        ("unclean.leader.election.enable", "true", "false"),
        ("flush.messages", "1000", "1"),
    ],
)
def test_a_topic_that_could_lose_history_is_refused(
    log, open_log, admin, name, setting, value, safe
):
    admin.alter_configs([ConfigResource("topic", f"{name}.log", {setting: value})])
    soon(lambda: f"could lose history; set {setting}={safe} on it" in refusal(open_log()))


def test_a_topic_made_with_the_brokers_defaults_is_refused(cli, address, admin, name):
    admin.create_topics([f"{name}.log"], wait_for_metadata=True)
    assert "set retention.ms=-1, flush.messages=1" in cli.refused("machine", "down", "press", "P-1")


def test_a_topic_whose_start_is_gone_is_refused(log, open_log, new_host, admin, name):
    admin.delete_records({TopicPartition(f"{name}.log", 0): 1})
    assert "The first 1 records" in refusal(open_log())
    new_host()
    assert "The first 1 records" in refusal(open_log())


def test_a_changed_number_of_partitions_is_refused(log, open_log, new_host, admin, name):
    admin.create_partitions({f"{name}.log": 3})
    soon(lambda: "changed from 1 to 3" in refusal(log))
    new_host()
    assert "changed from 1 to 3" in refusal(open_log())


def test_a_lost_topic_is_noticed_and_the_copy_brings_it_back(
    cli, log, open_log, new_host, admin, name, tmp_path, monkeypatch
):
    written = read(log)
    admin.delete_topics([f"{name}.log"])
    soon(lambda: "is gone" in refusal(log))
    assert "log salvage" in cli.refused("machine", "down", "press", "P-07")
    cli("log", "salvage", tmp_path / "saved.jsonl")
    new_host()
    cli("log", "import", tmp_path / "saved.jsonl")
    assert read(open_log()) == written
    assert "was made again, or is on another cluster" in refusal(log)


@pytest.mark.parametrize(
    ("change", "said"),
    [("next = 5", "has lost its end"), ("last_commit = 'another'", "has other records")],
)
def test_a_topic_that_was_set_back_behind_the_copy_is_noticed(log, open_log, change, said):
    log.table.database.write(f"UPDATE progress SET {change}", [()])
    assert said in refusal(open_log())


def commit_after(head, *events):
    records = seal("press", list(events), head, NOW)
    return Commit.of("elsewhere", "press", 1, head, records).value(records)


def test_a_commit_that_lost_or_came_twice_is_passed_over(log, broker, name):
    winner = commit_after(log.table.head("press"), note(3))
    values = [commit_after(Head(), note("late")), winner, winner]
    send(broker.servers, f"{name}.log", [{"value": value} for value in values])
    assert [record.id for record in read(log)] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("forge", "said"),
    [
        (lambda head: b"hello", "is no commit"),
        (lambda head: commit_after(head._replace(position=3), note(3)), "that the log lacks"),
        (lambda head: commit_after(head._replace(digest=bytes(32)), note(3)), "that the log lacks"),
        (lambda head: commit_after(head, note(3)).replace(b"checked", b"changed"), "their digest"),
        (lambda head: commit_after(head, note(3)).replace(b"left.v1", b"left.v9"), "upgrade"),
    ],
)
def test_a_record_that_breaks_the_rule_stops_every_reader(
    log, open_log, new_host, broker, name, forge, said
):
    send(broker.servers, f"{name}.log", [{"value": forge(log.table.head("press"))}])
    new_host()
    for reader in (log, open_log()):
        with pytest.raises(Damaged, match=f"partition 0, offset 2: .*{said}"):
            reader.catch_up()
        assert reader.table.head("press").position == 2


def test_three_brokers_keep_three_replicas_and_two_must_have_each_commit():
    layout = topics._layout(5)
    assert (layout["replication_factor"], layout["configs"]["min.insync.replicas"]) == (3, "2")
    lax = layout["configs"] | {"min.insync.replicas": "1", "flush.messages": "1000"}
    assert list(topics._needed(lax, 3)) == ["min.insync.replicas=2"]
