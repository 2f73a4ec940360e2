"""Sessions on the simulated plant, through the product's own commands."""

import random
from collections.abc import Collection

from benchmarks.simulated_plant import SYMPTOM, Adviser, Breakdown, Plant, adviser, follow
from faultbook import Faultbook
from faultbook.commands.model_import import ImportModel
from faultbook.commands.repairs import ConfirmRepair, FailRepair
from faultbook.commands.session_steps import Observe
from faultbook.commands.sessions import StartSession
from faultbook_engines.bayes.network import Network
from faultbook_schemas.model_file import ModelFile

TYPE = "line"
SESSIONS = 157


def install(book: Faultbook, plant: Plant, links: Collection[tuple[str, str]]) -> None:
    """The model on day one: these links at the default strength, equal priors, the true minutes."""
    causes = [
        {"name": cause, "remedies": [{"name": "Repair", "minutes": minutes}]}
        for cause, minutes in plant.repair_minutes.items()
    ]
    tests = [{"name": test, "minutes": minutes} for test, minutes in plant.test_minutes.items()]
    pairs = [*((cause, SYMPTOM) for cause in plant.frequency), *links]
    model = ModelFile(
        causes=causes,
        tests=[{"name": SYMPTOM, "symptom": True}, *tests],
        links=[{"cause": cause, "test": test} for cause, test in pairs],
    )
    book.run(TYPE, ImportModel(model=model))


def network_in(book: Faultbook) -> Network:
    """The numbers in use, under the plant's names."""
    model = book.history(TYPE).model
    network, causes, tests = model.network, model.causes, model.tests
    return Network(
        {causes[cause].name: prior for cause, prior in network.priors.items()},
        {tests[test].name: leak for test, leak in network.leaks.items()},
        {(causes[c].name, tests[t].name): to for (c, t), to in network.strengths.items()},
    )


def learn(
    book: Faultbook,
    plant: Plant,
    seed: int,
    sessions: int = SESSIONS,
    expert_every: int | None = None,
    wrongly_confirmed: float = 0.0,
) -> None:
    """Technicians follow the advice. An expert follows the paper's policy on the true numbers."""
    draw, expertise = random.Random(seed), adviser(plant.true_network())
    technician = book.acting_as(book.people.enrol("Simulated technician"))
    expert = book.acting_as(book.people.enrol("Simulated expert", "expert"))
    for number, breakdown in enumerate(plant.breakdowns(sessions, seed)):
        confirmed = breakdown.cause
        if draw.random() < wrongly_confirmed:
            confirmed = draw.choice([cause for cause in plant.frequency if cause != confirmed])
        if expert_every and number % expert_every == 0:
            _session(expert, expertise, breakdown, confirmed)
        else:
            _session(technician, adviser(network_in(book), plant), breakdown, confirmed)


def _session(book: Faultbook, advice: Adviser, breakdown: Breakdown, confirmed: str) -> None:
    session = book.run(TYPE, StartSession(machine="M1", symptom=SYMPTOM)).events[-1].session
    for _, step in follow(advice, breakdown):
        if book.actor.role == "expert":  # Only choices that depart from the advice count.
            book.guide(session)
        if step.test:
            outcome = "abnormal" if step.test in breakdown.abnormal else "normal"
            book.run(TYPE, Observe(session=session, test=step.test, outcome=outcome))
        elif step.repair != breakdown.cause:
            book.run(TYPE, FailRepair(session=session, cause=step.repair))
    book.run(TYPE, ConfirmRepair(session=session, causes=(confirmed,)))
