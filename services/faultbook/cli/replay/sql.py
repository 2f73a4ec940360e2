"""`faultbook replay sql`"""

from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.invocation import invocation
from faultbook.cli.output import say, say_json, say_table, warn
from faultbook.cli.progress import watched
from faultbook.sql import Answer, query
from faultbook.whole_files import whole_file
from faultbook_schemas.refusal import Refusal

SHOWN = 1_000
WRITERS = {".csv": Answer.write_csv, ".parquet": Answer.write_parquet}


def sql(
    ctx: typer.Context,
    equipment_type: Type,
    text: Annotated[str, typer.Argument(metavar="QUERY", help="One query, in DuckDB's SQL.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the rows to a .csv or .parquet file.")
    ] = None,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Query the views events, outages, sessions, steps, model_changes, diagnoses and people.

    "DESCRIBE outages" lists a view's columns.

    Example: faultbook replay sql press "SELECT machine, count(*) FROM outages GROUP BY machine"
    """
    if out and out.suffix.lower() not in WRITERS:
        raise Refusal(f"{out.name} has no known ending; use .csv or .parquet.")
    past, names = watched(ctx, equipment_type, at), invocation(ctx).book.people.names()
    with query(past, text, names) as answer:
        if out:
            with whole_file(out) as file:
                WRITERS[out.suffix.lower()](answer, file)
        if as_json:
            found = {"file": out} if out else {"rows": answer.records()}
            say_json({"position": past.position, "digest": past.digest} | found)
        elif out:
            say(f"Wrote {out}, from the log up to position {past.position}.")
        else:
            _show(answer)


def _show(answer: Answer) -> None:
    rows = answer.cells(SHOWN + 1)
    headers = [f">{name}" if is_number else name for name, is_number in answer.columns.items()]
    say_table(headers, rows[:SHOWN])
    if rows[SHOWN:]:
        warn(f"These are the first {SHOWN:,} rows; --out and --json give them all.")
