"""What to do next to tell the explanations apart (de Kleer and Williams).

A move reads one net: as things stand, as they stood in an earlier observation, or after a person
has changed one or two inputs. What it tells is

    bits = H(value) − Σ P(explanation) × H(value | explanation)

where an explanation that does not settle the net leaves each of its values equally likely. The best
move has the most bits for its minutes.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from copy import copy
from functools import cache
from itertools import accumulate, chain, combinations, islice, pairwise, zip_longest
from math import fsum, log2
from typing import NamedTuple

from faultbook_engines.devices.behaviour import Lookup
from faultbook_engines.devices.circuit import Candidate, Circuit, mask_of
from faultbook_engines.devices.compiled import CompiledCircuit
from faultbook_engines.devices.dangers import MOVING, warnings_of
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.propagation import Propagation
from faultbook_engines.devices.ranking import Ranked
from faultbook_engines.devices.simulation import Simulator
from faultbook_engines.devices.ways import UNKNOWN

AT_THE_PLC, WITH_A_METER, IN_DANGER, TO_SET = 0.5, 2.0, 10.0, 1.0
"""The minutes of a move, where the device file gives none."""

MOVES = 3
_WEIGHED = 128  # explanations, which stand for all when a move is chosen
_AFFORDABLE = 20_000  # explanations times components, for each observation tried
_OBSERVATIONS = 4  # the latest, to which a reading may be added

Setting = tuple[tuple[int, int], ...]
"""Inputs to change, each with its new value."""

Values = tuple[int | None, ...]
"""A net's value under each explanation."""

Predicted = dict[int, Values]


class Move(NamedTuple):
    net: int
    bits: float
    minutes: float
    warning: str | None
    setting: Setting = ()
    observation: int | None = None
    """An earlier observation to go back to."""
    predicted: Sequence[tuple[Ranked, int | None]] = ()
    """The explanations that were weighed, each with the value that it gives the net."""


class _Situation(NamedTuple):
    """A state that the device can be put in, and the inputs that have to change for it."""

    seen: Observation
    changed: Sequence[int] = ()
    setting: Setting = ()
    observation: int | None = None


