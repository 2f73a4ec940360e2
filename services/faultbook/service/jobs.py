"""Reports, solvers and imports run in other processes, at low priority.

A thread would not do: it would hold the interpreter's lock, and every technician would wait for it.
Nor could it be stopped when its client hangs up, or at its time limit.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar, TypeVarTuple

from fastapi import Request
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from faultbook.book import Faultbook
from faultbook.service.access import visitor
from faultbook.service.worker import Job, Worker
from faultbook_schemas.refusal import Unavailable, refusal_of

Ts = TypeVarTuple("Ts")
T = TypeVar("T")

MAX_WAITING = 32
SECONDS = {"desk": 600, "floor": 120}
"""The queues, and how long a job of each may run."""


async def slowly(request: Request, work: Callable[[Faultbook, *Ts], T], *args: *Ts) -> T:
    """Run `work(book, ...)` in a worker, as who signed in. It and its result are pickled."""
    return await _queue(request, "desk").run(_job(request, work, args), partial(_hang_up, request))


async def promptly(request: Request, work: Callable[[Faultbook, *Ts], T], *args: *Ts) -> T:
    """Like `slowly`, for what a stopped machine waits for. It does not queue behind reports."""
    return await _queue(request, "floor").run(_job(request, work, args), partial(_hang_up, request))


async def unattended(request: Request, work: Callable[[Faultbook, *Ts], T], *args: *Ts) -> T:
    """Like `slowly`, for work that follows an answer, when no client is there to hang up."""
    return await _queue(request, "desk").run(_job(request, work, args), asyncio.Event().wait)


class Workers:
    """One queue's processes, started when first needed. With a count of 0, threads do the work."""

    def __init__(self, book: Faultbook, count: int, seconds: float) -> None:
        self._book, self._count, self._seconds = book, count, seconds
        self._threads = ThreadPoolExecutor(count or 2)
        """Each thread looks after one worker, which is kept under the thread's id."""
        self._workers: dict[int, Worker] = {}
        self.waiting = 0

    async def run(self, job: Job[T], hang_up: Callable[[], Awaitable[object]]) -> T:
        """The job's result, unless `hang_up` returns first."""
        if self.waiting >= MAX_WAITING:
            raise Unavailable("Too much slow work is waiting; try again shortly.")
        self.waiting += 1
        hung_up = threading.Event()
        result = asyncio.wrap_future(self._threads.submit(self._do, job, hung_up))
        watching = asyncio.ensure_future(hang_up())
        try:
            either: list[asyncio.Future[Any]] = [result, watching]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise watching.exception() or ClientDisconnect
            return result.result()
        finally:
            self.waiting -= 1
            watching.cancel()
            result.cancel()  # This drops a job that is queued,
            hung_up.set()  # and this stops one that runs.

    def close(self) -> None:
        """Stop the workers and their unfinished work, since nobody waits for it now."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in list(self._workers.values()):
            worker.process.kill()
        if self._count:
            self._threads.shutdown()
        for worker in self._workers.values():
            worker.stop()

    def _do(self, job: Job[T], hung_up: threading.Event) -> T:
        if not self._count:
            return job.do(self._book)
        worker = self._workers.get(thread := threading.get_ident())
        if not (worker and worker.process.is_alive()):
            worker = self._workers[thread] = Worker(self._book.store)
        return worker.do(job, self._seconds, hung_up)


def _queue(request: Request, name: str) -> Workers:
    workers: Workers = request.app.state.workers[name]
    return workers


def _job(request: Request, work: Callable[..., T], args: tuple[object, ...]) -> Job[T]:
    return Job(visitor(request).actor, partial(_apply, work, args))


def _apply(work: Callable[..., T], args: tuple[object, ...], book: Faultbook) -> T:
    try:
        return work(book, *args)
    except ValidationError as error:
        raise refusal_of(error) from None


async def _hang_up(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
