"""50 technicians at once against a real `faultbook serve`, on a simulated plant of trial size.

Each has an account, follows the advice to the repair, and starts again. One request in twenty is
sent twice, as after lost Wi-Fi. Afterwards the log must hold every acknowledged action once, under
its technician's id. The peer of the slow report is the same report in a thread of the service.
A step on the pages is the form and the next screen together. The technicians are threads of this
process, so they share the cores with the service.
"""

import argparse
import json
import random
import re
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
from functools import partial
from http.client import HTTPConnection, HTTPResponse
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlencode
from uuid import uuid4

from benchmarks.simulated_plant import SYMPTOM, Breakdown, make_plant
from faultbook import Faultbook
from faultbook.commands.model_import import ImportModel
from faultbook.log.verify import flaws
from faultbook.people.accounts import Accounts
from faultbook_schemas.events import session as steps
from faultbook_schemas.model_file import ModelFile

TECHNICIANS = 50
THINK = (3, 1)
"""Mean seconds between a technician's steps. A real test takes minutes."""
TARGET_MS = 100
ACTIONS = {
    "start": steps.SessionStarted,
    "observe": steps.TestObserved,
    "try": steps.RepairFailed,
    "repair": steps.RepairConfirmed,
    "close": steps.SessionClosed,
}
PLANT = make_plant(seed=1)


class Screen(NamedTuple):
    """What a technician is told to do."""

    session: str
    test: str | None
    repair: str | None


class Link:
    """One technician's or auditor's connection."""

    def __init__(self, address: str, token: str) -> None:
        self._connection, self._token = HTTPConnection(address, timeout=600), token

    def ask(self, path: str, body: str | None = None, **headers: str) -> tuple[HTTPResponse, str]:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers["Authorization"] = f"Bearer {self._token}"
        self._connection.request("POST" if body else "GET", path, body and body.encode(), headers)
        response = self._connection.getresponse()
        text = response.read().decode()
        assert response.status < 400, (path, response.status, text)
        return response, text

    def close(self) -> None:
        self._connection.close()


def by_api(link: Link, session: str | None, word: str, fields: dict[str, str], key: str) -> Screen:
    path = f"/api/v1/sessions/{session}/{word}" if session else "/api/v1/types/press/sessions"
    body = json.dumps({"causes": [fields["cause"]]} if word == "repair" else fields)
    _, text = link.ask(path, body, Content_Type="application/json", Idempotency_Key=key)
    advice = json.loads(text)
    return Screen(advice["session"], (advice["next_test"] or {}).get("name"), advice["next_repair"])


def by_pages(
    link: Link, session: str | None, word: str, fields: dict[str, str], key: str
) -> Screen:
    """The form, and then the screen that it leads to."""
    word = word.replace("try", "not-fixed")
    path = f"/sessions/{session}/{word}" if session else "/types/press/start"
    form = urlencode({**fields, "request": key, "reason": "no fault found"})
    response, _ = link.ask(path, form, Content_Type="application/x-www-form-urlencoded")
    _, html = link.ask(screen := response.headers["Location"])
    hidden = dict(re.findall(r'<input type="hidden" name="(\w+)" value="(.*?)"', html))
    return Screen(screen.rpartition("/")[2], hidden.get("test"), hidden.get("cause"))


Way = Callable[[Link, str | None, str, dict[str, str], str], Screen]


