import pytest

from faultbook.commands.model_import import ImportModel
from faultbook.commands.sessions import StartSession
from faultbook_schemas.model_file import ModelFile

PRESS = ModelFile.model_validate(
    {
        "causes": [
            {"name": "Worn seal", "prior": 0.02, "remedies": ["Tighten the gland", "Fit a kit"]},
            {"name": "Sticking valve", "prior": 0.01},
            {"name": "Low oil", "prior": 0.01},
        ],
        "tests": [
            {"name": "Ram stalls", "leak": 0.001},
            {"name": "Oil on the rod", "leak": 0.01, "warning": "Hot oil"},
            {"name": "Pressure", "leak": 0.01, "limits": {"low": 120, "high": 160, "unit": "bar"}},
        ],
        "links": [
            {"cause": "Worn seal", "test": "Ram stalls", "strength": 0.8},
            {"cause": "Sticking valve", "test": "Ram stalls", "strength": 0.8},
            {"cause": "Worn seal", "test": "Oil on the rod", "strength": 0.9},
            {"cause": "Sticking valve", "test": "Pressure", "strength": [0.1, 0.7]},
        ],
    }
)


@pytest.fixture
def press(book):
    book.run("press", ImportModel(model=PRESS))


@pytest.fixture
def session(book, press):
    return book.start("press", StartSession(machine="P-07", symptom="Ram stalls")).session


@pytest.fixture
def when(book, session):
    """Given the session so far, when this step is taken, then these facts are written."""

    def take(step, **fields):
        return [e.data for e in book.run("press", step(session=session, **fields)).events]

    return take


@pytest.fixture
def advice(book, session):
    return lambda: book.guide(session)


@pytest.fixture
def chances(advice):
    return lambda: {cause.name: cause.probability for cause in advice().causes}
