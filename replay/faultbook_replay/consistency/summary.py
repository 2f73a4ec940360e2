"""Consistency in all and by week, and how another version of the model would have done."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from statistics import fmean

from pydantic import Field

from faultbook_engines.bayes.choices import Kind
from faultbook_engines.reliability.periods import WEEK, monday_before
from faultbook_replay.consistency.decisions import Progress, all_decisions
from faultbook_replay.consistency.judging import Judgement, judge
from faultbook_replay.consistency.versions import Version
from faultbook_replay.history import History
from faultbook_schemas.values import Frozen

OF_THE_TIME = "the model of the time"


class Counts(Frozen):
    judged: int = Field(description="Consistent, by minutes and violations together")
    consistent: int
    by_minutes: int = Field(description="Not leading, but advised for the minutes that it saves")
    violations: int
    unknown: int = Field(description="The model did not know what was chosen")
    impossible: int = Field(description="The model gave the evidence no chance")
    violation_rate: float | None
    mean_rank: float | None


class Agreement(Frozen):
    causes: Counts
    tests: Counts


class Week(Agreement):
    monday: date


class Consistency(Agreement):
    position: int
    level: int
    judged_by: str
    weeks: tuple[Week, ...]
    violations: tuple[Judgement, ...]


class Shift(Frozen):
    before: Judgement
    after: Judgement


class WhatIf(Frozen):
    """Two versions of a model, compared on the decisions that both can judge."""

    position: int
    level: int
    judged_by: str
    before: Agreement
    after: Agreement
    fixed: tuple[Shift, ...]
    broken: tuple[Shift, ...]
    not_compared: int


def consistency(
    history: History, level: int = 1, version: Version | None = None, watch: Progress = iter
) -> Consistency:
    judgements = list(judge(history, watch(all_decisions(history)), level, version))
    return Consistency(
        position=history.position,
        level=level,
        judged_by=version.name if version else OF_THE_TIME,
        **dict(agreement(judgements)),
        weeks=tuple(_weeks(history, judgements)),
        violations=tuple(each for each in judgements if each.verdict == "violation"),
    )


def what_if(history: History, version: Version, level: int = 1, watch: Progress = iter) -> WhatIf:
    """Judge past sessions by another version, and compare it with the model of their time."""
    decisions = all_decisions(history)
    pairs = zip(
        judge(history, watch(decisions), level),
        judge(history, decisions, level, version),
        strict=True,
    )
    shifts = [Shift(before=old, after=new) for old, new in pairs if old.rank and new.rank]
    changed = [
        s for s in shifts if (s.before.verdict == "violation") != (s.after.verdict == "violation")
    ]
    return WhatIf(
        position=history.position,
        level=level,
        judged_by=version.name,
        before=agreement([shift.before for shift in shifts]),
        after=agreement([shift.after for shift in shifts]),
        fixed=tuple(shift for shift in changed if shift.before.verdict == "violation"),
        broken=tuple(shift for shift in changed if shift.after.verdict == "violation"),
        not_compared=len(decisions) - len(shifts),
    )


def agreement(judgements: Sequence[Judgement]) -> Agreement:
    return Agreement(causes=_counts(judgements, "cause"), tests=_counts(judgements, "test"))


def _counts(judgements: Sequence[Judgement], kind: Kind) -> Counts:
    verdicts = Counter(each.verdict for each in judgements if each.kind == kind)
    ranks = [each.rank for each in judgements if each.kind == kind and each.rank]
    return Counts(
        judged=len(ranks),
        consistent=verdicts["consistent"],
        by_minutes=verdicts["by minutes"],
        violations=verdicts["violation"],
        unknown=verdicts["unknown"],
        impossible=verdicts["impossible"],
        violation_rate=verdicts["violation"] / len(ranks) if ranks else None,
        mean_rank=fmean(ranks) if ranks else None,
    )


def _weeks(history: History, judgements: Sequence[Judgement]) -> Iterable[Week]:
    """Every week from the first decision to the last, in the type's time zone."""
    zone = history.equipment.zone
    by_week: dict[date, list[Judgement]] = defaultdict(list)
    for each in judgements:
        by_week[monday_before(each.time, zone).astimezone(zone).date()].append(each)
    if by_week:
        first, last = min(by_week), max(by_week)
        for monday in (first + n * WEEK for n in range((last - first) // WEEK + 1)):
            yield Week(monday=monday, **dict(agreement(by_week[monday])))
