"""Where each number in use comes from: the change that stated it, and the cases that moved it."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from faultbook_replay.audit.cases import CountedCase, cases_behind, measured, sessions_among
from faultbook_replay.audit.changes import Stamp, selector
from faultbook_replay.audit.diff import Number, NumberId, numbers_in_use
from faultbook_replay.audit.edits import Moment, moments
from faultbook_replay.audit.moves import Moves
from faultbook_replay.audit.wording import counted, event_words
from faultbook_replay.history import History
from faultbook_replay.model.knowledge import link_key
from faultbook_replay.model.model import Model
from faultbook_schemas.values import Frozen

STATING = {"prior", "weight", "past_repairs", "strength", "leak", "absorbed"}
"""The fields from which a learning policy starts."""
LEARNED = "Learned from confirmed repairs."


class Statement(Stamp):
    words: str


class BlamedNumber(Frozen):
    """A number in use and its origin. A strength or leak has a chance for each abnormal outcome."""

    number: Number
    cause: str | None
    test: str | None
    in_use: tuple[float, ...]
    stated: tuple[float, ...] | None
    """The number as it was stated. None where the learning policy chose the start."""
    stated_by: Statement
    """The change that stated it or, for a learned link, the first repair that showed it."""
    learned: bool = False
    """Whether repairs made this link, and nobody stated it."""
    past_repairs: int = 0
    cases: tuple[CountedCase, ...]
    silent: tuple[str, ...] = ()
    """The sessions of a link's cause that count against it, having no result of its test."""


class Blame(Frozen):
    position: int
    policy: str
    words: str
    """What moves the numbers besides their own cases."""
    numbers: tuple[BlamedNumber, ...]


def blame(history: History, cause: str | None = None, test: str | None = None) -> Blame:
    """Every number, or those of a cause, of a test or, given both, of their link."""
    model = history.model
    return Blame(
        position=history.position,
        policy=model.policy,
        words=(
            f"The policy {model.policy!r} has learned from {counted(model.repairs, 'repair')}. "
            "Priors share one total, so each also moves with the other causes and their repairs. "
            "A learned link starts from its test's usual rate over all repairs. A symptom's leak, "
            "unless stated, follows the share of repairs whose cause was new."
        ),
        numbers=tuple(_numbers(history, cause, test)),
    )


def _numbers(history: History, cause: str | None, test: str | None) -> Iterator[BlamedNumber]:
    model, selected = history.model, selector(history.model, cause, test)
    statements, cases = _statements(history), cases_behind(history)

    @cache
    def learned_at(position: int) -> Statement:
        return Statement.of(history.event(position), history.equipment.zone, words=LEARNED)

    def first_shown(id: NumberId, own: Sequence[CountedCase]) -> Statement:
        shown = [case for case in own if case.level != 0] or cases.of(id.cause, None)
        return learned_at(shown[0].position if shown else history.position)

    numbers = {id: n for id, n in numbers_in_use(model).items() if selected(id.cause, id.test)}
    # Of a whole model, the latest few repairs would say little about any one number.
    narrowed = numbers if cause or test else ()
    moves = Moves(
        history, sessions_among(c for id in narrowed for c in cases.of(id.cause, id.test))
    )
    for id, in_use in numbers.items():
        part = link_key(id.cause, id.test) if id.cause and id.test else id.cause or id.test
        own = cases.of(id.cause, id.test)
        learned = model.is_learned(id.cause or "", id.test or "")
        yield BlamedNumber(
            number=id.number,
            in_use=in_use,
            stated_by=first_shown(id, own) if learned else statements[part or ""],
            learned=learned,
            cases=measured(own, moves, id.cause, id.test) if narrowed else own,
            silent=tuple(c.session for c in cases.silent(id.cause, id.test) if c.session),
            **id.names(model),
            **_as_stated(id, model),
        )


def _statements(history: History) -> dict[str, Statement]:
    """By cause, test or link: the last change that gave its number."""
    latest = {}
    for event, model, edits in moments(history):
        for edit in (e for e in edits if e.adds or STATING.intersection(e.fields)):
            words = event_words(Moment(event, model, [edit]), history)
            latest[edit.id] = Statement.of(event, history.equipment.zone, words=words)
    return latest


def _as_stated(id: NumberId, model: Model) -> dict[str, Any]:
    cause, test = id.cause or "", id.test or ""
    if id.number == "leak":
        return {"stated": model.tests[test].leak}
    if id.number == "strength":
        return {"stated": link.strength if (link := model.link(cause, test)) else None}
    entry = model.causes[cause]
    prior = None if entry.prior is None else (entry.prior,)
    return {"stated": prior, "past_repairs": entry.past_repairs}
