"""One look at a device: its readings, and what follows from those that are out of range.

A healthy part that is fed values in range gives values in range. So a value out of range arose at
its net or upstream, no further back than the nearest readings: those parts are a conflict. And a
part that is fed such a value may do anything, so the parts downstream, as far as the next readings,
are excused: this observation says nothing about them.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from faultbook_engines.devices.circuit import Circuit, Readings, mask_of


class Observation(NamedTuple):
    readings: Readings
    outside: Mapping[int, float] = {}
    """The analogue readings that lie in none of their ranges."""
    origins: tuple[int, ...] = ()
    """For each of those that no other one explains, the parts where it can have arisen."""
    excused: int = 0

    @staticmethod
    def of(circuit: Circuit, readings: Readings, outside: Mapping[int, float]) -> "Observation":
        def fed_by(net: int) -> list[int]:
            return [part for part, _ in circuit.attached[net] if net in circuit.inputs_of(part)]

        def after(part: int) -> Iterable[int]:
            driven = (net for net in circuit.parts[part].nets if circuit.source.get(net) == part)
            return (fed for net in driven if net not in readings for fed in fed_by(net))

        def before(part: int) -> Iterable[int]:
            unread = (net for net in circuit.inputs_of(part) if net not in readings)
            return (circuit.source[net] for net in unread if net in circuit.source)

        downstream = {net: _reached(fed_by(net), after) for net in outside}
        origins = []
        for net in sorted(outside):
            upstream = _reached([circuit.source[net]], before)
            causes = [other for other in outside if circuit.source[net] in downstream[other]]
            # In a loop, readings that each follow from the others must still have an origin.
            if all(circuit.source[other] in downstream[net] for other in causes):
                origins.append(mask_of(upstream))
        excused = mask_of(part for parts in downstream.values() for part in parts)
        return Observation(readings, outside, tuple(origins), excused)


def _reached(start: list[int], neighbours: Callable[[int], Iterable[int]]) -> set[int]:
    reached, waiting = set(start), list(start)
    while waiting:
        new = set(neighbours(waiting.pop())) - reached
        reached |= new
        waiting += new
    return reached
