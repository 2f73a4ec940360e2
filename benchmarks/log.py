"""The embedded log against the `eventsourcing` package, and whole commands against log size.

Both stores hold the same simulated breakdowns at trial size: a down, a session with three tests
and their advice, a confirmed repair and an up. The peer keeps a machine and a session as
aggregates, with the same data in its events. Both use SQLite with WAL and `synchronous=FULL`.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from uuid import NAMESPACE_URL, UUID, uuid5

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from benchmarks.simulated_plant import SYMPTOM, make_plant
from faultbook import Faultbook
from faultbook.commands.machines import AddMachines
from faultbook.commands.model_import import ImportModel
from faultbook.commands.sessions import StartSession
from faultbook.log.records import NewEvent
from faultbook_replay.devices.projection import Devices
from faultbook_replay.equipment import EquipmentType
from faultbook_replay.model.model import Model
from faultbook_schemas.events import session as facts
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.outage import MachineDown, MachineUp
from faultbook_schemas.model_file import ModelFile

START = datetime(2020, 1, 1, tzinfo=UTC)
MACHINES, CAUSES, TESTS = 50, 82, 115
BATCH = 500


def trial_size_model() -> ModelFile:
    network = make_plant(seed=1).true_network()
    tests = sorted(network.leaks, key=lambda test: test != SYMPTOM)
    return ModelFile.model_validate(
        {
            "causes": [{"name": name, "prior": p} for name, p in network.priors.items()],
            "tests": [{"name": name, "leak": network.leaks[name]} for name in tests],
            "links": [
                {"cause": c, "test": t, "strength": s} for (c, t), s in network.strengths.items()
            ],
        }
    )


def breakdown(number: int, random: Random) -> Iterator[tuple[str, Fact]]:
    machine, session = random.randint(1, MACHINES), f"session/press-{number}"
    report = {"equipment_type": "press", "machine": f"P-{machine}", "outage": str(number)}
    causes = {f"c{n}": random.random() for n in random.sample(range(1, CAUSES + 1), 5)}
    tests = {f"t{n}": random.random() for n in random.sample(range(2, TESTS + 2), 5)}
    advice = facts.AdviceShown(as_of=number, causes=causes, tests=tests, something_else=0.1)
    results = {test: random.randint(0, 1) for test in list(tests)[:3]}
    yield f"machine/m{machine}", MachineDown(**report)
    symptom = facts.Result(test="t1", outcome="abnormal", level=1)
    yield session, facts.SessionStarted(machine=f"m{machine}", symptom=symptom)
    yield session, advice
    for test, level in results.items():
        result = facts.Result(test=test, outcome=("normal", "abnormal")[level], level=level)
        yield session, facts.TestObserved(result=result)
        yield session, advice
    fix = facts.Fix(cause=next(iter(causes)), name="A cause")
    case = facts.Case(fixes=(fix,), symptom="t1", results=results, novel=False)
    yield session, facts.RepairConfirmed(case=case, machine=f"P-{machine}", ticket=str(number))
    yield f"machine/m{machine}", MachineUp(**report)


def mixed_events(count: int) -> Iterator[NewEvent]:
    random = Random(1)
    for number in range(1, count // 11 + 1):
        for n, (subject, fact) in enumerate(breakdown(number, random)):
            when = START + timedelta(minutes=20 * number + n)
            yield NewEvent("faultbook", f"{random.getrandbits(128):032x}/0", when, fact, subject)


class Subject(Aggregate):
    """A machine or a session, for the peer."""

    def __init__(self, name: str) -> None:
        self.repaired: list[str] = []

    @staticmethod
    def create_id(name: str) -> UUID:
        return uuid5(NAMESPACE_URL, name)

    @event("Happened")
    def happen(self, kind: str, data: dict) -> None:
        if "case" in data:
            self.repaired.append(data["case"]["fixes"][0]["cause"])


class Peer:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        database = str(folder / "peer.db")
        self.app = Application(
            env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": database}
        )
        with self.app.recorder.datastore.transaction(commit=False) as cursor:
            cursor.execute("PRAGMA synchronous")
            assert cursor.fetchone()[0] == 2, "the peer must sync as Faultbook does"
        self.subjects: dict[str, Subject] = {}

    def prepare(self, events: list[NewEvent]) -> list[tuple[str, str, dict]]:
        return [
            (e.subject, e.data.TYPE, e.data.model_dump(mode="json", exclude_none=True))
            for e in events
        ]

    def append(self, events: list[tuple[str, str, dict]]) -> None:
        touched = {}
        for name, kind, data in events:
            if name not in self.subjects:
                self.subjects[name] = Subject(name)
            touched[name] = self.subjects[name]
            touched[name].happen(kind, data)
        self.app.save(*touched.values())


class Ours:
    def __init__(self, folder: Path) -> None:
        self.book = Faultbook(folder, clock=lambda: START)
        self.book.run("press", ImportModel(model=trial_size_model()))
        names = tuple(f"P-{n}" for n in range(1, MACHINES + 1))
        self.position = self.book.run("press", AddMachines(machines=names)).position

    def prepare(self, events: list[NewEvent]) -> list[NewEvent]:
        return events

    def append(self, events: list[NewEvent]) -> None:
        self.position = self.book.log.append("press", events, self.position, START)[-1].position


def fill(writers: list[Ours | Peer], count: int, batch: int) -> list[float]:
    """Each writer's seconds of appending. They take turns, so that they meet the same disk."""
    events, seconds = mixed_events(count), [0.0] * len(writers)
    while chunk := list(islice(events, batch)):
        for n, writer in enumerate(writers):
            prepared = writer.prepare(chunk)
            seconds[n] += timed(lambda: writer.append(prepared))  # noqa: B023
    return seconds


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def rebuild_ours(folder: Path) -> tuple[int, Counter[str]]:
    shutil.rmtree(folder / "cache", ignore_errors=True)
    history = Faultbook(folder).history("press")
    for projection in (Model, EquipmentType, Devices):
        history.fold(projection)
    assert history.model.network.priors
    return history.position, Counter(
        {t.causes[0]: t.sessions for t in history.model.tallies.values()}
    )


