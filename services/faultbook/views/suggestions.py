"""The symptoms and causes that past cases suggest, for an expert to accept or pass over."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from faultbook.views.cells import Action, Share, Styled, Tag
from faultbook.views.parts import CommandHint, Empty, Part, Row, Section, Table, Tiles
from faultbook.views.question import Ask, Context, Question
from faultbook_replay.audit.wording import counted
from faultbook_replay.cases.suggestions import SampleCase, Suggestion, Suggestions, suggestions


class Suggest(Question):
    """List the commonest problems and fixes in past cases that the model does not know yet.

    Example: faultbook cases suggest press
    """

    TITLE = "Suggestions"
    PURPOSE = (
        "Similar wordings in the past cases, commonest first. A case teaches the model once its "
        "fix is a cause, and teaches more once its problem is a symptom."
    )

    most: Annotated[int, Field(ge=1), Ask("How many groups to list.", "N")] = 12

    def query(self, context: Context) -> Suggestions:
        found = suggestions(context.history)
        listed = sorted((*found.symptoms, *found.causes), key=lambda each: -each.cases)[: self.most]
        kinds = {f"{k}s": tuple(s for s in listed if s.kind == k) for k in ("symptom", "cause")}
        return found.model_copy(update=kinds)

    def view(self, found: Suggestions, context: Context) -> Iterator[Part]:
        if not found.cases:
            yield Empty("No past cases", "Import work orders first.")
            yield Action("import_a_file")
            return
        yield Tiles(
            ("Past cases", found.cases, ""),
            ("With a symptom", Share(found.with_symptom / found.cases), "known to the model"),
            ("With a cause", Share(found.with_cause / found.cases), "known to the model"),
        )
        listed = sorted((*found.symptoms, *found.causes), key=lambda each: -each.cases)
        yield from map(_section, listed)
        if listed:
            yield Action("known_names")
            yield CommandHint("`faultbook cases accept` or `cases pass-over` settles a group.")
        else:
            yield Empty("Nothing to suggest", "No wording that is left comes twice.", "tick")


def _section(group: Suggestion) -> Section:
    size = f"{counted(group.cases, 'case')} in {counted(len(group.wordings), 'wording')}"
    what = f"More of the {group.kind}" if group.known else group.kind.capitalize()
    parts: list[Part] = [Table(group.examples, _example, story=True), Action("settle", group)]
    return Section(f"{what}: {group.name}", parts, Tag(size, "info"))


def _example(case: SampleCase) -> Row:
    return {
        "Problem": Styled(case.problem, "long"),
        "Fix": case.fix and Styled(Styled(case.fix, "muted"), "long"),
    }
