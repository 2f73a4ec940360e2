"""What to do next in a session: a pure function of the model and the session so far."""

from dataclasses import dataclass
from itertools import islice

from faultbook_engines.bayes.network import Evidence, ImpossibleEvidence
from faultbook_engines.bayes.planning import Plan, plan
from faultbook_engines.bayes.ranking import Ranking, rank
from faultbook_replay.model.model import Model
from faultbook_replay.sessions.session import Session
from faultbook_schemas.events.session import AdviceShown
from faultbook_schemas.knowledge import Cause, Remedy
from faultbook_schemas.values import name_key

RECORDED = 5
"""How many of the leading causes and tests the log keeps. The rest can be derived again."""


@dataclass(frozen=True)
class Advice:
    evidence: Evidence
    ranking: Ranking
    """Without the tests that cannot be run."""
    plan: Plan
    conflict: tuple[str, ...] = ()

    def shown(self, as_of: int) -> AdviceShown:
        return AdviceShown(
            as_of=as_of,
            causes=dict(islice(self.ranking.causes.items(), RECORDED)),
            tests=dict(islice(self.ranking.tests.items(), RECORDED)),
            something_else=self.ranking.something_else,
            exact=self.ranking.exact,
            next_test=self.plan.test,
            next_repair=self.plan.repair,
            by_minutes=self.plan.by_minutes,
            minutes_left=self.plan.minutes_left,
            conflict=self.conflict,
        )


def advise(model: Model, session: Session) -> Advice:
    evidence = session.evidence(model)
    try:
        full = rank(model.network, evidence)
    except ImpossibleEvidence as conflict:
        nothing = Plan(None, None, None, {}, by_minutes=False)
        return Advice(evidence, Ranking({}, {}, None, exact=True), nothing, conflict.tests)
    skipped = frozenset(map(model.tests.today, session.skipped))
    test_minutes = {test.id: test.minutes for test in model.tests if test.minutes}
    repair_minutes = {
        cause: minutes
        for cause, remedies in remedies_left(model, session).items()
        if remedies and (minutes := _expected_minutes(remedies))
    }
    step = plan(model.network, evidence, full, test_minutes, repair_minutes, skipped)
    tests = {test: bits for test, bits in full.tests.items() if test not in skipped}
    return Advice(evidence, Ranking(full.causes, tests, full.something_else, full.exact), step)


def untried_remedies(model: Model, session: Session, cause: Cause) -> list[Remedy]:
    return list(remedies_left(model, session)[cause.id])


def remedies_left(model: Model, session: Session) -> dict[str, tuple[Remedy, ...]]:
    """By cause: those that have not been tried."""
    left = {cause.id: cause.remedies for cause in model.causes}
    for failed in session.failed_repairs:
        if failed.remedy and (id := model.causes.today(failed.cause)) in left:
            left[id] = tuple(r for r in left[id] if name_key(r.name) != name_key(failed.remedy))
    return left


def _expected_minutes(remedies: tuple[Remedy, ...]) -> float:
    """They are tried in order, and each is as likely as another to be the one that works."""
    minutes = [remedy.minutes for remedy in remedies if remedy.minutes]
    return sum(each * (len(minutes) - n) / len(minutes) for n, each in enumerate(minutes))
