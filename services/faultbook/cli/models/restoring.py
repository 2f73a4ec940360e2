"""`faultbook model revert` and `rollback`"""

from typing import Annotated

import typer

from faultbook.book import ALREADY_SO
from faultbook.cli.arguments import DryRun, Json, Reason, Seen, Type
from faultbook.cli.invocation import history, run
from faultbook.cli.output import say, say_json
from faultbook.commands.restoring import Restore, Revert, Rollback

REPAIRS_STAY = (
    "Confirmed repairs are facts and stay counted; `faultbook session correct` withdraws one."
)


def revert(
    ctx: typer.Context,
    equipment_type: Type,
    position: Annotated[int, typer.Argument(help="As `replay history` shows it.")],
    reason: Reason = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Take back one change, with all else that the same request did to the model.

    Example: faultbook model revert press 12 --reason "Merged by mistake"
    """
    _restore(ctx, equipment_type, Revert(position=position, reason=reason), dry_run, as_json)


def rollback(
    ctx: typer.Context,
    equipment_type: Type,
    point: Annotated[str, typer.Argument(help="A position or a time.")],
    reason: Reason = None,
    seen: Seen = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Make the causes, tests and links as they were at a point. Confirmed repairs stay counted.

    Example: faultbook model rollback press 2026-03-02T06:00 --dry-run
    """
    _restore(ctx, equipment_type, Rollback(point=point, reason=reason, seen=seen), dry_run, as_json)


def _restore(
    ctx: typer.Context, equipment_type: str, command: Restore, dry_run: bool, as_json: bool
) -> None:
    past = history(ctx, equipment_type)
    position, written = past.position, 0
    if not dry_run:
        receipt = run(ctx, equipment_type, command)
        position, written = receipt.position, len(receipt.records)
        past = history(ctx, equipment_type).upto(position - written)
    changes = command.preview(past)
    if as_json:
        say_json({"position": position, "events": written, "changes": changes})
        return
    if not changes:
        say(ALREADY_SO)
    elif dry_run:
        say("Nothing was changed. Without --dry-run, this would be recorded:")
    else:
        say(f"Recorded at position {position}, which can be reverted in turn:")
    for change in changes:
        say(f"  {change.words}")
    if past.model.repairs:
        say(REPAIRS_STAY)
