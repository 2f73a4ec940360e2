"""Proposals as an expert reads them: by name, and with whether they still apply."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from pydantic import Field

from faultbook_replay.consistency.judging import Judgement, Verdict
from faultbook_replay.history import History
from faultbook_replay.sessions.listing import summary
from faultbook_replay.sessions.session import load_session
from faultbook_schemas.events.envelope import Event
from faultbook_schemas.events.model import ModelRestored
from faultbook_schemas.events.refinement import (
    HeldOut,
    NewNumber,
    Proposal,
    RefinementAccepted,
    RefinementProposed,
    RefinementRejected,
)
from faultbook_schemas.events.session import TestObserved
from faultbook_schemas.refusal import NotFound
from faultbook_schemas.values import Frozen

State = Literal["open", "empty", "stale", "accepted", "reverted", "rejected"]


class Change(Frozen):
    """The chance of an abnormal outcome, before and after."""

    cause: str | None = Field(description="None for the test's leak")
    test: str
    before: float | None = Field(description="None for a link to be added")
    after: float


class Heading(Frozen):
    number: int
    time: datetime
    state: State = Field(description="Stale: the model's numbers have moved since it was made")
    numbers_changed: int
    cases_fixed: int
    cases_given_up: int
    held_out: HeldOut | None


class Review(Heading):
    """A proposal in full. Each decision has the rank that it had before the proposal."""

    changes: tuple[Change, ...] = Field(description="New links first, then the largest")
    fixed: tuple[Judgement, ...]
    given_up: tuple[Judgement, ...]
    lost: tuple[Judgement, ...]
    kept: int


def proposals(history: History) -> list[Heading]:
    """Every proposal, newest first."""
    return [_heading(history, event) for event in history.events(RefinementProposed)][::-1]


def review(history: History, number: int | None = None) -> Review:
    """One proposal in full; by default the latest."""
    event = proposed(history, number)
    proposal = event.data.proposal
    then = history.at(proposal.as_of)
    changes = (_change(history, new) for new in proposal.numbers)
    return Review(
        **dict(_heading(history, event)),
        changes=tuple(sorted(changes, key=_largest_first)),
        fixed=_judgements(history, then, proposal.fixed, "violation"),
        given_up=_judgements(history, then, proposal.given_up, "violation"),
        lost=_judgements(history, then, proposal.lost, "consistent"),
        kept=proposal.kept,
    )


def proposed(history: History, number: int | None) -> Event[RefinementProposed]:
    events = [e for e in history.events(RefinementProposed) if number in (None, e.position)]
    if events:
        return events[-1]
    raise NotFound(
        f"There is no proposal {'yet' if number is None else number}",
        terminal="`faultbook refine list` shows them, and `refine propose` makes one",
        page="the Refinement page lists them, and makes new ones",
        api="GET /proposals lists them, and POST makes one",
    )


def state_of(history: History, event: Event[RefinementProposed]) -> State:
    number = event.position
    for acceptance in history.events(RefinementAccepted, after=number):
        if acceptance.data.proposal == number:
            return "reverted" if _is_taken_back(history, acceptance.position) else "accepted"
    if any(e.data.proposal == number for e in history.events(RefinementRejected, after=number)):
        return "rejected"
    if not event.data.proposal.numbers:
        return "empty"
    return "open" if _still_applies(history, event.data.proposal) else "stale"


def _is_taken_back(history: History, change: int) -> bool:
    """Whether a revert or a rollback undid a change, and has not been undone in turn."""
    reverted: set[int | None] = set()
    kept_until = history.position
    for event in reversed(list(history.events(ModelRestored, after=change))):
        if event.position <= kept_until and event.position not in reverted:
            reverted.add(event.data.reverts)
            kept_until = kept_until if event.data.point is None else event.data.point
    return change > kept_until or change in reverted


def _still_applies(history: History, proposal: Proposal) -> bool:
    """Whether the model has the very numbers that a proposal was checked on."""
    then, now = history.at(proposal.as_of).model.network, history.model.network
    return (then.priors, then.leaks, then.strengths) == (now.priors, now.leaks, now.strengths)


def _heading(history: History, event: Event[RefinementProposed]) -> Heading:
    proposal = event.data.proposal
    return Heading(
        number=event.position,
        time=event.time,
        state=state_of(history, event),
        numbers_changed=len(proposal.numbers),
        cases_fixed=len(proposal.fixed),
        cases_given_up=len(proposal.given_up),
        held_out=proposal.held_out,
    )


def _change(history: History, new: NewNumber) -> Change:
    return Change(
        cause=new.cause and history.model.causes[new.cause].name,
        test=history.model.tests[new.test].name,
        before=sum(new.before) if new.before else None,
        after=sum(new.after),
    )


def _largest_first(change: Change) -> tuple[bool, float]:
    return change.before is not None, -abs(change.after - (change.before or 0))


def _judgements(
    history: History, then: History, ranks: Mapping[int, int], verdict: Verdict
) -> tuple[Judgement, ...]:
    judgements = []
    for position, rank in ranks.items():
        step = then.event(position)
        if isinstance(step.data, TestObserved):
            chosen = [history.model.tests[step.data.result.test].name]
        else:
            chosen = list(summary(history, load_session(then, step.session or "")).confirmed)
        judgements.append(
            Judgement(
                kind="test" if isinstance(step.data, TestObserved) else "cause",
                session=step.session or "",
                position=position,
                time=step.time,
                chosen=tuple(chosen),
                verdict=verdict,
                rank=rank,
            )
        )
    return tuple(judgements)
