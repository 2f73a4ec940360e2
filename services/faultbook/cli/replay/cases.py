"""`faultbook replay cases`"""

from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.invocation import history
from faultbook.cli.output import clock, say, say_json, say_table
from faultbook_replay.audit.cases import number_with_cases


def cases(
    ctx: typer.Context,
    equipment_type: Type,
    cause: Annotated[str | None, typer.Option(help="Its prior; with --test, their link.")] = None,
    test: Annotated[str | None, typer.Option(help="Its leak; with --cause, their link.")] = None,
    at: At = None,
    as_json: Json = False,
) -> None:
    """List the confirmed sessions behind a prior, a strength or a leak.

    Example: faultbook replay cases press --cause "Worn seal" --test "Oil pressure"
    """
    past = history(ctx, equipment_type, at)
    found = number_with_cases(past, cause, test)
    if as_json:
        say_json(found)
        return
    subject = " → ".join(repr(name) for name in (found.cause, found.test) if name)
    start = found.stated if found.start is None else found.start
    since = "the learning policy's value" if start is None else f"{start:.4g}"
    say(f"The {found.kind} of {subject} is {found.in_use:.4g}, starting from {since}.")
    if found.learned:
        say("This link was learned from repairs, and starts from the test's usual rate.")
    if found.worth is not None:
        say(f"The start counts as {found.worth:g} cases. Confirmed sessions: {len(found.cases)}.")
    if found.silent:
        say(
            f"Sessions of this cause without a result: {len(found.silent)}, which "
            f"`--cause` alone lists. Each counts as {found.silence:g} of a normal result."
        )
    if found.past_repairs:
        say(f"Repairs imported from before the log: {found.past_repairs}.")
    if found.absorbed:
        say(f"The start is a refinement, which already reflects {found.absorbed} of those.")
    if found.cases:
        zone = past.equipment.zone
        say_table(
            ["Session", "Confirmed", "Outcome"],
            ((c.session, clock(c.time, zone), c.outcome) for c in found.cases),
        )
