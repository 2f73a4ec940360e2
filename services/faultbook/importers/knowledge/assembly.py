"""From the statements of a table to one model file."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from statistics import fmean

from faultbook.importers.knowledge.statements import Statement
from faultbook_schemas.knowledge import Remedy
from faultbook_schemas.model_file import CauseEntry, LinkEntry, ModelFile, TestEntry
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import MAX_NAME, name_key

MAX_LINKS = 500_000

Component = tuple[str, ...]
Strengths = dict[tuple[str, str], float]


@dataclass(frozen=True)
class Claim:
    """What one row adds to a model, by the names that the model has."""

    row: int
    causes: list[str]
    tests: list[str]
    remedies: list[str]


def assemble(
    statements: list[Statement], *, tests_by_component: bool
) -> tuple[ModelFile, list[Claim]]:
    if sum(len(s.causes) * (len(s.symptoms) + len(s.tests)) for s in statements) > MAX_LINKS:
        raise Refusal(f"The table makes more than {MAX_LINKS:,} links; split it by type.")
    labels = _labels({_key(s.component): s.component for s in reversed(statements)}.values())
    causes = _Names(((s.component, c) for s in statements for c in s.causes), labels)
    checks = ((s.component, test) for s in statements for test in s.tests if tests_by_component)
    tests = _Names(checks, labels)
    claims = []
    symptoms: set[str] = set()
    ratings: dict[str, float] = {}
    strengths: Strengths = {}
    for said in statements:
        shown = [tests.spelled(symptom) for symptom in said.symptoms]
        checked = [tests.of(said.component, test) for test in said.tests]
        named = [causes.of(said.component, cause) for cause in said.causes]
        claims.append(Claim(said.row, named, shown + checked, said.remedies))
        symptoms.update(shown)
        chances = zip(shown + checked, (*said.symptoms.values(), *said.tests.values()), strict=True)
        for (test, chance), cause in product(chances, named):
            if chance is not None:
                strengths[cause, test] = max(chance, strengths.get((cause, test), 0))
        if said.occurrence:
            ratings |= {cause: max(said.occurrence, ratings.get(cause, 0)) for cause in named}
    return _model_file(claims, symptoms, ratings, strengths), claims


def _model_file(
    claims: list[Claim], symptoms: set[str], ratings: dict[str, float], strengths: Strengths
) -> ModelFile:
    remedies: dict[str, dict[str, Remedy]] = {c: {} for claim in claims for c in claim.causes}
    for claim in claims:
        for cause in claim.causes:
            for remedy in claim.remedies:
                remedies[cause].setdefault(name_key(remedy), Remedy(name=remedy))
    links = dict.fromkeys((c, t) for claim in claims for c in claim.causes for t in claim.tests)
    mean = fmean(ratings.values() or [1])
    return ModelFile(
        causes=tuple(
            CauseEntry(
                name=cause,
                weight=ratings[cause] / mean if cause in ratings else None,
                remedies=tuple(known.values()),
            )
            for cause, known in remedies.items()
        ),
        tests=tuple(
            TestEntry(name=test, symptom=True) if test in symptoms else TestEntry(name=test)
            for test in dict.fromkeys(test for _, test in links)
        ),
        links=tuple(
            LinkEntry(cause=cause, test=test, strength=strengths.get((cause, test)))
            for cause, test in links
        ),
    )


class _Names:
    """One spelling for each name, and the component beside a wording that several of them share."""

    def __init__(self, uses: Iterable[tuple[Component, str]], labels: dict[Component, str]) -> None:
        self._labels = labels
        self._spellings: dict[str, str] = {}
        self._components: dict[str, set[Component]] = defaultdict(set)
        for component, wording in uses:
            self._components[name_key(wording)].add(_key(component))

    def of(self, component: Component, wording: str) -> str:
        if component and len(self._components[name_key(wording)]) > 1:
            label = self._labels[_key(component)][-MAX_NAME // 2 :]
            wording = f"{wording[: MAX_NAME - len(label) - 3].rstrip()} ({label})"
        return self.spelled(wording)

    def spelled(self, name: str) -> str:
        return self._spellings.setdefault(name_key(name), name)


def _labels(components: Iterable[Component]) -> dict[Component, str]:
    """For each component, as few of its innermost levels as tell it from every other."""
    spelled = {_key(component): component for component in components}
    endings = Counter(key[start:] for key in spelled for start in range(len(key)))
    labels = {}
    for key, component in spelled.items():
        start = max((n for n in range(len(key)) if endings[key[n:]] == 1), default=0)
        labels[key] = " / ".join(component[start:])
    return labels


def _key(component: Component) -> Component:
    return tuple(map(name_key, component))
