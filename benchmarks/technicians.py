"""50 technicians at once against a real `faultbook serve`, on a simulated plant of trial size.

Each has an account, follows the advice to the repair, and starts again. One request in twenty is
sent twice, as after lost Wi-Fi. Afterwards the log must hold every acknowledged action once, under
its technician's id. The peer of the slow report is the same report in a thread of the service.
The technicians are threads of this process, so they share the cores with the service.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from benchmarks.simulated_plant import SYMPTOM, Breakdown, make_plant
from faultbook import Faultbook
from faultbook.commands.model_import import ImportModel
from faultbook.log.verify import flaws
from faultbook.store.accounts import Accounts
from faultbook_schemas.events import session as steps
from faultbook_schemas.model_file import ModelFile

TECHNICIANS = 50
THINK = 1.0
"""Mean seconds between a technician's steps. A real test takes minutes."""
TARGET_MS = 100
ACTIONS = {
    "sessions": steps.SessionStarted,
    "observe": steps.TestObserved,
    "try": steps.RepairFailed,
    "repair": steps.RepairConfirmed,
    "close": steps.SessionClosed,
}
PLANT = make_plant(seed=1)


@dataclass
class Technician:
    token: str
    actor: str
    draw: random.Random
    seconds: list[float] = field(default_factory=list)
    acknowledged: list[tuple[str, str, str]] = field(default_factory=list)

    def work(self, address: str, think: float, stop: threading.Event) -> None:
        with closing(HTTPConnection(address, timeout=60)) as connection:
            advice = breakdown = None
            while not stop.wait(self.draw.expovariate(1 / think) if think else 0):
                if advice and breakdown and advice["state"] == "open":
                    word, body = _as_advised(advice, breakdown)
                    path = f"sessions/{advice['session']}/{word}"
                else:
                    [breakdown] = PLANT.breakdowns(1, self.draw.random())
                    path, body = "types/press/sessions", {"machine": self.actor, "symptom": SYMPTOM}
                advice = self._act(connection, path, body)

    def _act(self, connection: HTTPConnection, path: str, body: object) -> Any:
        key = uuid4().hex
        for _ in range(2 if self.draw.random() < 0.05 else 1):
            start = time.perf_counter()
            answer = _ask(connection, self.token, path, body, key)
            self.seconds.append(time.perf_counter() - start)
        self.acknowledged.append((key, ACTIONS[path.rpartition("/")[2]].TYPE, self.actor))
        return answer


def _as_advised(advice: Any, breakdown: Breakdown) -> tuple[str, dict[str, object]]:
    if test := advice["next_test"]:
        outcome = "abnormal" if test["name"] in breakdown.abnormal else "normal"
        return "observe", {"test": test["name"], "outcome": outcome}
    if advice["next_repair"] == breakdown.cause:
        return "repair", {"causes": [breakdown.cause]}
    return ("try", {"cause": advice["next_repair"]}) if advice["next_repair"] else ("close", {})


def _ask(link: HTTPConnection, token: str, path: str, body: object = None, key: str = "-") -> Any:
    headers = {
        "Authorization": f"Bearer {token}",
        "Content-Type": "application/json",
        "Idempotency-Key": key,
    }
    method, sent = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
    link.request(method, f"/api/v1/{path}", sent, headers)
    response = link.getresponse()
    answer = response.read()
    assert response.status == 200, (path, response.status, answer)
    return json.loads(answer)


