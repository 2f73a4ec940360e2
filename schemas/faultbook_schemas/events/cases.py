"""Past cases: repairs that Faultbook knows from a table, and what they teach the model."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.values import Frozen, Name, Text

MOST_WORDINGS = 2_000
"""How many a group may have."""


class WorkOrder(Frozen):
    """What one row of a table says about a past repair."""

    problem: Text = ""
    action: Text | None = None
    causes: tuple[Name, ...] = ()
    notes: Text | None = None
    machine: Name | None = Field(None, description="In an event, the machine's id")
    time: datetime | None = Field(None, description="Without an offset, it is in the type's zone")
    cost: float | None = None
    ticket: Name | None = None
    findings: dict[Name, Name] = Field({}, description="By a test's name: its outcome or reading")


class CaseImported(Fact, type="case.imported.v1"):
    """A work order was imported."""

    batch: int = Field(description="The position where its import started")
    order: WorkOrder
    corrects: int | None = Field(None, description="The position where it was first imported")


class GroupSettled(Fact, type="case.group-settled.v1"):
    """An expert said what a group of similar wordings stands for, or passed it over."""

    kind: Literal["symptom", "cause"]
    wordings: tuple[str, ...]
    id: str | None = Field(None, description="The symptom or cause; none if it was passed over")
    remedy: Name | None = None


class Example(Frozen):
    """All that some past cases teach. They are alike in it, and each of them counts."""

    cases: tuple[int, ...] = Field(description="The positions of their work orders or outage rows")
    causes: tuple[str, ...] = Field(min_length=1)
    symptom: str | None = Field(None, description="None where the problem is no known symptom")
    symptom_level: int | None = Field(None, ge=1, description="None where the case does not say")
    results: dict[str, int] = Field({}, description="By test: the level seen; never the symptom's")
    novel: bool = Field(False, description="No earlier case had one of the causes")


class CasesTaught(Fact, type="case.taught.v1"):
    """The model learned from past cases, and unlearned those that changed or no longer stand."""

    withdrawn: tuple[Example, ...] = ()
    taught: tuple[Example, ...] = ()
