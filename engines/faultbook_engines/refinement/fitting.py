"""The nearest model in which what people chose leads, in as many decisions as possible.

Query-based diagnostics leaves this problem open. It is not convex, so it is solved in rounds, each
of which solves a convex stand-in and then ranks every decision again, exactly:

1. Reach for every violated decision, at a price that falls the further off it stays.
2. Try new links for those still violated.
3. Give up the rest, so that they no longer bend the model, and settle as near the original as the
   others allow.

The price of a decision that held before rises whenever a round breaks it. No model is returned in
which a decision that led has been lost.
"""

from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from faultbook_engines.bayes.network import Network
from faultbook_engines.refinement.constraints import MARGIN, Constraint, Trial
from faultbook_engines.refinement.linking import Pair, linked, with_links
from faultbook_engines.refinement.numbers import Numbers
from faultbook_engines.refinement.tangents import improved

REACHING = (1.0, 1.0, 1.0, 0.7, 0.4)
SETTLING = (2.0, 1.0, 0.5, 0.25, 0.12, 0.06, 0.06)
"""How far the log-odds of a number may move in each round."""

SESSION_WORTH = 5.0
"""About how many nats of distance it is worth to agree with one session."""

KEEPING_PRICE = 20.0
_NEAR = 0.5  # The shortfall at which a decision's price has halved.
_AT_BEST = 4  # Roughly the most that the rounds will pay for one session, in worths.

Rounds = Callable[[Sequence[float]], Iterable[float]]
"""Hands on the steps of the rounds one by one, and may show progress meanwhile."""


def refine(
    network: Network,
    constraints: Sequence[Constraint],
    frozen: Collection[str],
    breakdowns: float,
    rounds: Rounds = iter,
    barred: Collection[Pair] = (),
) -> Trial:
    """Refine a model that rests on so many `breakdowns`.

    Priors never move, nor do the numbers of `frozen` tests. No `barred` pair is linked.
    """
    best = now = Trial(network, [constraint.original for constraint in constraints])
    held, led = now.holds, np.array([constraint.led for constraint in constraints])
    if held.all():
        return now
    target = np.array([constraint.target for constraint in constraints])
    sessions = np.array([constraint.sessions for constraint in constraints])
    worth, keeping = SESSION_WORTH * sessions, np.full(len(constraints), KEEPING_PRICE)
    numbers = Numbers(network, frozen, breakdowns)
    best_merit = 0.0

    for done, step in enumerate(rounds(REACHING + SETTLING)):
        if done == len(REACHING):
            now = with_links(now, constraints, frozen, barred)
            added = [pair for pair in now.network.strengths if pair not in network.strengths]
            numbers = Numbers(linked(network, added), frozen, breakdowns)
            worth = 2 * worth * (now.leads > -MARGIN)
        shortfall = np.maximum(target - now.leads, 0)
        prices = np.where(held, keeping, worth / (_NEAR + shortfall))
        values = numbers.tidied(improved(numbers, constraints, now, prices, step))
        now = Trial.of(numbers.network(values), constraints)
        keeping[held & ~now.holds] *= 3

        gained = sessions @ (~held & (now.leads >= MARGIN)) - sessions @ (held & ~now.holds)
        merit = _AT_BEST * SESSION_WORTH * gained - numbers.distance(values)[0]
        if merit > best_merit and now.holds[led].all():
            best, best_merit = now, merit
    return best
