"""Recording a proposal, and an expert's decision on it. The optimiser has already run."""

from collections.abc import Iterator

from faultbook.commands.command import Command
from faultbook_replay.history import History
from faultbook_replay.model.learning import results_seen
from faultbook_replay.model.model import Model
from faultbook_replay.refinement.review import State, proposed, state_of
from faultbook_schemas.events.refinement import (
    Proposal,
    RefinementAccepted,
    RefinementProposed,
    RefinementRejected,
)
from faultbook_schemas.knowledge import Link
from faultbook_schemas.refusal import Clash, Refusal
from faultbook_schemas.values import Text

_NOT_OPEN: dict[State, str] = {
    "empty": "changes nothing; propose again when there are more cases",
    "stale": "was made for a model whose numbers have since moved; propose again",
    "accepted": "was already accepted; `faultbook model revert` takes that back",
    "rejected": "was rejected; propose again",
}


class RecordProposal(Command):
    """Put a proposal before the experts. The model does not change."""

    proposal: Proposal

    def decide(self, history: History) -> Iterator[RefinementProposed]:
        network = history.at(self.proposal.as_of).model.network
        for new in self.proposal.numbers:
            fits = len(new.after) == len(network.leaks.get(new.test, ()))
            if not fits or new.cause not in (None, *network.priors):
                raise Refusal("The proposal does not fit this type's model; propose again.")
        yield RefinementProposed(proposal=self.proposal)

    def signature(self) -> str:
        """A repeated request runs the optimiser on a longer history, and is still a repeat."""
        return type(self).__name__.lower()


class AcceptProposal(Command):
    """Make a proposal's numbers those in use, unless the model has moved since it was made."""

    proposal: int

    def decide(self, history: History) -> Iterator[RefinementAccepted]:
        event = proposed(history, self.proposal)
        if (state := state_of(history, event)) != "open":
            raise Clash(f"Proposal {self.proposal} {_NOT_OPEN[state]}.")
        yield _acceptance(history.model, self.proposal, event.data.proposal)


class RejectProposal(Command):
    """Turn a proposal down."""

    proposal: int
    reason: Text | None = None

    def decide(self, history: History) -> Iterator[RefinementRejected]:
        state = state_of(history, proposed(history, self.proposal))
        if state == "accepted":
            raise Clash(f"Proposal {self.proposal} {_NOT_OPEN[state]}.")
        if state != "rejected":
            yield RefinementRejected(proposal=self.proposal, reason=self.reason)


def _acceptance(model: Model, number: int, proposal: Proposal) -> RefinementAccepted:
    """The results so far are already in these numbers, and must not be learned a second time."""
    network = model.network
    wanted = {(new.cause, new.test): new.after for new in proposal.numbers}
    pairs = {(cause, test) for cause, test in wanted if cause} | network.strengths.keys()
    seen = results_seen(model, pairs)
    # A new link takes results away from its test's other numbers, which must not move for that.
    for (cause, test), counts in results_seen(model, network.strengths).items():
        if seen.get((cause, test)) != counts:
            in_use = network.strengths[cause, test] if cause else network.leaks[test]
            wanted.setdefault((cause, test), in_use)
    links, tests = [], []
    for (cause, test), to in wanted.items():
        absorbed = tuple(seen.get((cause, test), ()))
        if cause:
            links.append(Link(cause=cause, test=test, strength=to, absorbed=absorbed))
        else:
            tests.append(model.tests[test].model_copy(update={"leak": to, "absorbed": absorbed}))
    return RefinementAccepted(proposal=number, links=tuple(links), tests=tuple(tests))
