"""Who changed the model, and how it differs between two points."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Annotated, Any, Self

from faultbook.views.cells import Action, Chance, Position, SessionLink, Styled, state, who
from faultbook.views.parts import Empty, Heading, Part, Row, Section, Table, Tiles
from faultbook.views.question import Ask, Context, Question
from faultbook_replay.audit.changes import Change, PartChange, Stamp, changes
from faultbook_replay.audit.diff import Diff, Moved, diff

OfCause = Annotated[str | None, Ask("Only this cause's.", "NAME", "Cause")]
OfTest = Annotated[str | None, Ask("Only this test's; with a cause, their link's.", "NAME", "Test")]
SINCE = Ask("A position or a time.", "POINT", "Since", "By default, a week ago", argument=True)
UNTIL = Ask("By default, now.", "[POINT]", argument=True, terminal_only=True)


class ListChanges(Question):
    """Show who changed the model, when and in which session, through renames and merges.

    Example: faultbook replay history press --cause "Worn seal"
    """

    TITLE = "History"
    PURPOSE = "Every change to the model and every repair that it learned from, newest first."

    cause: OfCause = None
    test: OfTest = None

    def query(self, context: Context) -> list[Change]:
        return list(changes(context.history, self.cause, self.test))

    def printed(self, found: list[Change], context: Context) -> object:
        return {"position": context.history.position, "changes": found} | people(found, context)

    def view(self, found: list[Change], context: Context) -> Iterator[Part]:
        yield Table(found[::-1], _change, paged=True, story=True)
        if not found:
            yield Empty("No changes", "Nothing of this kind was recorded up to here.")


class ShowDiff(Question):
    """Show how the model differs between two points: what was changed, and which numbers moved.

    Example: faultbook replay diff press 2026-03-01 2026-04-01
    """

    TITLE = "Compare"
    BUTTON = "Compare"

    since: Annotated[str, SINCE]
    until: Annotated[str | None, UNTIL] = None

    @classmethod
    def from_page(cls, given: dict[str, Any], context: Context) -> Self:
        return cls(since=given.get("since", (context.history.now - timedelta(weeks=1)).isoformat()))

    def query(self, context: Context) -> Diff:
        return diff(context.history, self.since, self.until)

    def view(self, found: Diff, context: Context) -> Iterator[Part]:
        since, until = (point_words(context, point) for point in (found.since, found.until))
        yield Heading(f"How the model at {until} differs from that at {since}.")
        withdrawn = f"and {found.repairs_withdrawn:,} withdrawn"
        yield Tiles(
            ("Changes by people", len(found.changes), "to causes, tests and links"),
            ("Numbers that moved", len(found.moved), "by repairs and by edits"),
            ("Repairs confirmed", found.repairs_confirmed, withdrawn),
        )
        if found.changes:
            table = Table(found.changes, _edit, paged=True)
            yield Section("What people changed", [table], Action("roll_back", found.since))
        if found.moved:
            yield Section("The numbers that moved most", [Table(found.moved, _move, most=100)])
        elif not found.changes:
            yield Empty("No difference", "The model is the same at both points.", "tick")


def point_words(context: Context, position: int) -> str:
    """A position with the time at which it was recorded."""
    if not position:
        return "the very beginning"
    return f"position {position} ({context.text(context.history.event(position).recordedtime)})"


def people(stamps: Iterable[Stamp], context: Context) -> dict[str, object]:
    """The names of those who acted, which the log does not hold."""
    return {"people": {s.actor: context.people.get(s.actor) for s in stamps if s.actor}}


def _change(change: Change) -> Row:
    return {
        "Position": Position(change.position),
        "Recorded": change.recorded,
        "Who": who(change.actor, change.inferred),
        "Change": Styled(change.words, "long"),
        "In": SessionLink(change.session) if change.session else None,
        "Actions": Action("revert", change) if change.revertible else None,
    }


def _edit(change: PartChange) -> Row:
    return {"Action": state(change.action), "Change": Styled(change.words, "long")}


def _move(moved: Moved) -> Row:
    return {
        "Number": Styled(moved.number, "muted"),
        "Cause": moved.cause,
        "Test": moved.test,
        "Before": Chance(moved.before),
        "After": Styled(Chance(moved.after), "strong"),
    }
