"""What past cases teach, and what they have taught so far.

How a case's words are matched may change between releases, so the result goes into `CasesTaught`
events, and the fold only counts those. After any change, the difference is taught.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from faultbook_replay.cases.pairing import told_again
from faultbook_replay.cases.past import PastCase
from faultbook_replay.cases.wordings import Meanings, wording
from faultbook_replay.history import History
from faultbook_replay.imports import standing_imports
from faultbook_replay.model.ranking import result_of
from faultbook_schemas.events.cases import CasesTaught, Example
from faultbook_schemas.events.envelope import Event
from faultbook_schemas.events.session import RepairConfirmed, RepairWithdrawn
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import MAX_NAME

SHORT_LIST = 50
"""So few different wordings are a list of codes, however rare each is."""
REPEATED = 3
"""How often a wording of free text must come, to join the model."""
MOST_SYMPTOMS, MOST_CAUSES = 200, 2_000
"""How many of the commonest wordings can join it."""


class Taught(NamedTuple):
    """What one case teaches: an `Example` without its cases."""

    causes: tuple[str, ...]
    symptom: str | None
    symptom_level: int | None
    results: tuple[tuple[str, int], ...]
    novel: bool

    def example(self, *cases: int) -> Example:
        return Example(**self._asdict() | {"results": dict(self.results)}, cases=cases)


class NewNames(NamedTuple):
    causes: list[str]
    symptoms: list[str]
    tests: list[str]


def standing_repairs(history: History) -> list[Event[RepairConfirmed]]:
    withdrawn = {event.data.repair for event in history.events(RepairWithdrawn)}
    return [event for event in history.events(RepairConfirmed) if event.position not in withdrawn]


def outages_teach(history: History) -> bool:
    """Whether the causes in outage tables teach the model. The latest such table says."""
    tables = (i.mapping for i in standing_imports(history, "downtime") if "cause" in i.mapping)
    return next(tables, {}).get("seed_priors") is not False


def teachable(history: History, cases: Iterable[PastCase], outages: bool) -> list[PastCase]:
    """The cases that no session has taught already, with or without those of outage tables."""
    cases = [case for case in cases if outages or not case.is_outage]
    repairs = [_as_case(history, repair) for repair in standing_repairs(history)] if cases else []
    told = told_again(Meanings(history), repairs, cases)
    return [case for n, case in enumerate(cases) if n not in told]


def new_names(history: History, cases: Sequence[PastCase]) -> NewNames:
    """The causes, symptoms and tests that these cases bring into the model."""
    means = Meanings(history)
    named = [cause for case in cases for cause in case.causes]
    causes = [c for c in _worth_a_name(named, MOST_CAUSES) if not means.cause(c)]
    coming = set(map(wording, causes))
    solved = [c for c in cases if means.causes(c) or coming.intersection(map(wording, c.causes))]
    # Where there is only text, an expert chooses the symptoms from the suggested groups.
    problems = _worth_a_name([c.problem for c in solved if c.problem and c.causes], MOST_SYMPTOMS)
    symptoms = [p for p in problems if not ((test := means.test(p)) and test.symptom)]
    tests = {wording(test): test for case in solved for test in case.findings}
    for symptom in symptoms:
        tests.pop(wording(symptom), None)
    return NewNames(
        causes=[cause for cause in causes if not means.is_passed_over("cause", cause)],
        symptoms=[text for text in symptoms if not means.is_passed_over("symptom", text)],
        tests=[test for test in tests.values() if not means.test(test)],
    )


def to_teach(history: History, cases: Iterable[PastCase]) -> dict[int, Taught]:
    """By position, in the order of the cases: what each that has a known cause teaches."""
    means, found, seen = Meanings(history), {}, set[str]()
    for case in cases:
        if causes := tuple(sorted(cause.id for cause in means.causes(case))):
            results, symptom = dict(_results(case, means)), means.test(case.problem)
            id = symptom.id if symptom and symptom.symptom else None
            only_way = 1 if id and symptom and len(symptom.outcomes) == 2 else None
            level = results.pop(id or "", None) or only_way
            novel = not seen.issuperset(causes)
            found[case.position] = Taught(causes, id, level, tuple(sorted(results.items())), novel)
            seen.update(causes)
    return found


def taught(history: History) -> dict[int, Taught]:
    """By position, in the order of the log: what each case has taught, and still does."""
    found: dict[int, Taught] = {}
    for event in history.events(CasesTaught):
        for case in (case for example in event.data.withdrawn for case in example.cases):
            del found[case]
        for e in event.data.taught:
            each = Taught(e.causes, e.symptom, e.symptom_level, tuple(e.results.items()), e.novel)
            found.update(dict.fromkeys(e.cases, each))
    return dict(sorted(found.items()))


def _as_case(history: History, repair: Event[RepairConfirmed]) -> PastCase:
    model, said = history.model, repair.data
    machine = history.equipment.machines.known_as(said.machine)
    return PastCase(
        position=repair.position,
        problem=model.tests[said.case.symptom].name,
        causes=tuple(model.causes[cause].name for cause in said.case.causes),
        machine=machine.id if machine else None,
        time=repair.time,
        ticket=said.ticket,
        findings={},
    )


def _results(case: PastCase, means: Meanings) -> Iterator[tuple[str, int]]:
    for name, outcome in case.findings.items():
        if test := means.test(name):
            with suppress(Refusal):  # The test has lost that outcome since.
                yield test.id, result_of(test, outcome).level


def _worth_a_name(texts: Sequence[str], most: int) -> list[str]:
    """The wordings of a column of codes, or the repeated ones of free text, commonest first.

    A column is free text if more than a tenth of its cells are wordings that came only once.
    """
    counts, spelled = Counter(map(wording, texts)), dict[str, str]()
    for text, _ in Counter(texts).most_common():
        spelled.setdefault(wording(text), " ".join(text[:MAX_NAME].split()))
    once = sum(count == 1 for count in counts.values())
    fewest = REPEATED if len(counts) > SHORT_LIST and once * 10 > len(texts) else 1
    return [spelled[key] for key, count in counts.most_common(most) if key and count >= fewest]
