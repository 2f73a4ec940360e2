"""Sessions on a simulated plant, through the product's own commands."""

import random
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from tempfile import TemporaryDirectory

from benchmarks.simulated_plant import Adviser, Breakdown, OwnOdds, Plant, adviser, follow
from faultbook import Faultbook
from faultbook.commands.machines import AddMachines
from faultbook.commands.model_import import ImportModel
from faultbook.commands.repairs import ConfirmRepair, FailRepair
from faultbook.commands.session_steps import Observe
from faultbook.commands.sessions import StartSession
from faultbook_engines.bayes.network import Network
from faultbook_replay.sessions.machine_past import machine_past
from faultbook_schemas.model_file import ModelFile

TYPE = "line"
SESSIONS = 157
BETWEEN_BREAKDOWNS = timedelta(days=2)


@contextmanager
def new_store() -> Iterator[Faultbook]:
    start = datetime(2025, 1, 1, tzinfo=UTC)
    with TemporaryDirectory() as folder, Faultbook(folder, lambda: start) as book:
        yield book


def install(book: Faultbook, plant: Plant, links: Collection[tuple[str, str]]) -> None:
    """The model on day one: these links at the default strength, equal priors, the true minutes."""
    causes = [
        {"name": cause, "remedies": [{"name": "Repair", "minutes": minutes}]}
        for cause, minutes in plant.repair_minutes.items()
    ]
    tests = [{"name": test, "minutes": minutes} for test, minutes in plant.test_minutes.items()]
    model = ModelFile(
        causes=causes,
        tests=[*({"name": symptom, "symptom": True} for symptom in plant.symptoms), *tests],
        links=[{"cause": cause, "test": test} for cause, test in (*plant.symptom_links, *links)],
    )
    book.run(TYPE, ImportModel(model=model))
    book.run(TYPE, AddMachines(machines=tuple(plant.machines)))


def network_in(book: Faultbook) -> Network:
    """The numbers in use, under the plant's names."""
    model = book.history(TYPE).model
    network, causes, tests = model.network, model.causes, model.tests
    return Network(
        {causes[cause].name: prior for cause, prior in network.priors.items()},
        {tests[test].name: leak for test, leak in network.leaks.items()},
        {(causes[c].name, tests[t].name): to for (c, t), to in network.strengths.items()},
    )


def own_odds_in(book: Faultbook) -> OwnOdds:
    """What a session that opened now would note of its machine, under the plant's names."""
    history = book.history(TYPE)

    @cache
    def own_odds(machine: str, symptom: str) -> dict[str, float]:
        ids = (
            history.equipment.machines.require(machine).id,
            history.model.tests.require(symptom).id,
        )
        odds = machine_past(history, *ids).odds
        return {history.model.causes[cause].name: factor for cause, factor in odds.items()}

    return own_odds


def learn(
    book: Faultbook,
    plant: Plant,
    seed: int,
    sessions: int = SESSIONS,
    expert_every: int | None = None,
    wrongly_confirmed: float = 0.0,
) -> None:
    """Technicians follow the advice. An expert follows the information of the true numbers."""
    draw, expertise = random.Random(seed), adviser(plant.true_network())
    technician = book.people.enrol("Simulated technician")
    expert = book.people.enrol("Simulated expert", "expert")
    for number, breakdown in enumerate(plant.breakdowns(sessions, seed)):
        confirmed = tuple(fault.cause for fault in breakdown.faults)
        if draw.random() < wrongly_confirmed:
            confirmed = (draw.choice([c for c in plant.frequency if c not in confirmed]),)
        if expert_every and number % expert_every == 0:
            _session(book.acting_as(expert), expertise, None, breakdown, confirmed)
        else:
            advice, odds = adviser(network_in(book), plant), own_odds_in(book)
            _session(book.acting_as(technician), advice, odds, breakdown, confirmed)
        later = book.clock() + BETWEEN_BREAKDOWNS
        book.clock = lambda later=later: later


def _session(
    book: Faultbook,
    advice: Adviser,
    own_odds: OwnOdds | None,
    breakdown: Breakdown,
    confirmed: tuple[str, ...],
) -> None:
    start = StartSession(machine=breakdown.machine, symptom=breakdown.symptom)
    session = book.run(TYPE, start).events[-1].session
    if breakdown.volunteered:
        book.run(TYPE, Observe(session=session, test=breakdown.volunteered, outcome="abnormal"))
    steps = list(follow(advice, breakdown, own_odds))
    for number, (evidence, step) in enumerate(steps, 1):
        if book.actor.role == "expert":  # Only choices that depart from the advice count.
            book.guide(session)
        if step.test:
            outcome = "abnormal" if breakdown.shows(step.test, evidence.ruled_out) else "normal"
            book.run(TYPE, Observe(session=session, test=step.test, outcome=outcome))
        elif number < len(steps):
            book.run(TYPE, FailRepair(session=session, cause=step.repair))
    book.run(TYPE, ConfirmRepair(session=session, causes=confirmed))
