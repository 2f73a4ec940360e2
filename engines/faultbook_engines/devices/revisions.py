"""Which changes to a design leave its learned rules true."""

from faultbook_engines.devices.circuit import Circuit
from faultbook_schemas.device import Device


def keeps_rules(former: Device, design: Device) -> bool:
    """Whether the same parts are wired as before, and whatever was a fault still is one.

    Ways, weights, causes, tags, ranges and measuring points may all differ.
    """
    old, new, count = Circuit(former), Circuit(design), len(former.components)
    return (
        old.parts[:count] == new.parts[: len(design.components)]
        and [(n.name, n.values, n.span) for n in old.nets]
        == [(n.name, n.values, n.span) for n in new.nets]
        and old.usually_read == new.usually_read
        and normal_values(former).items() <= normal_values(design).items()
    )


def normal_values(design: Device) -> dict[str, int]:
    return {net.name: net.normal for net in design.nets if net.normal is not None}
