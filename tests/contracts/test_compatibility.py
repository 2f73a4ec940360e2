from typing import Annotated, Literal

import pytest
from pydantic import Field, create_model

from faultbook_schemas.contracts.compatibility import breaks
from faultbook_schemas.values import Frozen


def event(**fields):
    data = create_model("Data", __base__=Frozen, **fields)
    return {"event": create_model("Event", __base__=Frozen, data=list[data]).model_json_schema()}


def text(**limits):
    return Annotated[str, Field(**limits)]


WIDENINGS = [
    ({"a": int}, {"a": int, "b": (int, 0)}),
    ({"a": int}, {"a": (int, 0)}),
    ({"a": int}, {"a": float}),
    ({"a": int}, {"a": int | None}),
    ({"a": int | None}, {"a": int | str | None}),
    ({"a": Literal["x"]}, {"a": Literal["x", "y"]}),
    ({"a": Literal["x", "y"]}, {"a": str}),
    ({"a": text(max_length=5)}, {"a": text(max_length=6)}),
    ({"a": text(min_length=2) | None}, {"a": text(min_length=1) | None}),
    ({"a": text(pattern="x+")}, {"a": str}),
    ({"a": dict[str, int]}, {"a": dict[str, float]}),
    ({"a": tuple[int, str]}, {"a": tuple[float, str]}),
]


@pytest.mark.parametrize(("narrow", "wide"), WIDENINGS)
def test_a_schema_may_widen_but_not_narrow(narrow, wide):
    assert list(breaks(event(**narrow), event(**wide))) == []
    assert list(breaks(event(**wide), event(**narrow))) != []


@pytest.mark.parametrize(
    ("new", "said"),
    [
        ({"b": (int, 1)}, "event at $.data.*.a is gone"),
        ({"a": (int, 2)}, "event at $.data.*.a has another default"),
        ({"a": (int, 1), "b": int}, "event at $.data.* has required ['b'], where it had None"),
    ],
)
def test_a_break_is_named_with_its_place(new, said):
    assert list(breaks(event(a=(int, 1)), event(**new))) == [said]


def test_a_type_may_be_added_but_not_dropped():
    assert list(breaks({}, event(a=int))) == []
    assert list(breaks(event(a=int), {})) == ["event is gone"]


def test_wording_is_free_to_change_and_a_type_may_hold_itself():
    class Part(Frozen):
        parts: list["Part"]

    class Assembly(Frozen):
        """The same under another name."""

        parts: list["Assembly"] = Field(description="Its parts")

    assert list(breaks({"x": Part.model_json_schema()}, {"x": Assembly.model_json_schema()})) == []
