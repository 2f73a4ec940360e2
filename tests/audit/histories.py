"""Random histories, written through the real commands, and a small one that tests can read."""

from contextlib import suppress

from faultbook.commands import knowledge as desk
from faultbook.commands.corrections import CorrectRepair
from faultbook.commands.model_import import ImportModel
from faultbook.commands.repairs import ConfirmRepair
from faultbook.commands.restoring import Revert, Rollback
from faultbook.commands.session_edits import AddCause, AddTest
from faultbook.commands.session_steps import Observe
from faultbook.commands.sessions import StartSession
from faultbook_schemas.knowledge import Limits, Remedy
from faultbook_schemas.model_file import ModelFile
from faultbook_schemas.refusal import Refusal

CAUSES = ["Seal", "Pump", "Valve", "Hose", "Filter"]
TESTS = ["Slow", "Hot", "Noisy", "Wet", "Low"]


def random_command(rng, history):
    """Few names, so that they are often reused, merged and brought back."""
    cause, test = rng.choice(CAUSES), rng.choice(TESTS)
    kind, names = rng.choice([("cause", CAUSES), ("test", TESTS)])
    one, other = rng.sample(names, 2)
    session = f"press-{max(history.equipment.sessions_started, 1)}"
    file = {"causes": [{"name": cause}], "tests": [{"name": test}]}
    file["links"] = [{"cause": cause, "test": test, "strength": 0.7}]
    weighted = [
        (3, desk.PutCause(name=cause, prior=rng.choice([0.01, 0.02]))),
        (1, desk.PutCause(name=cause, remedies=(Remedy(name=rng.choice("AB"), minutes=5),))),
        (3, desk.PutTest(name=test, minutes=rng.choice([1, 2]))),
        (1, desk.PutTest(name=test, limits=rng.choice([Limits(low=1), Limits(low=1, high=2)]))),
        (4, desk.PutLink(cause=cause, test=test, strength=rng.choice([0.3, "usually"]))),
        (1, desk.RemoveLink(cause=cause, test=test)),
        (2, desk.Rename(kind=kind, name=one, to=other)),
        (1, desk.Retire(kind=kind, name=one)),
        (2, desk.Merge(kind=kind, name=one, into=other)),
        (0.3, desk.AdoptPolicy(policy=rng.choice(["priors-1", "cases-1", "cases-2"]))),
        (1, ImportModel(model=ModelFile.model_validate(file))),
        (1, StartSession(machine="P-1", symptom=test)),
        (1, AddCause(session=session, name=cause)),
        (1, AddTest(session=session, name=test)),
        (2, Observe(session=session, test=test, outcome=rng.choice(["normal", "abnormal"]))),
        (1, ConfirmRepair(session=session, causes=(cause,))),
        (0.3, CorrectRepair(session=session)),
        (4, Revert(position=rng.randint(1, max(history.position, 1)))),
        (0.4, Rollback(point=rng.randint(history.position // 2, history.position))),
    ]
    weights, commands = zip(*weighted, strict=True)
    return rng.choices(commands, weights)[0]


def random_requests(book, rng, tries):
    """The history before and after each request that wrote something."""
    book.run("press", desk.PutCause(name="Seal"))
    for _ in range(tries):
        before = book.history("press")
        with suppress(Refusal):
            if book.run("press", random_command(rng, before)).records:
                yield before, book.history("press")


def breakdown(book, cause, results=(), symptom="Ram slow", machine="P-1"):
    """A whole session that confirms a cause. Returns its id."""
    session = book.start("press", StartSession(machine=machine, symptom=symptom)).session
    book.step(AddCause(session=session, name=cause))
    for test, outcome in results:
        if not book.history("press").model.tests.find(test):
            book.step(AddTest(session=session, name=test))
        book.step(Observe(session=session, test=test, outcome=outcome))
    book.step(ConfirmRepair(session=session, causes=(cause,)))
    return session
