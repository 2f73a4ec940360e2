"""The symptoms and causes that the free text of past cases suggests."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from pydantic import Field

from faultbook_engines.text.groups import groups
from faultbook_replay.cases.past import PastCase, past_cases
from faultbook_replay.cases.wordings import Meanings, fix_text, wording
from faultbook_replay.history import History
from faultbook_schemas.events.cases import MOST_WORDINGS
from faultbook_schemas.refusal import NotFound
from faultbook_schemas.values import MAX_NAME, Entry, Frozen

Kind = Literal["symptom", "cause"]

MOST_GROUPS = 500
FEWEST_CASES = 2
EXAMPLES = 5


class SampleCase(Frozen):
    problem: str
    fix: str


class Suggestion(Frozen):
    """A group of similar problems or fixes that stand for nothing in the model yet."""

    kind: Kind
    name: str
    known: bool = Field(description="The model has this name, and the group would join it")
    remedy: str | None
    cases: int
    wordings: tuple[str, ...]
    examples: tuple[SampleCase, ...]


class Suggestions(Frozen):
    position: int
    cases: int
    with_symptom: int = Field(description="The cases whose problem is a symptom of the model")
    with_cause: int
    symptoms: tuple[Suggestion, ...]
    causes: tuple[Suggestion, ...]

    def holding(self, kind: Kind, text: str) -> Suggestion:
        for each in self.symptoms if kind == "symptom" else self.causes:
            if wording(text) in (wording(each.name), *each.wordings):
                return each
        raise NotFound(f"No suggested {kind} has the wording {text!r}; look at the suggestions.")


def suggestions(history: History) -> Suggestions:
    """The groups, commonest first. They stay the same while an expert works through them."""
    cases, means = past_cases(history), Meanings(history)

    def open_problem(case: PastCase) -> bool:
        return not (means.test(case.problem) or means.is_passed_over("symptom", case.problem))

    def open_fix(case: PastCase) -> bool:
        return not (means.causes(case) or means.is_passed_over("cause", fix_text(case)))

    symptoms = _suggested("symptom", cases, lambda case: case.problem, open_problem, means.test)
    causes = _suggested("cause", cases, fix_text, open_fix, means.cause)
    return Suggestions(
        position=history.position,
        cases=len(cases),
        with_symptom=sum(bool(means.test(case.problem)) for case in cases),
        with_cause=sum(bool(means.causes(case)) for case in cases),
        symptoms=tuple(sorted(symptoms, key=lambda each: -each.cases)),
        causes=tuple(sorted(causes, key=lambda each: -each.cases)),
    )


def _suggested(
    kind: Kind,
    cases: Sequence[PastCase],
    text_of: Callable[[PastCase], str],
    is_open: Callable[[PastCase], bool],
    entry_of: Callable[[str], Entry | None],
) -> Iterator[Suggestion]:
    worded = defaultdict[str, list[PastCase]](list)
    for case in reversed(cases):
        worded[wording(text_of(case))].append(case)
    worded.pop("", None)
    for group in groups({text: len(own) for text, own in worded.items()}, MOST_GROUPS):
        texts = [text for text in group if is_open(worded[text][0])][:MOST_WORDINGS]
        if (count := sum(len(worded[text]) for text in texts)) < FEWEST_CASES:
            continue
        known = next((e for e in map(entry_of, group) if e and e.status == "active"), None)
        spellings = Counter(text_of(case) for case in worded[texts[0]])
        leader = spellings.most_common(1)[0][0][:MAX_NAME].rstrip(" .!")
        is_action = kind == "cause" and not worded[texts[0]][0].causes
        yield Suggestion(
            kind=kind,
            name=known.name if known else leader,
            known=bool(known),
            remedy=leader if is_action and not known else None,
            cases=count,
            wordings=tuple(texts),
            examples=tuple(
                SampleCase(problem=case.problem, fix=fix_text(case))
                for case in _spread([case for text in texts for case in worded[text]])
            ),
        )


def _spread(cases: list[PastCase]) -> list[PastCase]:
    """A few from the commonest wording to the rarest, so that an expert sees the group's edge."""
    return [
        cases[n] for n in sorted({n * (len(cases) - 1) // (EXAMPLES - 1) for n in range(EXAMPLES)})
    ]
