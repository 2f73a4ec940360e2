"""What an event did to the model, found by comparing the model before and after it.

Nothing here knows one kind of model change from another, so a new kind needs no case of its own.
"""

from collections import UserDict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, cast

from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_schemas.events.envelope import AnyEvent, Fact
from faultbook_schemas.knowledge import Link
from faultbook_schemas.values import Frozen

Kind = Literal["cause", "test", "link", "policy"]


class Rule(Frozen):
    """The learning policy, as a record like the model's other parts."""

    policy: str


class Edit(NamedTuple):
    """One part of a model before and after. None is a part that was not there."""

    kind: Kind
    id: str
    before: Frozen | None
    after: Frozen | None

    @property
    def record(self) -> Frozen:
        return cast(Frozen, self.after or self.before)

    @property
    def adds(self) -> bool:
        return not exists(self.before) and exists(self.after)

    @property
    def fields(self) -> list[str]:
        """Those that differ. A part that was not there counts as having the defaults."""
        fields = type(self.record).model_fields
        return [
            name
            for name, field in fields.items()
            if name not in ("id", "cause", "test")
            and getattr(self.before, name, field.default)
            != getattr(self.after, name, field.default)
        ]

    def overlaps(self, other: "Edit") -> bool:
        """Whether two edits of one part share a field. To add or remove it is to edit them all."""
        records = self.before, self.after, other.before, other.after
        return not all(map(exists, records)) or not set(self.fields).isdisjoint(other.fields)

    @property
    def about(self) -> tuple[str | None, str | None]:
        """The id of its cause, of its test or, for a link, of both."""
        if isinstance(self.record, Link):
            return self.record.cause, self.record.test
        return self.id if self.kind == "cause" else None, self.id if self.kind == "test" else None


def exists(record: Frozen | None) -> bool:
    return record is not None and getattr(record, "status", None) not in ("undone", "removed")


def parts(model: Model) -> dict[Kind, Mapping[str, Frozen]]:
    return {
        "cause": model.causes.entries,
        "test": model.tests.entries,
        "link": model.links,
        "policy": {"policy": Rule(policy=model.policy)},
    }


def between(before: Model, after: Model) -> list[Edit]:
    edits = (
        Edit(kind, id, old.get(id), new.get(id))
        for (kind, old), new in zip(parts(before).items(), parts(after).values(), strict=True)
        for id in {**old, **new}
    )
    return [edit for edit in edits if edit.before != edit.after]


class Moment(NamedTuple):
    event: AnyEvent
    model: Model
    """As it stood just after the event. The walk goes on to change it."""
    edits: list[Edit]


def moments(history: History, *kinds: type[Fact], after: int = 0) -> Iterator[Moment]:
    """The events that move the model, and those of these kinds, each with what it did."""
    return walk(history.upto(after).model, history.events(*Model.FOLDS, *kinds, after=after))


def walk(start: Model, events: Iterable[AnyEvent]) -> Iterator[Moment]:
    # Comparing whole models at each event would take quadratic time, so only the parts that the
    # fold wrote to are compared.
    model = start.fork()
    journals = [_Journal(kind, parts(model)[kind]) for kind in ("cause", "test", "link")]
    model.causes.entries, model.tests.entries, model.links = cast(list[Any], journals)
    for event in events:
        policy = model.policy
        model.apply(event)
        edits = [edit for journal in journals if journal.before for edit in journal.drain()]
        if model.policy != policy:
            edits.append(Edit("policy", "policy", Rule(policy=policy), Rule(policy=model.policy)))
        yield Moment(event, model, edits)


class _Journal(UserDict[str, Frozen]):
    """A dictionary that remembers what it held before it was written to."""

    def __init__(self, kind: Kind, records: Mapping[str, Frozen]) -> None:
        self.kind, self.data = kind, dict(records)
        self.before: dict[str, Frozen | None] = {}

    def __setitem__(self, id: str, record: Frozen) -> None:
        self.before.setdefault(id, self.data.get(id))
        self.data[id] = record

    def __delitem__(self, id: str) -> None:
        self.before.setdefault(id, self.data.pop(id))

    def drain(self) -> list[Edit]:
        edits = [Edit(self.kind, id, old, self.data.get(id)) for id, old in self.before.items()]
        self.before.clear()
        return [edit for edit in edits if edit.before != edit.after]
