"""SIGKILL at random moments: 200 with `make faults`, and a few in every test run."""

import signal
import time
from collections import Counter
from random import Random

import pytest

from faultbook import Faultbook
from faultbook_schemas.events.outage import OutageImported
from tests.faults.victim import ROWS, imports


def killed(process, after):
    assert process.stdout.readline() == "ready\n", process.stderr.read()
    time.sleep(after)
    process.kill()
    acknowledged = process.stdout.read().split()
    assert process.wait() == -signal.SIGKILL, process.stderr.read()
    return acknowledged


@pytest.mark.parametrize("job", ["sessions", "snapshots"])
def test_a_kill_during_sessions_loses_no_acknowledged_step(victim, check_sessions, full, job):
    random, acknowledged = Random(job), []
    for n in range(70 if full else 3):
        acknowledged += killed(victim(job, f"run{n}", 10_000), after=random.uniform(0, 0.25))
        check_sessions(acknowledged)
    acknowledged += victim(job, "last", 1).communicate()[0].split()[1:]
    assert "last-0.3" in check_sessions(acknowledged)


def test_an_import_that_was_killed_is_finished_by_running_it_again(
    victim, check_sessions, store, full
):
    def rows_by_machine():
        history = book.history_or_empty("press")
        machines = history.equipment.machines
        return Counter(machines[e.machine].name for e in history.events(OutageImported))

    random = Random(1)
    with Faultbook(store) as book:
        for n in range(60 if full else 3):
            done = killed(victim("imports", f"run{n}", 100), after=random.uniform(0, 0.4 + n / 50))
            stored = rows_by_machine()
            assert all(stored[name] == ROWS for name in done)
            list(imports(book, f"run{n}-{len(done)}"))
        assert set(rows_by_machine().values()) == {ROWS}
    check_sessions([])
