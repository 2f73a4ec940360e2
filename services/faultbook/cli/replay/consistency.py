"""`faultbook replay consistency`, `what-if` and `evaluate`: the model against what people did."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.invocation import history
from faultbook.cli.output import percent, progress, say, say_json, say_table
from faultbook.importers.model_files import read_model_file
from faultbook_replay.consistency import evaluation, summary
from faultbook_replay.consistency.decisions import Decision
from faultbook_replay.consistency.judging import Judgement
from faultbook_replay.consistency.versions import Version, version_at, version_in_file
from faultbook_replay.history import History

SHOWN = 15

Level = Annotated[int, typer.Option(min=1, help="A choice among this many leaders is consistent.")]
ModelAt = Annotated[
    str | None, typer.Option(metavar="POINT", help="Judge by the model as it stood at this point.")
]
ModelIn = Annotated[
    Path | None, typer.Option("--model", metavar="FILE", help="Judge by the model in this file.")
]


def consistency(
    ctx: typer.Context,
    equipment_type: Type,
    level: Level = 1,
    model_at: ModelAt = None,
    model_in: ModelIn = None,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Find where the confirmed cause or the chosen test did not lead the model's ranking.

    Example: faultbook replay consistency press --level 3
    """
    past = history(ctx, equipment_type, at)
    found = summary.consistency(past, level, _version(past, model_at, model_in), _watch)
    if as_json:
        say_json(found)
        return
    say(f"Judged by {found.judged_by}, to level {level}.\n")
    _say_counts({"Causes": found.causes, "Tests": found.tests})
    if found.weeks:
        say()
        say_table(
            ["Week of", ">Cause violations", ">Test violations"],
            ((week.monday, _share(week.causes), _share(week.tests)) for week in found.weeks),
        )
    _say_cases("Violations", found.violations)


def what_if(
    ctx: typer.Context,
    equipment_type: Type,
    level: Level = 1,
    model_at: ModelAt = None,
    model_in: ModelIn = None,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Replay past sessions against another model, by default the latest, and compare.

    Example: faultbook replay what-if press --model proposal.yaml
    """
    past = history(ctx, equipment_type, at)
    version = _version(past, model_at, model_in) or version_at(past, past.position)
    found = summary.what_if(past, version, level, _watch)
    if as_json:
        say_json(found)
        return
    say(f"Before: {summary.OF_THE_TIME}. After: {found.judged_by}. Level {level}.\n")
    _say_counts(
        {
            "Causes, before": found.before.causes,
            "Causes, after": found.after.causes,
            "Tests, before": found.before.tests,
            "Tests, after": found.after.tests,
        }
    )
    say(f"\nCases left out because one of the two cannot judge them: {found.not_compared}.")
    _say_cases("Fixed, as they stood before", [shift.before for shift in found.fixed])
    _say_cases("Broken, as they would stand", [shift.after for shift in found.broken])


def evaluate(
    ctx: typer.Context,
    equipment_type: Type,
    model_at: ModelAt = None,
    model_in: ModelIn = None,
    at: At = None,
    as_json: Json = False,
) -> None:
    """Score how often the model foresaw the confirmed cause, against the most frequent cause.

    Example: faultbook replay evaluate press
    """
    past = history(ctx, equipment_type, at)
    found = evaluation.evaluate(past, _version(past, model_at, model_in), _watch)
    if as_json:
        say_json(found)
        return
    if not found.sessions:
        say("No session has ended in a confirmed repair yet, so there is nothing to score.")
        return
    say(f"Repaired sessions, judged by {found.judged_by}: {found.sessions}.")
    say(f"With a cause that it did not know, which count as misses: {found.unknown}.\n")
    rows = {
        "The model, after the tests": found.after_tests,
        "The model, on the symptom alone": found.at_opening,
        "The most frequent cause so far": found.most_frequent,
    }
    say_table(
        ["Forecast", ">First", ">In the first 3"],
        ((name, percent(row.top_1), percent(row.top_3)) for name, row in rows.items()),
    )
    say()
    say_table(
        ["Leader's probability", ">Sessions", ">Stated", ">Right"],
        (
            (f"{b.low:.0%} to {b.high:.0%}", b.sessions, percent(b.stated), percent(b.right))
            for b in found.calibration
        ),
    )


def how_many(cases: Sequence[Judgement]) -> str:
    latest = f", the latest {SHOWN} shown; --json has all" if len(cases) > SHOWN else ""
    return f"({len(cases):,}{latest})"


def _say_cases(title: str, cases: Sequence[Judgement]) -> None:
    if not cases:
        return
    say(f"\n{title} {how_many(cases)}")
    say_table(
        ["Session", "Kind", "Chosen", ">Rank", "Best rival", ">Margin"],
        (
            (c.session, c.kind, ", ".join(c.chosen), c.rank, c.rival, _margin(c))
            for c in cases[-SHOWN:]
        ),
    )


def _margin(case: Judgement) -> str | None:
    if case.margin is None:
        return None
    return f"{case.margin:+.1%}" if case.kind == "cause" else f"{case.margin:+.3f} bits"


def _version(past: History, point: str | None, file: Path | None) -> Version | None:
    if point is not None and file:
        raise typer.BadParameter("give --model-at or --model, not both")
    if file:
        return version_in_file(past, read_model_file(file), file.name)
    return None if point is None else version_at(past, point)


def _watch(cases: Sequence[Decision]) -> Iterable[Decision]:
    return progress(cases, "Replaying sessions")


def _share(counts: summary.Counts) -> str:
    return f"{counts.violations} of {counts.judged}"


def _say_counts(rows: dict[str, summary.Counts]) -> None:
    say_table(
        ["", ">Consistent", ">Advised by minutes", ">Violations", ">Mean rank", ">Not judged"],
        (
            (
                name,
                counts.consistent,
                counts.by_minutes,
                counts.violations,
                counts.mean_rank and f"{counts.mean_rank:.1f}",
                counts.unknown + counts.impossible,
            )
            for name, counts in rows.items()
        ),
    )
