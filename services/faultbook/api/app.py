"""The one place where the service is wired together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI

from faultbook.api.access import Door
from faultbook.api.gate import Gate
from faultbook.api.problems import answer_problems
from faultbook.api.slow import Workers
from faultbook.book import Faultbook
from faultbook.web.app import install


def create_app(book: Faultbook, workers: int = 2) -> FastAPI:
    """The API and the pages of one store. `workers` is the number of processes for slow work."""
    app = FastAPI(
        title="Faultbook",
        version=version("faultbook"),
        docs_url=None,  # FastAPI's own pages load their scripts from other hosts.
        redoc_url=None,
        lifespan=_lifespan,
    )
    app.state.door, app.state.workers = Door(book), Workers(book, workers)
    app.add_middleware(Gate)
    answer_problems(app)
    install(app)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    try:
        yield
    finally:
        app.state.workers.close()
