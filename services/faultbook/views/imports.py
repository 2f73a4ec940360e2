"""Past imports: their list, and each with how it was read and what undoing it would do."""

from collections.abc import Iterator
from typing import Annotated

from faultbook.importers.undoing import effects_of_undo
from faultbook.views.cells import Action, Link, Person, Styled, Tag, Tone
from faultbook.views.import_plans import in_words, listed
from faultbook.views.parts import Bullets, Empty, Heading, Notice, Part, Row, Section, Table
from faultbook.views.question import Ask, Context, Question
from faultbook_replay.imports import Import, imports_of, require_import
from faultbook_schemas.refusal import Clash

KINDS = {"downtime": "outages", "cases": "work orders"}
TONES: dict[str, Tone] = {"finished": "good", "unfinished": "care", "undone": ""}


class ShownImport(Import):
    undo: list[str]
    """What undoing it would do."""
    obstacle: str | None
    """Why it cannot be undone."""


class ListImports(Question):
    """List a type's imports, oldest first.

    Example: faultbook imports list press
    """

    TITLE = "Imports"
    PURPOSE = "The files that were brought in. Open one to see how it was read, or to undo it."

    def query(self, context: Context) -> list[Import]:
        return imports_of(context.history)

    def printed(self, found: list[Import], context: Context) -> object:
        return {"imports": found}

    def view(self, found: list[Import], context: Context) -> Iterator[Part]:
        def row(each: Import) -> Row:
            return {
                "Id": Styled(str(each.id), "figure"),
                "File": Link(each.file, "import", {"id": each.id}),
                "Kind": KINDS.get(each.kind, each.kind.replace("-", " ")),
                "When": each.time,
                "Who": Person(each.actor),
                "Status": Tag(each.status, TONES[each.status]),
                "Result": Styled(in_words(each.counts), "long"),
            }

        yield Action("import_a_file")
        if not found:
            yield Empty("Nothing has been imported", "A plant's own files give a head start.")
        yield Table(found, row, paged=True, story=True)


class ShowImport(Question):
    """Show how an import's file was read, and what undoing it would do.

    Example: faultbook imports show press 3
    """

    UNDER = "imports"
    id: Annotated[int, Ask("The import, as the list of imports shows it.", "ID", argument=True)]

    def query(self, context: Context) -> ShownImport:
        shown, undo, obstacle = require_import(context.history, self.id), [], None
        try:
            undo = effects_of_undo(context.history, self.id)
        except Clash as clash:
            obstacle = clash.told("page")
        return ShownImport(**dict(shown), undo=undo, obstacle=obstacle)

    def view(self, found: ShownImport, context: Context) -> Iterator[Part]:
        result = f": {in_words(found.counts)}" if any(found.counts.values()) else ""
        yield Heading(f"Import {found.id} is {found.status}{result}.", found.file)
        if found.status == "unfinished":
            yield Notice("It is still running, or was cut short. The same file again finishes it.")
        options = [
            {"Option": field.replace("_", " ").capitalize(), "Value": value}
            for field, value in listed(found.mapping)
        ]
        digest = Styled(f"The file's SHA-256 is {found.sha256}.", "hint")
        yield Section("How it was read", [Table(options, dict), digest])
        if found.obstacle:
            yield Section("It cannot be undone", [found.obstacle])
        elif found.status != "undone":
            kept = Styled("Nothing is erased, and the file can be imported again.", "muted")
            yield Section(
                "If it is undone", [Bullets(found.undo), kept, Action("undo_import", found)]
            )
