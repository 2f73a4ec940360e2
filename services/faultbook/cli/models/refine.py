"""`faultbook refine`: proposals to adapt a model to its cases, and an expert's decision."""

from typing import Annotated

import typer

from faultbook.cli.answers import context_of, say_answer
from faultbook.cli.arguments import Json, Type
from faultbook.cli.from_fields import from_fields, with_fields
from faultbook.cli.invocation import history, invocation, run
from faultbook.cli.output import progress, say_done
from faultbook.commands.refinement import AcceptProposal, RecordProposal, RejectProposal
from faultbook.views.refinement import ShowProposal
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
    proposal = ShowProposal(number=run(ctx, equipment_type, command).position)
    say_answer(proposal, context_of(ctx, equipment_type), as_json)


@with_fields(AcceptProposal, "refine accept press 412", proposal=Number)
def accept(
    ctx: typer.Context, equipment_type: Type, command: AcceptProposal, as_json: Json = False
) -> None:
    """Apply a proposal. It is refused if the model's numbers have moved since it was made."""
    receipt = run(ctx, equipment_type, command)
    way_back = f"`faultbook model revert` with position {receipt.position} takes it back"
    say_done(receipt, f"Accepted; {way_back}.", as_json)


reject = from_fields(RejectProposal, "Rejected.", "refine reject press 412", proposal=Number)


def _actors(ctx: typer.Context, names: list[str]) -> set[str]:
    people = invocation(ctx).book.people.names() if names else {}
    actors = {name_key(name): actor for actor, name in people.items()}
    for name in names:
        if name_key(name) not in actors:
            raise NotFound(f"Nobody called {name!r} has used this store; check the name.")
    return {actors[name_key(name)] for name in names}
