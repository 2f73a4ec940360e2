"""The policies that turn stated numbers and confirmed repairs into the numbers in use.

A stream names its policy in an event, and must fold to the same numbers in every release. So a
policy here is never changed: a better rule gets a new name.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import fsum
from statistics import fmean
from typing import TYPE_CHECKING

from faultbook_engines.bayes.network import Network
from faultbook_schemas.knowledge import Test, spread
from faultbook_schemas.refusal import Damaged

if TYPE_CHECKING:
    from faultbook_replay.model.model import Model

Numbers = tuple[float, ...]


@dataclass(frozen=True)
class Policy:
    """Each `worth` is the number of cases that a starting value counts for."""

    priors_worth: float
    strength_worth: float | None = None
    leak_worth: float | None = None
    total: float = 0.1
    leak: float = 0.01
    something_else: float = 0.1
    something_else_worth: float = 20


POLICIES = {
    "priors-1": Policy(priors_worth=20),
    "cases-1": Policy(priors_worth=20, strength_worth=4, leak_worth=50),
}
FIRST_POLICY = "cases-1"
"""What a new stream adopts."""


def network_of(model: "Model") -> Network:
    if not (policy := POLICIES.get(model.policy)):
        raise Damaged(f"This release lacks the policy {model.policy!r}; upgrade Faultbook.")
    priors = _priors(model, policy)
    stated = {(link.cause, link.test): link.strength for link in model.active_links()}
    by_link, by_leak = _results(model, stated)
    strengths = {
        pair: _blend(strength, by_link.get(pair), policy.strength_worth)
        for pair, strength in stated.items()
    }
    unexplained: dict[str, float] = {}
    for (cause, test), strength in strengths.items():
        unexplained[test] = unexplained.get(test, 1.0) * (1 - priors[cause] * sum(strength))
    novelty = _novelty(model, policy)

    def leak(test: Test) -> Numbers:
        if test.symptom and test.id in unexplained:
            return test.leak or spread(_leak_for(novelty, unexplained[test.id]), test.outcomes)
        start = test.leak or spread(policy.leak, test.outcomes)
        return _blend(start, by_leak.get(test.id), policy.leak_worth)

    return Network(priors, {test.id: leak(test) for test in model.tests}, strengths)


def _priors(model: "Model", policy: Policy) -> dict[str, float]:
    """prior = S × (worth × starting share + its repairs) / (worth + all repairs)"""
    causes = list(model.causes)
    if not causes:
        return {}
    given = [cause.prior for cause in causes if cause.prior is not None]
    total = fsum(given) or policy.total
    unit = fmean(given) if any(given) else total / fsum(cause.weight for cause in causes)
    start = {c.id: min(unit * c.weight, 1) if c.prior is None else c.prior for c in causes}

    repairs = Counter({cause.id: cause.past_repairs for cause in causes})
    for tally in model.tallies.values():
        for cause in {model.causes[id].id for id in tally.causes} & start.keys():
            repairs[cause] += tally.sessions
    if not repairs.total():
        return start
    worth = policy.priors_worth / (fsum(start.values()) or 1)
    scale = total / (policy.priors_worth + repairs.total())
    return {
        cause: min(scale * (worth * prior + repairs[cause]), max(prior, 0.9))
        for cause, prior in start.items()
    }


def _results(
    model: "Model", links: Mapping[tuple[str, str], Numbers]
) -> tuple[dict[tuple[str, str], Counter[int]], dict[str, Counter[int]]]:
    """A result trains the one link that could explain it, or the leak if there is none."""
    by_link: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    by_leak: dict[str, Counter[int]] = defaultdict(Counter)
    for tally in model.tallies.values():
        causes = {model.causes[id].id for id in tally.causes}
        for id, counts in tally.results.items():
            test = model.tests[id].id
            linked = [(cause, test) for cause in causes if (cause, test) in links]
            if len(linked) < 2:
                (by_link[linked[0]] if linked else by_leak[test]).update(dict(enumerate(counts)))
    return by_link, by_leak


def _blend(start: Numbers, seen: Counter[int] | None, worth: float | None) -> Numbers:
    if not seen or not seen.total() or worth is None:
        return start
    return tuple(
        (worth * chance + seen[level]) / (worth + seen.total())
        for level, chance in enumerate(start, 1)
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
