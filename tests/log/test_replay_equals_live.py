"""However a state is reached, it is the one that a plain loop over the events gives."""

import shutil
from contextlib import suppress
from random import Random

import pytest

from faultbook import Faultbook, Refusal
from faultbook.commands.breakdowns import MarkDown, MarkUp
from faultbook.commands.machines import MergeMachines, RenameMachine
from faultbook.devices.diagnosing import Question, diagnose
from faultbook.devices.setting_up import import_device
from faultbook.importers.devices.sources import read_device
from faultbook.store.snapshots import Snapshots
from faultbook_replay.devices.projection import Devices
from faultbook_replay.equipment import EquipmentType
from faultbook_replay.model.export import model_file
from faultbook_replay.model.model import Model
from tests.audit.histories import random_command

PROJECTIONS = Model, EquipmentType, Devices


def live_states(book, clock, random):
    """By position: the state that the writer itself held, as the history grew."""
    import_device(book, "press", "adder", read_device("adder-1"))
    states = {}
    for _ in range(150):
        clock.advance(minutes=random.randint(-5, 60))
        one, other = random.sample(["P-1", "P-2", "P-3"], 2)
        floor = [MarkDown(machine=one), MarkUp(machine=one)] * 3
        floor += [RenameMachine(machine=one, to=other), MergeMachines(machine=one, into=other)]
        with suppress(Refusal):
            if (dice := random.random()) < 0.1:
                readings = {net: random.randint(0, 1) for net in ("a", "b", "cin", "sum", "carry")}
                diagnose(book, "press", "adder", Question(readings=readings))
            elif dice < 0.25:
                book.run("press", random.choice(floor))
            else:
                book.run("press", random_command(random, book.history("press")))
        history = book.history("press")
        states[history.position] = state(history)
    return states


def state(history):
    return [*map(history.fold, PROJECTIONS), model_file(history.model)]


def by_plain_loop(history):
    projections = [kind() for kind in PROJECTIONS]
    for event in history.events():
        for projection in projections:
            if isinstance(event.data, projection.FOLDS):
                projection.apply(event)
    return [*projections, model_file(projections[0])]


@pytest.mark.parametrize("seed", range(8))
def test_a_random_history_replays_to_its_live_state(
    book, cli, clock, store, tmp_path, monkeypatch, seed
):
    monkeypatch.setattr("faultbook.store.folds.SNAPSHOT_EVERY", 23)
    live = live_states(book, clock, Random(seed))
    last = max(live)
    cli("log", "export", tmp_path / "log.jsonl")
    cli("--store", tmp_path / "copy", "log", "import", tmp_path / "log.jsonl")

    def replays_equally(folder):
        with Faultbook(folder) as fresh:
            for position in (*list(live)[::15], last):
                assert state(fresh.history("press", position)) == live[position]

    assert by_plain_loop(book.history("press")) == live[last]
    snapshots = Snapshots(store / "cache", book.log.table)
    assert all(snapshots.load("press", kind, last) for kind in PROJECTIONS)
    replays_equally(store)
    shutil.rmtree(store / "cache")
    replays_equally(store)
    replays_equally(tmp_path / "copy")
