"""The rules that all policies so far have in common: priors, leaks and "something else"."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import fsum
from statistics import fmean

from faultbook_replay.model.knowledge import Knowledge, Pair
from faultbook_replay.model.policies.estimates import Estimate, Numbers
from faultbook_schemas.knowledge import Test, spread

TOTAL_PRIOR = 0.1
HIGHEST_PRIOR = 0.9
LEAK = 0.01
SOMETHING_ELSE = 0.1
SOMETHING_ELSE_WORTH = 20


def starting_priors(known: Knowledge) -> dict[str, float]:
    """The priors before any repair: as stated, or else by weight.

    A weight of 1 is the mean of the stated priors. Without any, the weights share the total.
    """
    causes = list(known.causes)
    given = [cause.prior for cause in causes if cause.prior is not None]
    weights = fsum(cause.weight for cause in causes) or 1
    unit = fmean(given) if any(given) else TOTAL_PRIOR / weights
    return {c.id: min(unit * c.weight, 1) if c.prior is None else c.prior for c in causes}


def learned_priors(known: Knowledge, worth: float) -> dict[str, float]:
    """prior = S × (worth × starting share + its repairs) / (worth + all repairs)"""
    start = starting_priors(known)
    repairs = Counter({cause.id: cause.past_repairs for cause in known.causes})
    for tally in known.tallies.values():
        for cause in {known.causes[id].id for id in tally.causes} & start.keys():
            repairs[cause] += tally.sessions
    if not repairs.total():
        return start
    total = fsum(cause.prior or 0 for cause in known.causes) or TOTAL_PRIOR
    scale, started = total / (worth + repairs.total()), fsum(start.values()) or 1
    return {
        cause: min(scale * (worth * prior / started + repairs[cause]), max(prior, HIGHEST_PRIOR))
        for cause, prior in start.items()
    }


def starting_leak(test: Test) -> Numbers:
    return test.leak or spread(LEAK, test.outcomes)


def learned_leaks(
    known: Knowledge,
    priors: Mapping[str, float],
    strengths: Mapping[Pair, Estimate],
    unexplained: Mapping[str, Sequence[float]],
    worth: float | None,
) -> dict[str, Estimate]:
    """Each test's leak. `unexplained` counts results where no confirmed cause was linked to it.

    A symptom's leak is instead what makes "something else" the share of repairs whose cause was
    new, when only that symptom is known.
    """
    symptoms = {test.id for test in known.tests if test.symptom}
    quiet: dict[str, float] = {}
    for (cause, test), strength in strengths.items():
        if test in symptoms:
            quiet[test] = quiet.get(test, 1.0) * (1 - priors[cause] * sum(strength.in_use))
    novel = sum(tally.novel for tally in known.tallies.values())
    share = (SOMETHING_ELSE_WORTH * SOMETHING_ELSE + novel) / (SOMETHING_ELSE_WORTH + known.repairs)

    def leak(test: Test) -> Estimate:
        if test.id in quiet:
            return Estimate(test.leak or spread(_leak_for(share, quiet[test.id]), test.outcomes))
        seen = unexplained.get(test.id, ())
        return Estimate(starting_leak(test), worth, seen).absorbing(test.absorbed)

    return {test.id: leak(test) for test in known.tests}


def _leak_for(share: float, quiet: float) -> float:
    """The leak l at which `share` of a symptom is the leak's alone: q·l / (q·l + 1 − q)."""
    wanted, available = share * (1 - quiet), (1 - share) * quiet
    return max(wanted / available, 1e-6) if wanted < available / 2 else 0.5
