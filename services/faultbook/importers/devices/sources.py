"""A device from a .bench netlist, from a device file, or from among those that are shipped."""

import re
from pathlib import Path

from pydantic import ValidationError

from faultbook.devices.part_tables import Mistake, shipped_parts
from faultbook.importers.devices.bench import read_bench
from faultbook.importers.devices.wiring import Wiring
from faultbook.importers.yaml_text import line_of, load_yaml
from faultbook_schemas.device import Component, Device
from faultbook_schemas.device_file import DeviceFile
from faultbook_schemas.refusal import NotFound, Refusal, first_place, first_problem

_HERE = Path(__file__).parent
SHIPPED = {path.stem: path for path in sorted((_HERE / "shipped").glob("*.yaml"))}
_CHOICE = f"one of {', '.join(SHIPPED)} and adder-1 to adder-99"


def read_device(source: str | Path) -> Device:
    """The device in a file or, where there is no such file, the shipped one of that name."""
    path = Path(source)
    if not path.is_file():
        try:
            return shipped_device(str(source))
        except NotFound:
            raise NotFound(f"There is no file {path}; check the path, or name {_CHOICE}.") from None
    if path.suffix.lower() == ".bench":
        return read_bench(path)
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        raise Refusal(f"{path.name} is of no known kind; its name must end in .bench or .yaml.")
    return _read_device_file(path)


def shipped_device(name: str) -> Device:
    if bits := re.fullmatch(r"adder-([1-9][0-9]?)", name):
        return ripple_adder(int(bits[1]))
    if name not in SHIPPED:
        raise NotFound(f"No device {name[:100]!r} is shipped; name {_CHOICE}.")
    return _read_device_file(SHIPPED[name])


def ripple_adder(bits: int) -> Device:
    """Full adders in a row. The names of each higher bit have one more prime: a, a', a''."""
    components, inputs, outputs = [], ["cin"], []
    carry = "cin"
    for mark in ("'" * bit for bit in range(bits)):
        a, b, half, both, rippled = (net + mark for net in ("a", "b", "half", "both", "rippled"))
        components += [
            Component(name=name + mark, part=part, inputs=nets, outputs=(output,))
            for name, part, nets, output in [
                ("X1", "xor", (a, b), half),
                ("X2", "xor", (half, carry), "sum" + mark),
                ("A1", "and", (a, b), both),
                ("A2", "and", (half, carry), rippled),
                ("O1", "or", (both, rippled), "carry" + mark),
            ]
        ]
        inputs += [a, b]
        outputs.append("sum" + mark)
        carry = "carry" + mark
    return Device(
        description=f"A {bits}-bit ripple-carry adder.",
        inputs=tuple(inputs),
        outputs=(*outputs, carry),
        components=tuple(components),
    )


def _read_device_file(path: Path) -> Device:
    try:
        if not isinstance(document := load_yaml(path), dict):
            raise Mistake((), "a device file lists its parts under `components:`")
        return Wiring(DeviceFile.model_validate(document), shipped_parts()).device()
    except ValidationError as error:
        line = line_of(path, first_place(error))
        raise Refusal(f"{path.name}, line {line}: {first_problem(error)}.") from None
    except Mistake as mistake:
        place = ".".join(step for step in mistake.place if isinstance(step, str))
        where = f"{path.name}, line {line_of(path, mistake.place)}"
        problem = " ".join(f"{place and place + ':'} {mistake.problem}".split())
        raise Refusal(f"{where}: {problem}.") from None
