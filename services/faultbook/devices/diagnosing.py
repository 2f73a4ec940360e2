"""Diagnose readings and record the answer; and, afterwards, check those that rules gave alone."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from faultbook.book import Faultbook
from faultbook.commands.devices import AddWays, RecordCheck, RecordDiagnosis
from faultbook.devices.part_tables import shipped_tables
from faultbook_engines.devices.budget import MAX_CANDIDATES, Answer, Budget
from faultbook_engines.devices.circuit import Circuit
from faultbook_engines.devices.moves import MOVES, next_moves
from faultbook_engines.devices.ranking import rank, suspicion
from faultbook_engines.devices.readings import recorded
from faultbook_engines.devices.strategies import Diagnostician
from faultbook_replay.devices.failures import odds_of
from faultbook_replay.devices.forecasts import MOST_FORECASTS, MOST_SUSPECTS, forecasts_of
from faultbook_replay.devices.projection import Devices, KnownDevice
from faultbook_replay.devices.record import digest_of, findings_of, leading_of, measurement_of
from faultbook_replay.history import History
from faultbook_schemas.device import Reading
from faultbook_schemas.events.device import (
    DeviceDiagnosed,
    DiagnosisChecked,
    Finding,
    Suspicion,
)
from faultbook_schemas.events.session import Measurement, Suspect
from faultbook_schemas.rules import Asked, Lesson
from faultbook_schemas.values import Frozen

SECONDS = 2.0
MOST_UNCHECKED = 20
"""The most checks that may wait. Past this, the next diagnosis does them first."""

MAX_OBSERVATIONS = 1_000
MAX_READINGS = 100_000


class Question(Frozen):
    readings: dict[str, Reading] | Annotated[list[dict[str, Reading]], Field(min_length=1)] = Field(
        description="One observation, or a list of observations of one fault, the latest last"
    )
    asked: Asked | None = Field(
        None, description="By default all, or on a large device the smallest"
    )
    seconds: float = Field(SECONDS, gt=0, le=3600, description="Of computing, for the search")
    most: int = Field(MAX_CANDIDATES, ge=1, le=10 * MAX_CANDIDATES, description="Candidates")

    @property
    def observations(self) -> list[dict[str, Reading]]:
        return self.readings if isinstance(self.readings, list) else [self.readings]

    @model_validator(mode="after")
    def _fits_an_event(self) -> Self:
        sizes = list(map(len, self.observations))
        if len(sizes) > MAX_OBSERVATIONS or sum(sizes) > MAX_READINGS:
            limit = f"{MAX_OBSERVATIONS:,} observations and {MAX_READINGS:,} readings"
            raise ValueError(f"one diagnosis takes up to {limit}; give fewer")
        return self


class Diagnosis(Frozen):
    candidates: list[tuple[str, ...]] = Field(description="The likeliest first")
    complete: bool = Field(description="It is proven that these are all that were asked for")
    probabilities: list[float]
    leading: tuple[Suspect, ...] = Field(description="The likeliest explanations, with their ways")
    weighed: bool = Field(description="False if the search for the ways was cut short")
    findings: tuple[Finding, ...]
    asked: Asked
    checked: bool = Field(description="False where rules answered alone; some may be too general")
    complete_below: int | None = Field(description="If incomplete: no smaller candidate is missing")
    measure_next: Measurement | None
    other_moves: tuple[Measurement, ...]
    ignored: dict[str, str]
    position: int


class WorkedOut(NamedTuple):
    """A diagnosis as the log will keep it, and all of its candidates with their probabilities."""

    diagnosed: DeviceDiagnosed
    candidates: list[tuple[str, ...]]
    probabilities: list[float]


def budget_of(seconds: float = SECONDS, most: int = MAX_CANDIDATES) -> Budget:
    # Time spent computing, so that a busy host gives the same answer as an idle one.
    return Budget.of(seconds, time.thread_time, most)


def diagnose(
    book: Faultbook,
    equipment_type: str,
    name: str,
    question: Question,
    request: str | None = None,
    report: int | None = None,
) -> Diagnosis:
    """Diagnose readings, and record the answer. `report` is the position of their down, if any.

    Call `check_answers` once the answer is on its way.
    """
    history = made_ready(book, equipment_type, name)
    device = history.fold(Devices).require(name)
    diagnosed, candidates, probabilities = work_out(history, device, question, report)
    command = RecordDiagnosis(diagnosed=diagnosed, design=device.digest)
    receipt = book.run(equipment_type, command, request)
    shared = Diagnosis.model_fields.keys() & DeviceDiagnosed.model_fields.keys()
    return Diagnosis(
        candidates=candidates,
        probabilities=probabilities,
        checked=diagnosed.route != "rules",
        position=receipt.records[0].position if receipt.records else receipt.position,
        **{field: getattr(diagnosed, field) for field in shared},
    )


def made_ready(book: Faultbook, equipment_type: str, name: str) -> History:
    """The history, once the device has its ways to fail and few enough checks are waiting."""
    history = book.history(equipment_type)
    device = history.fold(Devices).require(name)
    if len(device.unchecked) > MOST_UNCHECKED:
        check_answers(book, equipment_type, name)
    if any(table.ways is None for table in device.design.tables):
        book.run(equipment_type, AddWays(name=name, shipped=shipped_tables(device.design)))
    return book.history(equipment_type)


def work_out(
    history: History,
    device: KnownDevice,
    question: Question,
    report: int | None = None,
    skipped: Collection[str] | None = None,
) -> WorkedOut:
    """Diagnose readings, and record nothing. A senseless reading of a down is set aside.

    A session gives the nets that it has `skipped`. Its diagnoses, and a down's, get forecasts.
    """
    wanted = 0 if report is None and skipped is None else MOST_FORECASTS
    odds = odds_of(history, device)
    with diagnostician_for(device) as diagnostician:
        circuit, instruments = diagnostician.circuit, diagnostician.instruments
        taken = [instruments.take(given, strict=report is None) for given in question.observations]
        seen = list(map(instruments.observation, taken))
        asked = question.asked or ("all" if diagnostician.small else "smallest")
        budget = budget_of(question.seconds, question.most)
        answer, lesson = diagnostician.diagnose_together(seen, asked, budget)
        ranking = rank(circuit, seen, answer.candidates, odds, budget_of(question.seconds))
        nets = {circuit.net_number[net] for net in skipped or () if net in circuit.net_number}
        moves = next_moves(
            diagnostician.compiled, seen, ranking.explanations, wanted or MOVES, nets
        )
        to_check = diagnostician.due_for_check(answer)
    *earlier, latest = (recorded(circuit, observation) for observation in seen)
    measurements = [measurement_of(circuit, move) for move in moves[:MOVES]]
    suspects = {
        circuit.parts[part].name: Suspicion(probability=chance, prior_odds=odds[part])
        for part, chance in suspicion(ranking.explanations).items()
    }
    likeliest = list(suspects)[:MOST_SUSPECTS]
    amounts = tuple({circuit.nets[n].name: x for n, x in one.amounts.items()} for one in taken)
    diagnosed = DeviceDiagnosed(
        device=device.name,
        version=device.version,
        lesson=_if_any(lesson),
        readings=latest,
        earlier=tuple(earlier),
        amounts=amounts if any(amounts) else (),
        findings=findings_of(circuit, seen),
        ignored={name: why for one in taken for name, why in one.ignored.items()},
        report=report,
        asked=asked,
        route=answer.route,
        complete=answer.complete,
        complete_below=_how_far(answer),
        count=len(answer.candidates),
        digest=digest_of(answer.candidates),
        leading=leading_of(circuit, ranking.explanations),
        suspects=suspects,
        weighed=ranking.complete,
        measure_next=next(iter(measurements), None),
        other_moves=tuple(measurements[1:]),
        forecasts=tuple(forecasts_of(circuit, seen, moves[:wanted], likeliest)),
        to_check=to_check,
    )
    return WorkedOut(
        diagnosed,
        [circuit.named(one.candidate) for one in ranking.candidates],
        [one.probability for one in ranking.candidates],
    )


def check_answers(book: Faultbook, equipment_type: str, name: str) -> list[DiagnosisChecked]:
    """Go over the sampled answers that are waiting. Only EBL(p) ever has any."""
    checks: list[DiagnosisChecked] = []
    while True:
        history = book.history(equipment_type)
        device = history.fold(Devices).require(name)
        if not device.unchecked:
            return checks
        first = history.event(device.unchecked[0]).data
        assert isinstance(first, DeviceDiagnosed)
        with diagnostician_for(device) as diagnostician:
            readings = diagnostician.instruments.take(first.readings).readings
            exact, lesson = diagnostician.second_opinion(readings, first.asked, budget_of())
        checks.append(
            DiagnosisChecked(
                device=device.name,
                version=device.version,
                lesson=_if_any(lesson),
                diagnosis=device.unchecked[0],
                wrong=exact.complete and digest_of(exact.candidates) != first.digest,
                undecided=not exact.complete,
            )
        )
        book.run(equipment_type, RecordCheck(checked=checks[-1]))


@contextmanager
def diagnostician_for(device: KnownDevice) -> Iterator[Diagnostician]:
    """A diagnostician with the log's memory of a device. An idle one of that design is reused."""
    idle = _idle(device.digest)
    try:
        diagnostician = idle.pop()
    except IndexError:
        diagnostician = Diagnostician(Circuit(device.design))
    diagnostician.resume(device.memory)
    try:
        yield diagnostician
    finally:
        idle.append(diagnostician)
        del idle[:-2]


@lru_cache(maxsize=16)
def _idle(design: str) -> list[Diagnostician]:
    return []


def _if_any(lesson: Lesson) -> Lesson | None:
    return lesson if lesson.learned or lesson.hits else None


def _how_far(answer: Answer) -> int | None:
    return None if answer.complete or answer.route == "rules" else answer.complete_below
