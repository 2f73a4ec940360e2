"""`faultbook model revert` and `rollback`"""

import typer

from faultbook.book import ALREADY_SO
from faultbook.cli.arguments import DryRun, Json, Type
from faultbook.cli.from_fields import with_fields
from faultbook.cli.invocation import history, invocation, run
from faultbook.cli.output import say, say_json, warn
from faultbook.commands.restoring import Restore, Revert, Rollback
from faultbook.views.changes import point_words
from faultbook.views.question import Context

REPAIRS_STAY = (
    "Confirmed repairs are facts and stay counted; `faultbook session correct` withdraws one."
)


def _restore(
    ctx: typer.Context,
    equipment_type: Type,
    command: Restore,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    past = history(ctx, equipment_type)
    position, written = past.position, 0
    if not dry_run:
        receipt = run(ctx, equipment_type, command)
        position, written = receipt.position, len(receipt.records)
        past = history(ctx, equipment_type).upto(position - written)
    changes, warnings = command.preview(past), list(command.warnings(past))
    for warning in warnings:
        warn(f"Warning: {warning}")
    if as_json:
        say_json(
            {"position": position, "events": written, "changes": changes, "warnings": warnings}
        )
        return
    if isinstance(command, Rollback):
        context = Context(invocation(ctx).book, past)
        say(f"The point is {point_words(context, past.at(command.point).position)}.")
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


revert = with_fields(Revert, 'model revert press 12 --reason "Merged by mistake"', seen=None)(
    _restore
)
rollback = with_fields(Rollback, "model rollback press 2026-03-02T06:00 --dry-run")(_restore)
