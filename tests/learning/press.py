"""A small press, and sessions on it through the real commands."""

from faultbook.commands.model_import import ImportModel
from faultbook.commands.repairs import ConfirmRepair
from faultbook.commands.session_steps import Observe
from faultbook.commands.sessions import StartSession
from faultbook_schemas.model_file import ModelFile


def model(seal=0.06, pump=0.03, drip=0.9, noise=0.8, minutes=False, more_links=()):
    """A small model with one test for each cause."""

    def timed(how_long):
        return {"minutes": how_long} if minutes else {}

    return ModelFile.model_validate(
        {
            "causes": [
                {"name": "Seal", "prior": seal, "remedies": [{"name": "Reseal", **timed(90)}]},
                {"name": "Pump", "prior": pump, "remedies": [{"name": "Swap", **timed(80)}]},
            ],
            "tests": [
                {"name": "Stalls", "symptom": True},
                {"name": "Drip", "leak": 0.01, **timed(40)},
                {"name": "Noise", "leak": 0.01, **timed(1)},
            ],
            "links": [
                {"cause": "Seal", "test": "Stalls"},
                {"cause": "Pump", "test": "Stalls"},
                {"cause": "Seal", "test": "Drip", "strength": drip},
                {"cause": "Pump", "test": "Noise", "strength": noise},
                *more_links,
            ],
        }
    )


def install(book, **numbers):
    return book.run("press", ImportModel(model=model(**numbers))).position


def session(book, *repaired, **results):
    """On a machine with no past: open a session, enter these results, and confirm these causes."""
    machine = f"P{book.history('press').equipment.sessions_started + 1}"
    id = book.start("press", StartSession(machine=machine, symptom="Stalls")).session
    for test, outcome in results.items():
        book.step(Observe(session=id, test=test, outcome=outcome))
    if repaired:
        book.step(ConfirmRepair(session=id, causes=repaired))
    return id
