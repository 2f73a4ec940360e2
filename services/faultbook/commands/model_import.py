"""Merging a model file into a model. Nothing is removed, and a second run adds nothing."""

from collections import Counter
from collections.abc import Iterable
from math import isclose
from typing import TypeVar

from pydantic import JsonValue

from faultbook.commands.command import Command
from faultbook.commands.editor import Editor
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_replay.register import Register
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.imports import ImportFinished, ImportStarted
from faultbook_schemas.events.model import CauseAdded, Linked, TestAdded
from faultbook_schemas.model_file import CauseEntry, LinkEntry, ModelFile, TestEntry
from faultbook_schemas.values import Entry, Name, name_key

E = TypeVar("E", bound=Entry)


class ImportModel(Command):
    """Add a file's causes, tests and links, and take over the numbers that it states."""

    model: ModelFile
    file: Name = "(no file)"
    sha256: str = ""
    mapping: dict[str, JsonValue] = {}  # noqa: RUF012 (pydantic copies it)

    def decide(self, history: History) -> list[Fact]:
        editor = Editor(history.model)
        merge_file(editor, self.model)
        if not editor.facts:
            return []
        return [
            ImportStarted(kind="model", file=self.file, sha256=self.sha256, mapping=self.mapping),
            *editor.facts,
            ImportFinished(batch=history.position + 1, counts=changes_in(editor.facts)),
        ]


def changes_in(facts: list[Fact]) -> dict[str, int]:
    kinds = {"causes": CauseAdded, "tests": TestAdded, "links": Linked}
    counts = {key: sum(isinstance(fact, kind) for fact in facts) for key, kind in kinds.items()}
    return counts | {"edits": len(facts) - sum(counts.values())}


def merge_file(editor: Editor, file: ModelFile) -> None:
    """Merge a file into a model. What people have renamed, merged or retired stays so."""
    file = _without_echoes(editor.model, file)
    for cause_entry, cause, owns in _matched(editor.model.causes, file.causes):
        if cause is None:
            editor.add_cause(cause_entry)
        elif owns:
            details = cause_entry.model_dump(exclude_defaults=True, exclude={"name"})
            remedies = {name_key(remedy.name): remedy for remedy in cause.remedies}
            for remedy in cause_entry.remedies:
                if remedy.minutes or remedy.cost or name_key(remedy.name) not in remedies:
                    remedies[name_key(remedy.name)] = remedy
            editor.edit_cause(cause, **details | {"remedies": tuple(remedies.values())})
    editor.keep_scale()
    for test_entry, test, owns in _matched(editor.model.tests, file.tests):
        if test is None:
            editor.add_test(test_entry)
        elif owns:
            editor.update_test(test, test_entry)
    done = set()
    for link in file.links:
        cause, test = editor.model.causes.find(link.cause), editor.model.tests.find(link.test)
        if cause and test and (cause.id, test.id) not in done:
            done.add((cause.id, test.id))
            editor.link(cause, test, link.strength)


def _without_echoes(model: Model, file: ModelFile) -> ModelFile:
    """A file without the learned numbers of an export, which would count their repairs twice."""
    network = model.network
    has_learned = model.repairs or any(cause.past_repairs for cause in model.causes)

    def cause(entry: CauseEntry) -> CauseEntry:
        known = model.causes.find(entry.name)
        echo = has_learned and known and _echoes(entry.prior, (network.priors[known.id],))
        return entry.model_copy(update={"prior": None}) if echo else entry

    def test(entry: TestEntry) -> TestEntry:
        known = model.tests.find(entry.name)
        echo = known and _echoes(entry.leak, network.leaks[known.id])
        return entry.model_copy(update={"leak": None}) if echo else entry

    def link(entry: LinkEntry) -> LinkEntry | None:
        """A link without an echoed number. None for one to be learned, or to stay removed."""
        one, other = model.causes.find(entry.cause), model.tests.find(entry.test)
        pair = (one.id, other.id) if one and other else ("", "")
        if _echoes(entry.strength, network.strengths.get(pair, ())):
            return None if model.is_learned(*pair) else entry.model_copy(update={"strength": None})
        return None if entry.learned and model.is_removed(*pair) else entry

    return ModelFile(
        causes=tuple(map(cause, file.causes)),
        tests=tuple(map(test, file.tests)),
        links=tuple(filter(None, map(link, file.links))),
    )


def _echoes(stated: object, in_use: tuple[float, ...]) -> bool:
    numbers = (stated,) if isinstance(stated, float) else stated
    if not isinstance(numbers, tuple) or len(numbers) != len(in_use):
        return False
    return all(map(isclose, numbers, in_use))


FileEntry = TypeVar("FileEntry", CauseEntry, TestEntry)


def _matched(
    register: Register[E], entries: Iterable[FileEntry]
) -> list[tuple[FileEntry, E | None, bool]]:
    """Each entry, what it names in the model, and whether its details are to be taken over."""
    found = [(entry, register.known_as(entry.name)) for entry in entries]
    found = [
        (entry, known if known and known.status != "undone" else None) for entry, known in found
    ]
    # Where several entries have since become one, none of them describes it.
    named = Counter(known.id for _, known in found if known)
    return [
        (entry, known, known is not None and known.status == "active" and named[known.id] == 1)
        for entry, known in found
    ]
