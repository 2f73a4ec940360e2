"""`faultbook model`: editing at the desk; and `faultbook replay model`."""

from collections.abc import Iterable
from typing import Annotated

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.from_fields import from_fields, with_fields
from faultbook.cli.invocation import history, invocation, run
from faultbook.cli.output import say, say_done, say_json, say_table, warn
from faultbook.cli.sessions.steps import mention_if_new
from faultbook.commands import knowledge as edits
from faultbook_replay.audit.wording import counted
from faultbook_replay.model.export import model_file
from faultbook_replay.model.links import telling_links

KindOf = Annotated[edits.Kind, typer.Argument(metavar="cause|test")]


@with_fields(
    edits.PutCause,
    'model cause press "Worn seal" --remedy "Fit a seal kit=90"',
    prior=Annotated[float, typer.Option(help="Its chance before any finding.")],
    weight=None,
)
def cause(
    ctx: typer.Context, equipment_type: Type, edit: edits.PutCause, as_json: Json = False
) -> None:
    """Add a cause, or change one. Remedies that are given replace those that it had."""
    before = invocation(ctx).book.history_or_empty(equipment_type).model
    say_done(run(ctx, equipment_type, edit), "Saved.", as_json)
    mention_if_new(before.causes, edit.name)
    _mention_unweighed(ctx, equipment_type, (remedy.cost for remedy in edit.remedies))


@with_fields(
    edits.PutTest,
    'model test press "Oil pressure" --low 120 --unit bar --minutes 3',
    leak=Annotated[float, typer.Option(help="How often it is abnormal anyway.")],
)
def test(
    ctx: typer.Context, equipment_type: Type, edit: edits.PutTest, as_json: Json = False
) -> None:
    before = invocation(ctx).book.history_or_empty(equipment_type).model
    say_done(run(ctx, equipment_type, edit), "Saved.", as_json)
    mention_if_new(before.tests, edit.name)
    _mention_unweighed(ctx, equipment_type, [edit.cost])


def _mention_unweighed(ctx: typer.Context, stream: str, costs: Iterable[float | None]) -> None:
    if any(costs) and not history(ctx, stream).equipment.settings.hour_cost:
        warn("Advice weighs money once `faultbook type set --hour-cost` says what an hour costs.")


link = from_fields(
    edits.PutLink, "Linked.", 'model link press "Worn seal" "Oil pressure" --strength usually'
)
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
