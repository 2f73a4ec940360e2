"""`faultbook replay report`."""

from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.output import progress, say_either
from faultbook.cli.replay.periods import End, Start, read_breakdowns
from faultbook.cli.replay.roi import BASELINE, TRIAL, Compare, Contribution, Cost, Volume
from faultbook.report.page import report_html
from faultbook.whole_files import whole_file
from faultbook_replay.reliability.roi import RoiQuestion


def replay(
    ctx: typer.Context,
    equipment_type: Type,
    file: Annotated[Path, typer.Argument(help="The HTML file to write.")],
    start: Start = None,
    end: End = None,
    baseline: Annotated[str | None, BASELINE] = None,
    trial: Annotated[str | None, TRIAL] = None,
    volume: Volume = None,
    contribution: Contribution = None,
    cost: Cost = 0,
    compare: Compare = None,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Write one HTML file for a plant manager. With a baseline and a trial, the verdict leads it.

    Example: faultbook replay report press march.html --from 2026-03-01 --to 2026-04-01
    """
    question = None
    if baseline and trial:
        question = RoiQuestion(
            baseline=baseline,
            trial=trial,
            volume=volume,
            contribution=contribution,
            cost=cost,
            compare=tuple(compare or ()),
        )
    elif any((baseline, trial, volume, contribution, cost, compare)):
        raise typer.BadParameter("to judge a trial, give both --baseline and --trial.")
    breakdowns = read_breakdowns(ctx, equipment_type, at)
    html = report_html(
        breakdowns, start, end, question, lambda parts: progress(parts, "Writing", len(parts))
    )
    with whole_file(file) as written:
        written.write(html.encode())
    say_either(f"Wrote {file}.", {"file": file, "basis": breakdowns.basis}, as_json)
