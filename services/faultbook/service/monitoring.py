"""What an operator sees of the service: metrics, and one line of JSON for each request."""

import json
import logging
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from fastapi import Request
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from faultbook.book import Faultbook
from faultbook.service.access import visitor
from faultbook.service.jobs import Workers

LOG = logging.getLogger("faultbook")
SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics(Collector):
    def __init__(self, book: Faultbook, workers: Mapping[str, Workers]) -> None:
        self._book, self._workers = book, workers
        self.registry = registry = CollectorRegistry()
        self.requests = Counter(
            "faultbook_requests", "Requests answered", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "faultbook_request_seconds",
            "Time to answer a request",
            ["route"],
            buckets=SECONDS,
            registry=registry,
        )
        self.published = Counter(
            "faultbook_published_events", "Events taken at /events", ["outcome"], registry=registry
        )
        ProcessCollector(registry=registry)
        registry.register(self)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        positions = GaugeMetricFamily("faultbook_position", "Events in the log", labels=["type"])
        for stream in self._book.types():
            positions.add_metric([stream], self._book.log.table.head(stream).position)
        yield positions
        jobs = GaugeMetricFamily("faultbook_jobs", "Slow work that runs or waits", labels=["queue"])
        for queue, workers in self._workers.items():
            jobs.add_metric([queue], workers.waiting)
        yield jobs


class Monitor:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = time.perf_counter(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        finally:
            self._record(Request(scope), status, time.perf_counter() - start)

    def _record(self, request: Request, status: int, seconds: float) -> None:
        # Labels come from the routes, never from what was sent, so there are only so many.
        route = getattr(request.scope.get("route"), "path", "(other)")
        self._metrics.requests.labels(route, status).inc()
        self._metrics.seconds.labels(route).observe(seconds)
        # An actor's id and no name, so that erasing a person needs no search of these lines.
        actor, problem = visitor(request).actor, getattr(request.state, "problem", None)
        fields = {
            "method": request.method,
            "path": request.scope["path"][:200],
            "status": status,
            "ms": round(seconds * 1000, 1),
            "client": request.client and request.client.host,
            "actor": actor and actor.id,
            "detail": problem.detail if problem and status >= 500 else None,
        }
        LOG.log(
            logging.ERROR if status >= 500 else logging.INFO, "request", extra={"fields": fields}
        )


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
            "traceback": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({key: value for key, value in line.items() if value is not None})
