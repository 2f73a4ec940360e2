"""A session and its advice by name: all that a technician's screen shows."""

from datetime import datetime

from faultbook_engines.bayes.explaining import effects, outlook
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_replay.model.ranking import RankedCause, RankedTest, conflict_in_words
from faultbook_replay.sessions.advice import Advice, remedies_left
from faultbook_replay.sessions.session import Session
from faultbook_schemas.events import session as steps
from faultbook_schemas.knowledge import Limits, Remedy
from faultbook_schemas.values import Frozen


class LikelyCause(RankedCause):
    ruled_out: bool
    remedies: tuple[Remedy, ...]
    """Those not yet tried."""


class Seen(Frozen):
    test: str
    outcome: str
    abnormal: bool
    reading: float | None


class Prospect(Frozen):
    """One outcome of a test, and the cause that would then lead."""

    outcome: str
    probability: float
    leader: str | None
    leader_probability: float


class TestToRun(Frozen):
    name: str
    prospects: tuple[Prospect, ...]
    limits: Limits | None
    instructions: str | None
    warning: str | None
    minutes: float | None
    chosen: bool
    """The technician selected it, whatever the advice was."""


class Note(Frozen):
    text: str
    time: datetime
    actor: str | None


class LastStep(Frozen):
    """What an undo would take back."""

    position: int
    words: str


class Guidance(Frozen):
    session: str
    position: int
    state: str
    machine: str
    symptom: str
    outage: int | None
    seen: tuple[Seen, ...]
    skipped: tuple[str, ...]
    causes: tuple[LikelyCause, ...]
    something_else: float | None
    tests: tuple[RankedTest, ...]
    exact: bool
    conflict: str | None
    next_test: TestToRun | None
    next_repair: str | None
    minutes_left: float | None
    selected_cause: str | None
    suspects: tuple[steps.SuspectsNoted, ...]
    notes: tuple[Note, ...]
    can_undo: bool
    last_step: LastStep | None
    confirmed: tuple[str, ...]


def guidance(history: History, session: Session, advice: Advice) -> Guidance:
    model, ranking, is_open = history.model, advice.ranking, not session.ending
    causes, tests, remedies = model.causes, model.tests, remedies_left(model, session)
    return Guidance(
        session=session.id,
        position=history.position,
        state=session.state,
        machine=history.plant.machines[session.started.machine].name,
        symptom=tests[session.started.symptom.test].name,
        outage=session.started.outage,
        seen=tuple(
            Seen(
                test=tests[r.test].name, outcome=r.outcome, abnormal=r.level > 0, reading=r.reading
            )
            for r in (seen.result for seen in session.observations.values())
        ),
        skipped=tuple(sorted(tests[test].name for test in session.skipped)),
        causes=tuple(
            LikelyCause(
                name=causes[id].name,
                probability=probability,
                ruled_out=id in advice.evidence.ruled_out,
                remedies=remedies[id],
            )
            for id, probability in ranking.causes.items()
        ),
        something_else=ranking.something_else,
        tests=tuple(
            RankedTest(name=tests[t].name, information=i) for t, i in ranking.tests.items()
        ),
        exact=ranking.exact,
        conflict=conflict_in_words(model, advice.conflict) if advice.conflict else None,
        next_test=_test_to_run(model, session, advice) if is_open else None,
        next_repair=causes[advice.plan.repair].name if is_open and advice.plan.repair else None,
        minutes_left=advice.plan.minutes_left if is_open else None,
        selected_cause=causes[session.selected_cause].name if session.selected_cause else None,
        suspects=tuple(session.suspects.values()),
        notes=tuple(
            Note(text=event.data.text, time=event.time, actor=event.actor)
            for event in session.events
            if isinstance(event.data, steps.NoteLeft)
        ),
        can_undo=is_open and bool(session.last_step),
        last_step=_last_step(model, session) if is_open and session.last_step else None,
        confirmed=tuple(causes[f.cause].name for f in session.case.fixes) if session.case else (),
    )


def _last_step(model: Model, session: Session) -> LastStep:
    event = session.last_step[0]
    match event.data:
        case steps.TestObserved(result=result):
            words = f"{model.tests[result.test].name}: {result.outcome}"
        case steps.TestSkipped(test=test):
            words = f"{model.tests[test].name}: can't run"
        case steps.ResultRetracted(test=test):
            words = f"{model.tests[test].name}: taken back"
        case steps.RepairFailed(cause=cause):
            words = f"{model.causes[cause].name}: repair did not fix it"
        case steps.CauseRuledOut(cause=cause):
            words = f"{model.causes[cause].name}: ruled out"
    return LastStep(position=event.position, words=words)


def _test_to_run(model: Model, session: Session, advice: Advice) -> TestToRun | None:
    selected = session.selected_test and model.tests.today(session.selected_test)
    chosen = selected in advice.ranking.tests
    if not (id := selected if chosen else advice.plan.test):
        return None
    test = model.tests[id]
    prospects = tuple(
        Prospect(
            outcome=outcome,
            probability=then.probability,
            leader=then.leader and model.causes[then.leader].name,
            leader_probability=then.leader_probability,
        )
        for outcome, then in zip(
            test.outcomes, outlook(model.network, advice.evidence, id), strict=True
        )
    )
    details = test.model_dump(include={"name", "limits", "instructions", "warning", "minutes"})
    return TestToRun(prospects=prospects, chosen=chosen, **details)


class Reason(Frozen):
    test: str
    outcome: str
    effect: float
    """The cause's probability with this finding, less that without it."""


class Why(Frozen):
    cause: str
    prior: float
    repairs: int
    reasons: tuple[Reason, ...]


def why(model: Model, session: Session, name: str) -> Why:
    """Why a cause is ranked where it is: its record, and what each finding did, greatest first."""
    cause, evidence = model.causes.require(name), session.evidence(model)
    levels = {finding.test: finding.outcome for finding in evidence.findings}
    reasons = (
        Reason(test=model.tests[t].name, outcome=model.tests[t].outcomes[levels[t]], effect=effect)
        for t, effect in effects(model.network, evidence, cause.id).items()
    )
    tallies = (t for t in model.tallies.values() if cause.id in map(model.causes.today, t.causes))
    return Why(
        cause=cause.name,
        prior=model.network.priors[cause.id],
        repairs=cause.past_repairs + sum(tally.sessions for tally in tallies),
        reasons=tuple(sorted(reasons, key=lambda reason: -abs(reason.effect))),
    )
