"""Which points are dangerous to measure.

A device file may say so. Where it does not, voltage is followed downstream from the nets that state
it: through contacts, fuses and wires from their `in`, and through other parts from any input, but
not through a coil or a sensor. A conductor fed by an input of no stated voltage is not known to be
safe, so it gets a warning too. A net with a tag is read at the PLC, and needs no probe.
"""

from functools import lru_cache
from math import inf

from faultbook_engines.devices.circuit import Circuit
from faultbook_schemas.device import Net

SAFE_VOLTS = 50
"""The limit of extra-low voltage for alternating current."""

MOVING = "Parts may move. See that nobody is within their reach."

_CONDUCTORS = ("contact", "nc_contact", "fuse", "wire")
_VOLTS = {"mV": 0.001, "V": 1, "VAC": 1, "VDC": 1, "kV": 1000}


@lru_cache(maxsize=16)
def warnings_of(circuit: Circuit) -> dict[int, str]:
    """The warning for each net that needs one."""
    feeds: dict[int, list[int]] = {net: [] for net in range(len(circuit.nets))}
    volts = {n: stated for n, net in enumerate(circuit.nets) if (stated := _volts(net)) is not None}
    unstated: dict[int, float] = {}
    for number, component in enumerate(circuit.device.components):
        inputs = circuit.inputs_of(number)
        if component.part == "coil" or component.part.startswith("sensor "):
            continue
        if component.part in _CONDUCTORS:
            fed, *_ = inputs = inputs[:1]
            if fed not in circuit.driver and fed not in volts and not circuit.nets[fed].unit:
                unstated[fed] = inf
        for net in inputs:
            feeds[net] += [circuit.net_number[name] for name in component.outputs]
    found: dict[int, str] = {}
    for source, level in sorted((volts | unstated).items(), key=lambda item: -item[1]):
        waiting = [source] if level > SAFE_VOLTS else []
        while waiting:
            if (net := waiting.pop()) not in found:
                found[net] = _warning(circuit.nets[source], level)
                waiting += [fed for fed in feeds[net] if fed not in volts]
    probed = {net: warning for net, warning in found.items() if not circuit.nets[net].tag}
    return probed | {n: net.warning for n, net in enumerate(circuit.nets) if net.warning}


def _volts(net: Net) -> float | None:
    """The voltage that a net states, or else the highest that its ranges name."""
    scale = _VOLTS.get((net.unit or "").replace(" ", "").replace("v", "V"))
    if net.volts is not None or not (scale and net.bands):
        return net.volts
    return scale * max(abs(edge) for band in net.bands for edge in band if edge is not None)


def _warning(source: Net, volts: float) -> str:
    level = "a voltage that the device file does not give" if volts == inf else f"{volts:g} V"
    return f"May be live from {source.name}, at {level}. Only for an electrician."
