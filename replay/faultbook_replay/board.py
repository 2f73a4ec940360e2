"""The board: the machines that are down, and the sessions that are open.

It is asked for every few seconds, for hundreds of machines. A `LiveBoard` keeps what it found,
and looks again only at the machines that something was said about since.
"""

from datetime import datetime, timedelta
from threading import Lock
from typing import Any

from faultbook_engines.reliability.outages import SAME_BREAKDOWN, Outage
from faultbook_replay.history import History
from faultbook_replay.reliability.outages import OUTAGE_FACTS, last_up, outage_at
from faultbook_replay.sessions.controller import first_alarms, reports_on
from faultbook_replay.sessions.guidance import Note, notes_of
from faultbook_replay.sessions.listing import SessionSummary, summary
from faultbook_replay.sessions.session import Session, load_session
from faultbook_schemas.events.envelope import machine_subject
from faultbook_schemas.events.equipment import MachineEdited
from faultbook_schemas.events.imports import ImportUndone
from faultbook_schemas.values import Frozen

SETTLED_AFTER = timedelta(minutes=10)
"""How old a machine's last event must be before no time in it can still lie ahead."""

ALARMS_SHOWN = 2

MOST_NEWS = 5_000
"""The most new events that are read. Past this, it is quicker to look at every machine."""


class OpenSession(SessionSummary):
    note: Note | None
    """Its latest note, which hands it over."""


class Stopped(Frozen):
    machine: str
    outage: int
    since: datetime
    reason: str | None
    planned: bool
    ticket: str | None
    heard: bool
    """Whether its controller sent alarms or tags, so that a session needs no symptom."""
    alarms: tuple[str, ...]
    """The first few, with their texts."""
    more_alarms: int
    sessions: tuple[OpenSession, ...]


class Board(Frozen):
    equipment_type: str
    position: int
    stopped: tuple[Stopped, ...]
    """The machines that are down, the longest down first."""
    other_sessions: tuple[OpenSession, ...]
    """Open sessions on a machine that runs, or left over from an earlier breakdown."""
    running: tuple[str, ...]


class LiveBoard:
    """One type's board, kept up to date. Threads share it, so a slow one may see newer events."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._position = 0
        self._settled: dict[str, Outage | None] = {}

    def board(self, history: History) -> Board:
        machines = history.equipment.machines
        outages = self._outages(history)
        down = sorted(filter(None, outages.values()), key=lambda outage: outage.down)
        sessions: dict[int | None, list[OpenSession]] = {}
        for id, machine in history.equipment.open_sessions.items():
            session, outage = load_session(history, id), outages.get(machines.today(machine))
            key = outage.id if outage and works_on(history, session, outage) else None
            note = next(reversed(notes_of(session)), None)
            shown = OpenSession(**dict(summary(history, session)), note=note)
            sessions.setdefault(key, []).append(shown)
        return Board(
            equipment_type=history.equipment.name,
            position=history.position,
            stopped=tuple(
                Stopped(
                    machine=machines[outage.machine].name,
                    outage=outage.id,
                    since=outage.down,
                    reason=outage.reason,
                    planned=outage.planned,
                    ticket=outage.ticket,
                    **_alarms(history, outage),
                    sessions=tuple(sessions.get(outage.id, ())),
                )
                for outage in down
            ),
            other_sessions=tuple(sessions.get(None, ())),
            running=tuple(sorted(machines[id].name for id in outages if not outages[id])),
        )

    def _outages(self, history: History) -> dict[str, Outage | None]:
        """By machine in service: the outage that it is in."""
        with self._lock:
            self._forget_what_changed(history)
            return {
                machine.id: self._outage(history, machine.id)
                for machine in history.equipment.machines
                if not machine.in_service_until or history.now < machine.in_service_until
            }

    def _forget_what_changed(self, history: History) -> None:
        since, self._position = self._position, max(self._position, history.position)
        if history.position - since > MOST_NEWS:
            self._settled.clear()
        if not self._settled:
            return
        for event in history.events(*OUTAGE_FACTS, MachineEdited, ImportUndone, after=since):
            if isinstance(event.data, MachineEdited | ImportUndone):
                self._settled.clear()
                return
            self._settled.pop(history.equipment.machines.today(event.machine or ""), None)

    def _outage(self, history: History, machine: str) -> Outage | None:
        if machine in self._settled:
            return self._settled[machine]
        outage = outage_at(history, machine, history.now)
        latest = history.about(machine_subject(machine), latest=1)
        is_quiet = all(event.time < history.now - SETTLED_AFTER for event in latest)
        if is_quiet and history.position == self._position and not (outage and outage.up):
            self._settled[machine] = outage
        return outage


def _alarms(history: History, outage: Outage) -> dict[str, Any]:
    reports = reports_on(history, outage.machine, [outage])
    alarms, more = first_alarms(history, reports, ALARMS_SHOWN) if reports else ((), 0)
    return {"heard": bool(reports), "alarms": alarms, "more_alarms": more}


def works_on(history: History, session: Session, outage: Outage | None) -> bool:
    """Whether a session is about the outage that its machine is in, and not an earlier one.

    Where the machine runs, it is whether a down now would be this session's.
    """
    if session.ended and (not outage or outage.downs[-1] > session.ended):
        return False
    if session.started.outage is not None:
        return bool(outage and session.started.outage == outage.id)
    began, down = session.events[0].time, outage.down if outage else history.now
    ran = last_up(history, history.equipment.machines.today(session.started.machine))
    return began > down - SAME_BREAKDOWN and not (ran and ran > began)
