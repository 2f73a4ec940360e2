"""What a release stored opens, and folds to the same answers, in every later one.

`0.1.jsonl` is an exported log of invented events, and `0.1.json` has what some commands answer on
it. Neither is ever edited: a release that adds event types adds a pair of files.
"""

import json
import shutil
from pathlib import Path

import pytest

from faultbook_schemas.events.catalog import FACTS

HERE = Path(__file__).parent
LOGS = sorted(HERE.glob("*.jsonl"))


def agrees(answer, frozen):
    """An answer may gain fields, but keeps those that it had."""
    if isinstance(frozen, dict):
        return all(agrees(answer[key], value) for key, value in frozen.items())
    if isinstance(frozen, list):
        return len(answer) == len(frozen) and all(map(agrees, answer, frozen))
    return answer == (pytest.approx(frozen, rel=1e-12) if isinstance(frozen, float) else frozen)


def disagreements(cli, log):
    frozen = json.loads(log.with_suffix(".json").read_bytes())
    return [words for words in frozen if not agrees(cli.json(*words.split()), frozen[words])]


@pytest.mark.parametrize("log", LOGS, ids=lambda log: log.stem)
def test_a_released_export_folds_to_its_frozen_answers(cli, log):
    cli("log", "import", log)
    assert disagreements(cli, log) == []
    cli("replay", "history", "press")
    cli("session", "start", "press", "P-07", "--symptom", "Ram stalls")


def test_a_released_store_opens_as_it_is(cli, store):
    shutil.copytree(HERE / "0.1-store", store)
    assert disagreements(cli, HERE / "0.1.jsonl") == []
    assert "fitter" in cli("replay", "session", "press-1")


def test_the_frozen_priors_are_those_of_the_policys_formula():
    model = json.loads((HERE / "0.1.json").read_bytes())["replay model press"]
    priors = {cause["name"]: cause["prior"] for cause in model["causes"]}
    # Three causes were imported with 0.08 in all, and the device's start at their mean, times
    # weights that add up to 13.5.
    # Of five repairs, one came from the table; the seal and the pump have two each.
    shares = 0.08 + 13.5 * 0.08 / 3
    assert priors["Worn seal"] == pytest.approx(0.08 * (20 * 0.04 / shares + 2) / (20 + 5))
    assert priors["Worn pump"] == pytest.approx(0.08 * (20 * 0.02 / shares + 2) / (20 + 5))
    assert priors["Oil level low"] == pytest.approx(0.08 * (20 * 0.02 / shares) / (20 + 5))


def test_every_event_type_is_in_a_frozen_log():
    lines = (line for log in LOGS for line in log.read_bytes().splitlines())
    assert set(FACTS) - {json.loads(line).get("type") for line in lines} == set()


@pytest.mark.parametrize("fact", FACTS.values(), ids=FACTS)
def test_a_field_that_may_be_none_defaults_to_none(fact):
    """None is left out when an event is stored, so any other default would change its meaning."""
    schema = fact.model_json_schema()
    for shape in (schema, *schema.get("$defs", {}).values()):
        for name, field in shape.get("properties", {}).items():
            if {"type": "null"} in field.get("anyOf", ()):
                assert field.get("default", "required") is None, name


def test_the_counts_of_a_released_outage_table_become_its_cases_and_keep_the_priors(book, store):
    shutil.copytree(HERE / "0.1-store", store)
    before = book.history("press").model
    book.teach("press")
    after = book.history("press").model
    assert [sum(cause.past_repairs for cause in model.causes) for model in (before, after)] == [
        1,
        0,
    ]
    assert after.repairs == before.repairs + 1
    assert after.network.priors == pytest.approx(before.network.priors)
