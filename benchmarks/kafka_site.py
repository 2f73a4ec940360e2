"""A Kafka deployment on loopback with a simulated load on it, for `kafka_faults` to break."""

import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count, cycle
from pathlib import Path
from threading import Event
from typing import Any, Self
from unittest.mock import patch

import httpx

from deploy.broker import Cluster, free_ports
from faultbook import Faultbook
from faultbook.commands.sessions import StartSession
from faultbook.ingest.inbox import Inbox
from faultbook.log.kafka.commits import partition_of
from faultbook_replay.history import History
from faultbook_schemas.events.model import CauseAdded
from faultbook_schemas.events.session import NoteLeft
from faultbook_schemas.refusal import Unavailable
from tests.kafka.sender import down, producer, structured

PATIENCE = 180
EVENTS_A_SECOND = 100
STEP_PAUSE = 0.2
PARTITIONS = 3


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(Unavailable):
            if condition():
                return
        time.sleep(0.25)
    raise TimeoutError(f"Waited {PATIENCE} s for {what}.")


class Site:
    def __init__(self, cluster: Cluster, folder: Path, draw: random.Random) -> None:
        self.cluster, self.folder, self.draw = cluster, folder, draw
        self.address = f"kafka://{cluster.servers}/plant"
        a, b, self._metrics_port = free_ports(3)
        self.ports = {"service a": a, "service b": b}
        self._commands = {
            **{name: ["serve", "--workers=0", f"--port={at}"] for name, at in self.ports.items()},
            "ingest": ["ingest", f"--metrics-port={self._metrics_port}"],
            "second ingest": ["ingest"],
        }
        self.events: list[str] = []
        """The ids that the brokers acknowledged."""
        self.steps: dict[str, str] = {}
        """The text of each step that was acknowledged, and by which service."""
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._dead_brokers: list[int] = []
        self._loads: list[Future[None]] = []
        self._ending = Event()

    def __enter__(self) -> Self:
        with ExitStack() as opened:
            self._watcher = opened.enter_context(self.book("watcher"))
            self._inbox = opened.enter_context(Inbox(self._watcher))
            starts = (StartSession(machine=name, symptom="Slow") for name in ("P-01", "P-02"))
            self._sessions = [self._watcher.start("press", start).session for start in starts]
            for name in (*self.ports, "ingest"):
                self.start(name)
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        for name in list(self._processes):
            self.kill(name)
        self._opened.close()

    def book(self, host: str) -> Faultbook:
        with patch.dict(os.environ, self._environment(host)):
            return Faultbook(self.address)

    def start(self, name: str) -> None:
        words = [sys.executable, "-m", "faultbook", *self._commands[name]]
        with (self.folder / f"{name}.log").open("ab") as log:
            environment = os.environ | self._environment(name)
            self._processes[name] = subprocess.Popen(words, env=environment, stdout=log, stderr=log)

    def kill(self, name: str) -> None:
        self._processes[name].kill()
        self._processes.pop(name).wait()

    def stop(self, name: str) -> None:
        self._processes[name].terminate()
        if status := self._processes[name].wait(PATIENCE):
            raise RuntimeError(f"{name} ended with status {status}.")
        del self._processes[name]

    def kill_broker(self, node: int) -> None:
        self.cluster.kill(node)
        self._dead_brokers.append(node)

    def revive_brokers(self) -> None:
        self.cluster.start(*self._dead_brokers)
        self._dead_brokers.clear()
        wait_for(lambda: all(len(p["isr_nodes"]) == 3 for p in self._partitions()), "replicas")

    def leader(self) -> int:
        """Of the partition that holds the stream."""
        leaders = {p["partition_index"]: p["leader_id"] for p in self._partitions()}
        return int(leaders[partition_of("press", PARTITIONS)])

    def group_members(self) -> int:
        group = self._inbox.group
        self._inbox.brokers.admin.close()  # It would go on asking the group's former coordinator.
        described = self._inbox.brokers.admin.ask(lambda a: a.describe_groups([group]))[group]
        return len(described["members"]) if described["group_state"] == "Stable" else 0

    def inbox_is_empty(self) -> bool:
        """By ingest's own metrics."""
        url = f"http://127.0.0.1:{self._metrics_port}/metrics"
        text = httpx.get(url, timeout=PATIENCE, trust_env=False).text
        lags = re.findall(r"^faultbook_ingest_lag{.*} (.*)", text, re.MULTILINE)
        return lags == ["0.0"] * PARTITIONS

    def refusal_of(self, *words: str) -> str:
        command = [sys.executable, "-m", "faultbook", *words]
        environment = os.environ | self._environment("terminal")
        return subprocess.run(command, env=environment, capture_output=True, text=True).stderr

    def digest_at(self, service: str) -> str:
        answer = httpx.post(f"{self._url(service)}/log/verify", timeout=PATIENCE, trust_env=False)
        return str(answer.raise_for_status().json()["checkpoint"]["streams"]["press"]["digest"])

    def stored_steps(self, history: History) -> Iterator[str]:
        yield from (event.data.text for event in history.events(NoteLeft))
        # A cause counts only if no racing step was given its id too.
        for added in history.events(CauseAdded):
            if history.model.causes.find(added.data.cause.name):
                yield added.data.cause.name

    @contextmanager
    def load(self) -> Iterator[None]:
        with ThreadPoolExecutor(3) as pool:
            technicians = (partial(self._technician, n) for n in range(2))
            self._loads = [pool.submit(work) for work in (self._factory, *technicians)]
            try:
                yield
            finally:
                self._ending.set()
        for load in self._loads:
            load.result()

    def wait_for_progress(self) -> None:
        """Until both services have acknowledged new steps, and new events have reached the log."""
        events, steps = len(self.events), len(self.steps)

        def progressed() -> bool:
            for load in filter(Future.done, self._loads):
                load.result()
            for name, process in self._processes.items():
                if process.poll() is not None:
                    raise RuntimeError((self.folder / f"{name}.log").read_text()[-2000:])
            fresh = self.events[events + 20 : events + 50]
            stored = self._watcher.history("press").find("urn:mes:line-3", fresh)
            return len(stored) == 30 and len(set(list(self.steps.values())[steps + 2 :])) == 2

        wait_for(progressed, "both services and ingest to work")

    def _factory(self) -> None:
        def acknowledged(error: object, message: Any) -> None:
            if not error:
                self.events.append(message.key().decode())

        sender = producer(self.cluster.servers)
        for number in count():
            event = down(number - 500_000)
            sender.produce(
                "plant.inbox", key=event["id"], on_delivery=acknowledged, **structured(event)
            )
            sender.poll(0)
            if self._ending.wait(1 / EVENTS_A_SECOND):
                break
        sender.flush(30)
        sender.purge()

    def _technician(self, number: int) -> None:
        """A step that gets no answer is repeated, with its key, at the other service."""
        services = list(self.ports)[:: -1 if number else 1]
        with httpx.Client(timeout=60, trust_env=False) as client:
            for step, (word, field) in enumerate(cycle([("add-cause", "name"), ("note", "text")])):
                text, path = f"step-{number}-{step}", f"sessions/{self._sessions[number]}/{word}"
                for service in cycle(services):
                    if self._ending.wait(STEP_PAUSE):
                        return
                    with suppress(httpx.TransportError):
                        url, key = f"{self._url(service)}/{path}", {"Idempotency-Key": text}
                        answer = client.post(url, json={field: text}, headers=key)
                        if answer.status_code == 200:
                            self.steps[text] = service
                            break
                        if answer.status_code != 503:
                            raise RuntimeError(f"{service} answered {answer.text}")

    def _partitions(self) -> Any:
        [topic] = self._inbox.brokers.admin.ask(lambda admin: admin.describe_topics(["plant.log"]))
        return topic["partitions"]

    def _url(self, service: str) -> str:
        return f"http://127.0.0.1:{self.ports[service]}/api/v1"

    def _environment(self, host: str) -> dict[str, str]:
        return {
            "FAULTBOOK_STORE": self.address,
            "FAULTBOOK_KAFKA_FOLDER": str(self.folder / host),
            "FAULTBOOK_KAFKA_PARTITIONS": str(PARTITIONS),
        }
