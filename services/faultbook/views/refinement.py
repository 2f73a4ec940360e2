"""Proposals to adapt a model to its cases, as an expert reviews them."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

from faultbook.views import parts
from faultbook.views.cells import Action, Chance, Link, Styled, Tag, state
from faultbook.views.consistency import cases
from faultbook.views.parts import Empty, Folded, Notice, Part, Row, Section, Table, Tiles
from faultbook.views.question import Ask, Context, Question
from faultbook_replay.audit.wording import counted
from faultbook_replay.refinement.review import Change, Heading, Review, State, proposals, review
from faultbook_schemas.events.refinement import HeldOut, RefinementProposed

MEANINGS: dict[State, str] = {
    "open": "It waits for an expert's decision.",
    "empty": "It found nothing to change. Refinement moves only the numbers of tests, "
    "so it needs sessions in which tests were run.",
    "stale": "The model's numbers have moved since it was made, so it can no longer be accepted. "
    "Propose again.",
    "accepted": "It was accepted. The history can revert that.",
    "reverted": "It was accepted, and then taken back by a revert or a rollback.",
    "rejected": "It was rejected, and changed nothing.",
}
HELPED = {True: Tag("helped", "good"), False: Tag("did not help", "care")}


class ShowProposal(Question):
    """Show a proposal: its numbers and links, the cases fixed and given up, and its effect.

    Example: faultbook refine show press
    """

    TITLE = "Refinement"
    PURPOSE = (
        "The least change of the model that agrees with confirmed causes and experts' choices of "
        "test. Nothing changes until an expert accepts it."
    )

    number: Annotated[int | None, Ask("By default the latest.", "[PROPOSAL]", argument=True)] = None

    @classmethod
    def from_page(cls, given: dict[str, Any], context: Context) -> Self | None:
        return cls(**given) if next(context.history.events(RefinementProposed), None) else None

    def query(self, context: Context) -> Review:
        return review(context.history, self.number)

    def view(self, found: Review, context: Context) -> Iterator[Part]:
        tag, decision = state(found.state), list(_decision(found, context.history.stream))
        made = Styled(found.time, "muted")
        yield Section(f"Proposal {found.number}", decision, (tag, made), tag.tone)
        links = counted(sum(change.before is None for change in found.changes), "new link")
        yield Tiles(
            ("Cases fixed", len(found.fixed), f"and {found.kept:,} kept"),
            ("Cases given up", len(found.given_up), "they stay violations"),
            ("Numbers changed", len(found.changes), f"with {links}"),
            ("Violations elsewhere", *_elsewhere(found.held_out)),
        )
        if found.changes:
            yield Section("What it changes", [Table(found.changes, _change)])
        if groups := [
            Folded(f"{title} ({len(group):,})", [Styled(meaning, "muted"), cases(group)])
            for title, group, meaning in (
                ("Fixed", found.fixed, "The model would now lead with what was chosen."),
                ("Given up", found.given_up, "Other cases contradict them, or they ask too much."),
                ("Lost", found.lost, "Ties that would become violations."),
            )
            if group
        ]:
            yield Section("The cases", groups)


class ListProposals(Question):
    """List the proposals, newest first.

    Example: faultbook refine list press
    """

    def query(self, context: Context) -> list[Heading]:
        return proposals(context.history)

    def view(self, found: list[Heading], context: Context) -> Iterator[Part]:
        if not found:
            disagree = Link("the model and the technicians disagree", "consistency", {})
            yield Empty("No proposal yet", ("Make one when", disagree, "in many sessions."))
            yield parts.CommandHint("`faultbook refine propose` makes one.")
        yield Action("propose", any(proposal.state == "open" for proposal in found))
        if found:
            yield Section("All proposals", [Table(found, _proposal)])


def _decision(found: Review, stream: str) -> Iterator[Part]:
    yield MEANINGS[found.state]
    if found.changes:
        yield _trial(found.held_out)
    if found.state == "open":
        yield Action("decide", found)
        yield parts.CommandHint(f"To apply it: faultbook refine accept {stream} {found.number}")


def _trial(held: HeldOut | None) -> Part:
    """Whether it helped where that cannot be taken for granted."""
    if held is None:
        return Notice("Nothing shows that it helps: there were too few sessions to hold any out.")
    before, after = held.violations_before, held.violations_after
    result = (
        f"In the latest {counted(held.sessions, 'session')}, which it was not fitted to, the "
        f"advice disagreed with {counted(before, 'choice')} before, and with {after:,} after."
    )
    if held.helped:
        return f"It helped. {result}"
    verdict = "It made the advice worse." if after > before else "It did not help."
    return Notice(f"{verdict} {result} Do not expect better advice from it.")


def _elsewhere(held: HeldOut | None) -> tuple[str, str]:
    if held is None:
        return "Untested", "too few sessions to hold any out"
    note = f"in {counted(held.sessions, 'session')} that it was not fitted to"
    return f"{held.violations_before} → {held.violations_after}", note


def _change(change: Change) -> Row:
    return {
        "With the cause": change.cause or Styled("No known cause", "muted"),
        "This test is abnormal": change.test,
        "Before": Tag("new link", "info") if change.before is None else Chance(change.before),
        "Proposed": Styled(Chance(change.after), "strong"),
    }


def _proposal(proposal: Heading) -> Row:
    held = proposal.held_out
    return {
        "Proposal": Link(f"Proposal {proposal.number}", "refinement", {"number": proposal.number}),
        "Made": proposal.time,
        "State": state(proposal.state),
        "Numbers": proposal.numbers_changed,
        "Cases fixed": proposal.cases_fixed,
        "Given up": proposal.cases_given_up,
        "On held-out sessions": HELPED[held.helped] if held else None,
    }
