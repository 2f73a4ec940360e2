"""What a measurement would show under each suspect, so that a session can weigh it as a test."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from faultbook_engines.devices.circuit import Circuit
from faultbook_engines.devices.faults import value_name
from faultbook_engines.devices.moves import Move
from faultbook_engines.devices.observation import Observation
from faultbook_replay.devices.record import measurement_of
from faultbook_schemas.events.device import Suspicion
from faultbook_schemas.events.session import Forecast

MOST_FORECASTS, MOST_SUSPECTS = 8, 30
ANOTHER = "another number"

Weighted = tuple[float, Sequence[float]]


def forecasts_of(
    circuit: Circuit, seen: Sequence[Observation], moves: Iterable[Move], suspects: Collection[str]
) -> Iterator[Forecast]:
    """Going back to an earlier observation is said by the inputs to set, or else left out."""
    for move in moves:
        if move.observation is not None:
            then = sorted(seen[move.observation].readings.items() - seen[-1].readings.items())
            move = move._replace(setting=tuple(s for s in then if s[0] not in circuit.driver))
        if move.observation is None or move.setting:
            yield _forecast(circuit, move, suspects)


def _forecast(circuit: Circuit, move: Move, suspects: Collection[str]) -> Forecast:
    """By component. An explanation that does not settle the net leaves its values equally likely.

    Of a whole number, only the values that some explanation predicts are told apart.
    """
    net = circuit.nets[move.net]
    values: Sequence[int | None] = circuit.domains[move.net]
    if net.span:
        values = [*sorted({value for _, value in move.predicted if value is not None}), None]
    every: list[Weighted] = []
    own: dict[str, list[Weighted]] = defaultdict(list)
    for explanation, value in move.predicted:
        row = [float(value == v) if value in values else 1 / len(values) for v in values]
        every.append((explanation.probability, row))
        for name in circuit.named(explanation.candidate):
            own[name].append(every[-1])
    names = (ANOTHER if v is None else value_name(net, v) for v in values)
    return Forecast(
        move=measurement_of(circuit, move),
        values=tuple(names),
        chances={name: _mean(own[name]) for name in suspects if name in own},
        otherwise=_mean(every),
    )


def by_cause(
    forecast: Forecast, suspects: Mapping[str, Suspicion], causes: Mapping[str, str]
) -> Forecast:
    """The same by cause. Components that share a cause count as far as they are suspected."""
    own: dict[str, list[Weighted]] = defaultdict(list)
    for part, row in forecast.chances.items():
        if part in causes:
            own[causes[part]].append((suspects[part].probability, row))
    return forecast.model_copy(update={"chances": {id: _mean(rows) for id, rows in own.items()}})


def _mean(rows: Iterable[Weighted]) -> tuple[float, ...]:
    weights, chances = zip(*rows, strict=True)
    total = sum(weights) or 1
    return tuple(
        round(sum(w * p for w, p in zip(weights, column, strict=True)) / total, 6)
        for column in zip(*chances, strict=True)
    )
