"""Where ingest goes on after an expiry, a restore, or a new inbox."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from kafka import OffsetAndMetadata, TopicPartition

from faultbook import Faultbook
from faultbook.ingest import consumer
from faultbook.ingest.inbox import Inbox
from faultbook.ingest.member import Member
from tests.kafka.sender import down, structured
from tests.kafka.test_damage import soon
from tests.kafka.test_ingest import MARCH, dead_letters, ingest
from tests.kafka.test_mapping import stop

pytestmark = [pytest.mark.kafka, pytest.mark.xdist_group("kafka")]


@pytest.fixture
def downs(publish):
    return lambda *numbers: publish([structured(down(n)) | {"partition": 0} for n in numbers])


@pytest.fixture
def expire(admin, name):
    """Deletes what lies before an offset, as a retention would."""
    return lambda offset, topic=f"{name}.inbox": admin.delete_records(
        {TopicPartition(topic, 0): offset}
    )


def loss(cli, *options):
    """The last line of an ingest that finishes its work, and then fails."""
    status, _, said = cli.run("ingest", "--until-idle", *options)
    assert status == 1
    return said.splitlines()[-1]


def machines(cli):
    return cli.json("replay", "reliability", "press", *MARCH)["machines"]


def test_messages_that_expired_unread_are_reported_once_and_hold_nothing_up(cli, downs, expire):
    downs(0, 1, 2)
    expire(2)
    assert "Up to 2 messages expired" in loss(cli)
    downs(3, 4, 5, 6)
    expire(6)
    assert "Up to 3 messages expired" in loss(cli)
    gaps = [letter["reason"].partition(" of ")[0] for letter in dead_letters(cli)]
    assert (gaps, machines(cli)) == (["offsets 0 to 1", "offsets 3 to 5"], 2)
    expire(7)
    assert ingest(cli) == {}


def test_messages_that_expired_after_they_were_stored_are_no_loss(cli, downs, expire):
    downs(0, 1, 2)
    ingest(cli)
    expire(2)
    assert ingest(cli, "--group", "afresh") == {"repeated": 1}


def test_a_plants_topic_owes_only_what_came_after_it_was_mapped(cli, address, mapped, expire):
    stops = [stop(at=f"0{day}.03.2026 07:15") for day in range(1, 5)]
    mapped.publish(*stops[:2])
    expire(1, mapped.topic)
    assert ingest(cli, *mapped.options) == {"stored": 1}
    mapped.publish(*stops[2:])
    expire(3, mapped.topic)
    assert "messages expired" in loss(cli, *mapped.options, "--group", "forgotten-by-kafka")


@pytest.mark.parametrize(
    ("kind", "save", "restore"),
    [("folder", "log export", "log import"), ("kafka", "backup", "restore")],
)
def test_a_restored_store_gets_the_downs_since_its_backup(
    cli, downs, kind, save, restore, address, admin, name, store, new_host, tmp_path, monkeypatch
):
    if kind == "folder":
        monkeypatch.setenv("FAULTBOOK_STORE", str(store))
        monkeypatch.setenv("FAULTBOOK_INBOX", address)
    downs(0, 1)
    ingest(cli)
    cli(*save.split(), tmp_path / "backup")
    downs(2)
    ingest(cli)
    if kind == "folder":
        shutil.rmtree(store)
    else:
        admin.delete_topics([f"{name}.log"])
        soon(lambda: f"{name}.log" not in admin.list_topics())
        new_host()
    cli(*restore.split(), tmp_path / "backup")
    # The stream is now longer than it ever was, so its length alone shows nothing.
    for machine in ("A", "B"):
        cli("machine", "down", "press", machine)
    assert ingest(cli) == {"repeated": 2, "stored": 1}
    assert ingest(cli) == {}


def test_an_offset_without_a_bookmark_counts_if_the_store_has_its_messages(cli, downs, admin, name):
    def commit(offset):
        offsets = {TopicPartition(f"{name}.inbox", 0): OffsetAndMetadata(offset, "", -1)}
        admin.alter_group_offsets(f"{name}.ingest", offsets)

    downs(0, 1)
    ingest(cli)
    downs(2)
    commit(2)
    assert ingest(cli) == {"stored": 1}
    downs(3)
    commit(4)
    assert ingest(cli) == {"repeated": 3, "stored": 1}


@contextmanager
def running(address):
    with ThreadPoolExecutor() as pool, Faultbook(address) as book, Inbox(book) as inbox:
        worker = consumer.Ingest(book, inbox)
        working = pool.submit(worker.run)
        try:
            yield worker.counts
        finally:
            worker.stop.set()
            working.result()


def test_a_running_ingest_notices_an_expiry_and_an_inbox_that_was_made_again(
    cli, downs, expire, address, admin, name, monkeypatch
):
    poll, between_polls = Member.poll, []

    def interrupted(member):
        if between_polls:
            time.sleep(0.3)  # Let the fetch that is under way come back empty.
            between_polls.pop()()
        return poll(member)

    def make_again():
        admin.delete_topics([f"{name}.inbox"])
        soon(lambda: f"{name}.inbox" not in admin.list_topics())
        cli("topics", "create")
        downs(*range(10, 15))

    monkeypatch.setattr(Member, "poll", interrupted)
    with running(address) as counts:
        downs(0)
        soon(lambda: counts["stored"] == 1)
        between_polls.append(lambda: (downs(1, 2), expire(2)))
        soon(lambda: (counts["stored"], counts["expired"]) == (2, 1))
        between_polls.append(make_again)
        soon(lambda: counts["stored"] > 2)
        monkeypatch.setattr(consumer, "CHECK_SECONDS", 0)
        soon(lambda: counts["stored"] == 7)
