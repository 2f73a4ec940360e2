"""What the import commands share: the options for any table, and the account of its rows."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from faultbook.cli.invocation import invocation
from faultbook.cli.output import progress, say, say_json, say_table, warn
from faultbook.importers.report import TableAccount
from faultbook.importers.table_import import TablePlan, import_table
from faultbook.importers.tables.mapping import TableMapping
from faultbook_schemas.equipment import stream_of
from faultbook_schemas.refusal import Refusal

SHOWN = 20
PREVIEW = 10

File = Annotated[Path, typer.Argument(metavar="FILE")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Forget how earlier tables were read.")]
Strict = Annotated[bool, typer.Option("--strict", help="Import nothing if any row is rejected.")]


def columns(kind: type[TableMapping], *others: str) -> dict[str, Any]:
    """The forms of a mapping's fields that name columns."""
    return dict.fromkeys((*kind.HEADINGS, *others, "ignore"), "COL")


def carry_out(
    ctx: typer.Context,
    equipment_type: str,
    plan: TablePlan,
    preview: Sequence[object],
    say_preview: Callable[[], None],
    strict: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Import a table's rows, unless it is a dry run, and give the account."""
    file, names, batch = Path(plan.start.file), plan.new_names, None
    if strict:
        refuse_rejections(file, plan.table)
    if not dry_run:
        batch = import_table(invocation(ctx).writer, equipment_type, plan, progress)
    warn_of(plan.table)
    news = {"machines": plan.new_machines, **names._asdict()}
    if as_json:
        told = {f"new_{what}": new for what, new in news.items()} | {"preview": preview}
        say_json({"import": batch, "dry_run": dry_run, **dict(plan.table), **told})
        return
    say_account(file, plan.table)
    if dry_run and preview:
        say_preview()
    for what, new in news.items():
        say_names(f"New {what}", new)
    say_outcome(stream_of(equipment_type), batch, dry_run)


def refuse_rejections(file: Path, table: TableAccount) -> None:
    if table.rejected:
        first = table.rejected[0]
        raise Refusal(
            f"{file.name}, row {first.row}: {first.reason}. Correct the rejected rows "
            f"({len(table.rejected):,} in all), or leave out --strict."
        )


def warn_of(table: TableAccount) -> None:
    """Print a table's warnings on standard error, so that they reach a user of --json too."""
    for note in table.notes[:SHOWN]:
        warn(note)
    for rejected in table.rejected[:SHOWN]:
        warn(f"Row {rejected.row} is rejected: {rejected.reason}.")
    if max(len(table.notes), len(table.rejected)) > SHOWN:
        warn("There are more; --json lists them all.")


def say_account(file: Path, table: TableAccount) -> None:
    say(f"{file.name} is read as {table.read_as}.\n")
    say_table(["Option", "Value"], mapping_rows(table.mapping))
    say(f"\n{in_words({'rows': table.rows})}: {in_words(table.counts)}.")


def mapping_rows(mapping: dict[str, Any]) -> list[tuple[str, object]]:
    return [
        (f"--{field.replace('_', '-')}", "" if value is True else value)
        for field, values in mapping.items()
        for value in (values if isinstance(values, list) else [values])
    ]


def in_words(counts: dict[Any, int]) -> str:
    words = {"known": "already known", "merged": "merged with an earlier row"}
    words |= {"filtered": "filtered out"}
    return ", ".join(
        f"{n:,} {words.get(what, what.removesuffix('s') if n == 1 else what)}"
        for what, n in counts.items()
        if n
    )


def say_names(what: str, names: list[str]) -> None:
    if names:
        more = f", and {len(names) - SHOWN:,} more (--json lists all)" if names[SHOWN:] else ""
        say(f"{what} ({len(names):,}): {', '.join(names[:SHOWN])}{more}.")


def say_outcome(stream: str, batch: int | None, dry_run: bool) -> None:
    if dry_run:
        say("This was a dry run; nothing was written.")
    elif batch is None:
        say("All of it was known; nothing was changed.")
    else:
        say(f"Done. To take it back: faultbook imports undo {stream} {batch}")
