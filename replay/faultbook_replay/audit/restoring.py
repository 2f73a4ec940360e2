"""The way back: the event that reverts some changes, or rolls a model back to a point.

A revert is a merge of three models: before the changes, after them, and now. A field goes back
only where it is still as the changes left it, so that later work on other fields is kept. A
rollback is the revert of everything since its point, so no later change can stand in its way.
Confirmed repairs are facts and no part of either.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from faultbook_replay.audit.edits import Edit, Rule, between, exists, moments, parts
from faultbook_replay.audit.wording import part_name
from faultbook_replay.history import History
from faultbook_replay.model.tally import Tally
from faultbook_replay.register import Register
from faultbook_replay.sessions.session import refuse_losing_symptoms
from faultbook_schemas.events.envelope import OWN_SOURCE, AnyEvent, Fact
from faultbook_schemas.events.model import ModelChange, ModelRestored
from faultbook_schemas.knowledge import Cause, Link, Test
from faultbook_schemas.refusal import Clash, Refusal
from faultbook_schemas.values import Entry, Frozen, name_key

R = TypeVar("R", bound=Frozen)

TOGETHER = ({"status", "merged_into"}, {"outcomes", "limits"}, {"leak", "absorbed"})
"""Fields that make sense only as a pair."""
CHANGED_AGAIN = "was changed again"
MOST_NAMED = 20
"""How many later changes a refusal names."""


def revert(history: History, position: int, reason: str | None = None) -> ModelRestored | None:
    """Take back all that the request which wrote this position did to the model."""
    request = _request_at(history, position)
    if not any(isinstance(event.data, ModelChange) for event in request):
        raise Refusal(
            f"Position {position} is no change to a cause, test or link; the model's history "
            "lists those. To withdraw a repair, correct its session."
        )
    restored = revert_range(history, request[0].position, request[-1].position, reason)
    return restored and restored.model_copy(update={"reverts": position})


def revert_range(
    history: History, first: int, last: int, reason: str | None = None
) -> ModelRestored | None:
    """Take back the changes from `first` to `last`, both included. None if none still stands."""
    reversal = _Reversal(history, first, last)
    if obstacles := list(reversal.obstacles()):
        raise Clash(" ".join(obstacles))
    return reversal.fact(reverts=first, reason=reason)


def rollback(history: History, point: int, reason: str | None = None) -> ModelRestored | None:
    """Make every cause, test and link as it was at a position. None if they all are."""
    reversal = _Reversal(history, point + 1, history.position, whole=True)
    refuse_losing_symptoms(history, reversal.result)
    return reversal.fact(point=point, reason=reason)


def _request_at(history: History, position: int) -> list[AnyEvent]:
    """A request's events lie side by side, and the id of each says how many came before it."""
    event = history.event(position)
    earlier = int(event.id.rpartition("/")[2]) if event.source == OWN_SOURCE else 0
    following = history.events(Fact, after=max(position - earlier - 1, 0))
    requests = groupby(following, key=lambda other: other.request)
    return next(list(events) for request, events in requests if request == event.request)


class _Later(NamedTuple):
    """A later change to a part, or to some of its fields, that stands in the way of a revert."""

    part: Edit
    what: str = CHANGED_AGAIN
    fields: Collection[str] = ()


