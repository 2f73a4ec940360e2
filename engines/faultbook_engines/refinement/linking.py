"""New links, for the decisions that no change of numbers could meet.

A confirmed cause may lack a link to an abnormal finding. A chosen test may lack a link to a leading
cause. Each such link is tried, and is proposed if it does enough more good than harm.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import numpy as np

from faultbook_engines.bayes.choices import Choice, Standing, standing
from faultbook_engines.bayes.network import Network
from faultbook_engines.refinement.constraints import Constraint, Trial
from faultbook_schemas.knowledge import DEFAULT_STRENGTH

Pair = tuple[str, str]

STRENGTHS = (DEFAULT_STRENGTH, 0.95)
"""The strengths at which a new link is tried. Later rounds lower the second as far as they can."""

SCREENED = 20
"""How many links are tried on the decisions that suggest them."""

TRIED = 4
"""How many of the best of those are tried on every decision."""


def with_links(
    now: Trial, constraints: Sequence[Constraint], frozen: Collection[str], barred: Collection[Pair]
) -> Trial:
    suggested: dict[Pair, list[Constraint]] = defaultdict(list)
    for constraint, found in zip(constraints, now.standings, strict=True):
        if found.rank > 1:
            for pair in _suggestions(constraint.choice, found):
                if (
                    pair not in now.network.strengths
                    and pair[1] not in frozen
                    and pair not in barred
                ):
                    suggested[pair].append(constraint)
    # Among many sessions, some link will mend one or two of them by coincidence.
    sessions = np.array([constraint.sessions for constraint in constraints])
    enough = max(math.log10(sessions.sum() / 10), 1e-9)

    def best_strength(pair: Pair) -> tuple[float, float]:
        """What the link mends at best, and at which strength."""
        tried = ((_mended(linked(now.network, [pair], s), suggested[pair]), s) for s in STRENGTHS)
        return max(tried, key=lambda result: result[0])

    likeliest = sorted(suggested, key=lambda pair: -sum(c.sessions for c in suggested[pair]))
    promise = {pair: best_strength(pair) for pair in likeliest[:SCREENED]}
    for pair in sorted(promise, key=lambda pair: -promise[pair][0])[:TRIED]:
        mended, strength = promise[pair]
        if mended >= enough:
            trial = Trial.of(linked(now.network, [pair], strength), constraints)
            if sessions @ trial.holds - sessions @ now.holds >= enough:
                now = trial
    return now


def linked(
    network: Network, pairs: Collection[Pair], strength: float = DEFAULT_STRENGTH
) -> Network:
    """The network with these links added, each spread evenly over its test's abnormal outcomes."""
    abnormal = {pair: len(network.leaks[pair[1]]) for pair in pairs}
    added = {pair: (strength / count,) * count for pair, count in abnormal.items()}
    return Network(network.priors, network.leaks, network.strengths | added)


def _mended(network: Network, constraints: Sequence[Constraint]) -> float:
    return sum(each.sessions for each in constraints if standing(network, each.choice).rank == 1)


def _suggestions(choice: Choice, found: Standing) -> Iterator[Pair]:
    if choice.kind == "cause":
        yield from ((found.chosen, seen.test) for seen in choice.evidence.findings if seen.outcome)
    else:
        suspects = (cause for cause in found.causes if cause not in choice.evidence.ruled_out)
        yield from ((cause, found.chosen) for cause in islice(suspects, 2))
