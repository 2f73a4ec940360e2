"""A device as the log holds it, with nothing left to a library of parts or to a default.

A net's values are whole numbers: 0 and 1, a position among its named values, or the number itself.
"""

from typing import Annotated, Literal, get_args

from pydantic import Field, StrictBool, StrictFloat, StrictInt

from faultbook_schemas.values import MAX_NAME, Frozen, Minutes, Name, Text

MAX_COMPONENTS = 20_000
MAX_PORTS = 100

GateKind = Literal["and", "nand", "or", "nor", "xor", "xnor", "not", "buffer"]
GATES: tuple[GateKind, ...] = get_args(GateKind)
STUCK = ("stuck off", "stuck on")
"""A gate's ways to fail. They count only where a component gives them a weight."""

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
    description: Name | None = Field(None, description="Where it is, and how it is measured")
    minutes: Minutes | None = Field(None, description="To measure it, or to set it")
    warning: Name | None = Field(None, description="The danger in measuring it, or in setting it")
    volts: float | None = Field(None, description="Its voltage when it is live")
    settable: bool = Field(False, description="It is an input that a person can change")
    normal: int | None = Field(None, description="For an input: any other value is a fault")


class Way(Frozen):
    """A way in which a type of part fails, with every combination of values that it then shows."""

    name: Name
    weight: float = Field(ge=0, description="How often, relative to the part's other ways")
    rows: tuple[tuple[int, ...], ...]


class Table(Frozen):
    """A type of part, as every combination of values that a healthy one can show at its ports."""

    name: Name
    ports: tuple[Name, ...]
    rows: tuple[tuple[int, ...], ...]
    ways: tuple[Way, ...] | None = Field(None, description="Release 0.1 stored none")


class Component(Frozen):
    """One part of a device. Its ports are its inputs, then its outputs."""

    name: Name
    part: Name = Field(description="A gate, `adder`, `multiplier` or the name of a table")
    inputs: tuple[Name, ...]
    outputs: tuple[Name, ...]


class Failure(Frozen):
    """The cause that a broken component or supply stands for, and how often it fails."""

    component: Name
    cause: Name | None = Field(None, description="Its name among the equipment type's causes")
    weight: float = Field(1.0, gt=0, description="How often it fails; an average part has 1")
    ways: dict[Name, float] = Field({}, description="Weights that differ from those of its part")


class Device(Frozen):
    """Components and the nets between them, in a steady state. Each net has one source."""

    description: Text | None = None
    inputs: tuple[Name, ...] = Field(description="The nets that no component drives")
    outputs: tuple[Name, ...] = Field(description="The driven nets that are usually read")
    components: tuple[Component, ...] = Field(min_length=1, max_length=MAX_COMPONENTS)
    nets: tuple[Net, ...] = Field((), description="The nets that are more than a plain on or off")
    tables: tuple[Table, ...] = ()
    failures: tuple[Failure, ...] = ()

    @property
    def supplies(self) -> dict[str, Net]:
        """The inputs that can be at fault, by the name that they have in a candidate."""
        inputs, taken = set(self.inputs), {component.name for component in self.components}
        return {
            f"input {net.name}"[:MAX_NAME] if net.name in taken else net.name: net
            for net in self.nets
            if net.name in inputs and (net.bands or net.normal is not None)
        }

    @property
    def fallible(self) -> list[str]:
        """Whatever can be in a candidate: the components, then the supplies."""
        return [*(component.name for component in self.components), *self.supplies]
