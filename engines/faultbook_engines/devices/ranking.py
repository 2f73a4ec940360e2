"""Which candidate is the likeliest, and where to measure next (de Kleer and Williams).

Components fail independently, so a candidate's probability is proportional to the product of its
components' odds. The best point to measure is the one whose value tells most about the candidate:

    bits = H(value) − Σ P(candidate) × H(value | candidate)

A candidate that does not settle the net leaves each of its values equally likely.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import exp, fsum, log, log2
from typing import NamedTuple

from faultbook_engines.devices.circuit import Candidate, Readings, mask_of
from faultbook_engines.devices.compiled import CompiledCircuit
from faultbook_engines.devices.propagation import Propagation

AVERAGE_ODDS = 0.01
"""The odds that an average component is broken. They set how far two faults rank behind one."""

_WEIGHED = 128  # candidates, which stand for all when a measurement is chosen
_WEIGHED_BY_PROPAGATION = 20_000  # candidates times components


class Ranked(NamedTuple):
    candidate: Candidate
    probability: float


def failure_odds(frequencies: Sequence[float]) -> list[float]:
    """Each component's odds of being broken, from its starting weight plus its failures."""
    average = fsum(frequencies) / len(frequencies)
    return [min(0.5, AVERAGE_ODDS * frequency / average) for frequency in frequencies]


def ranked(candidates: Sequence[Candidate], odds: Sequence[float]) -> list[Ranked]:
    """The candidates, likeliest first, with probabilities that add up to 1 over those listed."""
    log_odds = [log(value) for value in odds].__getitem__
    scores = [fsum(map(log_odds, candidate)) for candidate in candidates]
    best = max(scores, default=0)
    weights = [exp(score - best) for score in scores]
    total = fsum(weights)
    order = sorted(zip([-weight for weight in weights], candidates, strict=True))
    return [Ranked(candidate, -weight / total) for weight, candidate in order]


def suspicion(ranking: Sequence[Ranked]) -> dict[int, float]:
    """For each component in any candidate, the probability that it is broken; highest first."""
    total: dict[int, float] = defaultdict(float)
    for candidate, probability in ranking:
        for component in candidate:
            total[component] += probability
    return {c: min(1.0, total[c]) for c in sorted(total, key=lambda c: (-total[c], c))}


def next_measurement(
    compiled: CompiledCircuit, readings: Readings, ranking: Sequence[Ranked]
) -> tuple[int, float] | None:
    """A net and the bits expected from it; None if no net would tell the candidates apart."""
    if len(ranking) < 2:
        return None
    circuit = compiled.circuit
    affordable = _WEIGHED_BY_PROPAGATION // (
        1 if compiled.simulator(readings) else len(circuit.parts)
    )
    weighed = _representatives(ranking, max(4, min(_WEIGHED, affordable)))
    predicted = _predictions(compiled, readings, [candidate for candidate, _ in weighed])

    @cache
    def bits(values: tuple[int | None, ...], choices: int) -> float:
        return round(_information(values, [p for _, p in weighed], choices), 9)

    gains = {
        net: bits(predicted[net], len(circuit.domains[net]))
        for net in sorted(predicted)
        if net not in readings and circuit.nets[net].measurable
    }
    best = max(gains, key=gains.__getitem__, default=None)
    return None if best is None or gains[best] <= 0 else (best, gains[best])


def _representatives(ranking: Sequence[Ranked], count: int) -> Sequence[Ranked]:
    """The leading candidates as they are, and others at even steps of the remaining probability."""
    if len(ranking) <= count:
        return ranking
    half = count // 2
    reached = list(accumulate(probability for _, probability in ranking[half:]))
    step = reached[-1] / half
    places = (half + bisect_left(reached, (n + 0.5) * step) for n in range(half))
    return [*ranking[:half], *(Ranked(ranking[place].candidate, step) for place in places)]


def _predictions(
    compiled: CompiledCircuit, readings: Readings, candidates: list[Candidate]
) -> dict[int, tuple[int | None, ...]]:
    """For each net, its value under each candidate."""
    circuit = compiled.circuit
    if simulator := compiled.simulator(readings):
        lanes = simulator.trial(readings, candidates)[1]
        spread = cache(lambda value: tuple(value >> lane & 1 for lane in range(len(candidates))))
        nets = (circuit.parts[gate].nets[-1] for gate in simulator.gates)
        return {net: spread(lanes[net]) for net in nets}
    worlds = [Propagation(circuit, readings, mask_of(c), single=True).values for c in candidates]
    return {
        net: tuple(world[net][0].value if world[net] else None for world in worlds)
        for net in range(len(circuit.nets))
    }


def _information(values: Sequence[int | None], weights: Sequence[float], choices: int) -> float:
    mass: dict[int | None, float] = defaultdict(float)
    total = fsum(weights)
    for value, weight in zip(values, weights, strict=True):
        mass[value] += weight / total
    unsettled = mass.pop(None, 0.0)
    each = unsettled / choices
    entropy = sum(_surprise(p + each) for p in mass.values())
    return entropy + (choices - len(mass)) * _surprise(each) - unsettled * log2(choices)


def _surprise(probability: float) -> float:
    return -probability * log2(probability) if probability else 0.0
