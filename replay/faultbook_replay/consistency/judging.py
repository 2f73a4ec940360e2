"""Each decision, judged by the model of its time or by another version."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from typing import Literal

from pydantic import Field

from faultbook_engines.bayes.choices import Kind, standing
from faultbook_engines.bayes.network import ImpossibleEvidence
from faultbook_replay.consistency.decisions import Decision
from faultbook_replay.consistency.versions import Version, models_of
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import Frozen

Verdict = Literal["consistent", "violation", "by minutes", "unknown", "impossible"]


class Judgement(Frozen):
    kind: Kind
    session: str
    position: int
    time: datetime
    chosen: tuple[str, ...]
    verdict: Verdict
    rank: int | None = Field(None, description="1 more than the number of rivals ahead of it")
    rival: str | None = Field(None, description="The model's first choice among the others")
    margin: float | None = Field(None, description="Its lead over that, in probability or bits")


def judge(
    history: History, decisions: Iterable[Decision], level: int = 1, version: Version | None = None
) -> Iterator[Judgement]:
    """Judge decisions, given in log order. At level k, a choice among the first k is consistent."""
    if level < 1:
        raise Refusal("The level is how many leading places count, so give 1 or more.")
    model_at = models_of(history, version)
    for decision in decisions:
        # The model of the time holds what was just added, but only because the technician knew it.
        model = None if decision.is_new and not version else model_at(decision.as_of)
        yield judgement(history, decision, model, level)


def judgement(
    history: History, decision: Decision, model: Model | None, level: int = 1
) -> Judgement:
    names = history.model.causes if decision.kind == "cause" else history.model.tests
    judged = partial(
        Judgement,
        kind=decision.kind,
        session=decision.session.id,
        position=decision.step.position,
        time=decision.step.time,
        chosen=tuple(names[id].name for id in decision.chosen),
    )
    if not model or not (choice := decision.choice(model)):
        return judged(verdict="unknown")
    try:
        found = standing(model.network, choice)
    except ImpossibleEvidence:
        return judged(verdict="impossible")
    verdict: Verdict = "consistent"
    if found.rank > level:
        advice = decision.advice_followed()
        verdict = "by minutes" if advice and advice.by_minutes else "violation"
    rivals = model.causes if decision.kind == "cause" else model.tests
    rival = found.best_rival and rivals[found.best_rival].name
    margin = found.margin if rival else None
    return judged(verdict=verdict, rank=found.rank, rival=rival, margin=margin)
