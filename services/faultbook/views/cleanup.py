"""One list of what somebody should look at, from the log and from the events that it refused."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from faultbook.book import Faultbook
from faultbook.ingest.dead_letters import DeadLetter, dead_letters
from faultbook.ingest.inbox import Inbox, has_inbox
from faultbook.store.rejected import RejectedEvent, rejected_events
from faultbook.views.cells import Action, Cell, SessionLink, Styled, Tag, entry
from faultbook.views.formats import number
from faultbook.views.outages import outage_row, stray_row
from faultbook.views.parts import CommandHint, Empty, Notice, Part, Row, Section, Table
from faultbook.views.question import Context, Question
from faultbook_replay.audit.cleanup import Cleanup, Duplicate, IdleSession, LookAlikes, cleanup
from faultbook_schemas.refusal import NotFound, Unavailable


class ReportCleanup(Question):
    """List likely duplicates, causes that no test tells apart, and what was left open.

    Example: faultbook replay cleanup press
    """

    TITLE = "Clean-up"
    PURPOSE = "What somebody should look at, so that the advice and the figures stay right."

    def query(self, context: Context) -> Cleanup:
        return cleanup(context.history)

    def view(self, found: Cleanup, context: Context) -> list[Part]:
        nothing = "No likely duplicates or look-alikes, nothing left open and no rejected events."
        return [*_in_the_log(found), *_refused(context.book)] or [
            Empty("Nothing to clean up", nothing, "tick")
        ]


def _in_the_log(found: Cleanup) -> Iterator[Section]:
    give_the_up = CommandHint("`faultbook outage correct --up` gives an outage its end.")
    yield from _matter(
        "Likely duplicates",
        "Two names for one thing split its history. A merge keeps the history of both.",
        Table(found.duplicates, _duplicate),
        CommandHint("`faultbook model merge` or `machine merge` makes them one."),
    )
    yield from _matter(
        "Causes that no test tells apart",
        "A technician can only try their repairs in turn. Add a test for one, or merge them.",
        Table(found.look_alikes, _look_alikes),
    )
    yield from _matter(
        "Causes that are linked to no symptom",
        "A session starts from a symptom, so it will hardly suspect these. Link each to one.",
        Table(found.without_symptom, lambda name: {"Cause": entry("cause", name)}),
        CommandHint("`faultbook model link` does that."),
    )
    yield from _matter(
        "Outages that were never closed",
        "They have no hours in the figures until somebody gives their end.",
        Table(found.never_closed, outage_row, story=True),
        give_the_up,
    )
    yield from _matter(
        "Outages that may be missing an up",
        "They count in full. If the machine ran again sooner, give that time.",
        Table(found.overdue, outage_row, story=True),
        give_the_up,
    )
    yield from _matter(
        "Outages dated far before everything else",
        "They are left out of the figures until somebody corrects the time of their down.",
        Table(found.misdated, outage_row, story=True),
        CommandHint("`faultbook outage correct --down` corrects it."),
    )
    yield from _matter(
        "Ups that closed nothing",
        "Nobody observed their time, so the sender's clock may be wrong. They add to no figure.",
        Table(found.stray_ups, stray_row),
        CommandHint("`faultbook outage void` takes them back."),
    )
    yield from _matter(
        "Sessions that were left open",
        "The model learns nothing from them until their repair is confirmed.",
        Table(found.idle_sessions, _idle),
        CommandHint("`faultbook session repair` or `session close` ends them."),
    )


def _refused(book: Faultbook) -> Iterator[Part]:
    rejected, letters = rejected_events(book.folder), list[DeadLetter]()
    try:
        if has_inbox(book):
            with Inbox(book) as inbox:
                letters = dead_letters(inbox)
    except (NotFound, Unavailable) as error:
        yield Notice(f"The dead letters could not be read. {error.told('page')}", "bad")
    refused: list[RejectedEvent | DeadLetter] = [*rejected, *letters]
    yield from _matter(
        "Rejected events",
        "Factory systems sent these, for any equipment type, and they are not in the log.",
        Table(sorted(refused, key=lambda event: event.time, reverse=True), _event, story=True),
        CommandHint("`faultbook dead-letters` sends those from Kafka again.") if letters else None,
        Action("settle_letters", letters) if letters[1:] else None,
        Action("clear_rejected") if rejected else None,
    )


def _matter(title: str, advice: str, table: Table[Any], *more: Part) -> Iterator[Section]:
    if table.items:
        parts = [Styled(advice, "muted"), replace(table, paged=True), *more]
        yield Section(title, parts, (Tag(number(len(table.items)), "care"),))


def _duplicate(pair: Duplicate) -> Row:
    newer, older = (
        n if pair.kind == "machine" else entry(pair.kind, n) for n in (pair.name, pair.into)
    )
    kind = Styled(pair.kind, "muted")
    return {"Kind": kind, "Newer": newer, "Older": older, "Actions": Action("merge", pair)}


def _look_alikes(group: LookAlikes) -> Row:
    causes: list[Cell] = [cell for name in group.causes for cell in ("·", entry("cause", name))]
    tests = ", ".join(group.tests) or "no test"
    return {"Causes": Styled(tuple(causes[1:]), "long"), "All show in": Styled(tests, "muted")}


def _idle(session: IdleSession) -> Row:
    return {
        "Session": SessionLink(session.session),
        "Machine": session.machine,
        "Symptom": session.symptom,
        "Last step": session.last_step,
    }


def _event(event: RejectedEvent | DeadLetter) -> Row:
    sent = event.reason, Styled(event.excerpt, "excerpt")
    return {
        "When": event.time,
        "Reason, and what was sent": Styled(sent, "long"),
        "Actions": Action("settle_letters", [event]) if isinstance(event, DeadLetter) else None,
    }
