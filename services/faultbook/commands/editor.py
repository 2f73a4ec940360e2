"""Changes to a model while a command decides, each of which sees those before it."""

from operator import itemgetter
from typing import Any

from faultbook_replay.model.model import Model
from faultbook_replay.model.policies.shared import starting_priors
from faultbook_schemas.events import model as changes
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.knowledge import DEFAULT_STRENGTH, Cause, Link, Test, Word, spread
from faultbook_schemas.model_file import CauseEntry, TestEntry, per_outcome
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import name_key

Strength = float | tuple[float, ...] | Word


class Editor:
    """A copy of the model, with a fact for each edit that changed something in it."""

    def __init__(self, model: Model) -> None:
        self.model = self._shared = model
        self.facts: list[Fact] = []

    def do(self, fact: Fact) -> None:
        if isinstance(fact, Model.FOLDS):
            if self.model is self._shared:
                self.model = self.model.fork()
            self.model.take(fact)
        self.facts.append(fact)

    def add_cause(self, entry: CauseEntry) -> Cause:
        """Add a cause. One of this name that is out of use comes back, with its history."""
        causes = self.model.causes
        causes.refuse_taken(entry.name)
        details = entry.model_dump(exclude_defaults=True)
        if (former := causes.known_as(entry.name)) and former.status != "active":
            kept = former.model_dump() if former.status == "retired" else {"id": former.id}
            cause = Cause.model_validate(kept | details | {"status": "active"})
        else:
            cause = Cause(id=causes.next_id(), **details)
        self.do(changes.CauseAdded(cause=cause))
        return cause

    def add_test(self, entry: TestEntry) -> Test:
        """Add a test. One of this name that is out of use comes back, if its outcomes fit."""
        tests = self.model.tests
        tests.refuse_taken(entry.name)
        details, former = _details(entry), tests.known_as(entry.name)
        kept: dict[str, Any] = {"id": tests.next_id()}
        if former:
            fits = not self.obstacle(former, details.get("outcomes", former.outcomes))
            if former.status == "retired" and fits:
                kept = former.model_dump()
            elif former.status == "undone" and len(entry.all_outcomes) == len(former.outcomes):
                kept = {"id": former.id}
        test = Test.model_validate(kept | details | {"status": "active"})
        self.do(changes.TestAdded(test=test))
        return test

    def edit_cause(self, cause: Cause, **details: Any) -> None:
        if (edited := Cause.model_validate(cause.model_dump() | details)) != cause:
            self.do(changes.CauseEdited(cause=edited))

    def keep_scale(self) -> None:
        """State every prior as it is, since a first stated one would set the scale for the rest."""
        if any(c.prior for c in self._shared.causes) or not any(c.prior for c in self.model.causes):
            return
        for id, prior in starting_priors(self._shared).items():
            if (cause := self.model.causes.entries[id]).prior is None:
                stated = cause.model_copy(update={"prior": prior})
                self.do(changes.CauseEdited(cause=stated, inferred=True))

    def edit_test(self, test: Test, inferred: bool = False, **details: Any) -> None:
        edited = Test.model_validate(test.model_dump() | details)
        if obstacle := self.obstacle(test, edited.outcomes):
            raise Refusal(f"{obstacle}; retire it and add a new test.")
        old, new = ([name_key(name) for name in t.outcomes[1:]] for t in (test, edited))
        if old != new and set(old) == set(new):
            # Each chance moves with the abnormal outcome that it is about.
            moved = itemgetter(*map(old.index, new))
            if test.leak and "leak" not in details:
                edited = edited.model_copy(update={"leak": moved(test.leak)})
            for link in [link for link in self.model.active_links() if link.test == test.id]:
                link = link.model_copy(update={"strength": moved(link.strength)})
                self.do(changes.Linked(link=link, inferred=True))
        if edited.leak != test.leak:
            edited = edited.model_copy(update={"absorbed": ()})
        if edited != test:
            self.do(changes.TestEdited(test=edited, inferred=inferred))

    def replace_test(self, test: Test, outcomes: tuple[str, ...]) -> None:
        """Retire a test for one with other outcomes, which has its name, details and links."""
        links = [link for link in self.model.active_links() if link.test == test.id]
        leak = test.leak and spread(sum(test.leak), outcomes)
        own = {"id": self.model.tests.next_id(), "outcomes": outcomes, "limits": None, "leak": leak}
        self.do(changes.TestRetired(test=test.id, inferred=True))
        self.do(changes.TestAdded(test=test.model_copy(update=own), inferred=True))
        for link in links:
            moved = {"test": own["id"], "strength": spread(sum(link.strength), outcomes)}
            self.do(changes.Linked(link=link.model_copy(update=moved), inferred=True))

    def obstacle(self, test: Test, outcomes: tuple[str, ...]) -> str | None:
        """Why a test cannot take these outcomes: its past results are stored by their place."""
        old, new = ([name_key(name) for name in names] for names in (test.outcomes, outcomes))
        if len(old) != len(new):
            return f"{test.name!r} has {len(old)} outcomes, and its past results depend on that"
        changed = {(was, now) for was, now in zip(old, new, strict=True) if was != now}
        is_moved = any(was in new for was, _ in changed)
        if is_moved and set(old) != set(new):
            return f"The outcomes of {test.name!r} cannot be renamed and moved at once"
        is_turned = is_moved or changed & {("low", "high"), ("high", "low")}
        if is_turned and self.has_results(test):
            return f"Repairs have taught {test.name!r} with its outcomes as {', '.join(old)}"
        return None

    def update_test(self, test: Test, entry: TestEntry) -> None:
        """Take over what an entry states, and keep the rest."""
        details = _details(entry)
        del details["name"]
        self.edit_test(test, **details)

    def link(
        self, cause: Cause, test: Test, strength: Strength | None = None, inferred: bool = False
    ) -> None:
        """Link a cause to a test. Without a strength, a link that people made stays as it is.

        A link that somebody removed comes back only when somebody asks for it.
        """
        existing = self.model.link(cause.id, test.id)
        if strength is None and (
            existing or (inferred and self.model.is_removed(cause.id, test.id))
        ):
            return
        try:
            chances = per_outcome(DEFAULT_STRENGTH if strength is None else strength, test.outcomes)
        except ValueError as error:
            raise Refusal(f"The strength does not fit {test.name!r}: {error}.") from None
        word = strength if isinstance(strength, str) else None
        status = "guessed" if inferred and strength is None else "stated"
        link = Link(cause=cause.id, test=test.id, strength=chances, word=word, status=status)
        if not existing or link != existing.model_copy(update={"silent": 0}):
            link = link.model_copy(update={"silent": self._sessions_before(cause, test)})
            self.do(changes.Linked(link=link, inferred=inferred))

    def _sessions_before(self, cause: Cause, test: Test) -> int:
        """The cause's sessions so far, if the test is so new that their silence says nothing."""
        tallies = () if self.has_results(test) else self.model.sessions_of(cause.id)
        return sum(tally.sessions for tally in tallies)

    def has_results(self, test: Test) -> bool:
        """Whether any confirmed repair has taught the model a result of this test."""
        return any(
            any(seen) and self.model.tests.today(id) == test.id
            for tally in self.model.tallies.values()
            for id, seen in (*tally.results.items(), *tally.openings.items())
        )


def _details(entry: TestEntry) -> dict[str, Any]:
    details = entry.model_dump(exclude_defaults=True)
    if entry.limits or entry.outcomes:
        details |= {"outcomes": entry.all_outcomes, "limits": entry.limits}
    if entry.leak is not None:
        details["leak"] = per_outcome(entry.leak, entry.all_outcomes)
    return details
