"""What a technician's words find: the symptoms that fit, what fixed it before, the nearest cases.

Each near case votes for its fix with its nearness to the fourth power.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from pydantic import Field

from faultbook_engines.text.nearest import FewTexts, Text, nearest
from faultbook_engines.text.spellings import say_the_same, says_little_more, spellings
from faultbook_engines.text.words import words_of
from faultbook_replay.cases.pairing import told_again
from faultbook_replay.cases.wordings import Meanings, wording
from faultbook_replay.history import History
from faultbook_replay.search.records import Record, Records
from faultbook_schemas.values import Frozen

VOTERS = 500
SHARPNESS = 4
NEWEST, HALF_LIFE = 0.3, timedelta(days=730)
"""What the newest case gains in nearness, and the age at which half of that gain is left."""
ECHO = 0.05
"""What is left of the place of an action that says little more than one above it."""
FITS = 0.1
"""The share of the votes from which a symptom fits, whatever its name."""
SHOWN, DIFFERENT, SYMPTOMS, ACTIONS = 10, 3, 5, 30


class FoundCase(Frozen):
    problem: str
    action: str | None
    causes: tuple[str, ...]
    machine: str | None
    time: datetime | None
    notes: str | None
    findings: dict[str, str]
    ticket: str | None
    cost: float | None
    session: str | None = Field(description="Null for an imported case")
    state: str | None = Field(description="How that session stands")
    actor: str | None


class FoundFix(Frozen):
    name: str = Field(description="Its cause where the cases have one, and otherwise their action")
    cases: int = Field(description=f"How many of the nearest {VOTERS} cases it fixed")
    share: float = Field(description="Its share of their votes")
    is_cause: bool
    in_model: bool = Field(description="Whether it is a cause that sessions rank")
    action: str | None = Field(description="For a cause: what was most often done about it")
    last: datetime | None


class FoundSymptom(Frozen):
    name: str
    cases: int = Field(description="How many of the nearest cases had it")


class Found(Frozen):
    """All three lists have the best first, and are empty where nothing is like the text."""

    symptoms: list[FoundSymptom]
    fixes: list[FoundFix]
    cases: list[FoundCase]


class _Vote(NamedTuple):
    weight: float
    record: Record


class Reader:
    """Gives records in today's names."""

    def __init__(self, history: History) -> None:
        self.history, self.means = history, Meanings(history)

    def causes(self, record: Record) -> tuple[str, ...]:
        """Those that the model knows, and any other as it was written."""
        case = record.case
        if record.session or not (known := self.means.causes(case)):
            return case.causes
        is_whole = self.means.cause("; ".join(case.causes))
        others = () if is_whole else (c for c in case.causes if not self.means.cause(c))
        return (*(cause.name for cause in known), *others)

    def local(self, time: datetime | None) -> datetime | None:
        return time and time.astimezone(self.history.equipment.zone)

    def case(self, record: Record) -> FoundCase:
        case, machines = record.case, self.history.equipment.machines
        today = {
            "causes": self.causes(record),
            "machine": case.machine and machines[case.machine].name,
            "time": self.local(case.time),
        }
        said = record._asdict() | case._asdict() | today
        return FoundCase(**{field: said[field] for field in FoundCase.model_fields})

    def once(self, votes: Sequence[_Vote]) -> list[_Vote]:
        """These votes, with one for a repair that has both a session and a work order."""
        today = self.history.equipment.machines.today
        own = (vote.record.case for vote in votes if vote.record.session)
        repairs = [case._replace(machine=today(case.machine or "")) for case in own if case.causes]
        past = [vote.record.case for vote in votes if not vote.record.session]
        told = {past[n].position for n in told_again(self.means, repairs, past)}
        return [vote for vote in votes if vote.record.case.position not in told]

    def fixes(self, votes: Sequence[_Vote], known: Sequence[str] = ()) -> list[FoundFix]:
        """What fixed these cases, best first. Actions that differ in spelling alone are one fix."""
        by_cause, by_action = defaultdict[str, list[_Vote]](list), []
        spelled: dict[str, str] = {}
        for vote in votes:
            for cause in (causes := self.causes(vote.record)):
                by_cause[spelled.setdefault(wording(cause), cause)].append(vote)
            by_action += [] if causes else [vote]
        groups = dict(by_cause)
        for action, own in _by_action(by_action).items():
            name = next((cause for cause in by_cause if say_the_same(action, cause)), action)
            groups[name] = groups.get(name, []) + own
        total = sum(map(_weight, groups.values()))
        places = _places({name: _weight(own) for name, own in groups.items()}, by_cause, known)
        return [self._fix(name, groups[name], total, name in by_cause) for name in places]

    def _fix(self, name: str, votes: list[_Vote], total: float, is_cause: bool) -> FoundFix:
        cases = [vote.record.case for vote in votes]
        remedy = next(filter(None, map(self.means.remedy, cases)), None)
        action = remedy or next(iter(_by_action(votes, most=1)), None)
        return FoundFix(
            name=name,
            cases=len(votes),
            share=_weight(votes) / total,
            is_cause=is_cause,
            in_model=is_cause and bool(self.history.model.causes.find(name)),
            action=action if is_cause and wording(action or "") != wording(name) else None,
            last=self.local(max((case.time for case in cases if case.time), default=None)),
        )