class Site:
    """A store with the plant's model and the technicians' accounts."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.book = folder, Faultbook(folder / "store")
        self.command = [sys.executable, "-m", "faultbook", "--store", self.book.store]
        self.book.run("press", ImportModel(model=_model_file()))
        self.technicians = [
            Technician(*self._account(f"technician {n}", "technician"), random.Random(n))
            for n in range(TECHNICIANS)
        ]
        self.auditor, _ = self._account("auditor", "auditor")

    def _account(self, name: str, role: Any) -> tuple[str, str]:
        accounts = Accounts(self.book.people)
        accounts.add(name, role, None)
        return accounts.issue_token(name, "benchmark"), self.book.people.enrol(name).id

    @contextmanager
    def serving(self, *options: str) -> Iterator[str]:
        words = [*self.command, "serve", "--port", "0", *options]
        with (
            (self.folder / "service.log").open("ab") as log,
            subprocess.Popen(words, stdout=subprocess.PIPE, stderr=log, text=True) as service,
        ):
            try:
                assert service.stdout
                yield service.stdout.readline().strip().rpartition("//")[2]
            finally:
                service.terminate()

    def shift(self, title: str, address: str, think: float, meanwhile: Callable[[], str]) -> None:
        stop, start = threading.Event(), time.perf_counter()
        with ThreadPoolExecutor(TECHNICIANS) as pool:
            working = [pool.submit(t.work, address, think, stop) for t in self.technicians]
            try:
                note = meanwhile()
            finally:
                stop.set()
        for work in working:
            work.result()
        elapsed = time.perf_counter() - start
        ms = [1000 * seconds for t in self.technicians for seconds in t.seconds]
        for technician in self.technicians:
            technician.seconds.clear()
        cuts = statistics.quantiles(ms, n=100)
        print(
            f"| {title} | {think:g} s | {len(ms)} | {len(ms) / elapsed:.0f} | {cuts[49]:.1f} "
            f"| {cuts[94]:.1f} | {max(ms):.0f} | {note} |",
            flush=True,
        )

    def bulk_import(self, rows: int) -> Callable[[], str]:
        table, draw = self.folder / "outages.csv", random.Random(0)
        first = datetime.now(UTC) - timedelta(days=2, hours=rows / 10)
        with table.open("w") as file:
            print("machine,down,up", file=file)
            for row in range(rows):
                down = first + timedelta(hours=row / 10)
                up = down + timedelta(minutes=draw.randint(5, 300))
                print(f"P{row % 200},{down:%FT%TZ},{up:%FT%TZ}", file=file)
        words = [*self.command, "downtime", "import", "press", str(table)]
        words += ["--machine", "machine", "--down", "down", "--up", "up"]

        def run() -> str:
            start = time.perf_counter()
            subprocess.run(words, check=True, capture_output=True)
            return f"{rows:,} rows in {time.perf_counter() - start:.0f} s"

        return run

    def reports(self, address: str, seconds: float, failures: int) -> str:
        start, count = time.perf_counter(), 0
        with closing(HTTPConnection(address)) as connection:
            while time.perf_counter() - start < seconds:
                report = _ask(connection, self.auditor, "types/press/reliability")
                assert report["failures"] == failures, report["failures"]
                count += 1
        return f"{count} reports of {(time.perf_counter() - start) / count:.1f} s each"

    def audit(self) -> int:
        sent = Counter(action for t in self.technicians for action in t.acknowledged)
        events = self.book.history("press").events(*ACTIONS.values())
        stored = Counter((event.request, event.type, event.actor) for event in events)
        assert stored == sent, f"lost: {sent - stored}; repeated: {stored - sent}"
        assert not list(flaws(self.book.log.table))
        return sent.total()


def _model_file() -> ModelFile:
    network = PLANT.true_network()
    causes = [
        {"name": c, "prior": p, "remedies": [{"name": "Fix", "minutes": PLANT.repair_minutes[c]}]}
        for c, p in network.priors.items()
    ]
    tests = [
        {"name": t, "leak": leak, "symptom": t == SYMPTOM, "minutes": PLANT.test_minutes.get(t)}
        for t, leak in network.leaks.items()
    ]
    links = [{"cause": c, "test": t, "strength": s} for (c, t), s in network.strengths.items()]
    return ModelFile.model_validate({"causes": causes, "tests": tests, "links": links})


def _idle(seconds: float) -> Callable[[], str]:
    return lambda: time.sleep(seconds) or ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="four times as long, and as many rows")
    scale = 4 if parser.parse_args().full else 1
    seconds, rows = 15 * scale, 100_000 * scale
    print(
        f"| {TECHNICIANS} technicians | Mean think time | Requests | A second | Median ms "
        f"| p95 ms (target {TARGET_MS}) | Slowest ms | Meanwhile |\n|{'---|' * 8}"
    )
    with TemporaryDirectory() as folder:
        site = Site(Path(folder))
        with site.serving() as address:
            with closing(HTTPConnection(address)) as connection:
                _ask(connection, site.auditor, "types")  # Answered once the service is up.
            site.shift("Alone, from a cold start", address, THINK, _idle(seconds))
            site.shift("Alone, flat out", address, 0, _idle(seconds))
            site.shift("During a bulk import", address, THINK, site.bulk_import(rows))
            site.shift(
                "During slow reports", address, THINK, lambda: site.reports(address, seconds, rows)
            )
        with site.serving("--workers", "0") as address:
            title = "Peer: the reports in a thread"
            site.shift(title, address, THINK, lambda: site.reports(address, seconds, rows))
        print(f"\nAll {site.audit():,} acknowledged actions are in the log once, and it verifies.")


if __name__ == "__main__":
    main()
