"""What diagnoses teach about one version of a device. Components and nets go by name."""

import re
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import Frozen

Asked = Literal["smallest", "all"]
Route = Literal["model", "checked rules", "rules"]
Source = int | Literal["read"]
"""Where a value comes from: an earlier step of the same rule, or the reading of that net."""

Parts = tuple[str, ...]


class Deduction(NamedTuple):
    """One inference: the value at one port of a healthy component, from some of its other ports.

    It applies whenever the values given, whatever they are, leave only one possibility.
    """

    component: str
    port: int
    given: tuple[Source | None, ...]


class Prediction(Frozen):
    """A p-rule: if the components in its steps are healthy, the last step agrees with `against`."""

    kind: Literal["prediction"] = "prediction"
    steps: tuple[Deduction, ...]
    against: Source = "read"


class Contradiction(Frozen):
    """A p-rule from the solver: with these readings, these components are not all healthy."""

    kind: Literal["contradiction"] = "contradiction"
    when: dict[str, int]
    conflict: Parts


class Cover(Frozen):
    """A d-rule: these conflicts have these candidates."""

    kind: Literal["cover"] = "cover"
    conflicts: tuple[Parts, ...]
    asked: Asked
    candidates: tuple[Parts, ...]


class Shortlist(Frozen):
    """A d-rule from the solver: with these readings no candidate is smaller than those listed, and
    none of that size lies elsewhere. A gate here stands for all that act only through it."""

    kind: Literal["shortlist"] = "shortlist"
    when: dict[str, int]
    also_read: tuple[str, ...] = Field(
        description="The other nets read, whose values do not matter"
    )
    candidates: tuple[Parts, ...]


Rule = Annotated[Prediction | Contradiction | Cover | Shortlist, Field(discriminator="kind")]


class Lesson(Frozen):
    """What one diagnosis or check did to the rule cache. A rule's id follows from its content."""

    learned: dict[str, Rule] = Field(default_factory=dict)
    hits: tuple[str, ...] = ()
    forgotten: tuple[str, ...] = ()


class Strategy(Frozen):
    """How a device is diagnosed."""

    name: Literal["mbd", "ebl", "static"] = "ebl"
    p: float = Field(1.0, gt=0, le=1, description="For `ebl`, the share of answers to get right")
    seed: int = Field(0, description="Chooses the unchecked answers that are checked afterwards")

    @classmethod
    def parse(cls, text: str, seed: int = 0) -> Self:
        """From `mbd`, `ebl`, `static`, `ebl:0.9` or `EBL(0.9)`."""
        found = re.fullmatch(
            r"mbd|static|ebl(?:[:(](1(?:\.0*)?|0?\.\d*[1-9]\d*)\)?)?", text.lower()
        )
        if not found:
            raise Refusal(f"{text!r} is no strategy; give mbd, ebl, static or, say, ebl:0.9.")
        name = "ebl" if found[1] else found[0]
        return cls.model_validate({"name": name, "p": found[1] or 1, "seed": seed})

    @model_validator(mode="after")
    def _only_ebl_has_p(self) -> Self:
        if self.p < 1 and self.name != "ebl":
            raise ValueError("only ebl takes a p")
        return self

    def __str__(self) -> str:
        return f"EBL({self.p:g})" if self.p < 1 else self.name.upper()
