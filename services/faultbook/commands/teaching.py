"""Teaching the model what the past cases say now, after an import, an undo or a correction."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from faultbook.commands.command import Command
from faultbook.commands.editor import Editor
from faultbook.commands.guesses import guessed_links
from faultbook_replay.cases.examples import (
    NewNames,
    Taught,
    new_names,
    outages_teach,
    taught,
    teachable,
    to_teach,
)
from faultbook_replay.cases.past import past_cases
from faultbook_replay.cases.wordings import Meanings
from faultbook_replay.history import History
from faultbook_replay.sessions.session import load_session
from faultbook_schemas.events.cases import CasesTaught, Example, GroupSettled
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.imports import ImportFinished, ImportStarted, ImportUndone
from faultbook_schemas.events.model import CauseAdded, ModelRestored, TestAdded
from faultbook_schemas.knowledge import Cause, Test
from faultbook_schemas.model_file import CauseEntry, TestEntry
from faultbook_schemas.refusal import Clash

NUMBERS_AT_ONCE = 20_000
"""About how many positions and results go into one commit."""


class CasesChanged(Clash):
    """The past cases, or what they have taught, changed while the difference was worked out."""


class AddWhatCasesName(Command):
    """Add the causes, symptoms and tests that past cases bring."""

    names: NewNames

    def decide(self, history: History) -> Iterator[Fact]:
        editor, means = Editor(history.model), Meanings(history)
        for cause in list(editor.model.causes):
            editor.edit_cause(cause, past_repairs=0)  # Release 0.1 kept only a count of the cases.
        for name in self.names.causes:
            if not means.cause(name):
                editor.add_cause(CauseEntry(name=name))
        for name in (*self.names.symptoms, *self.names.tests):
            symptom = name in self.names.symptoms
            if not (test := means.test(name)):
                editor.add_test(TestEntry(name=name, symptom=symptom))
            elif symptom:
                editor.edit_test(test, symptom=True)
        return (fact.model_copy(update={"inferred": True}) for fact in editor.facts)


class Teach(Command):
    """Record part of the difference that was worked out at the position `compared`."""

    compared: int
    part: CasesTaught

    def decide(self, history: History) -> Iterator[Fact]:
        if any(history.events(CasesTaught, ImportUndone, GroupSettled, after=self.compared)):
            raise CasesChanged("The past cases changed meanwhile; try again.")
        yield self.part


class RemoveWhatNoCaseNames(Command):
    """Remove the causes and tests that past cases brought, once nothing rests on them."""

    def decide(self, history: History) -> Iterator[Fact]:
        model = history.model
        idle = _brought_by_cases(history)
        for tally in model.tallies.values():
            counts = (*tally.results.items(), *tally.openings.items())
            idle -= {*(tally.causes if tally.sessions else ()), *(t for t, n in counts if any(n))}
        made = set(model.links.values()) - guessed_links(history)
        idle -= {id for link in made for id in (link.cause, link.test)}
        idle -= {e.merged_into for r in (model.causes, model.tests) for e in r.entries.values()}
        sessions = (load_session(history, id) for id in history.equipment.open_sessions)
        idle -= {session.started.symptom.test for session in sessions}
        gone = {"status": "undone"}
        causes = tuple(
            cause.model_copy(update=gone)
            for cause in model.causes
            if cause.id in idle and cause == Cause(id=cause.id, name=cause.name)
        )
        tests = tuple(
            test.model_copy(update=gone)
            for test in model.tests
            if test.id in idle and test == Test(id=test.id, name=test.name, symptom=test.symptom)
        )
        if causes or tests:
            yield ModelRestored(causes=causes, tests=tests, inferred=True)


def teach(latest: Callable[[], History], run: Callable[[Command], int], names: bool) -> None:
    """Bring a model up to date with its past cases. `run` commits, and gives the position.

    It writes only the difference, so it can be repeated, and takes up what was cut short.
    Without `names` it adds and removes no cause or test, and only counts the cases again.
    """
    while True:
        with suppress(CasesChanged):
            return _teach(latest, run, names)


def _teach(latest: Callable[[], History], run: Callable[[Command], int], names: bool) -> None:
    history = latest()
    cases = teachable(history, past_cases(history), outages_teach(history))
    before, compared = taught(history), history.position
    was_seeded = any(cause.past_repairs for cause in history.model.causes)
    if names and (cases or was_seeded):
        run(AddWhatCasesName(names=new_names(history, cases)))
    after = to_teach(latest(), cases)
    withdrawn = {case: was for case, was in before.items() if after.get(case) != was}
    learned = {case: now for case, now in after.items() if before.get(case) != now}
    for part in _parts(withdrawn):
        compared = run(Teach(compared=compared, part=CasesTaught(withdrawn=part)))
    for part in _parts(learned):
        compared = run(Teach(compared=compared, part=CasesTaught(taught=part)))
    if names and (before or was_seeded):
        run(RemoveWhatNoCaseNames())


def _parts(by_case: Mapping[int, Taught]) -> Iterator[tuple[Example, ...]]:
    """These cases as examples, a commit's worth at a time."""
    alike, size = defaultdict[Taught, list[int]](list), 0
    for n, (case, each) in enumerate(by_case.items(), 1):
        size += 1 if each in alike else 10 + len(each.results)
        alike[each].append(case)
        if size >= NUMBERS_AT_ONCE or n == len(by_case):
            yield tuple(each.example(*cases) for each, cases in alike.items())
            alike, size = defaultdict(list), 0


def _brought_by_cases(history: History) -> set[str]:
    """Release 0.1 added such causes in the request that finished an outage table's import."""
    finishes = {event.request for event in history.events(ImportFinished)}
    finishes -= {event.request for event in history.events(ImportStarted)}
    brought = {}
    for event in history.events(CauseAdded, TestAdded):
        fact = event.data
        assert isinstance(fact, CauseAdded | TestAdded)
        id = fact.cause.id if isinstance(fact, CauseAdded) else fact.test.id
        brought[id] = (fact.inferred and not event.session) or event.request in finishes
    return {id for id, by_cases in brought.items() if by_cases}
