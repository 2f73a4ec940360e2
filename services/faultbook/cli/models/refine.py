"""`faultbook refine`: proposals to adapt a model to its cases, and an expert's decision."""

from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.from_fields import from_fields
from faultbook.cli.invocation import history, invocation, run
from faultbook.cli.output import progress, say, say_done, say_json, say_table
from faultbook.cli.replay.consistency import SHOWN, how_many
from faultbook.commands.refinement import AcceptProposal, RecordProposal, RejectProposal
from faultbook_replay.consistency.judging import Judgement
from faultbook_replay.refinement import review
from faultbook_schemas.events.refinement import HeldOut
from faultbook_schemas.refusal import NotFound
from faultbook_schemas.values import name_key

Number = Annotated[int, typer.Argument(metavar="PROPOSAL", help="The proposal's number.")]


def propose(
    ctx: typer.Context,
    equipment_type: Type,
    expert: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Count this person's choices of test; may be repeated."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find the least change that agrees with confirmed causes and experts' choices of test.

    The model stays as it is until the proposal is accepted.

    Example: faultbook refine propose press
    """
    past, experts = history(ctx, equipment_type), _actors(ctx, expert or [])
    command = RecordProposal.optimised(past, experts, lambda steps: progress(steps, "Refining"))
    show(ctx, equipment_type, run(ctx, equipment_type, command).position, as_json=as_json)


def list_proposals(
    ctx: typer.Context, equipment_type: Type, at: At = None, as_json: Json = False
) -> None:
    """List the proposals, newest first.

    Example: faultbook refine list press
    """
    found = review.proposals(history(ctx, equipment_type, at))
    if as_json:
        say_json(found)
    elif found:
        say_table(
            [">Proposal", "State", ">Numbers", ">Cases fixed", ">Given up"],
            (
                (p.number, p.state, p.numbers_changed, p.cases_fixed, p.cases_given_up)
                for p in found
            ),
        )
    else:
        say("There is no proposal yet; make one with `faultbook refine propose`.")


def show(
    ctx: typer.Context,
    equipment_type: Type,
    number: Annotated[
        int | None, typer.Argument(metavar="[PROPOSAL]", help="By default the latest.")
    ] = None,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Show a proposal: its numbers and links, the cases fixed and given up, and its effect.

    Example: faultbook refine show press
    """
    past = history(ctx, equipment_type, at)
    found = review.review(past, number)
    if as_json:
        say_json(found)
        return
    say(f"Proposal {found.number} ({found.state})")
    say(f"Cases: {len(found.fixed)} fixed, {len(found.given_up)} given up, {found.kept} kept.")
    say(_held_out(found.held_out))
    if found.changes:
        say(f"\nChanges ({len(found.changes)})")
        say_table(["Cause", "Test", ">Now", ">Proposed"], map(_change_row, found.changes))
    _say_cases("Fixed", found.fixed)
    _say_cases("Given up: other cases contradict them, or they ask too much", found.given_up)
    _say_cases("Ties that would become violations", found.lost)
    if found.state == "open":
        say(f"\nTo apply it: faultbook refine accept {past.stream} {found.number}")


def accept(ctx: typer.Context, equipment_type: Type, number: Number, as_json: Json = False) -> None:
    """Apply a proposal. It is refused if the model's numbers have moved since it was made.

    Example: faultbook refine accept press 412
    """
    receipt = run(ctx, equipment_type, AcceptProposal(proposal=number))
    way_back = f"`faultbook model revert` with position {receipt.position} takes it back"
    say_done(receipt, f"Accepted; {way_back}.", as_json)


reject = from_fields(
    RejectProposal,
    "Rejected.",
    "refine reject press 412",
    proposal=Number,
)


def _actors(ctx: typer.Context, names: list[str]) -> set[str]:
    people = invocation(ctx).book.people.names() if names else {}
    actors = {name_key(name): actor for actor, name in people.items()}
    for name in names:
        if name_key(name) not in actors:
            raise NotFound(f"Nobody called {name!r} has used this store; check the name.")
    return {actors[name_key(name)] for name in names}


def _held_out(effect: HeldOut | None) -> str:
    if effect is None:
        return "There are too few sessions to hold any out, so it is untested on others."
    return (
        f"In the {effect.sessions} latest sessions, which it was not fitted to, violations go from "
        f"{effect.violations_before} to {effect.violations_after} in {effect.cases} cases."
    )


def _change_row(change: review.Change) -> tuple[str, ...]:
    before = "no link" if change.before is None else f"{change.before:.3f}"
    return change.cause or "(leak)", change.test, before, f"{change.after:.3f}"


def _say_cases(title: str, cases: tuple[Judgement, ...]) -> None:
    if cases:
        say(f"\n{title} {how_many(cases)}")
        say_table(
            ["Session", "Kind", "Chosen", ">Rank now"],
            ((c.session, c.kind, ", ".join(c.chosen), c.rank) for c in cases[-SHOWN:]),
        )
