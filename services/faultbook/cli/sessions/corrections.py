"""`faultbook session correct`"""

from typing import Annotated

import typer

from faultbook.cli.arguments import Json, Reason, Seen, SessionId
from faultbook.cli.invocation import run
from faultbook.cli.output import say_done
from faultbook.commands.corrections import CorrectRepair
from faultbook_replay.sessions.session import stream_of_session


def correct(
    ctx: typer.Context,
    session: SessionId,
    causes: Annotated[list[str] | None, typer.Argument(metavar="[CAUSE]...")] = None,
    reason: Reason = None,
    seen: Seen = None,
    as_json: Json = False,
) -> None:
    """Withdraw a confirmed repair, so that it is unlearned, and name the true causes if known.

    Name all of the true causes. One that the repair already had stays, with its remedy.

    Example: faultbook session correct press-17 "Sticking valve" --reason "It came back"
    """
    command = CorrectRepair(session=session, causes=tuple(causes or ()), reason=reason, seen=seen)
    done = f"The repair is now {' and '.join(causes)}." if causes else "The repair is withdrawn."
    say_done(run(ctx, stream_of_session(session), command), done, as_json)
