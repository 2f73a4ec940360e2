"""Which of a model's tests a snapshot answers: its signals, and tests that are named after it."""

import re
from collections.abc import Container, Iterator
from contextlib import suppress

from faultbook_replay.alarms.snapshot import Snapshot, Value
from faultbook_replay.model.model import Model
from faultbook_replay.model.ranking import result_of
from faultbook_schemas.knowledge import Test
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.signals import code_key, value_words

_CODE_IN_NAME = re.compile(r".+ \(([^()]+)\)|(?:alarm )?(.+?)(?:: .+)?", re.IGNORECASE)


def sources(test: Test) -> set[str]:
    """The keys of the alarms or tags that a test may be about.

    A person's test is about E7 if it is named "E7", "Alarm E7", "E7: Oil low" or "Oil low (E7)".
    """
    if test.signal:
        return test.signal.keys
    found = _CODE_IN_NAME.fullmatch(test.name)
    return {code_key(name) for name in (test.name, *(found.groups() if found else ())) if name}


def stated_sources(model: Model) -> set[str]:
    """What people have made tests of and linked themselves, so that it needs no signal."""
    linked = {link.test for link in model.active_links() if link.status == "stated"}
    tests = (model.tests[id] for id in linked)
    return {key for test in tests if not test.signal for key in sources(test)}


def answers(model: Model, snapshot: Snapshot, known_codes: Container[str]) -> dict[str, int | None]:
    """By test: the level that the snapshot gives it, or None where a signal says the same."""
    signals = [(test, snapshot.level(test.signal)) for test in model.tests if test.signal]
    levels: dict[str, int | None] = {t.id: level for t, level in signals if level is not None}
    said = {key for test, _ in signals if test.id in levels for key in sources(test)}
    said -= stated_sources(model)
    for test, level in _named_after(model, snapshot, known_codes):
        levels[test.id] = level if said.isdisjoint(sources(test)) else None
    return levels


def _named_after(
    model: Model, snapshot: Snapshot, known_codes: Container[str]
) -> Iterator[tuple[Test, int]]:
    tests = [test for test in model.tests if not test.signal]
    tags = {code_key(tag): value for tag, value in snapshot.tags.items()} if tests else {}
    # A code that has never come is known by its form: E102 is an alarm where E101 is one.
    forms = {form for key in snapshot.alarms or () if "##" in (form := _form(key))}
    for test in tests:
        keys = sources(test)
        if read := sorted(keys & tags.keys()):
            with suppress(Refusal):
                yield test, _level_of(test, tags[read[0]])
        elif snapshot.alarms is not None and len(test.outcomes) == 2 and not test.limits:
            if snapshot.alarms.keys() & keys:
                yield test, 1
            elif re.match(r"alarm \S*\d", test.name, re.IGNORECASE) or any(
                key in known_codes or _form(key) in forms for key in keys
            ):
                yield test, 0


def _level_of(test: Test, value: Value) -> int:
    is_reading = isinstance(value, int | float) and not isinstance(value, bool) and test.limits
    return result_of(test, float(value) if is_reading else value_words(value)).level


def _form(key: str) -> str:
    return re.sub(r"\d", "#", key)
