"""From the downs, ups, table rows and corrections in a log to outages."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from faultbook_engines.reliability.outages import Mark, Outage, Pairing, ongoing, pair
from faultbook_replay.history import History
from faultbook_replay.plant import Plant
from faultbook_schemas.events.envelope import AnyEvent, machine_subject
from faultbook_schemas.events.outage import (
    MachineDown,
    MachineReport,
    OutageCorrected,
    OutageImported,
    OutageVoided,
)

OUTAGE_FACTS = (MachineReport, OutageImported, OutageCorrected, OutageVoided)


def outages_of(events: Iterable[AnyEvent], plant: Plant) -> Pairing:
    """The outages that these events describe, under their machines' present ids."""
    marks: list[Mark] = []
    rows: dict[str, Outage] = {}
    corrections: list[OutageCorrected | OutageVoided] = []
    for event in events:
        machine, at = plant.machines.today(event.machine or ""), event.position
        match event.data:
            case MachineReport(outage=ticket, planned=planned, symptom=symptom):
                down = isinstance(event.data, MachineDown)
                marks.append(Mark(machine, event.time, down, at, ticket, planned, symptom))
            case OutageImported() as row if row.batch not in plant.undone_imports:
                id = rows[row.key].id if row.key in rows else at
                rows[row.key] = Outage(
                    id, machine, event.time, row.up, row.planned, row.reason, row.ticket
                )
            case OutageCorrected() | OutageVoided():
                corrections.append(event.data)
    paired = pair(marks)
    outages = {outage.id: outage for outage in (*paired.outages, *rows.values())}
    for correction in corrections:
        if isinstance(correction, OutageVoided):
            outages.pop(correction.outage, None)
        elif correction.outage in outages:
            changes = correction.model_dump(include={"down", "up", "planned"}, exclude_none=True)
            outages[correction.outage] = replace(outages[correction.outage], **changes)
    return replace(paired, outages=list(outages.values()))


def outage_at(history: History, machine: str, time: datetime) -> Outage | None:
    """The outage that a machine is in at a time, from no more of its past than that needs."""
    plant = history.plant
    aliases = [id for id in plant.machines.entries if plant.machines.today(id) == machine]
    latest = 32
    while True:
        recent = [history.about(machine_subject(id), latest) for id in aliases]
        events = sorted((event for some in recent for event in some), key=lambda e: e.position)
        outages = outages_of(events, plant).outages
        reaches_back = any(outage.up is not None and outage.up < time for outage in outages)
        if reaches_back or all(len(some) < latest for some in recent):
            return ongoing(outages, time)
        latest *= 8
