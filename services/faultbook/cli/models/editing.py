"""`faultbook model`: editing at the desk; and `faultbook replay model`."""

from collections.abc import Iterable
from typing import Annotated

import typer

from faultbook.cli import arguments as arg
from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.from_fields import from_fields
from faultbook.cli.invocation import history, invocation, run
from faultbook.cli.output import say, say_done, say_json, say_table, warn
from faultbook.cli.sessions.steps import mention_if_new
from faultbook.commands import knowledge as edits
from faultbook_replay.audit.wording import counted
from faultbook_replay.model.export import model_file
from faultbook_replay.model.links import telling_links

KindOf = Annotated[edits.Kind, typer.Argument(metavar="cause|test")]


def cause(
    ctx: typer.Context,
    equipment_type: Type,
    name: str,
    remedies: arg.Remedies = None,
    prior: Annotated[float | None, typer.Option(help="Its chance before any finding.")] = None,
    seen: arg.Seen = None,
    as_json: Json = False,
) -> None:
    """Add a cause, or change one. Remedies that are given replace those that it had.

    Example: faultbook model cause press "Worn seal" --remedy "Fit a seal kit=90"
    """
    before = invocation(ctx).book.history_or_empty(equipment_type).model
    details = arg.given(remedies=arg.remedies_of(remedies), prior=prior)
    say_done(
        run(ctx, equipment_type, edits.PutCause(name=name, seen=seen, **details)), "Saved.", as_json
    )
    mention_if_new(before.causes, name)
    _mention_unweighed(ctx, equipment_type, (r.cost for r in details.get("remedies", ())))


def test(
    ctx: typer.Context,
    equipment_type: Type,
    name: str,
    symptom: Annotated[bool, typer.Option("--symptom", help="Sessions open with it.")] = False,
    outcomes: arg.Outcomes = None,
    low: arg.Low = None,
    high: arg.High = None,
    unit: arg.Unit = None,
    instructions: arg.Instructions = None,
    warning: arg.SafetyWarning = None,
    minutes: arg.TestMinutes = None,
    cost: arg.TestCost = None,
    leak: Annotated[float | None, typer.Option(help="How often it is abnormal anyway.")] = None,
    seen: arg.Seen = None,
    as_json: Json = False,
) -> None:
    """Add a test, or change what is given of one.

    Example: faultbook model test press "Oil pressure" --low 120 --unit bar --minutes 3
    """
    before = invocation(ctx).book.history_or_empty(equipment_type).model
    command = edits.PutTest(
        name=name,
        symptom=symptom,
        outcomes=tuple(outcomes) if outcomes else None,
        limits=arg.limits_of(low, high, unit),
        instructions=instructions,
        warning=warning,
        minutes=minutes,
        cost=cost,
        leak=leak,
        seen=seen,
    )
    say_done(run(ctx, equipment_type, command), "Saved.", as_json)
    mention_if_new(before.tests, name)
    _mention_unweighed(ctx, equipment_type, [cost])


def _mention_unweighed(ctx: typer.Context, stream: str, costs: Iterable[float | None]) -> None:
    if any(costs) and not history(ctx, stream).equipment.settings.hour_cost:
        warn("Advice weighs money once `faultbook type set --hour-cost` says what an hour costs.")


def link(
    ctx: typer.Context,
    equipment_type: Type,
    cause: str,
    test: str,
    strength: arg.Strength = None,
    seen: arg.Seen = None,
    as_json: Json = False,
) -> None:
    """Link a cause to a test, or change their link's strength.

    Example: faultbook model link press "Worn seal" "Oil pressure" --strength usually
    """
    command = edits.PutLink(cause=cause, test=test, strength=arg.strength_of(strength), seen=seen)
    say_done(run(ctx, equipment_type, command), "Linked.", as_json)


unlink = from_fields(edits.RemoveLink, "Unlinked.", 'model unlink press "Worn seal" "Oil pressure"')
rename = from_fields(edits.Rename, "Renamed.", "model rename press cause Seal Gasket", kind=KindOf)
merge = from_fields(edits.Merge, "Merged.", "model merge press cause Seals Seal", kind=KindOf)
retire = from_fields(edits.Retire, "Retired.", "model retire press test Noise", kind=KindOf)
policy = from_fields(edits.AdoptPolicy, "Adopted.", "model policy press priors-1")


def replay(ctx: typer.Context, equipment_type: Type, at: At = None, as_json: Json = False) -> None:
    """Show the model as it is, or as it stood at a point.

    Example: faultbook replay model press --at 2026-03-02T06:00
    """
    past = history(ctx, equipment_type, at)
    model, network = past.model, past.model.network
    if as_json:
        say_json(model_file(model, past.position).written())
        return
    shows: dict[str, list[str]] = {cause: [] for cause in network.priors}
    for link in (telling := telling_links(model)):
        learned = ", learned" if link.learned else ""
        shows[link.cause].append(
            f"{model.tests[link.test].name} ({sum(link.strength):.2f}{learned})"
        )
    say(
        f"At position {past.position}: {len(network.priors)} causes, {len(network.leaks)} tests, "
        f"{len(network.strengths)} links."
    )
    by_prior = sorted(network.priors.items(), key=lambda item: -item[1])
    say_table(
        ["Cause", ">Prior", "Shows in"],
        ((model.causes[id].name, f"{prior:.4f}", "\n".join(shows[id])) for id, prior in by_prior),
    )
    if faint := len(network.strengths) - len(telling):
        say(f"Not listed: {counted(faint, 'learned link')} of little weight, which --json has.")
