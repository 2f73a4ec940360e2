"""Reports, solvers and imports run in other processes, at low priority.

A thread would not do: it would hold the interpreter's lock, and every technician would wait for it.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from typing import TypeVar, TypeVarTuple

from anyio import to_thread
from fastapi import Request
from pydantic import ValidationError

from faultbook.api.access import visitor
from faultbook.book import Faultbook
from faultbook.store.people import Actor
from faultbook_schemas.refusal import Refusal, Unavailable, first_problem

Ts = TypeVarTuple("Ts")
T = TypeVar("T")

MAX_WAITING = 32


async def slowly(request: Request, work: Callable[[Faultbook, *Ts], T], *args: *Ts) -> T:
    """`work(book, ...)` as who signed in. The function, arguments and result are pickled."""
    desk: Workers = request.app.state.workers["desk"]
    return await desk.run(visitor(request).actor, partial(_apply, work, args))


async def promptly(request: Request, work: Callable[[Faultbook, *Ts], T], *args: *Ts) -> T:
    """The same for what a stopped machine waits for, which must not queue behind reports."""
    floor: Workers = request.app.state.workers["floor"]
    return await floor.run(visitor(request).actor, partial(_apply, work, args))


class Workers:
    """They start when first needed. With a count of 0, work runs in a thread of this process."""

    def __init__(self, book: Faultbook, count: int) -> None:
        self._book, self._count = book, count
        self._pool: ProcessPoolExecutor | None = None
        self.waiting = 0

    async def run(self, actor: Actor | None, work: Callable[[Faultbook], T]) -> T:
        if self.waiting >= MAX_WAITING:
            raise Unavailable("Too much slow work is waiting; try again shortly.")
        self.waiting += 1
        try:
            if self._count:
                return await self._in_a_process(actor, work)
            return await to_thread.run_sync(work, self._book.acting_as(actor))
        finally:
            self.waiting -= 1

    def close(self) -> None:
        """Stop unfinished work too. Nobody waits for it now, and a commit is whole or absent."""
        if self._pool:
            for process in self._pool._processes.values():  # kill_workers() from Python 3.14
                process.kill()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    async def _in_a_process(self, actor: Actor | None, work: Callable[[Faultbook], T]) -> T:
        spawn = multiprocessing.get_context("spawn")
        pool = self._pool = self._pool or ProcessPoolExecutor(self._count, spawn, _become_worker)
        try:
            return await asyncio.wrap_future(pool.submit(_work, self._book.store, actor, work))
        except BrokenProcessPool:
            if self._pool is pool:
                self._pool = None
            raise Unavailable("The process that did this work was stopped; try again.") from None


def _apply(work: Callable[..., T], args: tuple[object, ...], book: Faultbook) -> T:
    try:
        return work(book, *args)
    except ValidationError as error:
        raise Refusal(first_problem(error)) from None


_opened = cache(Faultbook)


def _work(store: str, actor: Actor | None, work: Callable[[Faultbook], T]) -> T:
    return work(_opened(store).acting_as(actor))


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the service, which ends them.
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_end_with_the_service, daemon=True).start()


def _end_with_the_service() -> None:
    if service := multiprocessing.parent_process():
        service.join()
        os._exit(1)
