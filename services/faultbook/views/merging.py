"""A merge of two machines, before it is made."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Self

from faultbook.commands.machines import MergeMachines
from faultbook.views.cells import Action, Cell, Number, Share
from faultbook.views.outages import outage_row
from faultbook.views.parts import CommandHint, Empty, Notice, Part, Row, Section, Table
from faultbook.views.question import Ask, Context, Question
from faultbook_replay.audit.wording import counted
from faultbook_replay.reliability.listing import OutageLine
from faultbook_replay.reliability.merging import MergePreview, merge_preview
from faultbook_replay.reliability.totals import Totals
from faultbook_schemas.values import Entry

GONE = Ask("The name that goes.", "MACHINE", "Merge the machine", argument=True)
KEPT = Ask("The machine that is kept.", "INTO", "Into the machine", argument=True)


class PreviewMerge(Question):
    """Show what merging a machine into another would do to the outages and the figures.

    Example: faultbook replay merge press P-O4 P-04
    """

    TITLE = "Merge two machines"
    PURPOSE = (
        "Two names for one machine make the fleet too large, and so its availability too high."
    )
    UNDER = "machines"
    BUTTON = "Preview"
    UNASKED = Empty("Choose two machines", "Nothing changes until you have seen what it would do.")

    machine: Annotated[str, GONE]
    into: Annotated[str, KEPT]

    @classmethod
    def from_page(cls, given: dict[str, Any], context: Context) -> Self | None:
        return cls(**given) if len(given) == 2 else None

    @classmethod
    def suggestions(cls, context: Context) -> dict[str, Iterable[Entry | str]]:
        return dict.fromkeys(("machine", "into"), context.history.equipment.machines)

    def query(self, context: Context) -> MergePreview:
        merged = MergeMachines(machine=self.machine, into=self.into).merged(context.history)
        return merge_preview(context.history, merged)

    def view(self, found: MergePreview, context: Context) -> Iterator[Part]:
        before, after = _figures(found.before), _figures(found.after)
        title = f"{found.machine} would become another name of {found.into}"
        table = Table(list(before), lambda n: {"Fleet": n, "Now": before[n], "Merged": after[n]})
        does = Action("merge_machines", found), CommandHint("`faultbook machine merge` does it.")
        yield Section(title, [*_effects(found), table, *does], verdict="")
        if found.outages:
            moved = Table(found.outages[::-1], _moved, paged=True, story=True)
            yield Section(f"The outages of {found.machine}, as they would count", [moved])


def _effects(found: MergePreview) -> Iterator[Part]:
    yield (
        f"Its sessions and {counted(len(found.outages), 'outage')} go to {found.into}, which has "
        f"{counted(found.kept_outages, 'outage')} and keeps its own service dates. "
        "A merge can be taken back."
    )
    if found.absorbed > 0 or (found.after.failures or 0) < (found.before.failures or 0):
        yield Notice(
            "Some outages would no longer count on their own: the two were down at the same time, "
            f"or {found.into} was not in service. Check that they are one machine."
        )


def _figures(fleet: Totals) -> dict[str, Cell]:
    return {
        "Availability": Share(fleet.availability, 2),
        "Machines": fleet.machines,
        "Failures": Number(fleet.failures),
        "Failure hours": Number(fleet.downtime_hours, 1),
        "MTTR, hours": Number(fleet.mttr_hours, 2),
        "MTBF, hours": Number(fleet.mtbf_hours, 1),
    }


def _moved(line: OutageLine) -> Row:
    return {**outage_row(line), "Machine": None, "Actions": None}
