"""`faultbook session correct`"""

from typing import Annotated

import typer

from faultbook.cli.arguments import Json, Type
from faultbook.cli.from_fields import with_fields
from faultbook.cli.invocation import run
from faultbook.cli.output import say_done
from faultbook.commands.corrections import CorrectRepair


@with_fields(
    CorrectRepair,
    'session correct press-17 "Sticking valve" --reason "It came back"',
    causes=Annotated[list[str] | None, typer.Argument(metavar="[CAUSE]...")],
)
def correct(
    ctx: typer.Context, equipment_type: Type, command: CorrectRepair, as_json: Json = False
) -> None:
    """Withdraw a confirmed repair, so that it is unlearned, and name the true causes if known.

    Name all of the true causes. One that the repair already had stays, with its remedy.
    """
    causes = " and ".join(command.causes)
    done = f"The repair is now {causes}." if causes else "The repair is withdrawn."
    say_done(run(ctx, equipment_type, command), done, as_json)
