"""The device file, as a maintenance engineer writes it. It is data only, and runs no code."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from faultbook_schemas.device import MAX_COMPONENTS, MAX_PORTS, Band
from faultbook_schemas.values import Frozen, Minutes, Name, Text

MAX_VALUES = 32
MAX_WAYS = 12


def _switch(value: object) -> object:
    return ("off", "on")[value] if isinstance(value, bool) else value


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


Value = Annotated[Name, BeforeValidator(_switch)]
Values = Annotated[tuple[Value, ...], Field(min_length=2, max_length=MAX_VALUES)]
NetNames = Annotated[tuple[Name, ...], BeforeValidator(_listed), Field(max_length=MAX_PORTS)]
Whole = Annotated[int, Field(ge=-(2**31), le=2**31)]
Rows = Annotated[tuple[tuple[Value, ...], ...], Field(max_length=1024)]
Weight = Annotated[float, Field(ge=1e-6, le=1e6)]


class _Entry(Frozen):
    # Wires are often known by number.
    model_config = ConfigDict(coerce_numbers_to_str=True)


class NetEntry(_Entry):
    """A net's values, unit and tag. It is needed only to say more than the parts on the net do."""

    values: Values | None = None
    ranges: Annotated[dict[Value, Band], Field(min_length=2, max_length=MAX_VALUES)] | None = None
    integer: tuple[Whole, Whole] | None = None
    unit: Name | None = None
    tag: Name | None = None
    measurable: bool = True
    description: Name | None = None
    minutes: Minutes | None = None
    warning: Name | None = None
    volts: float | None = Field(None, ge=0)
    settable: bool = False
    normal: Value | None = None
    cause: Name | None = None
    weight: Weight = 1.0


class WayEntry(_Entry):
    """A way to fail. Its rows go before the part's own, so it lists only what is different."""

    weight: Weight = 1.0
    table: Rows = Field(min_length=1)


class PartEntry(_Entry):
    """A type of part, by table. A row has a value or `any` for each input, then for each output.

    The first row whose inputs match applies. An output of `any` cannot be predicted.
    """

    inputs: dict[Name, Values] = Field(min_length=1)
    outputs: dict[Name, Values] = Field(min_length=1)
    table: Rows
    ways: dict[Name, WayEntry] = Field({}, max_length=MAX_WAYS)


class ComponentEntry(_Entry):
    """A part in its place. Every other key is one of its ports, with the net on it."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, NetNames] = Field(init=False)

    part: Name
    detects: Annotated[tuple[Value, ...], BeforeValidator(_listed)] = ()
    cause: Name | None = None
    weight: Weight = 1.0
    ways: dict[Name, Weight | Literal[0]] = Field({}, description="Its own weights for these ways")

    @property
    def ports(self) -> dict[str, tuple[str, ...]]:
        return self.__pydantic_extra__


class DeviceFile(_Entry):
    state: Literal["steady"] = Field("steady", description="Readings are taken once nothing moves")
    description: Text | None = None
    parts: dict[Name, PartEntry] = Field({}, max_length=200)
    nets: dict[Name, NetEntry] = Field({}, max_length=2 * MAX_COMPONENTS)
    components: dict[Name, ComponentEntry] = Field(min_length=1, max_length=MAX_COMPONENTS)
    outputs: tuple[Name, ...] | None = Field(
        None, description="The driven nets usually read; else those with a tag or that feed nothing"
    )
