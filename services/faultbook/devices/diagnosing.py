"""Diagnose readings and record the answer; and, afterwards, check those that rules gave alone."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Annotated

from pydantic import Field

from faultbook.book import Faultbook
from faultbook.commands.devices import RecordCheck, RecordDiagnosis
from faultbook_engines.devices.budget import MAX_CANDIDATES, Answer, Budget
from faultbook_engines.devices.circuit import Circuit, Readings
from faultbook_engines.devices.ranking import (
    Ranked,
    failure_odds,
    next_measurement,
    ranked,
    suspicion,
)
from faultbook_engines.devices.readings import by_name
from faultbook_engines.devices.strategies import Diagnostician
from faultbook_replay.devices.failures import frequencies
from faultbook_replay.devices.projection import Devices, KnownDevice
from faultbook_replay.devices.record import digest_of, leading_of
from faultbook_schemas.device import Reading
from faultbook_schemas.events.device import (
    DeviceDiagnosed,
    DiagnosisChecked,
    Measurement,
    Suspicion,
)
from faultbook_schemas.rules import Asked, Lesson
from faultbook_schemas.values import Frozen

SECONDS = 2.0
MOST_UNCHECKED = 20
"""The most checks that may wait. Past this, the next diagnosis does them first."""


class Question(Frozen):
    readings: Annotated[dict[str, Reading], Field(max_length=100_000)]
    asked: Asked | None = Field(
        None, description="By default all, or on a large device the smallest"
    )
    seconds: float = Field(SECONDS, gt=0, le=3600, description="Of computing, for the search")
    most: int = Field(MAX_CANDIDATES, ge=1, le=10 * MAX_CANDIDATES, description="Candidates")


class Diagnosis(Frozen):
    candidates: list[tuple[str, ...]] = Field(description="The likeliest first")
    complete: bool = Field(description="It is proven that these are all that were asked for")
    probabilities: list[float]
    asked: Asked
    checked: bool = Field(description="False where rules answered alone; some may be too general")
    complete_below: int | None = Field(description="If incomplete: no smaller candidate is missing")
    measure_next: Measurement | None
    ignored: dict[str, str]
    position: int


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
    if len(book.history(equipment_type).fold(Devices).require(name).unchecked) > MOST_UNCHECKED:
        check_answers(book, equipment_type, name)
    history = book.history(equipment_type)
    device = history.fold(Devices).require(name)
    odds = failure_odds(frequencies(history, device))
    with diagnostician_for(device) as diagnostician:
        circuit = diagnostician.circuit
        readings, ignored = diagnostician.instruments.take(question.readings, strict=report is None)
        asked = question.asked or ("all" if diagnostician.small else "smallest")
        answer, lesson = diagnostician.diagnose(
            readings, asked, budget_of(question.seconds, question.most)
        )
        ranking = ranked(answer.candidates, odds)
        diagnosed = DeviceDiagnosed(
            device=device.name,
            version=device.version,
            lesson=_if_any(lesson),
            readings=by_name(circuit, readings),
            ignored=ignored,
            report=report,
            asked=asked,
            route=answer.route,
            complete=answer.complete,
            complete_below=_how_far(answer),
            count=len(ranking),
            digest=digest_of(answer.candidates),
            leading=leading_of(circuit, ranking),
            suspects={
                circuit.parts[part].name: Suspicion(probability=chance, prior_odds=odds[part])
                for part, chance in suspicion(ranking).items()
            },
            measure_next=_measurement(diagnostician, readings, ranking),
            to_check=diagnostician.due_for_check(answer),
        )
    receipt = book.run(equipment_type, RecordDiagnosis(diagnosed=diagnosed), request)
    return Diagnosis(
        candidates=[circuit.named(candidate) for candidate, _ in ranking],
        complete=answer.complete,
        probabilities=[probability for _, probability in ranking],
        asked=asked,
        checked=answer.route != "rules",
        complete_below=diagnosed.complete_below,
        measure_next=diagnosed.measure_next,
        ignored=ignored,
        position=receipt.records[0].position if receipt.records else receipt.position,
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
                wrong=not exact.complete or digest_of(exact.candidates) != first.digest,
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


def _measurement(
    diagnostician: Diagnostician, readings: Readings, ranking: list[Ranked]
) -> Measurement | None:
    if best := next_measurement(diagnostician.compiled, readings, ranking):
        net = diagnostician.circuit.nets[best[0]]
        return Measurement(net=net.name, tag=net.tag, information=best[1])
    return None
