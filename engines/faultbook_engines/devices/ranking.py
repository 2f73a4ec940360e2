"""Which explanation of the readings is the likeliest (de Kleer and Williams).

Components fail independently, so an explanation's probability is proportional to

    Π odds(component) × share(way)

over its faults. The unknown way has a share of 1%, or all of it where no way is known. A candidate
has the probability of the explanations that contain it. One that contains several is shared out.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import exp, fsum, log
from typing import NamedTuple

from faultbook_engines.devices.budget import Budget
from faultbook_engines.devices.circuit import Candidate, Circuit
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.ways import UNKNOWN, Containment, Explanation, explanations

AVERAGE_ODDS = 0.01
"""The odds that an average component is broken. They set how far two faults rank behind one."""

UNKNOWN_SHARE = 0.01


class Ranked(NamedTuple):
    candidate: Candidate
    probability: float
    ways: tuple[int, ...] = ()
    """The way of each component, where ways are told apart."""


class Ranking(NamedTuple):
    """Candidates and explanations, each list with the likeliest first and adding up to 1."""

    candidates: list[Ranked]
    explanations: list[Ranked]
    complete: bool = True


def failure_odds(frequencies: Sequence[float], components: int | None = None) -> list[float]:
    """Each part's odds of being broken, from its starting weight plus its failures.

    The average is that of the first `components`, since the supplies follow them.
    """
    average = fsum(frequencies[:components]) / len(frequencies[:components])
    return [min(0.5, AVERAGE_ODDS * frequency / average) for frequency in frequencies]


def rank(
    circuit: Circuit,
    observations: Sequence[Observation],
    candidates: Sequence[Candidate],
    odds: Sequence[float],
    budget: Budget,
) -> Ranking:
    found: list[Explanation] = []
    complete = True
    if circuit.ways and any(candidates):
        found, complete = explanations(circuit, observations, candidates, budget)
    if not found:
        plain = ranked(candidates, odds)
        return Ranking(plain, plain, complete)

    def share(component: int, way: int) -> float:
        if way == UNKNOWN:
            return UNKNOWN_SHARE if component in circuit.ways else 1
        return (1 - UNKNOWN_SHARE) * circuit.ways[component][way].share

    chances = _normalised(
        [fsum(log(odds[c] * share(c, way)) for c, way in zip(*e, strict=True)) for e in found]
    )
    explained = [Ranked(c, p, ways) for (c, ways), p in zip(found, chances, strict=True)]
    credit, containment = dict.fromkeys(candidates, 0.0), Containment(candidates)
    for broken, probability, _ in sorted(explained):
        for candidate in (contained := containment.within(broken)):
            credit[candidate] += probability / len(contained)
    total = fsum(credit.values())
    credited = [Ranked(candidate, share / total) for candidate, share in credit.items()]
    return Ranking(likeliest_first(credited), likeliest_first(explained), complete)


def ranked(candidates: Sequence[Candidate], odds: Sequence[float]) -> list[Ranked]:
    """The candidates without regard to their ways, likeliest first."""
    log_odds = [log(value) for value in odds].__getitem__
    chances = _normalised([fsum(map(log_odds, candidate)) for candidate in candidates])
    order = sorted(zip([-chance for chance in chances], candidates, strict=True))
    return [Ranked(candidate, -chance) for chance, candidate in order]


def likeliest_first(found: Sequence[Ranked]) -> list[Ranked]:
    # Rounding keeps the last digits of a sum from deciding between equals.
    return sorted(found, key=lambda one: (-float(f"{one.probability:.9e}"), one))


def suspicion(ranking: Sequence[Ranked]) -> dict[int, float]:
    """For each component in any explanation, the probability that it is broken; highest first."""
    total: dict[int, float] = defaultdict(float)
    for candidate, probability, _ in ranking:
        for component in candidate:
            total[component] += probability
    return {c: min(1.0, total[c]) for c in sorted(total, key=lambda c: (-total[c], c))}


def _normalised(logarithms: Sequence[float]) -> list[float]:
    best = max(logarithms, default=0)
    weights = [exp(score - best) for score in logarithms]
    total = fsum(weights)
    return [weight / total for weight in weights]
