"""`faultbook session`: opening one and looking at it. Its steps are in `step_commands`."""

import typer

from faultbook.cli.arguments import Json, SessionId, Type
from faultbook.cli.from_fields import with_fields
from faultbook.cli.invocation import history, invocation
from faultbook.cli.output import say_json, warn
from faultbook.cli.sessions import screen
from faultbook.commands.sessions import StartSession
from faultbook_replay.register import E, Register
from faultbook_replay.sessions import guidance
from faultbook_replay.sessions.session import load_session, stream_of_session


@with_fields(
    StartSession,
    'session start press P-07 --symptom "Ram stalls"',
    symptom="NAME",
)
def start(
    ctx: typer.Context, equipment_type: Type, command: StartSession, as_json: Json = False
) -> None:
    book = invocation(ctx).writer
    before = book.history_or_empty(equipment_type)
    started = book.start(equipment_type, command, invocation(ctx).request)
    mention_if_new(before.equipment.machines, command.machine)
    if command.symptom:
        mention_if_new(before.model.tests, command.symptom)
    if started.session in before.equipment.open_sessions:
        warn(f"Session {started.session} was already open on this breakdown, so you joined it.")
    screen.show(started, as_json)


def mention_if_new(before: Register[E], name: str) -> None:
    """Say that a name is new, so that a mistyped one is noticed."""
    if not before.find(name):
        alike = " or ".join(map(repr, before.alike(name)))
        hint = f" Did you mean {alike}? If so, merge them." if alike else ""
        warn(f"The {before.kind} {name.strip()!r} is new.{hint}")


def show(ctx: typer.Context, session: SessionId, as_json: Json = False) -> None:
    """Show a session's findings and its advice as they are now. It writes nothing.

    Example: faultbook session show press-17
    """
    past = history(ctx, stream_of_session(session))
    screen.show(invocation(ctx).book.look_at(past, session), as_json)


def why(ctx: typer.Context, session: SessionId, cause: str, as_json: Json = False) -> None:
    """Explain why a cause is ranked where it is.

    Example: faultbook session why press-17 "Worn seal"
    """
    past = history(ctx, stream_of_session(session))
    found = guidance.why(past.model, load_session(past, session), cause)
    if as_json:
        say_json(found)
    else:
        screen.show_why(found)
