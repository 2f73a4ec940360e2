"""A device as the log holds it, with nothing left to a library of parts or to a default.

A net's values are whole numbers: 0 and 1, a position among its named values, or the number itself.
"""

from typing import Annotated, Literal, get_args

from pydantic import Field, StrictBool, StrictFloat, StrictInt

from faultbook_schemas.values import Frozen, Name, Text

MAX_COMPONENTS = 20_000
MAX_PORTS = 100

GateKind = Literal["and", "nand", "or", "nor", "xor", "xnor", "not", "buffer"]
GATES: tuple[GateKind, ...] = get_args(GateKind)
ARITHMETIC = ("adder", "multiplier")

Reading = StrictBool | StrictInt | StrictFloat | Annotated[str, Field(max_length=500)] | None
"""A value as an instrument or a PLC gives it. None is a reading that is missing."""

Band = tuple[float | None, float | None]
"""An analogue range, which includes its start and excludes its end. None is an open end."""


class Net(Frozen):
    """A wire, a pipe or a position. It is on or off, unless it has `values` or a `span`."""

    name: Name
    values: tuple[Name, ...] = ()
    bands: tuple[Band, ...] = Field((), description="For an analogue net, one for each value")
    span: tuple[int, int] | None = Field(None, description="An integer's least and greatest")
    unit: Name | None = None
    tag: Name | None = Field(None, description="What the PLC calls it")
    measurable: bool = True


class Table(Frozen):
    """A type of part, as every combination of values that a healthy one can show at its ports."""

    name: Name
    ports: tuple[Name, ...]
    rows: tuple[tuple[int, ...], ...]


class Component(Frozen):
    """One part of a device. Its ports are its inputs, then its outputs."""

    name: Name
    part: Name = Field(description="A gate, `adder`, `multiplier` or the name of a table")
    inputs: tuple[Name, ...]
    outputs: tuple[Name, ...]


class Failure(Frozen):
    """The cause that a broken component stands for, and how often it fails."""

    component: Name
    cause: Name | None = Field(None, description="Its name among the equipment type's causes")
    weight: float = Field(1.0, gt=0, description="How often it fails; an average part has 1")


class Device(Frozen):
    """Components and the nets between them, in a steady state. Each net has one source."""

    description: Text | None = None
    inputs: tuple[Name, ...] = Field(description="The nets that no component drives")
    outputs: tuple[Name, ...] = Field(description="The driven nets that are usually read")
    components: tuple[Component, ...] = Field(min_length=1, max_length=MAX_COMPONENTS)
    nets: tuple[Net, ...] = Field((), description="The nets that are more than a plain on or off")
    tables: tuple[Table, ...] = ()
    failures: tuple[Failure, ...] = ()
