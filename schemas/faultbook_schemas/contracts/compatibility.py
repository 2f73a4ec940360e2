"""Whether a schema still takes, with the same meaning, all that its released form took.

Stored events are for ever, and senders are not upgraded with Faultbook. The check errs on the safe
side: a change to a keyword that it does not know counts as a break.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from faultbook_schemas.contracts.json_schemas import Schema

_WORDS = {"title", "description", "examples", "$defs", "$schema"}
_FLOORS = {"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"}
_CEILINGS = {"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"}
_NESTED = {"items", "additionalProperties", "propertyNames"}


def breaks(released: Mapping[str, Schema], current: Mapping[str, Schema]) -> Iterator[str]:
    """One line for each incompatible change."""
    for path, old in released.items():
        if path in current:
            yield from _Comparison(old, current[path]).of(old, current[path], f"{path} at $")
        else:
            yield f"{path} is gone"


class _Comparison:
    def __init__(self, old: Schema, new: Schema) -> None:
        self._old, self._new = old.get("$defs", {}), new.get("$defs", {})
        self._open: list[tuple[object, object]] = []

    def of(self, old: Any, new: Any, place: str) -> list[str]:
        # A type that holds itself is being compared further up.
        if old is False or new is True or (old, new) in self._open:
            return []
        if new is False:
            return [f"{place} is no longer allowed"]
        self._open.append((old, new))
        old, new = _resolved(old, self._old), _resolved(new, self._new)
        found = list(self._options(old, new, place))
        self._open.pop()
        return found

    def _options(self, old: Schema, new: Schema, place: str) -> Iterator[str]:
        # Stored events leave defaults out, so another default would rewrite them.
        if "default" in old and old["default"] != new.get("default", ...):
            yield f"{place} has another default"
        olds, news = _alternatives(old), _alternatives(new)
        if olds is None and news is None:
            yield from self._keywords(old, new, place)
            return
        for option in olds or [_without_default(old)]:
            tried = (self.of(option, other, place) for other in news or [_without_default(new)])
            yield from min(tried, key=len)

    def _keywords(self, old: Schema, new: Schema, place: str) -> Iterator[str]:
        for name, field in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.of(field, new["properties"][name], f"{place}.{name}")
            else:
                yield f"{place}.{name} is gone"
        for key in sorted(new.keys() - _WORDS - {"properties", "default"}):
            was, now = old.get(key), new[key]
            if key in _NESTED:
                yield from self.of(old.get(key, True), now, f"{place}.*")
            elif key == "prefixItems" and len(was or ()) == len(now):
                for index, pair in enumerate(zip(old[key], now, strict=True)):
                    yield from self.of(*pair, f"{place}[{index}]")
            elif not _as_wide(key, was, now):
                yield f"{place} has {key} {now}, where it had {was}"


def _as_wide(key: str, was: Any, now: Any) -> bool:
    if key == "required":
        return set(now) <= set(was or ())
    if was is None:
        return False
    if key == "enum":
        return all(value in now for value in was)
    if key in _FLOORS | _CEILINGS:
        return bool(now <= was if key in _FLOORS else now >= was)
    return bool(was == now or (key, was, now) == ("type", "integer", "number"))


def _resolved(schema: Any, definitions: Schema) -> Schema:
    flat = {} if schema is True else dict(schema)
    if "$ref" in flat:
        flat = _resolved(definitions[flat.pop("$ref").rpartition("/")[2]], definitions) | flat
    if "const" in flat:
        flat["enum"] = [flat.pop("const")]
    return flat


def _alternatives(schema: Schema) -> list[Schema] | None:
    """The options of an `anyOf` or `oneOf`, each with the limits that stand beside the list."""
    options = schema.get("anyOf") or schema.get("oneOf")
    beside = {k: v for k, v in schema.items() if k not in {"anyOf", "oneOf", "default", *_WORDS}}
    return [option | beside for option in options] if options else None


def _without_default(schema: Schema) -> Schema:
    return {key: value for key, value in schema.items() if key != "default"}
