"""`faultbook rank`"""

from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.invocation import history
from faultbook.cli.output import say, say_json, say_table, warn
from faultbook.views.formats import share
from faultbook_replay.sessions.machine_past import rank_for

SHOWN = 10


def rank(
    ctx: typer.Context,
    equipment_type: Type,
    observe: Annotated[
        list[str] | None, typer.Option(metavar="TEST=OUTCOME", help="A finding; may be repeated.")
    ] = None,
    machine: Annotated[
        str | None, typer.Option(metavar="NAME", help="With its own past; otherwise the fleet's.")
    ] = None,
    at: At = None,
    everything: Annotated[bool, typer.Option("--all", help=f"Not just the first {SHOWN}.")] = False,
    as_json: Json = False,
) -> None:
    """Rank causes and tests for some findings, without opening a session.

    Example: faultbook rank press --observe "Ram stalls=abnormal"
    """
    findings = [finding.rpartition("=") for finding in observe or ()]
    if any(not test for test, _, _ in findings):
        raise typer.BadParameter("write it as TEST=OUTCOME", param_hint="--observe")
    observed = [(test, outcome) for test, _, outcome in findings]
    found = rank_for(history(ctx, equipment_type, at), observed, machine)
    if as_json:
        say_json(found)
        return
    shown = slice(None if everything else SHOWN)
    causes = [(cause.name, share(cause.probability, 1)) for cause in found.causes[shown]]
    if found.something_else is not None:
        causes.append(("(something else)", share(found.something_else, 1)))
    say_table(["Cause", ">Probability"], causes)
    say()
    say_table(["Test", ">Bits"], ((t.name, f"{t.information:.3f}") for t in found.tests[shown]))
    if not found.exact:
        warn("These findings are too entangled for an exact answer, so this is an approximation.")
