"""The API's reference, drawn from the same OpenAPI description that programs read."""

import json
from collections import defaultdict
from typing import Any, NamedTuple

from fastapi import APIRouter, Request, Response

from faultbook.api.description import PROBLEMS, SCHEMAS, describe
from faultbook.web.page import page

Schema = dict[str, Any]
LIMITS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "above {}",
    "exclusiveMaximum": "below {}",
    "maxLength": "up to {} characters",
    "maxItems": "up to {} items",
    "format": "as {}",
    "default": "by default {}",
}

router = APIRouter()


class Word(NamedTuple):
    """A part of the words for a type of value. The name of a schema leads to its fields."""

    text: str
    is_schema: bool = False


@router.get("/api")
def reference(request: Request) -> Response:
    described, parts = describe(request.app), defaultdict(list)
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            parts[operation["tags"][0]].append((method.upper(), path, operation))
    values = {"parts": parts, "schemas": described["components"]["schemas"], "problems": PROBLEMS}
    return page(request, "office/api.html", words_for=words_for, limits_of=limits_of, **values)


def words_for(schema: Schema | bool) -> list[Word]:
    """What a JSON Schema allows, as in "list of Outage or null"."""
    match schema:
        case {"$ref": str(target)}:
            return [Word(target.removeprefix(SCHEMAS), is_schema=True)]
        case {"anyOf": [*choices]} | {"oneOf": [*choices]}:
            return _joined(choices, "or")
        case {"enum": [*values]}:
            return [Word(" or ".join(map(json.dumps, values)))]
        case {"const": value}:
            return [Word(json.dumps(value))]
        case {"prefixItems": [*items]}:
            return [Word("list of"), *_joined(items, "then")]
        case {"items": item}:
            return [Word("list of"), *words_for(item)]
        case {"additionalProperties": dict(value)}:
            return [Word("object with values of"), *words_for(value)]
        case {"type": str(kind)}:
            return [Word(kind)]
    return [Word("any JSON")]


def limits_of(schema: Schema) -> str:
    stated = {
        key: value for each in (*schema.get("anyOf", ()), schema) for key, value in each.items()
    }
    given = (key for key in LIMITS if stated.get(key) not in (None, [], {}))
    return ", ".join(LIMITS[key].format(_plain(stated[key])) for key in given)


def _plain(value: object) -> str:
    is_whole = isinstance(value, float) and value.is_integer()
    return value if isinstance(value, str) else f"{value:.0f}" if is_whole else json.dumps(value)


def _joined(schemas: list[Schema], word: str) -> list[Word]:
    return [each for schema in schemas for each in (Word(word), *words_for(schema))][1:]
