"""`faultbook replay roi`."""

from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.output import say, say_json, say_table
from faultbook.cli.replay.periods import read_breakdowns, warn_of
from faultbook_replay.reliability import trial_tables
from faultbook_replay.reliability.roi import RoiQuestion, roi
from faultbook_replay.reliability.wording import small_print

BASELINE = typer.Option(metavar="TIME..TIME", help="The weeks before the change.")
TRIAL = typer.Option(metavar="TIME..TIME", help="The weeks to be judged.")
Volume = Annotated[float | None, typer.Option(metavar="UNITS_A_WEEK", help="The plant's output.")]
Contribution = Annotated[float | None, typer.Option(metavar="PER_UNIT", help="What a unit earns.")]
Cost = Annotated[float, typer.Option(metavar="A_YEAR", help="Subtracted, to give the net value.")]
Compare = Annotated[
    list[str] | None,
    typer.Option(metavar="MACHINE", help="A machine that took no part; may be repeated."),
]


def replay(
    ctx: typer.Context,
    equipment_type: Type,
    baseline: Annotated[str, BASELINE],
    trial: Annotated[str, TRIAL],
    volume: Volume = None,
    contribution: Contribution = None,
    cost: Cost = 0,
    compare: Compare = None,
    seed: Annotated[int, typer.Option(help="Of the random draws behind the intervals.")] = 0,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Say what a trial was worth, and whether that can be told from chance.

    Example: faultbook replay roi press --baseline 2026-01-05..2026-04-06
    --trial 2026-04-06..2026-05-25 --volume 12000 --contribution 4.5
    """
    question = RoiQuestion(
        baseline=baseline,
        trial=trial,
        volume=volume,
        contribution=contribution,
        cost=cost,
        compare=tuple(compare or ()),
        seed=seed,
    )
    found = roi(read_breakdowns(ctx, equipment_type, at), question)
    warn_of(found.warnings)
    if as_json:
        say_json(found)
        return
    say("\n".join((found.headline, "", *found.explanation, *trial_tables.worth(found), "")))
    for table in (trial_tables.means(found), trial_tables.variances(found)):
        say_table(*table)
        say()
    say("\n".join(small_print(found.basis)))
