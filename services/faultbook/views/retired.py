"""What was retired, put away or merged, each with its way back."""

from collections.abc import Iterator

from faultbook.views.cells import Action, Styled, Tag
from faultbook.views.parts import Empty, Part, Row, Table
from faultbook.views.question import Context, Question
from faultbook_replay.audit.retired import Retired, retired


class ListRetired(Question):
    """List the causes, tests and machines that are retired, put away or merged.

    Example: faultbook replay retired press
    """

    TITLE = "Out of use"
    PURPOSE = "Causes, tests and machines that are retired, put away or merged. Nothing is deleted."
    UNDER = "model"
    SLOW = False

    def query(self, context: Context) -> list[Retired]:
        return retired(context.history)

    def view(self, found: list[Retired], context: Context) -> Iterator[Part]:
        yield Table(found, retired_row, paged=True, story=True)
        if not found:
            yield Empty("Everything is in use", "Nothing is retired, put away or merged.", "tick")


def retired_row(entry: Retired) -> Row:
    away = Tag("put away" if entry.kind == "machine" else "retired", "care")
    return {
        "Kind": Styled(entry.kind, "muted"),
        "Name": entry.name,
        "State": f"merged into {entry.merged_into}" if entry.merged_into else away,
        "Repairs": entry.repairs,
        "Actions": Action("bring_back", entry),
    }
