"""How a model differs between two points: what people changed, and how its numbers moved."""

from collections.abc import Iterator
from datetime import datetime
from math import isclose
from typing import Literal, NamedTuple

from faultbook_replay.audit.changes import PartChange, part_change
from faultbook_replay.audit.edits import between, exists
from faultbook_replay.formats import stamp
from faultbook_replay.history import History, Point
from faultbook_replay.model.model import Model
from faultbook_replay.model.tally import cases_in
from faultbook_schemas.events.cases import CasesTaught
from faultbook_schemas.events.session import RepairConfirmed, RepairWithdrawn
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import Frozen

Number = Literal["prior", "strength", "leak"]


class NumberId(NamedTuple):
    number: Number
    cause: str | None = None
    test: str | None = None

    def names(self, model: Model) -> dict[str, str | None]:
        return {
            "cause": self.cause and model.causes.entries[self.cause].name,
            "test": self.test and model.tests.entries[self.test].name,
        }


def numbers_in_use(model: Model) -> dict[NumberId, tuple[float, ...]]:
    """A strength or a leak has one chance for each abnormal outcome."""
    network = model.network
    return (
        {NumberId("prior", cause): (prior,) for cause, prior in network.priors.items()}
        | {NumberId("strength", *pair): chances for pair, chances in network.strengths.items()}
        | {NumberId("leak", test=test): chances for test, chances in network.leaks.items()}
    )


class Moved(Frozen):
    number: Number
    cause: str | None
    test: str | None
    before: tuple[float, ...]
    after: tuple[float, ...]

    @property
    def size(self) -> float:
        """As a share of the larger value, so that small priors compare with large strengths."""
        pairs = zip(self.before, self.after, strict=True)
        return max(abs(new - old) / (max(old, new) or 1) for old, new in pairs)


class Diff(Frozen):
    since: int
    until: int
    changes: tuple[PartChange, ...]
    moved: tuple[Moved, ...]
    """The numbers in use at both points that differ, the greatest move first."""
    repairs_confirmed: int
    """Between the two points, whichever of them is the earlier."""
    repairs_withdrawn: int


def diff(history: History, since: Point, until: Point | None = None) -> Diff:
    old, new = history.at(since), history.at(until)
    start = history.parse(since)
    if isinstance(start, datetime) and start > history.now and new.position == history.position:
        end = stamp(history.now, history.equipment.zone)
        raise Refusal(
            f"The comparison starts at {since}, after its end at {end}; "
            "start it at the earlier of the two."
        )
    earlier, later = sorted((old, new), key=lambda past: past.position)
    repairs = later.events(RepairConfirmed, RepairWithdrawn, CasesTaught, after=earlier.position)
    counts = [times for event in repairs for _, times in cases_in(event.data)]
    return Diff(
        since=old.position,
        until=new.position,
        changes=stated_changes(old.model, new.model),
        moved=tuple(sorted(_moved(old.model, new.model), key=lambda moved: -moved.size)),
        repairs_confirmed=sum(times for times in counts if times > 0),
        repairs_withdrawn=-sum(times for times in counts if times < 0),
    )


def stated_changes(old: Model, new: Model) -> tuple[PartChange, ...]:
    """What people changed between two models.

    What was added and taken back again is no difference. A link's removal is one, even where
    nobody had stated the link: repairs no longer make it.
    """
    return tuple(
        part_change(edit, new if edit.after else old)
        for edit in between(old, new)
        if edit.kind == "link" or exists(edit.before) or exists(edit.after)
    )


def _moved(old: Model, new: Model) -> Iterator[Moved]:
    before = numbers_in_use(old)
    for id, after in numbers_in_use(new).items():
        if id in before and not all(map(isclose, before[id], after)):
            yield Moved(number=id.number, before=before[id], after=after, **id.names(new))
