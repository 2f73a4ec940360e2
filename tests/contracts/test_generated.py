import json
from pathlib import Path

import jsonschema_rs
import pytest

from faultbook_schemas.contracts.__main__ import breaks_since_release, files
from faultbook_schemas.contracts.json_schemas import path_of
from faultbook_schemas.inbound import parse_inbound
from faultbook_schemas.refusal import Refusal
from tests.kafka.sender import down

FOLDER = Path(__file__).parents[2] / "schemas"


@pytest.fixture(scope="module")
def documents():
    return {path: json.loads(text) for path, text in files().items()}


def test_the_generated_contracts_are_current():
    paths = [*FOLDER.glob("json/**/*.json"), FOLDER / "asyncapi.json"]
    written, due = {str(path.relative_to(FOLDER)): path.read_text() for path in paths}, files()
    stale = sorted(path for path in {*written, *due} if written.get(path) != due.get(path))
    assert not stale, "run `python -m faultbook_schemas.contracts schemas`"


def test_no_released_schema_has_changed_incompatibly():
    assert breaks_since_release(FOLDER) == []


def test_every_schema_is_valid_json_schema(documents):
    for path in documents.keys() - {"asyncapi.json"}:
        jsonschema_rs.meta.validate(documents[path])


def test_every_reference_in_the_asyncapi_document_leads_somewhere(documents):
    references = []
    json.loads(files()["asyncapi.json"], object_hook=lambda o: references.append(o.get("$ref")))
    references = list(filter(None, references))
    assert len(references) > 20
    for reference in references:
        path, _, pointer = reference.partition("#")
        target = documents[path or "asyncapi.json"]
        for step in pointer.split("/")[1:]:
            target = target[step]


def test_stored_events_fit_their_schemas(cli, book, documents):
    cli("machine", "down", "press", "P-07")
    session = cli.json("session", "start", "press", "P-07", "--symptom", "No pressure")["session"]
    cli("session", "add-cause", session, "Worn seal")
    cli("session", "repair", session, "Worn seal")
    records = list(book.log.table.records("press"))
    assert len({record.type for record in records}) >= 8
    for record in records:
        jsonschema_rs.validate(documents[path_of(record.type)], json.loads(record.body))


@pytest.mark.parametrize(
    ("change", "taken"),
    [
        ({}, True),
        ({"traceparent": "00-1"}, True),
        ({"data": {"equipment_type": "press", "machine": "P-07", "shift": "B"}}, True),
        ({"data": {"equipment_type": "press"}}, False),
        ({"type": "faultbook.model.cause-added.v1"}, False),
        ({"time": "2026-03-02T06:15:00"}, False),
        ({"id": ""}, False),
    ],
)
def test_the_inbound_schema_and_the_reader_agree(documents, change, taken):
    event = down(1) | change
    schema = documents["json/inbound.json"]
    assert jsonschema_rs.is_valid(schema, event, validate_formats=True) == taken
    if taken:
        parse_inbound(json.dumps(event))
    else:
        with pytest.raises(Refusal):
            parse_inbound(json.dumps(event))