def find(history: History, records: Records, text: str, machine: str | None = None) -> Found:
    """Search a history. The cases of a machine, given by its id, count for more."""
    near = nearest(records, text, VOTERS, history.equipment.machines.aliases(machine))
    votes, reader = _votes(near, records.numbered(near)), Reader(history)
    # Whatever else speaks for a case, one in the very same words is the one that was looked for.
    shown = sorted(votes, key=lambda vote: wording(vote.record.case.problem) != wording(text))
    votes = reader.once(votes)
    return Found(
        symptoms=_symptoms(reader, text, votes),
        fixes=reader.fixes(votes, words_of(text)),
        cases=[reader.case(vote.record) for vote in shown[:SHOWN]],
    )


def commonest_fixes(reader: Reader, records: Iterable[Record]) -> list[FoundFix]:
    return reader.fixes(reader.once([_Vote(1, record) for record in records]))


def _votes(near: dict[int, float], records: Iterable[Record]) -> list[_Vote]:
    cases = {record.case.position: record for record in records}
    newest = max((record.case.time for record in cases.values() if record.case.time), default=None)

    def weight(number: int) -> float:
        time = cases[number].case.time
        gain = NEWEST * 0.5 ** ((newest - time) / HALF_LIFE) if newest and time else 0
        return float((near[number] * (1 + gain)) ** SHARPNESS)

    return sorted((_Vote(weight(n), cases[n]) for n in near), key=lambda vote: -vote.weight)


def _weight(votes: Iterable[_Vote]) -> float:
    return sum(vote.weight for vote in votes)


def _by_action(votes: Iterable[_Vote], most: int = ACTIONS) -> dict[str, list[_Vote]]:
    """The votes for the leading actions, each under its leading spelling."""
    written, groups = defaultdict[str, list[_Vote]](list), defaultdict[str, list[_Vote]](list)
    for vote in votes:
        if action := " ".join((vote.record.case.action or "").split()):
            written[action].append(vote)
    leading = sorted(written, key=lambda action: -_weight(written[action]))
    for action, first in spellings(leading, most).items():
        groups[first] += written[action]
    return groups


def _places(weights: dict[str, float], causes: Iterable[str], known: Sequence[str]) -> list[str]:
    """The leading fixes in order, so that the first few are different things to try."""
    left, places = dict(weights), list[str]()
    while left and len(places) < DIFFERENT:
        places.append(best := max(left, key=left.__getitem__))
        del left[best]
        for other in left.keys() - causes:
            if says_little_more(other, best, known):
                left[other] = ECHO * weights[other]
    return (places + sorted(left, key=lambda name: -weights[name]))[:SHOWN]


def _symptoms(reader: Reader, text: str, votes: list[_Vote]) -> list[FoundSymptom]:
    """Those whose names are like the text, and those that the near cases had."""
    names = tuple(test.name for test in reader.history.model.tests if test.symptom)
    near = nearest(_indexed(names), text, VOTERS)
    best, total = max(near.values(), default=0), _weight(votes)
    fits = {names[n]: (nearness / best) ** SHARPNESS for n, nearness in near.items()}
    had = defaultdict[str, list[_Vote]](list)
    for vote in votes:
        test = reader.means.test(vote.record.case.problem)
        if test and test.symptom and test.status == "active":
            had[test.name].append(vote)
    for name, own in had.items():
        fits[name] = fits.get(name, 0) + _weight(own) / total
    leading = sorted(fits, key=lambda name: -fits[name])[:SYMPTOMS]
    return [FoundSymptom(name=name, cases=len(had[name])) for name in leading if fits[name] >= FITS]


@lru_cache(maxsize=16)
def _indexed(names: tuple[str, ...]) -> FewTexts:
    return FewTexts([Text(n, words_of(name)) for n, name in enumerate(names)])
