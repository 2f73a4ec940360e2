"""Refusing a query parameter that a route would ignore, since its answer would look filtered."""

from collections import Counter
from typing import get_args, get_origin

from fastapi import Request, params
from fastapi.dependencies.utils import get_flat_params

from faultbook_schemas.refusal import Refusal


async def refuse_ignored_parameters(request: Request) -> None:
    if not request.query_params:
        return
    known = {
        field.validation_alias or field.alias: field.field_info.annotation
        for field in get_flat_params(request.scope["route"].dependant)
        if not isinstance(field.field_info, params.Path | params.Header | params.Cookie)
    }
    for name, times in Counter(name for name, _ in request.query_params.multi_items()).items():
        if name not in known:
            takes = ", ".join(known) or "none"
            raise Refusal(f"There is no query parameter {name[:80]!r} here; it takes {takes}.")
        if times > 1 and not _is_list(known[name]):
            raise Refusal(f"The query parameter {name!r} takes one value; give it once.")


def _is_list(annotation: object) -> bool:
    is_one = get_origin(annotation) in (tuple, list, set, frozenset)
    return is_one or any(map(_is_list, get_args(annotation)))
