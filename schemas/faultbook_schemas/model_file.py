"""The model file: a whole model by name, as people write it and as Faultbook exports it."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from faultbook_schemas.knowledge import (
    PLAIN_OUTCOMES,
    STRENGTH_OF,
    Chances,
    Limits,
    Outcomes,
    Remedy,
    Word,
    spread,
)
from faultbook_schemas.values import Frozen, Minutes, Money, Name, Probability, Text, name_key


def _named(remedy: object) -> object:
    return {"name": remedy} if isinstance(remedy, str) else remedy


class CauseEntry(Frozen):
    name: Name
    prior: Probability | None = None
    weight: float | None = Field(None, gt=0, description="In place of a prior; 1 is average")
    remedies: tuple[Annotated[Remedy, BeforeValidator(_named)], ...] = ()


class TestEntry(Frozen):
    name: Name
    leak: Probability | Chances | None = None
    symptom: bool = Field(False, description="Sessions open with it")
    outcomes: Outcomes | None = None
    limits: Limits | None = None
    instructions: Text | None = Field(None, description="How to run the test")
    warning: Text | None = Field(None, description="The hazard to know of before running it")
    minutes: Minutes | None = Field(None, description="How long the test takes")
    cost: Money | None = Field(None, description="What the test costs in money")

    @property
    def all_outcomes(self) -> tuple[str, ...]:
        return self.limits.outcomes if self.limits else self.outcomes or PLAIN_OUTCOMES

    @model_validator(mode="after")
    def _fits_its_outcomes(self) -> Self:
        if self.limits and self.outcomes and self.outcomes != self.limits.outcomes:
            raise ValueError(f"these limits give the outcomes {', '.join(self.limits.outcomes)}")
        if self.leak is not None:
            per_outcome(self.leak, self.all_outcomes)
        return self


class LinkEntry(Frozen):
    cause: Name
    test: Name
    strength: Probability | Chances | Word | None = None
    learned: bool = Field(False, description="In an export: repairs made it, and nobody stated it")


class ModelFile(Frozen):
    causes: tuple[CauseEntry, ...] = ()
    tests: tuple[TestEntry, ...] = ()
    links: tuple[LinkEntry, ...] = ()
    position: int | None = Field(None, description="Where a replay took it from; not imported")

    def written(self) -> dict[str, Any]:
        """The file as JSON. It has all three lists, and no field that is at its default."""
        lists: dict[str, Any] = {"causes": [], "tests": [], "links": []}
        return lists | self.model_dump(mode="json", exclude_defaults=True)

    @model_validator(mode="after")
    def _links_join_known_names(self) -> Self:
        _refuse_repeats("cause", (cause.name for cause in self.causes))
        _refuse_repeats("test", (test.name for test in self.tests))
        _refuse_repeats("link", (f"{link.cause} → {link.test}" for link in self.links))
        causes = {name_key(cause.name) for cause in self.causes}
        tests = {name_key(test.name): test for test in self.tests}
        for n, link in enumerate(self.links):
            if name_key(link.cause) not in causes:
                raise ValueError(f"link {n + 1}: {link.cause!r} is not among the causes")
            if name_key(link.test) not in tests:
                raise ValueError(f"link {n + 1}: {link.test!r} is not among the tests")
            if link.strength is not None:
                try:
                    per_outcome(link.strength, tests[name_key(link.test)].all_outcomes)
                except ValueError as error:
                    raise ValueError(f"link {n + 1}: {error}") from None
        return self


def per_outcome(
    given: float | tuple[float, ...] | Word, outcomes: tuple[str, ...]
) -> tuple[float, ...]:
    """One probability for each abnormal outcome, from a list, a total or a word."""
    if not isinstance(given, tuple):
        return spread(STRENGTH_OF[given] if isinstance(given, str) else given, outcomes)
    if len(given) != len(outcomes) - 1:
        raise ValueError(f"give one number, or one for each of {', '.join(outcomes[1:])}")
    return given


def _refuse_repeats(kind: str, names: Iterable[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if name_key(name) in seen:
            raise ValueError(f"the {kind} {name!r} is listed twice")
        seen.add(name_key(name))
