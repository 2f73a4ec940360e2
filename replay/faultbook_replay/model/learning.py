"""The policies that turn stated numbers and confirmed repairs into the numbers in use.

Every number is a weighted mean of its starting value and of what was seen, in which the starting
value counts as so many cases. That is the posterior mean under a Dirichlet prior, and the reason
why one odd case cannot swing a model.

A stream names its policy in an event, and must fold to the same numbers in every release. So a
policy here is never changed: a better rule gets a new name.
"""

from collections import Counter
from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from math import fsum
from statistics import fmean
from typing import TYPE_CHECKING

from faultbook_engines.bayes.network import Network
from faultbook_schemas.knowledge import Test, spread
from faultbook_schemas.refusal import Damaged

if TYPE_CHECKING:
    from faultbook_replay.model.model import Model

Numbers = tuple[float, ...]
Pair = tuple[str, str]
Source = tuple[str | None, str]
"""A link as its cause and test, or a leak as None and its test."""


@dataclass(frozen=True)
class Policy:
    """Each `worth` is the number of cases that a starting value counts for."""

    priors_worth: float
    strength_worth: float | None = None
    leak_worth: float | None = None
    priors_worth_by_cause: float = 0
    total: float = 0.1
    leak: float = 0.01
    something_else: float = 0.1
    something_else_worth: float = 20

    def worth_of_priors(self, causes: int) -> float:
        """More causes share the same worth more thinly, until one repair would swing a prior."""
        return max(self.priors_worth, self.priors_worth_by_cause * causes)


POLICIES = {
    "priors-1": Policy(priors_worth=20),
    "cases-1": Policy(priors_worth=20, priors_worth_by_cause=1, strength_worth=8, leak_worth=100),
}
FIRST_POLICY = "cases-1"
"""What a new stream adopts."""


def policy_of(model: "Model") -> Policy:
    if not (policy := POLICIES.get(model.policy)):
        raise Damaged(f"This release lacks the policy {model.policy!r}; upgrade Faultbook.")
    return policy


def network_of(model: "Model") -> Network:
    policy = policy_of(model)
    links = {(link.cause, link.test): link for link in model.active_links()}
    priors, seen = _priors(model, policy), results_seen(model, links)
    strengths = {
        pair: _blend(link.strength, link.absorbed, seen.get(pair), policy.strength_worth)
        for pair, link in links.items()
    }
    unexplained: dict[str, float] = {}
    for (cause, test), strength in strengths.items():
        unexplained[test] = unexplained.get(test, 1.0) * (1 - priors[cause] * sum(strength))
    novelty = _novelty(model, policy)

    def leak(test: Test) -> Numbers:
        if test.symptom and test.id in unexplained:
            return test.leak or spread(_leak_for(novelty, unexplained[test.id]), test.outcomes)
        start = test.leak or spread(policy.leak, test.outcomes)
        return _blend(start, test.absorbed, seen.get((None, test.id)), policy.leak_worth)

    return Network(priors, {test.id: leak(test) for test in model.tests}, strengths)


def starting_priors(model: "Model") -> dict[str, float]:
    """As stated; or else by weight, around the stated ones' mean or as shares of the total."""
    causes = list(model.causes)
    given = [cause.prior for cause in causes if cause.prior is not None]
    weights = fsum(cause.weight for cause in causes) or 1
    unit = fmean(given) if any(given) else policy_of(model).total / weights
    return {c.id: min(unit * c.weight, 1) if c.prior is None else c.prior for c in causes}


def _priors(model: "Model", policy: Policy) -> dict[str, float]:
    """prior = S × (worth × starting share + its repairs) / (worth + all repairs)"""
    causes = list(model.causes)
    if not causes:
        return {}
    total = fsum(cause.prior or 0 for cause in causes) or policy.total
    start = starting_priors(model)
    repairs = Counter({cause.id: cause.past_repairs for cause in causes})
    for tally in model.tallies.values():
        for cause in {model.causes[id].id for id in tally.causes} & start.keys():
            repairs[cause] += tally.sessions
    if not repairs.total():
        return start
    worth, started = policy.worth_of_priors(len(causes)), fsum(start.values()) or 1
    scale = total / (worth + repairs.total())
    return {
        cause: min(scale * (worth * prior / started + repairs[cause]), max(prior, 0.9))
        for cause, prior in start.items()
    }


def source_of(causes: Collection[str], test: str, links: Container[Pair]) -> Source | None:
    """A result trains the one link that could explain it, or the leak if there is none."""
    linked = [cause for cause in causes if (cause, test) in links]
    return None if len(linked) > 1 else (linked[0] if linked else None, test)


def results_seen(model: "Model", links: Container[Pair]) -> Mapping[Source, list[int]]:
    """How often each outcome was seen, for each link and leak."""
    tests = {id: model.tests[id] for id in model.tests.entries}
    seen: dict[Source, list[int]] = {}
    for tally in model.tallies.values():
        causes = {model.causes[id].id for id in tally.causes}
        for id, counts in tally.results.items():
            if source := source_of(causes, tests[id].id, links):
                totals = seen.setdefault(source, [0] * len(tests[id].outcomes))
                for level, count in enumerate(counts):
                    totals[level] += count
    return seen


def _blend(
    start: Numbers, absorbed: tuple[int, ...], seen: list[int] | None, worth: float | None
) -> Numbers:
    """Results that a refinement has absorbed add to the worth of its number, and count no more."""
    new = [max(count - old, 0) for count, old in zip_longest(seen or (), absorbed, fillvalue=0)]
    if worth is None or not any(new):
        return start
    worth += sum(absorbed)
    return tuple(
        (worth * chance + count) / (worth + sum(new))
        for chance, count in zip(start, new[1:], strict=True)
    )


def _novelty(model: "Model", policy: Policy) -> float:
    """The share of breakdowns whose cause the model does not know yet."""
    novel = sum(tally.novel for tally in model.tallies.values())
    sessions = sum(tally.sessions for tally in model.tallies.values())
    worth = policy.something_else_worth
    return (worth * policy.something_else + novel) / (worth + sessions)


def _leak_for(share: float, unexplained: float) -> float:
    """The leak l at which `share` of a symptom is the leak's alone: u·l / (u·l + 1 − u)."""
    wanted, available = share * (1 - unexplained), (1 - share) * unexplained
    return max(wanted / available, 1e-6) if wanted < available / 2 else 0.5