def decode_ours(folder: Path) -> tuple[int, Counter[str]]:
    history = Faultbook(folder).history("press")
    repairs = (e.data for e in history.events() if e.type == facts.RepairConfirmed.TYPE)
    return history.position, Counter(repair.case.fixes[0].cause for repair in repairs)


def rebuild_peer(folder: Path) -> tuple[int, Counter[str]]:
    app, repairs, events = Peer(folder).app, Counter(), 0
    with app.recorder.datastore.transaction(commit=False) as cursor:
        cursor.execute("SELECT DISTINCT originator_id FROM stored_events")
        ids = [UUID(row[0]) for row in cursor.fetchall()]
    for id in ids:
        subject = app.repository.get(id)
        repairs.update(subject.repaired)
        events += subject.version
    return events, repairs


def measured(rebuild: Callable, folder: Path) -> tuple[float, float, Counter[str]]:
    start = time.perf_counter()
    events, repairs = rebuild(folder)
    rate = events / (time.perf_counter() - start)
    status = Path("/proc/self/status")  # ru_maxrss would include the parent's peak.
    if status.exists():
        return rate, int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024, repairs
    return rate, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, repairs


def in_new_process(rebuild: Callable, folder: Path) -> tuple[float, float, Counter[str]]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measured, rebuild, folder).result()


def row(work: str, ours: float, peer: float, memory: float | None = None) -> None:
    peak = f"{memory:.0f}" if memory else ""
    print(f"| {work} | {ours:,.0f} | {peer:,.0f} | {ours / peer:.1f} | {peak} |", flush=True)


def against_peer(root: Path, count: int) -> None:
    print("| Work | Faultbook, events/s | eventsourcing, events/s | Ratio | Faultbook's peak, MB |")
    print("|---|--:|--:|--:|--:|")
    for name, events, batch in (("single", 5_500, 1), ("large", count, BATCH)):
        ours, peer = fill([Ours(root / name), Peer(root / name)], events, batch)
        row(f"{events:,} durable appends, {batch} a commit", events / ours, events / peer)
    peer, _, expected = in_new_process(rebuild_peer, root / "large")
    for work, rebuild in (
        ("Every event decoded", decode_ours),
        ("Full rebuild, no snapshot", rebuild_ours),
    ):
        rate, memory, repairs = in_new_process(rebuild, root / "large")
        assert repairs == expected, "the two stores disagree on the repairs"
        row(work, rate, peer, memory)


def whole_commands(root: Path, count: int) -> None:
    fill([Ours(root / "small")], 500, BATCH)
    seconds: dict[tuple[str, str], list[float]] = {}
    for n in range(15):
        for size in ("small", "large"):
            with Faultbook(root / size) as book:
                start = StartSession(machine=f"Timed {n}", symptom=SYMPTOM)
                session = book.start("press", start).session
                test = book.history("press").model.tests[f"t{n + 2}"].name
            for words in (
                ["rank", "press", "--observe", f"{SYMPTOM}=abnormal"],
                ["session", "observe", session, test, "abnormal"],
            ):
                command = [
                    sys.executable,
                    "-m",
                    "faultbook",
                    "--store",
                    root / size,
                    *words,
                    "--json",
                ]
                taken = timed(lambda: subprocess.run(command, check=True, capture_output=True))  # noqa: B023
                seconds.setdefault((words[0], size), []).append(taken)
    print(f"\n| Whole process | A thousand events, s | {count:,} events, s | Ratio |")
    print("|---|--:|--:|--:|")
    for word, name in (("rank", "rank"), ("session", "session observe")):
        small, large = (median(seconds[word, size]) for size in ("small", "large"))
        print(f"| `{name}` | {small:.2f} | {large:.2f} | {large / small:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    count = parser.parse_args().events
    with TemporaryDirectory() as scratch:
        against_peer(Path(scratch), count)
        whole_commands(Path(scratch), count)
