"""One round of refinement: the convex problem that results when each lead is taken as linear.

    minimise  distance from the original + Σ_constraints price × shortfall from its target

Each of a constraint's nearest rivals gives one row. No number may move further than the step.
"""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array

from faultbook_engines.bayes.network import Floats
from faultbook_engines.refinement.constraints import Constraint, Trial, lead_over
from faultbook_engines.refinement.numbers import Numbers
from faultbook_engines.refinement.slopes import Slopes

RIVALS = 5
_ONSET = 0.02  # The price sets in over this much shortfall, which keeps the objective smooth.


def improved(
    numbers: Numbers, constraints: Sequence[Constraint], now: Trial, prices: Floats, step: float
) -> Floats:
    values = numbers.values_in(now.network)
    tangent, lacking, price = _rows(numbers, constraints, now, prices)
    transposed = tangent.T.tocsr()

    def objective(tried: Floats) -> tuple[float, Floats]:
        # Aiming past the onset puts the optimum on the far side of the target.
        short = np.maximum(lacking + 2 * _ONSET - tangent @ (tried - values), 0)
        onset = np.minimum(short / _ONSET, 1)
        distance, slope = numbers.distance(tried)
        penalty = price @ (onset * (short - onset * _ONSET / 2))
        return distance + penalty, slope - transposed @ (price * onset)

    reach = Bounds(
        *(np.clip(values + way, numbers.lowest, numbers.highest) for way in (-step, step))
    )
    best = minimize(objective, values, jac=True, bounds=reach, options={"maxiter": 200})
    return np.asarray(best.x)


def _rows(
    numbers: Numbers, constraints: Sequence[Constraint], now: Trial, prices: Floats
) -> tuple[csr_array, Floats, Floats]:
    """For each constraint and rival: the slopes of the lead, what it lacks, and the price."""
    slopes = Slopes(now.network)
    entries, places = [np.zeros(0)], [np.zeros((2, 0), dtype=np.intp)]
    lacking: list[float] = []
    price: list[float] = []
    for n in np.flatnonzero(prices).tolist():
        constraint, found = constraints[n], now.standings[n]
        rivals = dict(islice(found.rivals.items(), RIVALS))
        of_each = slopes.of(constraint.choice, found.causes, [found.chosen, *rivals])
        of_leads = (of_each[0] - of_each[1:]) * numbers.free
        row, column = np.nonzero(np.abs(of_leads) > 1e-4)
        entries.append(of_leads[row, column])
        places.append(np.array([row + len(lacking), column]))
        gaps = [constraint.target - lead_over(found, value) for value in rivals.values()]
        lacking += gaps
        price += [prices[n] / max(1, sum(gap > 0 for gap in gaps))] * len(gaps)
    shape = len(lacking), len(numbers.start)
    tangent = csr_array((np.concatenate(entries), tuple(np.hstack(places))), shape=shape)
    return tangent, np.array(lacking), np.array(price)
