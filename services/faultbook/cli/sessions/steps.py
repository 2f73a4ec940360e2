"""`faultbook session`: opening one, gathering evidence and looking at it."""

from typing import Annotated

import typer

from faultbook.cli.arguments import Json, SessionId, Type
from faultbook.cli.invocation import history, invocation
from faultbook.cli.output import clock, say_json, say_table, warn
from faultbook.cli.sessions import screen
from faultbook.commands import session_steps as steps
from faultbook.commands.sessions import StartSession
from faultbook_replay.register import E, Register
from faultbook_replay.sessions import guidance, listing
from faultbook_replay.sessions.session import load_session, stream_of_session


def start(
    ctx: typer.Context,
    equipment_type: Type,
    machine: str,
    symptom: Annotated[str, typer.Option(metavar="NAME", help="What is wrong.")],
    outcome: Annotated[
        str | None, typer.Option(help="For a symptom with several abnormal outcomes.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Open a session on a machine. A machine or symptom that is new is added.

    Example: faultbook session start press P-07 --symptom "Ram stalls"
    """
    book = invocation(ctx).writer
    command = StartSession(machine=machine, symptom=symptom, outcome=outcome)
    before = book.history_or_empty(equipment_type)
    started = book.start(equipment_type, command, invocation(ctx).request)
    mention_if_new(before.equipment.machines, machine)
    mention_if_new(before.model.tests, symptom)
    screen.show(started, as_json)


def mention_if_new(before: Register[E], name: str) -> None:
    """A mistyped name would otherwise become a second machine, cause or test unnoticed."""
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


def list_sessions(
    ctx: typer.Context,
    equipment_type: Type,
    ended: Annotated[bool, typer.Option("--all", help="Those that have ended, too.")] = False,
    as_json: Json = False,
) -> None:
    """List a type's open sessions.

    Example: faultbook session list press --all
    """
    past = history(ctx, equipment_type)
    sessions = listing.every_session(past) if ended else listing.open_sessions(past)
    if as_json:
        say_json({"sessions": sessions})
        return
    zone = past.equipment.zone
    say_table(
        ["Session", "Started", "Machine", "Symptom", "State", "Cause"],
        (
            (
                s.session,
                clock(s.started, zone),
                s.machine,
                s.symptom,
                s.state,
                " and ".join(s.confirmed) or None,
            )
            for s in sessions
        ),
    )


def resume(ctx: typer.Context, session: SessionId, as_json: Json = False) -> None:
    """Take over an open session.

    Example: faultbook --as "night shift" session resume press-17
    """
    screen.take(ctx, steps.Resume(session=session), as_json)


def observe(
    ctx: typer.Context, session: SessionId, test: str, outcome: str, as_json: Json = False
) -> None:
    """Enter a test's outcome, or its reading.

    Example: faultbook session observe press-17 "Oil pressure" 92
    """
    screen.take(ctx, steps.Observe(session=session, test=test, outcome=outcome), as_json)


def retract(ctx: typer.Context, session: SessionId, test: str, as_json: Json = False) -> None:
    """Take back a test's result, or the word that it cannot be run.

    Example: faultbook session retract press-17 "Oil pressure"
    """
    screen.take(ctx, steps.Retract(session=session, test=test), as_json)


def skip(
    ctx: typer.Context,
    session: SessionId,
    test: str,
    reason: Annotated[str | None, typer.Option(help="Why not.")] = None,
    as_json: Json = False,
) -> None:
    """Say that a test cannot be run.

    Example: faultbook session skip press-17 "Oil pressure" --reason "Gauge is away"
    """
    screen.take(ctx, steps.Skip(session=session, test=test, reason=reason), as_json)


def undo(ctx: typer.Context, session: SessionId, as_json: Json = False) -> None:
    """Take back the last result, skipped test, failed repair or ruling out.

    Example: faultbook session undo press-17
    """
    screen.take(ctx, steps.Undo(session=session), as_json)


def select_cause(ctx: typer.Context, session: SessionId, cause: str, as_json: Json = False) -> None:
    """Turn to a cause. A test that is added next is linked to it.

    Example: faultbook session select-cause press-17 "Worn seal"
    """
    screen.take(ctx, steps.SelectCause(session=session, cause=cause), as_json)


def select_test(ctx: typer.Context, session: SessionId, test: str, as_json: Json = False) -> None:
    """Turn to a test, and see its instructions and warning.

    Example: faultbook session select-test press-17 "Oil pressure"
    """
    screen.take(ctx, steps.SelectTest(session=session, test=test), as_json)


def note(ctx: typer.Context, session: SessionId, text: str, as_json: Json = False) -> None:
    """Leave a note for whoever comes next.

    Example: faultbook session note press-17 "Seal kit is on order"
    """
    screen.take(ctx, steps.LeaveNote(session=session, text=text), as_json)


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
