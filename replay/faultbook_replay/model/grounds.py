"""The confirmed sessions behind each number in use."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import Field

from faultbook_replay.history import History
from faultbook_replay.model.learning import Source, policy_of, source_of
from faultbook_schemas.events.envelope import Event
from faultbook_schemas.events.session import RepairConfirmed, RepairWithdrawn
from faultbook_schemas.refusal import NotFound, Refusal
from faultbook_schemas.values import Frozen


class Lesson(Frozen):
    """One confirmed session's part in a number."""

    session: str
    position: int
    time: datetime
    outcome: str | None = Field(None, description="What the test showed; None behind a prior")
    level: int | None = None


@dataclass(frozen=True)
class CasesBehind:
    """By today's ids. A number that no case has moved is absent."""

    priors: dict[str, list[Lesson]]
    strengths: dict[tuple[str, str], list[Lesson]]
    leaks: dict[str, list[Lesson]]


class Grounds(Frozen):
    """A strength or leak is given as its total over the abnormal outcomes."""

    kind: Literal["prior", "strength", "leak"]
    cause: str | None
    test: str | None
    stated: float | None = Field(description="None where the learning policy chose the start")
    in_use: float
    worth: float | None = Field(description="The cases that the start counts as; None if it stays")
    absorbed: int = Field(0, description="The cases that a refined number already reflects")
    past_repairs: int = Field(0, description="Imported from before the log; they count as cases")
    cases: tuple[Lesson, ...]


def cases_behind(history: History) -> CasesBehind:
    model, policy = history.model, policy_of(history.model)
    priors: dict[str, list[Lesson]] = defaultdict(list)
    results: dict[Source, list[Lesson]] = defaultdict(list)
    for repair in standing_repairs(history):
        lesson = Lesson(session=repair.session or "", position=repair.position, time=repair.time)
        causes = sorted({model.causes.today(fix.cause) for fix in repair.data.case.fixes})
        for cause in causes:
            priors[cause].append(lesson)
        for id, level in repair.data.case.results.items():
            test = model.tests[id]
            if source := source_of(causes, test.id, model.network.strengths):
                seen = {"outcome": test.outcomes[level], "level": level}
                results[source].append(lesson.model_copy(update=seen))
    return CasesBehind(
        dict(priors),
        {(c, t): cases for (c, t), cases in results.items() if c and policy.strength_worth},
        {
            test: cases
            for (cause, test), cases in results.items()
            if not cause and policy.leak_worth and not model.tests[test].symptom
        },
    )


def standing_repairs(history: History) -> list[Event[RepairConfirmed]]:
    withdrawn = {event.data.repair for event in history.events(RepairWithdrawn)}
    return [event for event in history.events(RepairConfirmed) if event.position not in withdrawn]


def grounds(history: History, cause: str | None = None, test: str | None = None) -> Grounds:
    """By name: a cause's prior, a test's leak, or the strength of the link between the two."""
    if cause and test:
        return _of_strength(history, cause, test)
    if cause or test:
        return _of_prior(history, cause) if cause else _of_leak(history, test or "")
    raise Refusal("Name a cause for its prior, a test for its leak, or both for their link.")


def _of_prior(history: History, name: str) -> Grounds:
    model, cause = history.model, history.model.causes.require(name)
    return Grounds(
        kind="prior",
        cause=cause.name,
        test=None,
        stated=cause.prior,
        in_use=model.network.priors[cause.id],
        worth=policy_of(model).worth_of_priors(len(model.network.causes)),
        past_repairs=cause.past_repairs,
        cases=tuple(cases_behind(history).priors.get(cause.id, ())),
    )


def _of_leak(history: History, name: str) -> Grounds:
    model, test = history.model, history.model.tests.require(name)
    return Grounds(
        kind="leak",
        cause=None,
        test=test.name,
        stated=sum(test.leak) if test.leak else None,
        in_use=sum(model.network.leaks[test.id]),
        worth=None if test.symptom else policy_of(model).leak_worth,
        absorbed=sum(test.absorbed),
        cases=tuple(cases_behind(history).leaks.get(test.id, ())),
    )


def _of_strength(history: History, cause_name: str, test_name: str) -> Grounds:
    model = history.model
    cause, test = model.causes.require(cause_name), model.tests.require(test_name)
    if not (link := model.link(cause.id, test.id)):
        raise NotFound(f"{cause.name!r} has no link to {test.name!r}; name just one of the two.")
    return Grounds(
        kind="strength",
        cause=cause.name,
        test=test.name,
        stated=sum(link.strength),
        in_use=sum(model.network.strengths[cause.id, test.id]),
        worth=policy_of(model).strength_worth,
        absorbed=sum(link.absorbed),
        cases=tuple(cases_behind(history).strengths.get((cause.id, test.id), ())),
    )
