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
    """A limit on time and on candidates. The engine has no clock, so it asks `expired`."""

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
    """Whether it is proven that these are all the candidates that were asked for."""
    complete_below: int = 0
    """Where not complete: no candidate with fewer components than this is missing."""
    route: Route = "model"
