"""The outages behind the figures, each with what it adds or why it is left out."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated

from faultbook.views.cells import Action, SessionLink, Styled, Tag
from faultbook.views.parts import CommandHint, Empty, Heading, Part, Row, Section, Table
from faultbook.views.question import Ask, Context, Question
from faultbook_replay.reliability.listing import OutageLine, StrayUp, outage_lines, stray_ups

FROM = Ask("By default, the first day observed.", "TIME", "From", name="from")
TO = Ask("Excluded; by default, the last observed.", "TIME", "Up to", "Not included", name="to")
SOURCES = "Outages come from the board, factory systems and tables that an administrator imports."
IMPORT = CommandHint("`faultbook downtime import` brings in past outages.")


class ListOutages(Question):
    """List a period's outages, each with what it adds to the figures or why it is left out.

    Example: faultbook outage list press --from 2026-03-01 --to 2026-04-01
    """

    TITLE = "Outages"

    machine: Annotated[str | None, Ask("Only this machine's.", label="Machine")] = None
    start: Annotated[str | None, FROM] = None
    end: Annotated[str | None, TO] = None

    def query(self, context: Context) -> list[OutageLine]:
        return outage_lines(context.breakdowns, self.start, self.end, self.machine)

    def printed(self, found: list[OutageLine], context: Context) -> object:
        basis = context.breakdowns.basis
        return {"outages": found, "stray_ups": self._strays(context), "basis": basis}

    def view(self, found: list[OutageLine], context: Context) -> Iterator[Part]:
        zone = context.history.equipment.zone
        yield Heading(f"Every stop, newest first, and what it adds to the figures ({zone}).")
        yield Table(found[::-1], outage_row, paged=True, story=True)
        if not found:
            yield from (Empty("No outages", SOURCES), IMPORT)
        if strays := self._strays(context):
            table = Table(strays[::-1], stray_row, paged=True)
            yield Section("Ups that closed no outage, and add to no figure", [table])

    def _strays(self, context: Context) -> list[StrayUp]:
        return stray_ups(context.breakdowns, self.start, self.end, self.machine)


def outage_row(line: OutageLine) -> Row:
    why = " and ".join(line.confirmed_causes) or line.cause or line.reason
    notes = f"({'; '.join(line.notes)})" if line.notes else None
    return {
        "Outage": Styled(str(line.id), "figure"),
        "Machine": line.machine,
        "Down": line.down,
        "Up": line.up or Tag(line.state.value, "bad"),
        "Counted": None if line.downtime_hours is None else timedelta(hours=line.downtime_hours),
        "Reason or cause": (why, *map(SessionLink, line.sessions)),
        "Counts as": (line.counts_as, Styled(notes, "muted")),
        "Actions": Action("correct_outage", line),
    }


def stray_row(up: StrayUp) -> Row:
    return {
        "Id": Styled(str(up.id), "figure"),
        "Machine": up.machine,
        "Time": up.time,
        "Actions": Action("void_up", up),
    }
