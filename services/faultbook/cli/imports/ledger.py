"""`faultbook imports`: what was imported, and taking it back."""

from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.imports.tables import in_words, mapping_rows
from faultbook.cli.invocation import history, invocation
from faultbook.cli.output import say, say_done, say_json, say_table, warn
from faultbook.importers.undoing import undo_import
from faultbook.views.formats import stamp
from faultbook_replay.imports import imports_of, require_import, rows_kept, unnoted_holders

Id = Annotated[int, typer.Argument(metavar="ID", help="The import, as `imports list` shows it.")]


def list_imports(
    ctx: typer.Context, equipment_type: Type, at: At = None, as_json: Json = False
) -> None:
    """List a type's imports, oldest first.

    Example: faultbook imports list press
    """
    past = history(ctx, equipment_type, at)
    imports = imports_of(past)
    if as_json:
        say_json({"imports": imports})
    elif not imports:
        say(f"Nothing has been imported into {past.stream}.")
    else:
        zone = past.equipment.zone
        rows = (
            (i.id, stamp(i.time, zone), i.kind, i.file, i.status, in_words(i.counts))
            for i in imports
        )
        say_table([">Id", "When", "Kind", "File", "Status", "Result"], rows)


def show(ctx: typer.Context, equipment_type: Type, id: Id, as_json: Json = False) -> None:
    """Show how an import's file was read.

    Example: faultbook imports show press 3
    """
    shown = require_import(history(ctx, equipment_type), id)
    if as_json:
        say_json(shown)
        return
    say(f"{shown.file} (SHA-256 {shown.sha256}) is {shown.status}.")
    if shown.counts:
        say(f"Result: {in_words(shown.counts)}.")
    if shown.mapping:
        say()
        say_table(["Option", "Value"], mapping_rows(shown.mapping))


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
