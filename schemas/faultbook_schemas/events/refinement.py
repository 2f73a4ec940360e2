"""Proposals to refine a model, and what experts decide. A proposal's number is its position."""

from pydantic import Field

from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.model import ModelChange
from faultbook_schemas.knowledge import Chances, Link, Test
from faultbook_schemas.values import Frozen, Text


class NewNumber(Frozen):
    cause: str | None = Field(None, description="None for the test's leak")
    test: str
    before: Chances | None = Field(None, description="The number in use; None for a new link")
    after: Chances


class HeldOut(Frozen):
    """The effect on the latest sessions, to which the proposal was not fitted."""

    sessions: int
    cases: int
    violations_before: int
    violations_after: int

    @property
    def helped(self) -> bool:
        return self.violations_after < self.violations_before


class Proposal(Frozen):
    """New numbers for a model, and their effect on technicians' past decisions.

    Each decision is given by the position of its step, with the rank that it had.
    """

    as_of: int = Field(ge=0, description="The position of the model and sessions behind it")
    numbers: tuple[NewNumber, ...]
    fixed: dict[int, int]
    given_up: dict[int, int]
    lost: dict[int, int] = Field(description="Consistent only as ties, and no longer")
    kept: int = Field(description="How many decisions were consistent, and still are")
    held_out: HeldOut | None = None


class RefinementProposed(Fact, type="refinement.proposed.v1"):
    """The optimiser found numbers that agree with more decisions. The model has not changed."""

    proposal: Proposal


class RefinementAccepted(ModelChange, type="refinement.accepted.v1"):
    """An expert accepted a proposal. The event holds its links and tests as they now are."""

    proposal: int
    links: tuple[Link, ...]
    tests: tuple[Test, ...]


class RefinementRejected(Fact, type="refinement.rejected.v1"):
    """An expert turned a proposal down."""

    proposal: int
    reason: Text | None = None
