"""The history of a model, or of one cause, test or link: who changed what, and when."""

from collections.abc import Callable, Iterator
from datetime import datetime, tzinfo
from itertools import product
from typing import Any, Self

from pydantic import JsonValue

from faultbook_replay.audit.edits import Edit, Kind, Moment, exists, moments
from faultbook_replay.audit.wording import Action, action_of, edit_words, event_words, part_names
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_replay.model.tally import cases_in
from faultbook_replay.register import E, Register
from faultbook_schemas.events.envelope import AnyEvent, Fact
from faultbook_schemas.events.model import ModelChange
from faultbook_schemas.values import Frozen, Role


class Stamp(Frozen):
    """Who wrote an event, and when the log took it. The time is in the equipment type's zone."""

    position: int
    recorded: datetime
    actor: str | None
    role: Role | None
    session: str | None
    inferred: bool

    @classmethod
    def of(cls, event: AnyEvent, zone: tzinfo, **more: Any) -> Self:
        return cls(
            position=event.position,
            recorded=event.recordedtime.astimezone(zone),
            actor=event.actor,
            role=event.actorrole,
            session=event.session,
            inferred=getattr(event.data, "inferred", False),
            **more,
        )


class PartChange(Frozen):
    """What became of one cause, test or link. `before` and `after` hold the fields that differ."""

    kind: Kind
    id: str
    names: tuple[str, ...]
    """The part's name. A link has two: its cause's and its test's."""
    action: Action
    before: dict[str, JsonValue] | None
    after: dict[str, JsonValue] | None
    words: str


class Change(Stamp):
    type: str
    request: str
    """The request that wrote it. A revert takes back all the changes of one request."""
    revertible: bool
    """False for a repair, which is a fact: `session correct` withdraws it."""
    words: str
    parts: tuple[PartChange, ...]


def changes(
    history: History, cause: str | None = None, test: str | None = None
) -> Iterator[Change]:
    """All changes and repairs, or those of a cause, of a test or, given both, of their link.

    They come oldest first. A cause or test is found by any name that it has had, and brings along
    the history of its links and of all that was merged into it.
    """
    selected = selector(history.model, cause, test)
    for moment in moments(history):
        event, fact = moment.event, moment.event.data
        edits = [edit for edit in moment.edits if selected(*edit.about)]
        if edits or any(selected(*pair) for pair in _taught(fact)):
            yield Change.of(
                event,
                history.equipment.zone,
                type=event.type,
                request=event.request,
                revertible=isinstance(fact, ModelChange) and bool(edits),
                words=event_words(Moment(event, moment.model, edits), history),
                parts=[part_change(edit, moment.model) for edit in edits],
            )


def part_change(edit: Edit, model: Model) -> PartChange:
    before, after = (
        record.model_dump(mode="json", include=set(edit.fields))
        if record and (exists(record) or edit.kind != "link")
        else None
        for record in (edit.before, edit.after)
    )
    return PartChange(
        kind=edit.kind,
        id=edit.id,
        names=part_names(edit, model),
        action=action_of(edit),
        before=before,
        after=after,
        words=edit_words(edit, model),
    )


def selector(
    model: Model, cause: str | None, test: str | None
) -> Callable[[str | None, str | None], bool]:
    """A filter for pairs of recorded cause and test ids: whether they stand for these names."""
    is_cause, is_test = _stands_for(model.causes, cause), _stands_for(model.tests, test)
    return lambda cause, test: is_cause(cause) and is_test(test)


def _stands_for(register: Register[E], name: str | None) -> Callable[[str | None], bool]:
    if name is None:
        return lambda _: True
    # One that is out of use has a history too. Where there is none, `require` says so.
    wanted = register.known_as(name) or register.require(name)
    return lambda id: id is not None and register.today(id) == wanted.id


def _taught(fact: Fact) -> Iterator[tuple[str | None, str | None]]:
    """The causes and tests that a repair bears on. Any event bears on the model as a whole."""
    yield None, None
    for case, _ in cases_in(fact):
        yield from product((None, *case.causes), (None, case.symptom, *case.results))
