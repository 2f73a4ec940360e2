"""What Faultbook does by itself after a write: adopt the default policy, and tune it."""

from collections.abc import Iterator, Sequence
from typing import Self

from faultbook.commands.command import Command
from faultbook_replay.cases.examples import standing_repairs, taught
from faultbook_replay.history import History
from faultbook_replay.model.policies.catalog import DEFAULT_POLICY, POLICIES
from faultbook_replay.model.tuning import MOST_CASES, due_at, tune
from faultbook_schemas.events.cases import CasesTaught, Example
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.model import PolicyAdopted, PolicyTuned
from faultbook_schemas.events.session import Case, RepairConfirmed, RepairWithdrawn

_CALL_FOR_TUNING = {f.TYPE for f in (RepairConfirmed, RepairWithdrawn, CasesTaught, PolicyAdopted)}


class KeepLearning(Command):
    """Adopt the default policy unless somebody chose one, and record a tuning that fell due."""

    tuned: PolicyTuned | None = None

    @classmethod
    def after(cls, history: History, written: Sequence[str]) -> Self | None:
        """The command that is due after events of these types, if any. The search runs here."""
        model, due = history.model, due_at(history.model.repairs)
        if not _is_behind(history) and (
            model.policy != DEFAULT_POLICY
            or model.tuned_on == due
            or _CALL_FOR_TUNING.isdisjoint(written)
        ):
            return None
        # Just the first so many, so that withdrawing a repair brings back the tuning before it.
        past = [*taught(history).items()]
        cases: list[Case | Example] = [t.example(at) for at, t in past[:due][-MOST_CASES:]]
        cases += [e.data.case for e in standing_repairs(history)[: max(due - len(past), 0)]]
        return cls(tuned=PolicyTuned(tuning=tune(model, cases), repairs=due))

    def decide(self, history: History) -> Iterator[Fact]:
        model = history.model
        if _is_behind(history):
            yield PolicyAdopted(policy=DEFAULT_POLICY, inferred=True)
        if self.tuned and model.tuned_on != self.tuned.repairs == due_at(model.repairs):
            yield self.tuned


def _is_behind(history: History) -> bool:
    """Whether a type lacks the default policy. One unknown to this release is later, and stays."""
    model = history.model
    return not model.policy_is_chosen and model.policy in POLICIES.keys() - {DEFAULT_POLICY}