def next_moves(
    compiled: CompiledCircuit,
    observations: Sequence[Observation],
    ranking: Sequence[Ranked],
    most: int = MOVES,
    skipped: Set[int] = frozenset(),
) -> list[Move]:
    """The best few moves, in order. None reads the same net, or tells the same, as a better one.

    `skipped` has the nets that can be neither read nor changed this time.
    """
    if all(one.candidate == ranking[0].candidate for one in ranking):
        return []
    circuit = compiled.circuit
    simulated = not circuit.ways and compiled.simulator(observations[-1].readings)
    affordable = _WEIGHED if simulated else _AFFORDABLE // len(circuit.parts)
    weighed = _representatives(ranking, max(4, min(_WEIGHED, affordable)))

    @cache
    def bits(values: Values, choices: int) -> float:
        return round(_information(values, [one.probability for one in weighed], choices), 9)

    options = []
    situations = islice(_situations(circuit, observations), max(_OBSERVATIONS, affordable // 32))
    for situation in (s for s in situations if skipped.isdisjoint(s.changed)):
        predicted = _predictions(compiled, situation, weighed, len(observations) > 1)
        effort = fsum(circuit.nets[net].minutes or TO_SET for net in situation.changed)
        unread = predicted.keys() - situation.seen.readings.keys() - situation.seen.outside.keys()
        for net in sorted(unread - skipped):
            gain = bits(predicted[net], len(circuit.domains[net]))
            if gain > 0 and circuit.nets[net].measurable:
                minutes = effort + minutes_to_read(circuit, net)
                options.append((gain, minutes, net, situation, predicted[net]))
    best: dict[Values, Move] = {}
    for gain, minutes, net, situation, values in sorted(options, key=lambda o: -o[0] / o[1]):
        split = tuple(None if value is None else values.index(value) for value in values)
        if split not in best and all(net != better.net for better in best.values()):
            _, _, setting, number = situation
            warning, each = _warning(circuit, net, situation), [*zip(weighed, values, strict=True)]
            best[split] = Move(net, gain, minutes, warning, setting, number, each)
            if len(best) == most:
                break
    return list(best.values())


def minutes_to_read(circuit: Circuit, net: int) -> float:
    point = circuit.nets[net]
    usual = IN_DANGER if net in warnings_of(circuit) else AT_THE_PLC if point.tag else WITH_A_METER
    return point.minutes or usual


def _warning(circuit: Circuit, net: int, situation: _Situation) -> str | None:
    cautions = [circuit.nets[number].warning or MOVING for number in situation.changed]
    if situation.observation is not None and not cautions:
        cautions = [MOVING]  # The same inputs in another state, such as a motor that was running.
    return " ".join(dict.fromkeys([*cautions, warnings_of(circuit).get(net, "")])).strip() or None


def _situations(circuit: Circuit, observations: Sequence[Observation]) -> Iterator[_Situation]:
    latest = observations[-1]

    def inputs(seen: Observation) -> dict[int, int]:
        return {net: value for net, value in seen.readings.items() if net not in circuit.driver}

    yield _Situation(latest)
    now = inputs(latest)
    outside = {net: number for net, number in latest.outside.items() if net not in circuit.driver}
    settable = [net for net in sorted(now) if circuit.nets[net].settable]
    # Where the file marks none, those that somebody has changed count as such, but for supplies.
    at_hand = set(settable) or now.keys() - circuit.source.keys()
    for number in reversed(range(len(observations))[-_OBSERVATIONS:-1]):
        earlier = observations[number]
        changed = sorted(net for net, _ in inputs(earlier).items() - now.items())
        recovered = earlier.outside.keys() - circuit.driver.keys() - outside.keys()
        if at_hand.issuperset(changed) and not recovered:
            yield _Situation(earlier, changed, observation=number)
    tried = [inputs(seen) for seen in observations]
    changes = [(net, v) for net in settable for v in circuit.domains[net] if v != now[net]]
    for setting in chain(combinations(changes, 1), combinations(changes, 2)):
        changed = list(dict(setting))
        if len(changed) == len(setting) and (then := now | dict(setting)) not in tried:
            yield _Situation(Observation.of(circuit, then, outside), changed, setting)


def _representatives(ranking: Sequence[Ranked], count: int) -> Sequence[Ranked]:
    """The leading explanations as they are, and others at even steps of the rest's probability."""
    if len(ranking) <= count:
        return ranking
    half = count // 2
    reached = list(accumulate(one.probability for one in ranking[half:]))
    step = reached[-1] / half
    places = (half + bisect_left(reached, (n + 0.5) * step) for n in range(half))
    return [*ranking[:half], *(ranking[place]._replace(probability=step) for place in places)]


def _predictions(
    compiled: CompiledCircuit, situation: _Situation, weighed: Sequence[Ranked], several: bool
) -> Predicted:
    circuit, seen = compiled.circuit, situation.seen
    plain = not (circuit.ways or seen.outside or situation.setting)
    if plain and (simulator := compiled.simulator(seen.readings)):
        return _simulated(simulator, circuit, seen, weighed, several)
    predicted = enumerate(zip(*(_world(circuit, seen, one) for one in weighed), strict=True))
    if not situation.setting:
        return dict(predicted)
    # Nothing is learned where even a healthy device may do anything, as under two opposed commands.
    healthy = _world(circuit, seen, Ranked((), 1))
    return {net: values for net, values in predicted if healthy[net] is not None}


def _simulated(
    simulator: Simulator, circuit: Circuit, seen: Observation, weighed: Sequence[Ranked], idle: bool
) -> Predicted:
    """With `idle`, some broken gates may show in other observations only: the fewest are tried."""

    def parts_of(broken: Candidate) -> Iterator[Candidate]:
        sizes = range(len(broken))
        return islice(chain.from_iterable(combinations(broken, size) for size in sizes), 31)

    options = [[*parts_of(c), c] if idle else [c] for c, _, _ in weighed]
    passed, values = simulator.trial(seen.readings, list(chain.from_iterable(options)))
    ends = list(accumulate(map(len, options), initial=0))
    lanes = [next((n for n in range(a, z) if passed >> n & 1), None) for a, z in pairwise(ends)]
    spread = cache(lambda value: tuple([None if n is None else value >> n & 1 for n in lanes]))
    nets = (circuit.parts[gate].nets[-1] for gate in simulator.gates)
    return {net: spread(values[net]) for net in nets}


def _world(circuit: Circuit, seen: Observation, explanation: Ranked) -> list[int | None]:
    """The values that follow from the readings, if this is what is broken."""
    free, failing = seen.excused, copy(circuit)
    failing.parts, failing.attached = list(circuit.parts), circuit.attached
    fixed = list(range(len(circuit.device.components), len(circuit.parts)))
    for component, way in zip_longest(explanation.candidate, explanation.ways, fillvalue=UNKNOWN):
        if way == UNKNOWN:
            free |= 1 << component
        else:
            failing.parts[component] = circuit.ways[component][way].part
            fixed.append(component)
    # Propagation starts from readings only, so what a part gives whatever it is fed counts as read.
    constants = {
        net: value
        for part in (failing.parts[number] for number in fixed if not free >> number & 1)
        if isinstance(part.behaviour, Lookup)
        for port, net in enumerate(part.nets)
        for value in part.behaviour.cases(port, ()).values()
    }
    free |= mask_of(number for number in fixed if len(failing.parts[number].nets) == 1)
    values = Propagation(failing, constants | dict(seen.readings), free, single=True).values
    return [known[0].value if known else None for known in values]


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
