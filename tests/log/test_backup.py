import shutil
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random
from threading import Event

import pytest

from faultbook import Faultbook
from faultbook.backup import back_up, restore
from faultbook.commands.knowledge import PutCause
from faultbook.log.embedded import EmbeddedLog
from faultbook.people.accounts import Accounts
from faultbook.store.files import belongs_to_a_store
from faultbook.store.rejected import keep_rejected, rejected_events
from faultbook_schemas.refusal import Unavailable


@pytest.fixture
def token(cli, store, clock, monkeypatch):
    """That of the one account of a store that has every kind of file."""
    monkeypatch.setattr("faultbook.store.folds.SNAPSHOT_EVERY", 1)
    cli("--as", "fitter", "machine", "down", "press", "P-07")
    cli("model", "cause", "lathe", "Dull tool")
    keep_rejected(store, [("No time.", b"{}")], None, clock())
    return cli("people", "add", "cmms", "--role", "admin", "--token").strip()


@pytest.fixture
def backup(cli, token, tmp_path):
    cli("backup", tmp_path / "plant.backup")
    return tmp_path / "plant.backup"


@pytest.fixture
def other(tmp_path):
    return ["--store", tmp_path / "other"]


def everything(cli, *store):
    return [cli.json(*store, *words.split()) for words in ("log verify", "people list")]


def test_a_restored_store_has_the_log_the_people_and_the_refused_events(
    cli, backup, token, store, other, clock
):
    cli(*other, "restore", backup)
    assert everything(cli, *other) == everything(cli)
    assert rejected_events(other[1]) == rejected_events(store) != []
    with Faultbook(other[1]) as book:
        assert Accounts(book.people).holder(token, clock()).name == "cmms"
    for private in (backup, other[1] / "people.db"):
        assert stat.S_IMODE(private.stat().st_mode) == 0o600
    cli(*other, "machine", "up", "press", "P-07")
    (other[1] / "people.db").unlink()
    assert "has had accounts" in cli.refused(*other, "people", "list")


def test_every_file_of_a_store_is_guarded_and_is_backed_up_or_disposable(backup, store):
    files = [path for path in store.rglob("*") if path.is_file()]
    assert all(map(belongs_to_a_store, files))
    lasting = {path.name for path in files if path.suffix != ".snapshot"}
    assert lasting - set(zipfile.ZipFile(backup).namelist()) == {"log.db"}


def test_the_log_in_a_backup_is_an_export(cli, backup, other, tmp_path):
    export = zipfile.ZipFile(backup).extract("faultbook-log.jsonl", tmp_path)
    assert "faultbook restore" in cli.refused(*other, "log", "import", backup)
    assert "faultbook log import" in cli.refused(*other, "restore", export)
    cli(*other, "log", "import", export)
    assert cli.json(*other, "log", "verify") == cli.json("log", "verify")


@pytest.mark.parametrize(
    "only", ["people add cmms --role admin --token", "machine down press P-07"]
)
def test_a_store_is_backed_up_from_its_first_write(cli, other, tmp_path, only):
    assert "no store" in cli.refused("backup", tmp_path / "plant.backup")
    cli(*only.split())
    cli("backup", tmp_path / "plant.backup")
    cli(*other, "restore", tmp_path / "plant.backup")
    assert cli.json(*other, "people", "list") == cli.json("people", "list")


def test_a_store_with_data_is_never_restored_over(cli, backup, other):
    cli("machine", "up", "press", "P-07")
    before = everything(cli)
    assert "already holds data" in cli.refused("restore", backup)
    assert everything(cli) == before
    cli(*other, "people", "add", "somebody", "--role", "admin", "--token")
    assert "other people" in cli.refused(*other, "restore", backup)
    assert "no store" in cli.refused(*other, "log", "verify")


def test_people_who_outlived_their_log_keep_their_revocations(cli, backup, token, store, clock):
    cli("people", "erase", "cmms", "--yes")
    (store / "log.db").unlink()
    status, _, warning = cli.run("restore", backup)
    assert status == 0 and "were kept" in warning
    with Faultbook(store) as book:
        assert book.types() == ["lathe", "press"] and book.people.require()
        assert Accounts(book.people).holder(token, clock()) is None


def test_a_backup_is_not_replaced_by_one_that_has_lost_its_people(cli, backup, store):
    cli("people", "erase", "cmms", "--yes")
    cli("backup", backup)
    kept = backup.read_bytes()
    (store / "people.db").unlink()
    cli("people", "start-over", "--yes")
    assert "would not hold all" in cli.refused("backup", backup)
    assert backup.read_bytes() == kept


def test_a_damaged_backup_restores_all_or_nothing(cli, backup, other):
    sound, expected, random, refused = backup.read_bytes(), everything(cli), Random(1), 0
    places = [*random.sample(range(len(sound)), 20), *range(len(sound) - 280, len(sound), 9)]
    for n, at in enumerate(places):
        changed = sound[:at] + bytes([sound[at] ^ random.randrange(1, 256)]) + sound[at + 1 :]
        backup.write_bytes(changed if n % 10 else sound[:at])
        status, _, err = cli.run(*other, "restore", backup)
        if status:
            refused += 1
            assert (status, len(err.splitlines()), other[1].exists()) == (1, 1, False)
        else:
            assert everything(cli, *other) == expected and rejected_events(other[1])
            shutil.rmtree(other[1])
    assert refused > 20


def test_a_restore_that_fails_half_way_leaves_nothing(cli, backup, other, monkeypatch):
    commit = EmbeddedLog.commit

    def fail_at_the_second_type(log, records, after):
        if records[0].stream == "press":
            raise Unavailable("The disk is full.")
        commit(log, records, after)

    with monkeypatch.context() as patch:
        patch.setattr(EmbeddedLog, "commit", fail_at_the_second_type)
        assert "full" in cli.refused(*other, "restore", backup)
    assert "no store" in cli.refused(*other, "log", "verify")
    assert cli.json(*other, "people", "list") == {"people": []}
    cli(*other, "restore", backup)
    assert everything(cli, *other) == everything(cli)


def test_a_backup_under_load_is_of_one_moment_and_names_every_actor(book, tmp_path):
    stop, wrote = Event(), Event()

    def write():
        for n in count():
            writer = book.acting_as(book.people.enrol(f"fitter {n}"))
            for equipment_type in ("lathe", "press"):
                writer.run(equipment_type, PutCause(name=f"Cause {n}"))
            wrote.set()
            if stop.is_set():
                return

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            for n in range(6):
                assert wrote.wait(60)
                wrote.clear()
                back_up(book, tmp_path / f"{n}.backup")
        finally:
            stop.set()
        writing.result()
    for n in range(6):
        with Faultbook(tmp_path / str(n)) as copy:
            restore(copy, tmp_path / f"{n}.backup")
            lathe, press = map(copy.history, ("lathe", "press"))
            assert lathe.position - press.position in (0, 1)
            assert lathe.digest == book.history("lathe", lathe.position).digest
            assert {event.actor for event in lathe.events()} <= copy.people.names().keys()
