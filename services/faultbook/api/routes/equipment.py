"""Equipment types, their machines and their outages."""

from typing import Annotated

from fastapi import Query

from faultbook.api.routing import TYPE, Done, Limit, Offset, Page, Routes
from faultbook.book import Faultbook
from faultbook.commands import breakdowns, machines, outages
from faultbook.commands.settings import Configure
from faultbook.commands.types import BringBackType, CreateType, PutAwayType
from faultbook.service.access import AsReader
from faultbook_replay.board import Board, LiveBoard
from faultbook_replay.history import History
from faultbook_replay.reliability.breakdowns import Breakdowns
from faultbook_replay.reliability.listing import OutageLine, never_closed_outages, outage_lines
from faultbook_replay.reliability.roi import Roi, RoiQuestion, roi
from faultbook_replay.reliability.summary import Reliability, reliability
from faultbook_schemas.equipment import Machine, TypeSettings
from faultbook_schemas.values import Frozen
from faultbook_schemas.working_hours import DatedHours

Start = Annotated[str | None, Query(alias="from", description="The period includes this time.")]
End = Annotated[str | None, Query(alias="to", description="The period excludes this time.")]
Window = Annotated[str, Query(description="TIME..TIME", examples=["2026-01-05..2026-04-06"])]
PutAway = Annotated[bool, Query(description="List those that are put away.")]


class TypeSummary(Frozen):
    type: str
    name: str
    position: int
    digest: str
    put_away: bool
    settings: TypeSettings
    hours: tuple[DatedHours, ...]


def _create(book: Faultbook, command: CreateType, key: str | None) -> Done:
    return Done.of(book.run(command.name, command, key))


routes = Routes("Plant")
routes.post("/types", CreateType, _create)
routes.command("/put-away", PutAwayType)
routes.command("/bring-back", BringBackType)
routes.command("/settings", Configure)
routes.command("/machines", machines.AddMachines)
routes.command("/machines/down", breakdowns.MarkDown)
routes.command("/machines/up", breakdowns.MarkUp)
routes.command("/machines/rename", machines.RenameMachine)
routes.command("/machines/merge", machines.MergeMachines)
routes.command("/machines/unmerge", machines.UnmergeMachine)
routes.command("/machines/service", machines.SetServiceDates)
routes.command("/machines/put-away", machines.PutAwayMachine)
routes.command("/machines/bring-back", machines.BringBackMachine)
routes.command("/outages/correct", outages.CorrectOutage)
routes.command("/outages/void", outages.VoidOutage)


@routes.router.get("/types")
def list_types(
    book: AsReader, put_away: PutAway = False, offset: Offset = 0, limit: Limit = 100
) -> Page[TypeSummary]:
    """The equipment types, by name."""
    return Page.of([show_type(history) for history in book.histories(put_away)], offset, limit)


@routes.query(TYPE, "reader")
def show_type(history: History) -> TypeSummary:
    """A type's settings, and where its stream ends."""
    return TypeSummary(
        type=history.stream,
        name=history.equipment.name,
        position=history.position,
        digest=history.digest,
        put_away=history.equipment.put_away,
        settings=history.equipment.settings,
        hours=history.equipment.hours,
    )


@routes.query(f"{TYPE}/board", "reader")
def show_board(history: History) -> Board:
    """The machines that are down, and the sessions that are open."""
    return LiveBoard().board(history)


@routes.query(f"{TYPE}/machines", "reader")
def list_machines(history: History, put_away: PutAway = False) -> list[Machine]:
    """The fleet, by name."""
    fleet = history.equipment.machines
    return sorted(fleet.retired() if put_away else fleet, key=lambda machine: machine.name)


@routes.query(f"{TYPE}/outages", "reader", slow=True)
def list_outages(
    history: History, start: Start = None, end: End = None, machine: str | None = None
) -> list[OutageLine]:
    """A period's outages, each with what it adds to the figures or why it is left out."""
    return outage_lines(Breakdowns(history), start, end, machine)


@routes.report("/outages/never-closed")
def list_never_closed(history: History) -> list[OutageLine]:
    """The outages whose up seems to have been lost."""
    return never_closed_outages(Breakdowns(history))


@routes.report("/reliability")
def report_reliability(history: History, start: Start = None, end: End = None) -> Reliability:
    """A period's failures, downtime, MTTR, MTBF and availability."""
    return reliability(Breakdowns(history), start, end)


@routes.report("/roi")
def report_roi(
    history: History,
    baseline: Window,
    trial: Window,
    volume: Annotated[float | None, Query(description="Units a week")] = None,
    contribution: Annotated[float | None, Query(description="What a unit earns")] = None,
    cost: Annotated[float, Query(description="A year")] = 0,
    compare: Annotated[tuple[str, ...], Query(description="Machines that took no part")] = (),
    seed: Annotated[int, Query(ge=0)] = 0,
) -> Roi:
    """What a trial was worth, and whether that can be told from chance."""
    question = RoiQuestion(
        baseline=baseline,
        trial=trial,
        volume=volume,
        contribution=contribution,
        cost=cost,
        compare=compare,
        seed=seed,
    )
    return roi(Breakdowns(history), question)
