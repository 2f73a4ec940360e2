"""The rankings for findings that are given by name, outside any session."""

from collections.abc import Callable, Iterable, Mapping

from faultbook_engines.bayes import ranking
from faultbook_engines.bayes.network import Evidence, Finding, ImpossibleEvidence
from faultbook_replay.model.model import Model
from faultbook_schemas.events.session import Result
from faultbook_schemas.knowledge import ANSWERS, PLAIN_OUTCOMES, Test
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import Frozen, name_key


class RankedCause(Frozen):
    name: str
    probability: float


class RankedTest(Frozen):
    name: str
    information: float


class Rankings(Frozen):
    """Every cause and every unobserved test, best first. Information is in bits."""

    causes: tuple[RankedCause, ...]
    tests: tuple[RankedTest, ...]
    something_else: float | None
    exact: bool


def rank(
    model: Model,
    observed: Iterable[tuple[str, str | float]] = (),
    own_odds: Callable[[str | None], Mapping[str, float]] = lambda symptom: {},
) -> Rankings:
    """Rank causes and tests, with the fleet's odds unless `own_odds` gives a machine's."""
    levels: dict[str, int] = {}
    for name, answer in observed:
        test = model.tests.require(name)
        level = result_of(test, answer).level
        if levels.setdefault(test.id, level) != level:
            raise Refusal(f"{test.name!r} is given two different outcomes; keep one.")
    symptom = next((t for t, level in levels.items() if level and model.tests[t].symptom), None)
    findings = tuple(Finding(test, level) for test, level in levels.items())
    evidence = Evidence(findings, symptom, own_odds=own_odds(symptom))
    try:
        found = ranking.rank(model.network, evidence)
    except ImpossibleEvidence as conflict:
        raise Refusal(conflict_in_words(model, conflict.tests)) from None
    return Rankings(
        causes=tuple(
            RankedCause(name=model.causes[id].name, probability=p) for id, p in found.causes.items()
        ),
        tests=tuple(
            RankedTest(name=model.tests[id].name, information=i) for id, i in found.tests.items()
        ),
        something_else=found.something_else,
        exact=found.exact,
    )


def conflict_in_words(model: Model, tests: Iterable[str]) -> str:
    names = " and ".join(repr(model.tests[test].name) for test in tests)
    return f"By this model the results of {names} are impossible; retract one, or link a cause."


def result_of(test: Test, answer: str | float) -> Result:
    """Read an outcome's name, or a numeric reading for a test with limits."""
    levels = {name_key(outcome): level for level, outcome in enumerate(test.outcomes)}
    # Whatever its own words, a test has a normal outcome, and one with two has an abnormal one.
    plain = PLAIN_OUTCOMES if len(test.outcomes) == 2 else PLAIN_OUTCOMES[:1]
    levels = {outcome: level for level, outcome in enumerate(plain)} | levels
    if test.symptom and test.outcomes == PLAIN_OUTCOMES:
        levels |= {answer: level for level, answer in enumerate(ANSWERS)}
        levels |= {answer[0]: level for level, answer in enumerate(ANSWERS)}
    reading = None
    if test.limits and name_key(str(answer)) not in levels:
        reading = test.limits.read(answer, by_hand=False) if isinstance(answer, str) else answer
        answer = answer if reading is None else test.limits.outcome_of(reading)
    if (level := levels.get(name_key(str(answer)))) is None:
        choices = ", ".join(test.answers) + (" or a reading" if test.limits else "")
        raise Refusal(f"{answer!r} is no outcome of {test.name!r}; give {choices}.")
    return Result(test=test.id, outcome=test.outcomes[level], level=level, reading=reading)
