"""`faultbook session`: repairs, and the end of a session."""

from typing import Annotated

import typer

from faultbook.cli.arguments import Json, SessionId
from faultbook.cli.sessions import screen
from faultbook.commands.repairs import Close, ConfirmRepair, FailRepair, RuleOut

Remedy = Annotated[str | None, typer.Option(help="What was done.")]


def try_repair(
    ctx: typer.Context, session: SessionId, cause: str, remedy: Remedy = None, as_json: Json = False
) -> None:
    """Say that a repair was tried and did not fix it.

    Example: faultbook session try press-17 "Worn seal" --remedy "Fit a seal kit"
    """
    screen.take(ctx, FailRepair(session=session, cause=cause, remedy=remedy), as_json)


def rule_out(ctx: typer.Context, session: SessionId, cause: str, as_json: Json = False) -> None:
    """Say that the fault is not this cause.

    Example: faultbook session rule-out press-17 "Worn seal"
    """
    screen.take(ctx, RuleOut(session=session, cause=cause), as_json)


def repair(
    ctx: typer.Context,
    session: SessionId,
    causes: Annotated[list[str], typer.Argument(metavar="CAUSE...")],
    remedy: Remedy = None,
    as_json: Json = False,
) -> None:
    """Confirm the cause, or causes, whose repair fixed it. This ends the session.

    Example: faultbook session repair press-17 "Worn seal"
    """
    screen.take(ctx, ConfirmRepair(session=session, causes=tuple(causes), remedy=remedy), as_json)


def close(
    ctx: typer.Context,
    session: SessionId,
    abandoned: Annotated[bool, typer.Option("--abandoned", help="Nobody finished it.")] = False,
    as_json: Json = False,
) -> None:
    """End a session with no fault found.

    Example: faultbook session close press-17
    """
    screen.take(ctx, Close(session=session, abandoned=abandoned), as_json)
