"""The model: what people stated, and a tally of the repairs that they confirmed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from faultbook_engines.bayes.network import Network
from faultbook_replay.model.learning import FIRST_POLICY, network_of
from faultbook_replay.model.tally import Tally
from faultbook_replay.projection import Projection
from faultbook_replay.register import Register
from faultbook_schemas.events import model as changes
from faultbook_schemas.events.envelope import AnyEvent, Fact
from faultbook_schemas.events.refinement import RefinementAccepted
from faultbook_schemas.events.session import Case, RepairConfirmed, RepairWithdrawn
from faultbook_schemas.knowledge import Cause, Link, Test


@dataclass
class Model(Projection):
    VERSION = 1
    FOLDS = (changes.ModelChange, RepairConfirmed, RepairWithdrawn)

    causes: Register[Cause] = field(default_factory=lambda: Register("cause"))
    tests: Register[Test] = field(default_factory=lambda: Register("test"))
    links: dict[str, Link] = field(default_factory=dict)
    """By `link_key`. Those of retired causes and tests stay, for when these come back."""
    tallies: dict[str, Tally] = field(default_factory=dict)
    """One for each set of causes that were confirmed together."""
    policy: str = FIRST_POLICY

    @cached_property
    def network(self) -> Network:
        """The numbers in use, by id."""
        return network_of(self)

    def link(self, cause: str, test: str) -> Link | None:
        return self.links.get(link_key(cause, test))

    def active_links(self) -> Iterator[Link]:
        causes, tests = self.causes.entries, self.tests.entries
        for link in self.links.values():
            if causes[link.cause].status == tests[link.test].status == "active":
                yield link

    def apply(self, event: AnyEvent) -> None:
        self.take(event.data)

    def take(self, fact: Fact) -> None:
        if not isinstance(fact, self.FOLDS):
            return
        vars(self).pop("network", None)
        match fact:
            case RepairConfirmed(case=case):
                self._count(case, +1)
            case RepairWithdrawn(case=case):
                self._count(case, -1)
            case changes.Linked(link=link):
                self.links[link_key(link.cause, link.test)] = link
            case changes.Unlinked():
                del self.links[link_key(fact.cause, fact.test)]
            case changes.CauseAdded() | changes.CauseEdited():
                self.causes.put(fact.cause)
            case changes.CauseRenamed():
                self.causes.change(fact.cause, name=fact.name)
            case changes.CauseRetired():
                self.causes.change(fact.cause, status="retired")
            case changes.CauseMerged():
                self.causes.change(fact.cause, status="merged", merged_into=fact.into)
            case changes.TestAdded() | changes.TestEdited():
                self.tests.put(fact.test)
            case changes.TestRenamed():
                self.tests.change(fact.test, name=fact.name)
            case changes.TestRetired():
                self.tests.change(fact.test, status="retired")
            case changes.TestMerged():
                self.tests.change(fact.test, status="merged", merged_into=fact.into)
            case changes.PolicyAdopted(policy=policy):
                self.policy = policy
            case RefinementAccepted():
                self.links.update((link_key(link.cause, link.test), link) for link in fact.links)
                for test in fact.tests:
                    self.tests.put(test)
            case changes.ModelRestored():
                self._restore(fact)

    def _count(self, case: Case, sign: int) -> None:
        causes = tuple(sorted(fix.cause for fix in case.fixes))
        key = "+".join(causes)
        self.tallies[key] = self.tallies.get(key, Tally(causes)).counting(case, sign)

    def _restore(self, restored: changes.ModelRestored) -> None:
        self.causes.redirect(restored.cause_names)
        self.tests.redirect(restored.test_names)
        for cause in restored.causes:
            self.causes.put(cause)
        for test in restored.tests:
            self.tests.put(test)
        for pair in restored.unlinked:
            del self.links[link_key(*pair)]
        self.links.update((link_key(link.cause, link.test), link) for link in restored.links)
        self.policy = restored.policy or self.policy


def link_key(cause: str, test: str) -> str:
    return f"{cause}>{test}"