@dataclass
class Technician:
    token: str
    actor: str
    draw: random.Random
    screen: Screen | None = None
    breakdown: Breakdown | None = None
    seconds: list[float] = field(default_factory=list)
    acknowledged: list[tuple[str, str, str]] = field(default_factory=list)

    def work(self, address: str, way: Way, think: float, stop: threading.Event) -> None:
        with closing(Link(address, self.token)) as link:
            while not stop.wait(self.draw.expovariate(1 / think) if think else 0):
                session, key = self.screen and self.screen.session, uuid4().hex
                word, fields = self._next()
                for _ in range(2 if self.draw.random() < 0.05 else 1):
                    start = time.perf_counter()
                    screen = way(link, session, word, fields, key)
                    self.seconds.append(time.perf_counter() - start)
                self.acknowledged.append((screen.session, ACTIONS[word].TYPE, self.actor))
                self.screen = None if word in ("repair", "close") else screen

    def _next(self) -> tuple[str, dict[str, str]]:
        if not (self.screen and self.breakdown):
            [self.breakdown] = PLANT.breakdowns(1, self.draw.random())
            return "start", {"machine": self.actor, "symptom": SYMPTOM}
        _, test, repair = self.screen
        if test:
            outcome = "abnormal" if test in self.breakdown.abnormal else "normal"
            return "observe", {"test": test, "outcome": outcome}
        if repair:
            return "repair" if repair == self.breakdown.cause else "try", {"cause": repair}
        return "close", {}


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
                address = service.stdout.readline().strip().rpartition("//")[2]
                with closing(Link(address, self.auditor)) as link:
                    link.ask("/healthz")
                yield address
            finally:
                service.terminate()

    def shift(
        self, title: str, address: str, way: Way, think: float, meanwhile: Callable[[], str]
    ) -> None:
        stop, start = threading.Event(), time.perf_counter()
        with ThreadPoolExecutor(TECHNICIANS) as pool:
            working = [pool.submit(t.work, address, way, think, stop) for t in self.technicians]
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
            f"| {title} | {way.__name__[3:]} | {think:g} s | {len(ms)} "
            f"| {len(ms) / elapsed:.0f} | {cuts[49]:.1f} | {cuts[94]:.1f} | {max(ms):.0f} "
            f"| {note} |",
            flush=True,
        )

    def bulk_import(self, rows: int, line: object) -> Callable[[], str]:
        table, draw = self.folder / "outages.csv", random.Random(0)
        first = datetime.now(UTC) - timedelta(days=2, hours=rows / 10)
        with table.open("w") as file:
            print("machine,down,up", file=file)
            for row in range(rows):
                down = first + timedelta(hours=row / 10)
                up = down + timedelta(minutes=draw.randint(5, 300))
                print(f"{line}-{row % 200},{down:%FT%TZ},{up:%FT%TZ}", file=file)
        words = [*self.command, "downtime", "import", "press", str(table)]
        words += ["--machine", "machine", "--down", "down", "--up", "up"]

        def run() -> str:
            start = time.perf_counter()
            subprocess.run(words, check=True, capture_output=True)
            return f"{rows:,} rows in {time.perf_counter() - start:.0f} s"

        return run

    def reports(self, address: str, seconds: float, failures: int) -> str:
        start, count = time.perf_counter(), 0
        with closing(Link(address, self.auditor)) as link:
            while time.perf_counter() - start < seconds:
                report = json.loads(link.ask("/api/v1/types/press/reliability")[1])
                assert report["failures"] == failures, report["failures"]
                count += 1
        return f"{count} reports of {(time.perf_counter() - start) / count:.1f} s each"

    def audit(self) -> int:
        sent = Counter(action for t in self.technicians for action in t.acknowledged)
        events = self.book.history("press").events(*ACTIONS.values())
        stored = Counter((event.session, event.type, event.actor) for event in events)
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
    seconds, rows = 12 * scale, 40_000 * scale
    print(
        f"| {TECHNICIANS} technicians | Through | Mean think time | Steps | A second | Median ms "
        f"| p95 ms (target {TARGET_MS}) | Slowest ms | Meanwhile |\n|{'---|' * 9}"
    )
    with TemporaryDirectory() as folder:
        site = Site(Path(folder))
        reports = partial(site.reports, seconds=seconds, failures=rows * len(THINK))
        with site.serving() as address:
            site.shift("The first seconds after a start", address, by_pages, 1, _idle(3))
            for think, way in product((*THINK, 0), (by_api, by_pages)):
                site.shift("Alone", address, way, think, _idle(seconds))
            for think in THINK:
                importing = site.bulk_import(rows, line=think)
                site.shift("During a bulk import", address, by_pages, think, importing)
            for think in THINK:
                site.shift("During reports", address, by_pages, think, partial(reports, address))
        with site.serving("--workers", "0") as address:
            title = "Peer: the reports in a thread"
            site.shift(title, address, by_pages, THINK[0], partial(reports, address))
        print(f"\nAll {site.audit():,} acknowledged actions are in the log once, and it verifies.")


if __name__ == "__main__":
    main()
