"""`faultbook replay history`, `diff`, `blame` and `session`"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, SessionId, Type
from faultbook.cli.invocation import history, invocation
from faultbook.cli.output import clock, say, say_json, say_table
from faultbook.cli.progress import watched
from faultbook_replay.audit.blame import BlamedNumber, blame
from faultbook_replay.audit.changes import Stamp, model_history
from faultbook_replay.audit.diff import Moved, diff
from faultbook_replay.audit.transcript import Line, transcript
from faultbook_replay.audit.wording import counted, person
from faultbook_replay.sessions.session import stream_of_session

OfCause = Annotated[str | None, typer.Option(metavar="NAME", help="Only this cause's.")]
OfTest = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only this test's; with --cause, their link's.")
]
MOVES_SHOWN = 20
CASES_SHOWN = 5


def show_history(
    ctx: typer.Context,
    equipment_type: Type,
    cause: OfCause = None,
    test: OfTest = None,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Show who changed the model, when and in which session, through renames and merges.

    Example: faultbook replay history press --cause "Worn seal"
    """
    found = model_history(watched(ctx, equipment_type, at), cause, test)
    names = invocation(ctx).book.people.names()
    if as_json:
        say_json(dict(found) | _people(found.changes, names))
        return
    say_table(
        [">Position", "Recorded", "Who", "Session", "What"],
        ((*_stamp(c, names), c.session, c.words + _inferred(c)) for c in found.changes),
    )


def show_diff(
    ctx: typer.Context,
    equipment_type: Type,
    since: Annotated[str, typer.Argument(metavar="POINT", help="A position or a time.")],
    until: Annotated[str | None, typer.Argument(metavar="[POINT]", help="By default, now.")] = None,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Show how the model differs between two points: what was changed, and which numbers moved.

    Example: faultbook replay diff press 2026-03-01 2026-04-01
    """
    found = diff(watched(ctx, equipment_type, at), since, until)
    if as_json:
        say_json(found)
        return
    say(
        f"From position {found.since} to {found.until}: {counted(len(found.changes), 'change')}, "
        f"{counted(len(found.moved), 'number')} moved, "
        f"{counted(found.repairs_confirmed, 'repair')} confirmed "
        f"and {found.repairs_withdrawn:,} withdrawn."
    )
    for change in found.changes:
        say(f"  {change.words}")
    if found.moved:
        say()
        say_table(
            ["Number", "Of", ">Before", ">After"],
            (
                (*_which(m), _chances(m.before), _chances(m.after))
                for m in found.moved[:MOVES_SHOWN]
            ),
        )
    if smaller := found.moved[MOVES_SHOWN:]:
        say(f"And {counted(len(smaller), 'smaller move')}, which --json lists.")


def show_blame(
    ctx: typer.Context,
    equipment_type: Type,
    cause: OfCause = None,
    test: OfTest = None,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Show where each number comes from: the change that stated it, and the cases that moved it.

    Example: faultbook replay blame press --cause "Worn seal"
    """
    found = blame(watched(ctx, equipment_type, at), cause, test)
    names = invocation(ctx).book.people.names()
    if as_json:
        say_json(dict(found) | _people((number.stated_by for number in found.numbers), names))
        return
    say_table(
        ["Number", "Of", ">In use", ">Stated", ">Position", "Recorded", "Who", "Cases"],
        (
            (
                *_which(n),
                _chances(n.in_use),
                "learned" if n.learned else _chances(n.stated),
                *_stamp(n.stated_by, names),
                _cases(n),
            )
            for n in found.numbers
        ),
    )
    say(f"\n{found.words}")


def show_session(ctx: typer.Context, id: SessionId, at: At = None, as_json: Json = False) -> None:
    """Show all that happened in a session, with the advice that was shown at each step.

    Example: faultbook replay session press-1
    """
    found = transcript(history(ctx, stream_of_session(id), at), id)
    names = invocation(ctx).book.people.names()
    if as_json:
        say_json(dict(found) | _people(found.lines, names))
        return
    say(f"Session {found.session} on {found.machine}: {found.symptom} ({found.state})\n")
    say_table([">Position", "Recorded", "Who", "What"], _told(found.lines, names))


def _told(lines: Iterable[Line], names: Mapping[str, str]) -> Iterator[tuple[object, ...]]:
    for line in lines:
        position, recorded, who = _stamp(line, names)
        remarks = {"inferred": line.inferred, "undone": line.undone}
        remarks["not the test advised"] = line.as_advised is False
        said = "".join(f" ({remark})" for remark, holds in remarks.items() if holds)
        yield position, recorded, "Faultbook" if line.advice else who, line.words + said


def _people(stamps: Iterable[Stamp], names: Mapping[str, str]) -> dict[str, object]:
    return {"people": {stamp.actor: names.get(stamp.actor) for stamp in stamps if stamp.actor}}


def _stamp(stamp: Stamp, names: Mapping[str, str]) -> tuple[int, str | None, str | None]:
    return stamp.position, clock(stamp.recorded), person(stamp.actor, names)


def _inferred(stamp: Stamp) -> str:
    return " (inferred)" if stamp.inferred else ""


def _which(number: Moved | BlamedNumber) -> tuple[str, str]:
    return number.number, " → ".join(filter(None, (number.cause, number.test)))


def _chances(chances: tuple[float, ...] | None) -> str | None:
    return None if chances is None else " / ".join(f"{chance:.4g}" for chance in chances)


def _cases(number: BlamedNumber) -> str:
    cases = [f"{c.session} ({c.outcome})" if c.outcome else c.session for c in number.cases]
    if earlier := cases[:-CASES_SHOWN]:
        cases = [f"{len(earlier):,} earlier", *cases[-CASES_SHOWN:]]
    before_the_log = [f"{number.past_repairs:,} before the log"] if number.past_repairs else []
    silent = [f"{len(number.silent):,} without a result"] if number.silent else []
    return ", ".join(before_the_log + cases + silent)
