"""How often a model foresaw the confirmed cause, judged by what it knew before each repair."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from math import ceil, comb
from statistics import fmean

from pydantic import Field

from faultbook_engines.bayes.choices import TIE
from faultbook_engines.bayes.network import Evidence, Finding, ImpossibleEvidence
from faultbook_engines.bayes.ranking import posteriors
from faultbook_replay.cases.examples import taught
from faultbook_replay.cases.past import past_cases
from faultbook_replay.consistency.decisions import Decision, Progress, all_decisions
from faultbook_replay.consistency.versions import Version, models_of
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_replay.model.tally import cases_in
from faultbook_replay.sessions.session import Session
from faultbook_schemas.events.cases import CasesTaught, Example
from faultbook_schemas.events.session import Case, RepairConfirmed, RepairWithdrawn
from faultbook_schemas.values import Frozen

BANDS = 5
LATEST_CASES, STRETCHES = 2_000, 20
"""How many past cases are scored, and in how many stretches, each by the cases before it."""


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


class Scores(Frozen):
    sessions: int = Field(description="The repairs that were scored")
    unknown: int = Field(description="The model knew none of the causes. These count as misses")
    after_tests: Accuracy = Field(description="On the evidence before the first repair attempt")
    at_opening: Accuracy = Field(description="On the symptom alone")
    most_frequent: Accuracy = Field(description="Earlier repairs of that symptom, then of any")
    calibration: tuple[Band, ...]
    brier: float | None = Field(description="Mean squared error of the leader's probability")


class Evaluation(Scores):
    """The scores of the sessions, and apart from them those of the past cases."""

    position: int
    judged_by: str
    past_cases: Scores | None = None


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
    return Evaluation(
        position=history.position,
        judged_by=version.name if version else "the model before each session",
        past_cases=_of_past_cases(history, model_at(history.position) if version else None),
        **dict(_scores(tested, opening, list(_by_frequency(history, decisions)), unknown)),
    )


def _of_past_cases(history: History, judge: Model | None) -> Scores | None:
    """Past cases arrive all at once, so each stretch is forecast as if only the earlier had."""
    if not (by_case := taught(history)):
        return None
    cases = [by_case[c.position].example(0) for c in past_cases(history) if c.position in by_case]
    stated = {key: link for key, link in history.model.links.items() if link.status != "guessed"}
    model = replace(history.model.fork(), links=stated, tallies={})
    counts, first = _Frequencies(model), max(len(cases) - LATEST_CASES, 0)
    tested, opening, frequent, unknown, learned = [], [], [], 0, 0
    step = ceil((len(cases) - first) / STRETCHES)
    for start in range(first, len(cases), step):
        model.take(CasesTaught(taught=tuple(cases[learned:start])))
        for case in cases[learned:start]:
            counts.add(case)
        learned, known = start, {*counts.overall, *(link.cause for link in stated.values())}
        suspects = cache(partial(_suspects_of_case, judge or model, None if judge else known))
        for case in cases[start : start + step]:
            confirmed = set(map(model.causes.today, case.causes))
            unknown += confirmed.isdisjoint(judge.network.priors if judge else known)
            symptom = ((case.symptom, case.symptom_level or 1),) if case.symptom else ()
            tested.append(_Forecast(suspects(symptom, *case.results.items()), confirmed))
            opening.append(_Forecast(suspects(symptom), confirmed))
            frequent.append(_Forecast(counts.scores(case.symptom), confirmed))
    return _scores(tested, opening, frequent, unknown)


def _suspects_of_case(
    model: Model,
    known: Collection[str] | None,
    symptom: tuple[tuple[str, int], ...],
    *results: tuple[str, int],
) -> dict[str, float]:
    levels = {model.tests.today(test): level for test, level in (*symptom, *results)}
    findings = tuple(Finding(*each) for each in levels.items() if each[0] in model.network.leaks)
    if any(finding.outcome for finding in findings):
        suspects = _suspects(model, Evidence(findings))
    else:  # Something was wrong, though nothing that the model knows showed it.
        total = sum(model.network.priors.values()) or 1
        suspects = {cause: prior / total for cause, prior in model.network.priors.items()}
    return {cause: p for cause, p in suspects.items() if known is None or cause in known}


def _scores(
    tested: list[_Forecast], opening: list[_Forecast], frequent: list[_Forecast], unknown: int
) -> Scores:
    stated = [forecast for forecast in tested if forecast.scores]
    return Scores(
        sessions=len(tested),
        unknown=unknown,
        after_tests=_accuracy(tested),
        at_opening=_accuracy(opening),
        most_frequent=_accuracy(frequent),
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


class _Frequencies:
    """The plain rival of a model: earlier repairs of the same symptom, and then of any."""

    def __init__(self, model: Model) -> None:
        self._cause, self._test = model.causes.today, model.tests.today
        self.overall: Counter[str] = Counter()
        self._by_symptom: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, case: Case | Example, times: int = 1) -> None:
        counts = dict.fromkeys(map(self._cause, case.causes), times)
        self.overall.update(counts)
        if case.symptom:
            self._by_symptom[self._test(case.symptom)].update(counts)

    def scores(self, symptom: str | None) -> dict[str, int]:
        same, above_all = self._by_symptom[self._test(symptom or "")], self.overall.total() + 1
        return {cause: same[cause] * above_all + count for cause, count in self.overall.items()}


def _by_frequency(history: History, decisions: Sequence[Decision]) -> Iterator[_Forecast]:
    """What counting the repairs that stood when each session opened would have said."""
    counts = _Frequencies(history.model)
    repairs = list(history.events(RepairConfirmed, RepairWithdrawn, CasesTaught))[::-1]
    for decision in decisions:
        while repairs and repairs[-1].position < _opened(decision):
            for case, times in cases_in(repairs.pop().data):
                counts.add(case, times)
        scores = counts.scores(decision.session.started.symptom.test)
        yield _Forecast(scores, set(map(history.model.causes.today, decision.chosen)))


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
