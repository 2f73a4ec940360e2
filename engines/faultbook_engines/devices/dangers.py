"""Which points are dangerous to measure.

A device file may say so. Where it does not, voltage is followed downstream from the nets that state
it: through contacts, fuses and wires from their `in`, and through other parts from any input, but
not through a coil or a sensor. A conductor fed by an input of no stated voltage is not known to be
safe, so it gets a warning too. So does the line behind a valve or a hose, unless the file describes
the point, which may be a gauge. A net with a tag is read at the PLC, and needs no probe.
"""

from collections import defaultdict
from functools import lru_cache
from math import inf

from faultbook_engines.devices.circuit import Circuit
from faultbook_schemas.device import Net

SAFE_VOLTS = 50
"""The limit of extra-low voltage for alternating current."""

MOVING = "Parts may move. See that nobody is within their reach."
PRESSURE = "May be under pressure. Release it before you open the line."

_CONDUCTORS = ("contact", "nc_contact", "fuse", "wire")
_PIPING = ("valve", "valve_5_2", "hose")
_VOLTS = {"mv": 0.001, "kv": 1000} | dict.fromkeys(("v", "vac", "vdc", "volt", "volts"), 1)
_AMPERES = ("a", "ma")


@lru_cache(maxsize=16)
def warnings_of(circuit: Circuit) -> dict[int, str]:
    """The warning for each net that needs one."""
    nets = circuit.nets
    volts = {n: stated for n, net in enumerate(nets) if (stated := _volts(net)) is not None}
    feeds: dict[int, list[int]] = defaultdict(list)
    for number, component in enumerate(circuit.device.components):
        inputs = circuit.inputs_of(number)
        if component.part in _CONDUCTORS:
            inputs = inputs[:1]
            if inputs[0] not in circuit.driver and _is_electrical(nets[inputs[0]]):
                volts.setdefault(inputs[0], inf)
        if component.part != "coil" and not component.part.startswith("sensor "):
            for net in inputs:
                feeds[net] += [circuit.net_number[name] for name in component.outputs]
    live: dict[int, str] = {}
    for source in sorted(volts, key=lambda net: -volts[net]):
        waiting = [source] if volts[source] > SAFE_VOLTS else []
        while waiting:
            if (net := waiting.pop()) not in live:
                live[net] = _warning(nets[source], volts[source])
                waiting += [n for n in feeds[net] if n not in volts and _is_electrical(nets[n])]
    piping = (component for component in circuit.device.components if component.part in _PIPING)
    lines = (circuit.net_number[name] for component in piping for name in component.outputs)
    piped = {net: PRESSURE for net in lines if not nets[net].description}
    probed = {net: warning for net, warning in (live | piped).items() if not nets[net].tag}
    return probed | {n: net.warning for n, net in enumerate(nets) if net.warning}


def _unit(net: Net) -> str:
    return (net.unit or "").replace(" ", "").lower()


def _is_electrical(net: Net) -> bool:
    """Whether a net may be a wire. A pressure is none, nor is a position with named values."""
    return _unit(net) in (*_VOLTS, *_AMPERES) if net.unit else len(net.values) <= 2


def _volts(net: Net) -> float | None:
    """The voltage that a net states, or else the highest that its ranges name."""
    if net.volts is not None or not (net.bands and _unit(net) in _VOLTS):
        return net.volts
    edges = (abs(edge) for band in net.bands for edge in band if edge is not None)
    return _VOLTS[_unit(net)] * max(edges)


def _warning(source: Net, volts: float) -> str:
    level = "a voltage that the device file does not give" if volts == inf else f"{volts:g} V"
    return f"May be live from {source.name}, at {level}. Only for an electrician."
