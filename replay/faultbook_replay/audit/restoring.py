"""The way back: the event that reverts some changes, or rolls a model back to a point.

A revert is a merge of three models: before the changes, after them, and now. A field goes back
only where it is still as the changes left it, so that later work on other fields is kept. A
rollback is the revert of everything since its point, so no later change can stand in its way.
Confirmed repairs are facts and no part of either.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeVar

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


def revert(history: History, position: int, reason: str | None = None) -> ModelRestored | None:
    """Take back all that the request which wrote this position did to the model."""
    request = _request_at(history, position)
    if not any(isinstance(event.data, ModelChange) for event in request):
        raise Refusal(
            f"Position {position} is no change to a cause, test or link; `replay history` lists "
            "those, and `session correct` withdraws a repair."
        )
    restored = revert_range(history, request[0].position, request[-1].position, reason)
    return restored and restored.model_copy(update={"reverts": position})


def revert_range(
    history: History, first: int, last: int, reason: str | None = None
) -> ModelRestored | None:
    """Take back the changes from `first` to `last`, both included. None if none still stands."""
    reversal = _Reversal(history, first, last)
    reversal.refuse_what_is_in_the_way()
    return reversal.fact(reverts=first, reason=reason)


def rollback(history: History, point: int, reason: str | None = None) -> ModelRestored | None:
    """Make every cause, test and link as it was at a position. None if they all are."""
    return _Reversal(history, point + 1, history.position, whole=True).fact(
        point=point, reason=reason
    )


def _request_at(history: History, position: int) -> list[AnyEvent]:
    """A request's events lie side by side, and the id of each says how many came before it."""
    event = history.event(position)
    earlier = int(event.id.rpartition("/")[2]) if event.source == OWN_SOURCE else 0
    following = history.events(Fact, after=max(position - earlier - 1, 0))
    requests = groupby(following, key=lambda other: other.request)
    return next(list(events) for request, events in requests if request == event.request)


class _Reversal:
    def __init__(self, history: History, first: int, last: int, whole: bool = False) -> None:
        self.history, self.last, self.now = history, last, history.model
        self.before, self.after = history.at(first - 1).model, history.at(last).model
        if whole and not self.before.policy_is_chosen:
            # Whoever rolls back does not thereby choose the default of an earlier release.
            self.before = replace(self.before, policy=self.now.default_policy)
        edits = map(self._back, between(self.before, self.after))
        self.edits = [edit for edit in edits if edit.before != edit.after]
        """From the model as it is now to the model as it will be."""
        self.result = self.now.fork()
        self.result.take(ModelRestored(**self._records()))

    def fact(self, **why: Any) -> ModelRestored | None:
        if not self.edits:
            return None
        refuse_losing_symptoms(self.history, self.result)
        models = self.before, self.after, self.now, self.result
        return ModelRestored(
            cause_names=_names_back(*(model.causes for model in models)),
            test_names=_names_back(*(model.tests for model in models)),
            **self._records(),
            **why,
        )

    def refuse_what_is_in_the_way(self) -> None:
        for edit in self.edits:
            self._refuse_if_about_what_has_gone(edit)
        self._refuse_if_built_upon()
        self._refuse_if_confirmed()
        for register in (self.result.causes, self.result.tests):
            _refuse_twins(register)

    def _back(self, edit: Edit) -> Edit:
        now, wanted = parts(self.now)[edit.kind].get(edit.id), edit.before
        # A learned link has no record, so taking back its removal leaves none.
        lifts_removal = edit.kind == "link" and not exists(edit.after)
        if not exists(wanted) and not exists(now) and not lifts_removal:
            return edit._replace(before=now, after=now)
        if isinstance(now, Entry) and exists(wanted):
            wanted = now.model_copy(update=dict(self._fields_back(edit, now)))
        elif now not in (edit.before, edit.after):
            raise self._later(edit, "was changed again")
        elif isinstance(now, Entry) and wanted is None:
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
                raise self._later(edit, "was changed again", group)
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

    def _refuse_if_about_what_has_gone(self, edit: Edit) -> None:
        """A merge has carried the change elsewhere, where taking it back would not reach it."""
        ids = (*edit.about, getattr(edit.after, "merged_into", None))
        for kind in ("cause", "test"):
            then, now = parts(self.after)[kind], parts(self.now)[kind]
            for id in filter(now.__contains__, filter(None, ids)):
                since = Edit(kind, id, then.get(id), now[id])
                if (gone := _how_gone(since.after)) and gone != _how_gone(since.before):
                    raise self._later(since, f"was {gone}", {"status"})

    def _refuse_if_built_upon(self) -> None:
        leaving = {e.id for e in self.edits if _how_gone(e.after) and not _how_gone(e.before)}
        for later in between(self.before, self.result):
            if isinstance(later.after, Link) and later.adds:
                needs, how = set(later.about), "was added"
            elif isinstance(later.after, Entry) and "merged_into" in later.fields:
                needs, how = {later.after.merged_into}, "was merged"
            else:
                continue
            if leaving & needs:
                raise self._later(later, how)

    def _refuse_if_confirmed(self) -> None:
        undone = {edit.id for edit in self.edits if not exists(edit.after)}
        for key, tally in self.now.tallies.items():
            earlier = self.before.tallies.get(key, Tally(tally.causes))
            causes = undone.intersection(tally.causes)
            if causes and tally.sessions > earlier.sessions:
                raise Clash(
                    f"A confirmed repair depends on the cause {self.now.causes[min(causes)].name!r}"
                    "; withdraw the repair with `session correct`, or retire the cause."
                )

    def _later(self, part: Edit, what: str, fields: set[str] | None = None) -> Clash:
        position = max(
            moment.event.position
            for moment in moments(self.history, after=self.last)
            for edit in moment.edits
            if edit[:2] == part[:2] and (not fields or fields.intersection(edit.fields))
        )
        return Clash(
            f"A later change depends on it: the {part.kind} {part_name(part, self.now)} {what} at "
            f"position {position}; revert that first, or use `model rollback`."
        )


def _how_gone(record: Frozen | None) -> str | None:
    status = getattr(record, "status", None)
    return status if status in ("merged", "undone") else None


def _refuse_twins(register: Register[Any]) -> None:
    first: dict[str, str] = {}
    for entry in register:
        if first.setdefault(name_key(entry.name), entry.id) != entry.id:
            raise Clash(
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