class _Reversal:
    """The way back from some changes. It is worked out in full, even where it is obstructed."""

    def __init__(self, history: History, first: int, last: int, whole: bool = False) -> None:
        self.history, self.last, self.now = history, last, history.model
        self.before, self.after = history.upto(first - 1).model, history.upto(last).model
        if whole and not self.before.policy_is_chosen:
            # Whoever rolls back does not thereby choose the default of an earlier release.
            self.before = replace(self.before, policy=self.now.default_policy)
        self.later: list[_Later] = []
        edits = map(self._back, between(self.before, self.after))
        self.edits = [edit for edit in edits if edit.before != edit.after and self._reaches(edit)]
        """From the model as it is now to the model as it will be."""
        self.result = self.now.after(ModelRestored(**self._records()))

    def fact(self, **why: Any) -> ModelRestored | None:
        if not self.edits:
            return None
        models = self.before, self.after, self.now, self.result
        return ModelRestored(
            cause_names=_names_back(*(model.causes for model in models)),
            test_names=_names_back(*(model.tests for model in models)),
            **self._records(),
            **why,
        )

    def obstacles(self) -> Iterator[str]:
        """All that stands in the way, as sentences. What no other revert can lift comes first."""
        later = self._in_words([*self.later, *self._built_upon()])
        positions = {position for position, _ in later[:MOST_NAMED]}
        confirmed = set(self._confirmed())
        for request in (_request_at(self.history, position) for position in positions):
            confirmed.update(
                _Reversal(self.history, request[0].position, request[-1].position)._confirmed()
            )
        if causes := " and ".join(map(repr, sorted(confirmed))):
            yield (
                f"A confirmed repair depends on the cause {causes}; retire the cause instead, or "
                "correct the session whose repair was wrong."
            )
        try:
            refuse_losing_symptoms(self.history, self.result)
        except Clash as open_session:
            yield str(open_session)
        yield from _twins(self.result.causes)
        yield from _twins(self.result.tests)
        if later:
            more = [f"and {len(later) - MOST_NAMED:,} more"] if later[MOST_NAMED:] else []
            named = "; ".join([words for _, words in later[:MOST_NAMED]] + more)
            which = "those first, in this order" if later[1:] else "that first"
            way_out = f"revert {which}, or roll the model back"
            if confirmed:
                way_out = "leave that work in place while the repair stands"
            yield f"Later work depends on it: {named}; {way_out}."

    def _back(self, edit: Edit) -> Edit:
        now, wanted = parts(self.now)[edit.kind].get(edit.id), edit.before
        # A learned link has no record, so taking back its removal leaves none.
        lifts_removal = edit.kind == "link" and not exists(edit.after)
        if not exists(wanted) and not exists(now) and not lifts_removal:
            return edit._replace(before=now, after=now)
        if isinstance(now, Entry) and exists(wanted):
            wanted = now.model_copy(update=dict(self._fields_back(edit, now)))
        elif now not in (edit.before, edit.after):
            self.later.append(_Later(edit))
        if isinstance(now, Entry) and wanted is None:
            wanted = now.model_copy(update={"status": "undone", "merged_into": None})
        return edit._replace(before=now, after=wanted)

    def _fields_back(self, edit: Edit, now: Entry) -> Iterator[tuple[str, Any]]:
        for field in edit.fields:
            group = next((pair for pair in TOGETHER if field in pair), {field})
            old, new, present = (
                {name: getattr(record, name) for name in group}
                for record in (edit.before, edit.after, now)
            )
            if present not in (old, new):
                self.later.append(_Later(edit, fields=group))
            yield from old.items()

    def _records(self) -> dict[str, Any]:
        def restored(kind: type[R]) -> tuple[R, ...]:
            return tuple(edit.after for edit in self.edits if isinstance(edit.after, kind))

        return {
            "causes": restored(Cause),
            "tests": restored(Test),
            "links": restored(Link),
            "unlinked": tuple(edit.about for edit in self.edits if edit.after is None),
            "policy": next((rule.policy for rule in restored(Rule)), None),
        }

    def _reaches(self, edit: Edit) -> bool:
        """Note a merge that has carried the change elsewhere. False if it would close a circle."""
        into, gone_since = getattr(edit.after, "merged_into", None), []
        for kind in ("cause", "test"):
            then, now = parts(self.after)[kind], parts(self.now)[kind]
            for id in filter(now.__contains__, filter(None, (*edit.about, into))):
                since = Edit(kind, id, then.get(id), now[id])
                if (gone := _how_gone(since.after)) and gone != _how_gone(since.before):
                    gone_since.append(_Later(since, f"was {gone}", {"status"}))
        self.later += gone_since
        return not (into and gone_since)

    def _built_upon(self) -> Iterator[_Later]:
        leaving = {e.id for e in self.edits if _how_gone(e.after) and not _how_gone(e.before)}
        for later in between(self.before, self.result):
            if isinstance(later.after, Link) and later.adds and leaving.intersection(later.about):
                yield _Later(later, "was added")
            elif (
                getattr(later.after, "merged_into", 0) in leaving and "merged_into" in later.fields
            ):
                yield _Later(later, "was merged", {"merged_into"})

    def _confirmed(self) -> list[str]:
        """The causes that would go, and that repairs have confirmed since."""
        undone, found = {edit.id for edit in self.edits if not exists(edit.after)}, set()
        for key, tally in self.now.tallies.items():
            before = self.before.tallies.get(key, Tally(tally.causes))
            if tally.sessions > before.sessions and not tally.past:
                found |= undone.intersection(tally.causes)
        return sorted(self.now.causes.entries[id].name for id in found)

    def _in_words(self, obstacles: list[_Later]) -> list[tuple[int, str]]:
        """Each later change that still stands, with its position, newest first."""
        edits: dict[str, list[tuple[int, Edit]]] = defaultdict(list)
        for moment in moments(self.history, after=self.last) if obstacles else ():
            for edit in moment.edits:
                edits[edit.id].append((moment.event.position, edit))
        found: dict[tuple[int, str], str] = {}
        for part, what, fields in obstacles:
            for n, position in enumerate(_standing(edits[part.id], fields)):
                found[position, f"the {part.kind} {part_name(part, self.now)}"] = (
                    CHANGED_AGAIN if n else what
                )
        newest_first = sorted(found, reverse=True)
        return [(at, f"{part} {found[at, part]} at position {at}") for at, part in newest_first]


def _standing(edits: list[tuple[int, Edit]], fields: Collection[str]) -> list[int]:
    """The positions of a part's edits, less those that a later edit took back."""

    def state(record: Frozen | None) -> object:
        return record and (record.model_dump(include=set(fields)) if fields else record)

    steps: list[tuple[int, object]] = []
    for position, edit in edits:
        steps.append((position, state(edit.before)))
        earlier = [before for _, before in steps]
        if state(edit.after) in earlier:
            del steps[earlier.index(state(edit.after)) :]
    return [position for position, _ in steps]


def _how_gone(record: Frozen | None) -> str | None:
    status = getattr(record, "status", None)
    return status if status in ("merged", "undone") else None


def _twins(register: Register[Any]) -> Iterator[str]:
    first: dict[str, str] = {}
    for entry in register:
        if first.setdefault(name_key(entry.name), entry.id) != entry.id:
            yield (
                f"There would be two {register.kind}s called {entry.name!r}; "
                "rename the one that has the name now, and revert again."
            )


def _names_back(
    before: Register[Any], after: Register[Any], now: Register[Any], result: Register[Any]
) -> dict[str, str | None]:
    """A name that was given by mistake must not go on finding what it was given to."""
    in_use = {name_key(entry.name) for entry in result}
    return {
        name: before.names.get(name)
        for name in {**before.names, **after.names}
        if before.names.get(name) != after.names.get(name) == now.names.get(name)
        and name not in in_use
        # An undone addition keeps its name, so that adding it again brings its repairs back.
        and (name in before.names or exists(result.entries[after.names[name]]))
    }
