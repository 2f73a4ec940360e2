import os
import resource
import shutil
import subprocess
import sys
from contextlib import closing
from random import Random

import apsw
import pytest

from faultbook import Faultbook
from faultbook.commands.knowledge import PutCause
from faultbook_replay.model.export import model_file
from faultbook_schemas.refusal import Unavailable


@pytest.fixture
def model(cli, store, monkeypatch):
    """A closed store with a snapshot, and what it replays to."""
    monkeypatch.setattr("faultbook.store.folds.SNAPSHOT_EVERY", 10)
    with Faultbook(store) as book:
        for n in range(60):
            book.run("press", PutCause(name=f"Cause {n}"))
    return cli.json("replay", "model", "press")


def test_a_full_database_refuses_and_takes_the_same_request_later(book, model):
    [(pages,)] = book.log.table.database.query("PRAGMA page_count")
    book.log.table.database.query(f"PRAGMA max_page_count = {pages}")
    large = PutCause(name="Large", remedies=[f"{n} {'x' * 400}" for n in range(50)])
    with pytest.raises(Unavailable, match=r"is full.*request id tap-1") as refused:
        book.run("press", large, "tap-1")
    assert "tap-1" not in refused.value.told("page")
    assert model_file(book.history("press").model, model["position"]).written() == model
    book.log.table.database.query("PRAGMA max_page_count = 1000000")
    assert len(book.run("press", large, "tap-1").records) == 1


def test_a_disk_that_takes_no_more_bytes_loses_nothing(victim, check_sessions):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    writer = victim("snapshots", "squeezed", 10_000, preexec_fn=limit)
    out, err = writer.communicate()
    assert writer.returncode == 1 and len(err.splitlines()) == 1 and "disk" in err
    acknowledged = out.split()[1:]
    assert len(acknowledged) > 2
    check_sessions(acknowledged)


def test_a_read_only_store_gives_the_right_answer_or_one_line(cli, store, model):
    # Root ignores file modes, so it runs the command without that power.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def run(*words):
        command = [*unprivileged, sys.executable, "-m", "faultbook", *words]
        return subprocess.run(command, capture_output=True, text=True)

    shown = cli("replay", "model", "press")
    paths = [store, *store.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    write, read = run("machine", "down", "press", "P-1"), run("replay", "model", "press")
    for path in paths:
        path.chmod(0o755)
    assert (write.returncode, len(write.stderr.splitlines())) == (1, 1)
    assert "writable" in write.stderr
    assert read.stdout == shown or (read.returncode == 1 and "writable" in read.stderr)
    assert cli.json("replay", "model", "press") == model


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"Cause 7", b"Cause X"),
        lambda data: b"12" + data[data.index(b"\n") :],
        lambda data: b"-" + b"9" * 30 + data[data.index(b"\n") :],
        lambda data: Random(1).randbytes(len(data)),
    ],
)
def test_a_damaged_snapshot_changes_no_answer(cli, store, model, damage):
    snapshot = store / "cache" / "model.press.snapshot"
    snapshot.write_bytes(damage(snapshot.read_bytes()))
    assert cli.json("replay", "model", "press") == model


def test_a_snapshot_of_another_history_is_passed_over(cli, store, tmp_path, model):
    with Faultbook(tmp_path / "other") as other:
        for n in range(70):
            other.run("press", PutCause(name=f"Other {n}"))
    shutil.copytree(store / "cache", tmp_path / "other" / "cache", dirs_exist_ok=True)
    replayed = cli.json("--store", tmp_path / "other", "replay", "model", "press")
    assert [cause["name"] for cause in replayed["causes"]] == [f"Other {n}" for n in range(70)]


def test_a_damaged_log_file_gives_the_right_answer_or_one_line(cli, store, tmp_path, model, full):
    sound, random, refused = (store / "log.db").read_bytes(), Random(2), 0
    verified = cli.json("log", "verify")
    for n in range(600 if full else 40):
        at = random.randrange(len(sound))
        damaged = sound[:at] + random.randbytes(64) + sound[at + 64 :] if n % 10 else sound[:at]
        (folder := tmp_path / f"damaged{n}").mkdir()
        (folder / "log.db").write_bytes(damaged)
        for words, right in ((["replay", "model", "press"], model), (["log", "verify"], verified)):
            status, _, err = cli.run("--store", folder, *words)
            if status:
                refused += 1
                assert (status, len(err.splitlines())) == (1, 1)
            else:
                assert cli.json("--store", folder, *words) == right
    assert refused > 10


def test_a_store_from_a_newer_release_is_refused_and_left_alone(cli, store, model):
    with closing(apsw.Connection(str(store / "log.db"))) as connection:
        connection.pragma("user_version", 2)
    before = (store / "log.db").read_bytes()
    assert "newer release" in cli.refused("rank", "press")
    assert "newer release" in cli.refused("machine", "down", "press", "P-1")
    assert (store / "log.db").read_bytes() == before


def test_a_clock_that_steps_back_keeps_the_order_of_history(book, clock, cli):
    first = book.run("press", PutCause(name="Before"))
    clock.advance(days=-30)
    second = book.run("press", PutCause(name="After"))
    assert second.events[0].recordedtime == first.events[0].recordedtime
    assert [cause.name for cause in book.history("press").model.causes] == ["Before", "After"]
    assert book.history("press", clock.now).position == 0
    assert "sound" in cli("log", "verify")
