"""What a diagnosis may spend, and what it can claim when it stops."""

from collections.abc import Callable
from dataclasses import dataclass

from faultbook_engines.devices.circuit import Candidate
from faultbook_schemas.rules import Route

MAX_CANDIDATES = 100_000


class OutOfBudget(Exception):
    """A search was given up."""


@dataclass(frozen=True)
class Budget:
    """The engine has no clock: it asks `expired` now and then."""

    expired: Callable[[], bool] = lambda: False
    candidates: int = MAX_CANDIDATES

    @staticmethod
    def of(seconds: float, clock: Callable[[], float], most: int = MAX_CANDIDATES) -> "Budget":
        deadline = clock() + seconds
        return Budget(lambda: clock() > deadline, most)

    def check(self) -> None:
        if self.expired():
            raise OutOfBudget


@dataclass(slots=True)
class Answer:
    candidates: list[Candidate]
    complete: bool = True
    """It is proven that these are all that were asked for."""
    complete_below: int = 0
    """Where not complete: no candidate with fewer components than this is missing."""
    route: Route = "model"
