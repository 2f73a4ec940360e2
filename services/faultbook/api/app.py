"""The one place where the service is wired together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI

from faultbook.api.access import Door
from faultbook.api.gate import Gate
from faultbook.api.problems import answer_problems
from faultbook.api.routes import events, log, models, operations, people, plant, sessions
from faultbook.api.slow import Workers
from faultbook.api.watch import Metrics, Watch
from faultbook.book import Faultbook
from faultbook.web.app import install

PARTS = (sessions.routes, plant.routes, models.routes, log.routes, people.routes)


def create_app(book: Faultbook, workers: int = 2) -> FastAPI:
    """The API and the pages of one store. `workers` is the number of processes for slow work."""
    app = FastAPI(
        title="Faultbook",
        version=version("faultbook"),
        openapi_url=None,  # This also drops its pages, which load scripts from other hosts.
        generate_unique_id_function=lambda route: route.name,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        lifespan=_lifespan,
    )
    app.state.door, app.state.workers = Door(book), Workers(book, workers)
    app.state.metrics = Metrics(book, app.state.workers)
    app.add_middleware(Gate)
    app.add_middleware(Watch, app.state.metrics)
    answer_problems(app)
    for router in (events.router, operations.router, *(part.router for part in PARTS)):
        app.include_router(router)
    install(app)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    try:
        yield
    finally:
        app.state.workers.close()
