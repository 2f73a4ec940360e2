"""Why a step was advised: the rule that chose it, and the steps that it was weighed against."""

from typing import Literal

from pydantic import Field

from faultbook_engines.bayes.planning import SURE_ENOUGH
from faultbook_replay.history import History
from faultbook_replay.sessions.advice import METHOD, advise, remedies_left
from faultbook_replay.sessions.session import Session, load_session
from faultbook_schemas.events.session import AdviceShown
from faultbook_schemas.values import Frozen

RIVALS = 3


class Option(Frozen):
    """A test, a measurement or a repair that could have been the next step."""

    kind: Literal["test", "measurement", "repair"]
    name: str
    minutes: float | None = Field(description="What it takes, where that is known")
    probability: float | None = Field(None, description="Of a repair's cause")
    information: float | None = Field(None, description="Of a test, in bits")
    saving: float | None = Field(None, description="Net minutes, against repairing untested")


class Reason(Frozen):
    words: str
    advised: Option
    rivals: tuple[Option, ...]


def reason_for(history: History, session: str, advice: AdviceShown) -> Reason | None:
    """The reason for advice that names a step. All is as it stood when the advice was given."""
    then = history.upto(advice.as_of)
    model, state = then.model, load_session(then, session)
    savings, remedies = _savings(then, state, advice), remedies_left(model, state)

    def test(id: str) -> Option:
        entry, bits = model.tests[id], advice.tests.get(id)
        figures = {"information": bits, "saving": savings.get(id)}
        return Option(kind="test", name=entry.name, minutes=entry.minutes, **figures)

    def repair(id: str) -> Option:
        minutes = next((remedy.minutes for remedy in remedies.get(id, ())), None)
        name, chance = model.causes[id].name, advice.causes.get(id)
        return Option(kind="repair", name=name, minutes=minutes, probability=chance)

    steps = advice.next_test, advice.next_repair
    tests = [
        t for t in savings or advice.tests if t not in steps and not model.tests[t].is_question
    ]
    ruled_out = state.evidence(model).ruled_out
    causes = [cause for cause in advice.causes if cause not in (*steps, *ruled_out)]
    if advice.next_test:
        advised, rivals = test(advice.next_test), [*map(test, tests[:RIVALS])]
    elif move := advice.next_measurement:
        figures = {"minutes": move.minutes, "information": move.information}
        advised = Option(kind="measurement", name=move.net, **figures)
        rivals = [*map(repair, causes[:1]), *map(test, tests[: RIVALS - 1])]
    elif advice.next_repair:
        advised = repair(advice.next_repair)
        rivals = [*map(repair, causes[: RIVALS - 1]), *map(test, tests[:1])]
    else:
        return None
    return Reason(words=_rule(advised, advice.by_minutes), advised=advised, rivals=tuple(rivals))


def _savings(then: History, session: Session, advice: AdviceShown) -> dict[str, float]:
    """The log does not hold these. They are derived again, where that gives the same advice."""
    if not advice.by_minutes or advice.method != METHOD:
        return {}
    plan = advise(then.model, session, then.equipment.settings.hour_cost).plan
    return (
        plan.savings if (plan.test, plan.repair) == (advice.next_test, advice.next_repair) else {}
    )


def _rule(advised: Option, by_minutes: bool) -> str:
    if advised.kind == "measurement":
        return (
            "For its minutes, this measurement did more to tell the suspects apart than any test."
        )
    if advised.kind == "test" and by_minutes:
        return "For the effort that it takes, this test was expected to shorten the search most."
    if advised.kind == "test":
        return "No cause was sure enough to repair, and this test told most about them."
    if by_minutes:
        return (
            "No test was worth running first, and this repair had the best chance for its effort."
        )
    if (advised.probability or 0) >= SURE_ENOUGH:
        return f"This cause had reached {SURE_ENOUGH:.0%}, which is sure enough to repair."
    return "No test that was left would tell more, and this repair was the likeliest to work."
