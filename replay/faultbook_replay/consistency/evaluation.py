"""How often a model foresaw the confirmed cause, judged as it stood before each session."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean

from pydantic import Field

from faultbook_engines.bayes.choices import TIE
from faultbook_engines.bayes.network import Evidence, ImpossibleEvidence
from faultbook_engines.bayes.ranking import posteriors
from faultbook_replay.consistency.decisions import Decision, Progress, all_decisions
from faultbook_replay.consistency.versions import Version, models_of
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_replay.sessions.session import Session
from faultbook_schemas.events.session import RepairConfirmed, RepairWithdrawn
from faultbook_schemas.values import Frozen

BANDS = 5


class Accuracy(Frozen):
    """The share of sessions with a confirmed cause in the first place, and in the first three."""

    top_1: float | None
    top_3: float | None


class Band(Frozen):
    """The sessions whose leading cause had a probability from `low` up to `high`."""

    low: float
    high: float
    sessions: int
    stated: float | None
    right: float | None


class Evaluation(Frozen):
    position: int
    judged_by: str
    sessions: int
    unknown: int = Field(description="The model knew none of the causes. These count as misses")
    after_tests: Accuracy = Field(description="On the evidence before the first repair attempt")
    at_opening: Accuracy = Field(description="On the symptom alone")
    most_frequent: Accuracy = Field(description="Earlier repairs of that symptom, then of any")
    calibration: tuple[Band, ...]
    brier: float | None = Field(description="Mean squared error of the leader's probability")


@dataclass(frozen=True)
class _Forecast:
    scores: Mapping[str, float]
    confirmed: Collection[str]

    def hit(self, places: int) -> float:
        """The chance of a confirmed cause in the first places, with ties in random order."""
        best = max((self.scores.get(cause, 0.0) for cause in self.confirmed), default=0.0)
        if not best:
            return 0.0
        ahead = sum(score > best + TIE for score in self.scores.values())
        tied = [cause for cause, score in self.scores.items() if abs(score - best) <= TIE]
        drawn = min(max(places - ahead, 0), len(tied))
        wrong = sum(cause not in self.confirmed for cause in tied)
        return 1 - comb(wrong, drawn) / comb(len(tied), drawn)

    @property
    def stated(self) -> float:
        return max(self.scores.values())


def evaluate(
    history: History, version: Version | None = None, watch: Progress = iter
) -> Evaluation:
    """Score a model's forecasts of the cause, over the sessions whose repair stands."""
    decisions = sorted((d for d in all_decisions(history) if d.kind == "cause"), key=_opened)
    model_at = models_of(history, version)
    tested, opening, unknown = [], [], 0
    for decision in watch(decisions):
        model = model_at(_opened(decision) - 1)
        confirmed = set(map(model.causes.today, decision.chosen))
        unknown += confirmed.isdisjoint(model.network.priors)
        first = Session.of(decision.session.events[:1])
        tested.append(_Forecast(_suspects(model, decision.before().evidence(model)), confirmed))
        opening.append(_Forecast(_suspects(model, first.evidence(model)), confirmed))
    stated = [forecast for forecast in tested if forecast.scores]
    return Evaluation(
        position=history.position,
        judged_by=version.name if version else "the model before each session",
        sessions=len(decisions),
        unknown=unknown,
        after_tests=_accuracy(tested),
        at_opening=_accuracy(opening),
        most_frequent=_accuracy(list(_by_frequency(history, decisions))),
        calibration=tuple(_band(stated, band) for band in range(BANDS)),
        brier=_mean([f.hit(1) * (1 - 2 * f.stated) + f.stated**2 for f in stated]),
    )


def _opened(decision: Decision) -> int:
    return decision.session.events[0].position


def _suspects(model: Model, evidence: Evidence) -> dict[str, float]:
    try:
        causes = posteriors(model.network, evidence)
    except ImpossibleEvidence:
        return {}
    return {cause: p for cause, p in causes.items() if cause not in evidence.ruled_out}


def _by_frequency(history: History, decisions: Sequence[Decision]) -> Iterator[_Forecast]:
    """What counting the repairs that stood when each session opened would have said."""
    cause_id, test_id = history.model.causes.today, history.model.tests.today
    repairs = list(history.events(RepairConfirmed, RepairWithdrawn))[::-1]
    overall: Counter[str] = Counter()
    by_symptom: dict[str, Counter[str]] = defaultdict(Counter)
    for decision in decisions:
        while repairs and repairs[-1].position < _opened(decision):
            repair = repairs.pop().data
            assert isinstance(repair, RepairConfirmed | RepairWithdrawn)
            sign = 1 if isinstance(repair, RepairConfirmed) else -1
            counts = {cause_id(fix.cause): sign for fix in repair.case.fixes}
            overall.update(counts)
            by_symptom[test_id(repair.case.symptom)].update(counts)
        same = by_symptom[test_id(decision.session.started.symptom.test)]
        above_all = overall.total() + 1
        scores = {cause: same[cause] * above_all + count for cause, count in overall.items()}
        yield _Forecast(scores, set(map(cause_id, decision.chosen)))


def _accuracy(forecasts: Sequence[_Forecast]) -> Accuracy:
    top_1, top_3 = (_mean([forecast.hit(places) for forecast in forecasts]) for places in (1, 3))
    return Accuracy(top_1=top_1, top_3=top_3)


def _band(forecasts: Sequence[_Forecast], band: int) -> Band:
    within = [f for f in forecasts if min(int(f.stated * BANDS), BANDS - 1) == band]
    return Band(
        low=band / BANDS,
        high=(band + 1) / BANDS,
        sessions=len(within),
        stated=_mean([forecast.stated for forecast in within]),
        right=_mean([forecast.hit(1) for forecast in within]),
    )


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
