"""`faultbook imports undo`"""

from typing import Annotated

import typer

from faultbook.cli.arguments import Json, Type
from faultbook.cli.invocation import history, invocation
from faultbook.cli.output import say_done, warn
from faultbook.importers.undoing import undo_import
from faultbook_replay.imports import require_import, rows_kept, unnoted_holders

Id = Annotated[int, typer.Argument(metavar="ID", help="The import, as `imports list` shows it.")]


def undo(
    ctx: typer.Context,
    equipment_type: Type,
    id: Id,
    reason: Annotated[str | None, typer.Option(help="Why, for the audit trail.")] = None,
    as_json: Json = False,
) -> None:
    """Take back an import, by a new event. Rows that another import holds too are kept.

    Example: faultbook imports undo press 3 --reason "Wrong time zone"
    """
    receipt = undo_import(invocation(ctx).writer, equipment_type, id, reason)
    say_done(receipt, f"Import {id} is undone.", as_json)
    after = history(ctx, equipment_type)
    if not receipt.records or require_import(after, id).kind == "model":
        return
    if kept := rows_kept(after, id):
        warn(f"Other imports hold {kept:,} of its rows too, so these stay.")
    if files := ", ".join(later.file for later in unnoted_holders(after, id)):
        warn(f"Later tables may have held some of the same rows; import them again: {files}.")
