"""Slow work is stopped when its client hangs up, and at its time limit."""

import asyncio
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from starlette.requests import ClientDisconnect

from faultbook.commands.machines import AddMachines
from faultbook.server.app import create_app
from faultbook.service import worker
from faultbook.service.jobs import MAX_WAITING, SECONDS, Workers
from faultbook.service.worker import Job
from tests.service.test_serve import serving, workers_of


def never_ends(book, note):
    note.write_text(tempfile.mkdtemp())
    time.sleep(600)


def stores_twice(book, begun, go_on):
    book.run("press", AddMachines(machines=["first"]))
    begun.write_text("yes")
    while not go_on.exists():
        time.sleep(0.01)
    book.run("press", AddMachines(machines=["second"]))


def machines(book):
    return [machine.name for machine in book.history("press").equipment.machines]


async def appears(path):
    while not (path.exists() and path.stat().st_size):
        await asyncio.sleep(0.01)


def run(workers, work, hang_up=lambda: asyncio.sleep(600), **arguments):
    return asyncio.run(workers.run(Job(None, partial(work, **arguments)), hang_up))


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(worker, "LOOK_EVERY", 0.01)


def test_a_hang_up_stops_a_job_and_clears_its_files_unless_it_has_begun_to_store(book, tmp_path):
    note, begun, go_on = (tmp_path / name for name in ("note", "begun", "go-on"))
    with closing(Workers(book, 1, seconds=600)) as workers:
        with pytest.raises(ClientDisconnect):
            run(workers, never_ends, partial(appears, note), note=note)
        with pytest.raises(ClientDisconnect):
            run(workers, stores_twice, partial(appears, begun), begun=begun, go_on=go_on)
        assert not Path(note.read_text()).exists()
        time.sleep(0.1)
        go_on.touch()
        assert run(workers, machines) == ["first", "second"]


def test_a_job_is_stopped_at_its_time_limit_in_the_api_and_on_a_page(book, monkeypatch):
    monkeypatch.setitem(SECONDS, "desk", 0.01)  # No process even starts in that time.
    with TestClient(create_app(book, workers=1), base_url="http://localhost") as client:
        for path in ("/api/v1/types/press/growth", "/types/press/growth"):
            response = client.get(path)
            assert response.status_code == 504 and "limit of 0.01 seconds" in response.text
            assert multiprocessing.active_children() == []


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the workers through /proc")
def test_requests_whose_clients_hung_up_leave_the_queue_and_hold_up_no_report(book):
    def until_waiting(jobs):
        for _ in range(1200):
            if f'faultbook_jobs{{queue="desk"}} {jobs}.0' in client.get("/metrics").text:
                return
            time.sleep(0.05)
        pytest.fail(f"the queue never held {jobs} jobs")

    book.run("press", AddMachines(machines=["P-07"]))
    with serving("--workers", "1") as (service, client):
        client.get("/api/v1/types/press/growth").raise_for_status()
        [stuck] = workers_of(service)
        os.kill(stuck, signal.SIGSTOP)
        try:
            with ExitStack() as clients:
                address = client.base_url.host, client.base_url.port
                for path in [b"/api/v1/types/press/growth", b"/types/press/growth"] * 16:
                    link = clients.enter_context(socket.create_connection(address))
                    link.sendall(b"GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n" % path)
                until_waiting(MAX_WAITING)
            until_waiting(0)
            assert client.get("/api/v1/types/press/growth").status_code == 200
        finally:
            if stuck in workers_of(service):
                os.kill(stuck, signal.SIGKILL)
