"""What a model is made of: causes, tests, and the links between them.

These records hold what people stated. The numbers in use follow from them and from the confirmed
repairs, by the model's learning policy.
"""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from faultbook_schemas.numerals import meanings, plain, read_number
from faultbook_schemas.signals import Signal
from faultbook_schemas.values import (
    Entry,
    Frozen,
    Minutes,
    Money,
    Name,
    Probability,
    Text,
    name_key,
)

Word = Literal["rarely", "sometimes", "usually", "always"]
# Even "always" stops short of 1, so that one mistaken result cannot rule a cause out for good.
STRENGTH_OF: dict[Word, float] = {"rarely": 0.1, "sometimes": 0.4, "usually": 0.8, "always": 0.99}
DEFAULT_STRENGTH = 0.8
MAX_OUTCOMES = 12
NEAR = 3
"""The factor within which a reading is of the size of its limits."""


def _at_most_certain(chances: tuple[float, ...]) -> tuple[float, ...]:
    if sum(chances) > 1 + 1e-9:
        raise ValueError("the chances of the abnormal outcomes add up to more than 1")
    return chances


def _distinct(outcomes: tuple[str, ...]) -> tuple[str, ...]:
    if len({name_key(outcome) for outcome in outcomes}) < len(outcomes):
        raise ValueError("two outcomes have the same name")
    return outcomes


Chances = Annotated[tuple[Probability, ...], Field(min_length=1), AfterValidator(_at_most_certain)]
"""One probability for each abnormal outcome of a test."""

Outcomes = Annotated[
    tuple[Name, ...], Field(min_length=2, max_length=MAX_OUTCOMES), AfterValidator(_distinct)
]
"""The names of a test's outcomes, normal first. Where causes disagree, the later outcome wins."""

Absorbed = Annotated[
    tuple[Annotated[int, Field(ge=0)], ...],
    Field(description="By outcome: the confirmed results that a refined number already reflects"),
]

PLAIN_OUTCOMES = ("normal", "abnormal")
ANSWERS = ("no", "yes")
"""The plain outcomes, as answers to the question whether a symptom is there."""


def spread(total: float, outcomes: tuple[str, ...]) -> tuple[float, ...]:
    """Split a probability evenly over the abnormal outcomes."""
    abnormal = len(outcomes) - 1
    return (total / abnormal,) * abnormal


class Limits(Frozen):
    """The healthy range of a numeric reading. A reading on a limit is normal."""

    low: float | None = None
    high: float | None = None
    unit: Name | None = None

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.low is None and self.high is None:
            raise ValueError("give a low limit, a high limit or both")
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError("the low limit is above the high limit")
        return self

    def __str__(self) -> str:
        if self.low is None:
            return f"at most {self.with_unit(self.high or 0)}"
        if self.high is None:
            return f"at least {self.with_unit(self.low)}"
        return f"{plain(self.low)} to {self.with_unit(self.high)}"

    def with_unit(self, reading: float) -> str:
        return f"{plain(reading)} {self.unit or ''}".strip()

    def read(self, typed: str, by_hand: bool = True) -> float | None:
        """A reading, perhaps with its unit. From a script, a point is always a decimal point."""
        text = name_key(typed).removesuffix(name_key(self.unit or "")).strip()
        if not by_hand and "." in text and "point" in (found := meanings(text)):
            return found["point"]
        return read_number(text, self._is_likelier)

    def _is_likelier(self, reading: float, other: float) -> bool:
        """Whether a reading is of the size of the limits, and the other far beyond them."""
        sizes = [abs(limit) for limit in (self.low, self.high) if limit] or [0]
        near = [min(sizes) / NEAR <= abs(each) <= max(sizes) * NEAR for each in (reading, other)]
        return near == [True, False] and self.outcome_of(other) != "normal"

    @property
    def outcomes(self) -> tuple[str, ...]:
        sides = (("low", self.low), ("high", self.high))
        return ("normal", *(side for side, limit in sides if limit is not None))

    def outcome_of(self, reading: float) -> str:
        if self.low is not None and reading < self.low:
            return "low"
        if self.high is not None and reading > self.high:
            return "high"
        return "normal"


class Remedy(Frozen):
    """One way to repair a cause."""

    name: Name
    minutes: Minutes | None = None
    cost: Money | None = None


class Cause(Entry):
    """Something that can be wrong with a machine."""

    prior: Probability | None = Field(None, description="As imported; otherwise `weight` counts")
    weight: float = Field(1.0, gt=0, description="Starting frequency; an average cause has 1")
    past_repairs: int = Field(0, ge=0, description="Of outage tables, as release 0.1 counted")
    remedies: tuple[Remedy, ...] = ()


class Test(Entry):
    """Something that a technician can look at or measure. A symptom is one that opens sessions."""

    symptom: bool = False
    outcomes: Outcomes = PLAIN_OUTCOMES
    limits: Limits | None = None
    leak: Chances | None = Field(None, description="Left out, the learning policy chooses it")
    absorbed: Absorbed = ()
    instructions: Text | None = None
    warning: Text | None = None
    minutes: Minutes | None = None
    cost: Money | None = None
    signal: Signal | None = Field(None, description="The machine's controller answers it")

    @property
    def is_question(self) -> bool:
        """Whether this is a symptom that needs no work: whoever is at the machine knows it."""
        to_run = self.limits, self.instructions, self.warning, self.minutes, self.cost
        return self.symptom and not any(to_run)

    @property
    def answers(self) -> tuple[str, ...]:
        """Its outcomes as people say them. A symptom's name says what is wrong: no, or yes."""
        return ANSWERS if self.is_question and self.outcomes == PLAIN_OUTCOMES else self.outcomes

    def with_reading(self, words: str, reading: float | None) -> str:
        """The words for a result, followed by its reading and unit if it has one."""
        if reading is None:
            return words
        return f"{words} ({self.limits.with_unit(reading) if self.limits else plain(reading)})"

    @property
    def no_answer(self) -> str:
        return "can't tell" if self.is_question else "can't run"


class Link(Frozen):
    """How often a cause, on its own, makes a test come out abnormal."""

    cause: str
    test: str
    strength: Chances
    word: Word | None = None
    absorbed: Absorbed = ()
    silent: int = Field(
        0, ge=0, description="Earlier sessions without a result, which do not count against it"
    )
    status: Literal["stated", "guessed", "removed"] = Field(
        "stated",
        description="Nobody chose a guessed link's strength. A removed link is not learned again",
    )


class Tuning(Frozen):
    """The settings of the policy `cases-2`. A worth is how many cases a start counts as."""

    stated_worth: float = Field(8, gt=0, description="Of a stated link to a test")
    symptom_worth: float = Field(4, gt=0, description="Of a stated link to a symptom")
    guess_worth: float = Field(4, ge=0, description="Of a guessed link")
    usual_worth: float = Field(1, gt=0, description="Of a test's usual rate, where links start")
    evenness: Probability = Field(0, description="How far that rate is drawn to all tests' mean")
    silence: Probability = Field(0, description="How far a test without a result counts as normal")
    symptom_silence: Probability = Field(1, description="The same, for a symptom")
    least_abnormal: int = Field(2, ge=0, description="The abnormal results that make a link")
