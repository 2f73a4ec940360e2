"""Putting an outage right. What was known before can still be asked for, at an earlier point."""

from collections.abc import Iterator
from datetime import datetime

from faultbook.commands.breakdowns import refuse_future
from faultbook.commands.command import Command, Draft
from faultbook_engines.reliability.outages import Outage
from faultbook_replay.history import History
from faultbook_replay.reliability.outages import events_of, outages_of
from faultbook_schemas.events.envelope import machine_subject
from faultbook_schemas.events.outage import OutageCorrected, OutageVoided
from faultbook_schemas.refusal import NotFound, Refusal
from faultbook_schemas.values import Instant, Text


class _Amend(Command):
    outage: int
    reason: Text | None = None

    def _find(self, history: History) -> tuple[Outage, bool]:
        """The outage, and whether it is void."""
        known = 1 <= self.outage <= history.position
        if machine := known and history.event(self.outage).machine:
            events, _ = events_of(history, history.plant.machines.today(machine))
            log = outages_of(events, history.plant)
            for outage in (*log.outages, *log.voided):
                if outage.id == self.outage:
                    return outage, outage in log.voided
        raise NotFound(f"There is no outage {self.outage}; `faultbook outage list` shows their ids.")


class CorrectOutage(_Amend):
    """Change an outage's times, or whether it was planned. This also brings back a voided one."""

    down: Instant | None = None
    up: Instant | None = None
    planned: bool | None = None

    def decide(self, history: History) -> Iterator[Draft]:
        outage, is_void = self._find(history)
        down, up = self.down or outage.down, self.up or outage.up
        planned = outage.planned if self.planned is None else self.planned
        for time in (self.down, self.up):
            refuse_future(time, history)
        if up and up < down:
            raise Refusal(
                f"Outage {outage.id} would come up at {up.isoformat()}, before it went down at "
                f"{down.isoformat()}; correct both times."
            )
        if is_void or (down, up, planned) != (outage.down, outage.up, outage.planned):
            correction = OutageCorrected(**dict(self), reports=_reports(outage, self.up))
            yield Draft(correction, machine_subject(outage.machine))


class VoidOutage(_Amend):
    """Say that an outage never happened. It is still listed, and counts for nothing."""

    def decide(self, history: History) -> Iterator[Draft]:
        outage, is_void = self._find(history)
        if not is_void:
            voiding = OutageVoided(**dict(self), reports=_reports(outage, None))
            yield Draft(voiding, machine_subject(outage.machine))


def _reports(outage: Outage, up: datetime | None) -> tuple[int, ...]:
    """Where the new up was a missing one, the downs that follow it stay, as the next outage."""
    if outage.ticket:
        return ()
    marks = outage.marks
    if up and any(mark.down and mark.time >= up and mark.time > marks[0].time for mark in marks):
        marks = tuple(m for m in marks if m.down and (m.time < up or m.time == marks[0].time))
    return tuple(mark.position for mark in marks)
