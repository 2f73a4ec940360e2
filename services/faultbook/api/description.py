"""The OpenAPI description: FastAPI's own, with what it cannot see from the routes' signatures."""

from collections.abc import Iterator
from typing import Any

from fastapi import FastAPI
from fastapi.dependencies.models import Dependant
from fastapi.openapi.utils import get_openapi
from fastapi.routing import iter_route_contexts
from pydantic.json_schema import models_json_schema

from faultbook.api.routes.events import BATCH, MAX_BATCH, STRUCTURED
from faultbook.service.access import COOKIE, ROLES_FOR, Need, Needs
from faultbook.service.problems import PROBLEM_JSON, Problem
from faultbook_schemas.inbound import Inbound

SCHEMAS = "#/components/schemas/"
SECURITY = {
    "token": {
        "type": "http",
        "scheme": "bearer",
        "description": "From an admin",
    },
    "cookie": {"type": "apiKey", "in": "cookie", "name": COOKIE, "description": "From signing in"},
}
PROBLEMS = {
    "4XX": "Refused: 401 not signed in, 403 not this role, 404 no such thing, "
    "409 contradicts the log, 413 too large, 422 invalid",
    "5XX": "Failed: after 503, send the request again with the same Idempotency-Key; "
    "504 past the time limit",
}


def describe(app: FastAPI) -> dict[str, Any]:
    if not app.openapi_schema:
        described = get_openapi(title=app.title, version=app.version, routes=app.routes)
        _complete_components(described["components"])
        for route in iter_route_contexts(app.routes):
            for method in route.methods or ():
                if operation := described["paths"].get(route.path, {}).get(method.lower()):
                    _complete_operation(operation, next(needs_of(route.dependant), None))
        described["paths"]["/events"]["post"]["requestBody"] = _published()
        app.openapi_schema = described
    return app.openapi_schema


def needs_of(dependant: Dependant) -> Iterator[Need]:
    if isinstance(dependant.call, Needs):
        yield dependant.call.need
    for dependency in dependant.dependencies:
        yield from needs_of(dependency)


def _complete_components(components: dict[str, Any]) -> None:
    _, own = models_json_schema(
        [(Problem, "validation"), (Inbound, "validation")], ref_template=SCHEMAS + "{model}"
    )
    components["securitySchemes"] = SECURITY
    components["schemas"] |= own["$defs"]
    del components["schemas"]["HTTPValidationError"], components["schemas"]["ValidationError"]
    for schema in components["schemas"].values():
        if "description" in schema:  # A docstring's example is for the terminal.
            schema["description"] = schema["description"].partition("Example:")[0].strip()


def _complete_operation(operation: dict[str, Any], need: Need | None) -> None:
    operation["responses"].pop("422", None)
    for statuses, meaning in PROBLEMS.items():
        content = {PROBLEM_JSON: {"schema": {"$ref": SCHEMAS + "Problem"}}}
        operation["responses"][statuses] = {"description": meaning, "content": content}
    if need:
        operation["security"] = [{scheme: []} for scheme in SECURITY]
        operation["description"] += f"\n\nRoles: {', '.join(ROLES_FOR[need])}."


def _published() -> dict[str, Any]:
    event = {"$ref": SCHEMAS + "Inbound"}
    schemas = {
        STRUCTURED: event,
        BATCH: {"type": "array", "items": event, "maxItems": MAX_BATCH},
        "application/json": {"anyOf": [event, {"$ref": SCHEMAS + "MachineReport"}]},
    }
    return {"required": True, "content": {kind: {"schema": s} for kind, s in schemas.items()}}
