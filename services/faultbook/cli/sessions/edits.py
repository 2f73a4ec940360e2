"""`faultbook session`: building the model on the way."""

from typing import Annotated

import typer

from faultbook.cli import arguments as arg
from faultbook.cli.arguments import Json, SessionId
from faultbook.cli.invocation import history
from faultbook.cli.sessions import screen
from faultbook.cli.sessions.steps import mention_if_new
from faultbook.commands.session_edits import AddCause, AddLink, AddTest, Unlink
from faultbook_replay.sessions.session import stream_of_session


def add_cause(
    ctx: typer.Context,
    session: SessionId,
    name: str,
    remedies: arg.Remedies = None,
    as_json: Json = False,
) -> None:
    """Add a cause, link it to the session's symptom and select it.

    Example: faultbook session add-cause press-17 "Worn seal" --remedy "Fit a seal kit=90"
    """
    before = history(ctx, stream_of_session(session)).model
    step = AddCause(session=session, name=name, remedies=arg.remedies_of(remedies))
    screen.take(ctx, step, as_json)
    mention_if_new(before.causes, name)


def add_test(
    ctx: typer.Context,
    session: SessionId,
    name: str,
    cause: Annotated[
        str | None, typer.Option(help="Link it to this, not the selected one.")
    ] = None,
    strength: arg.Strength = None,
    outcomes: arg.Outcomes = None,
    low: arg.Low = None,
    high: arg.High = None,
    unit: arg.Unit = None,
    instructions: arg.Instructions = None,
    warning: arg.SafetyWarning = None,
    minutes: arg.TestMinutes = None,
    cost: arg.TestCost = None,
    as_json: Json = False,
) -> None:
    """Add a test, and link it to the selected cause.

    Example: faultbook session add-test press-17 "Oil pressure" --low 120 --unit bar --minutes 3
    """
    before = history(ctx, stream_of_session(session)).model
    step = AddTest(
        session=session,
        name=name,
        cause=cause,
        strength=arg.strength_of(strength),
        outcomes=tuple(outcomes) if outcomes else None,
        limits=arg.limits_of(low, high, unit),
        instructions=instructions,
        warning=warning,
        minutes=minutes,
        cost=cost,
    )
    screen.take(ctx, step, as_json)
    mention_if_new(before.tests, name)


def link(
    ctx: typer.Context,
    session: SessionId,
    cause: str,
    test: str,
    strength: arg.Strength = None,
    as_json: Json = False,
) -> None:
    """Link a cause to a test.

    Example: faultbook session link press-17 "Worn seal" "Oil pressure" --strength usually
    """
    step = AddLink(session=session, cause=cause, test=test, strength=arg.strength_of(strength))
    screen.take(ctx, step, as_json)


def unlink(
    ctx: typer.Context, session: SessionId, cause: str, test: str, as_json: Json = False
) -> None:
    """Remove the link between a cause and a test.

    Example: faultbook session unlink press-17 "Worn seal" "Oil pressure"
    """
    screen.take(ctx, Unlink(session=session, cause=cause, test=test), as_json)
