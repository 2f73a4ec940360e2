"""Machines going down and coming up, as a person marks it or as a factory system publishes it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from faultbook.commands.command import Command, Draft
from faultbook.commands.fleet import Fleet
from faultbook.log.contract import refuse_unless_repeat
from faultbook.log.records import NewEvent
from faultbook_engines.reliability.outages import OVERDUE, Outage, ongoing
from faultbook_replay.history import History
from faultbook_replay.reliability.outages import outages_at
from faultbook_schemas.events.envelope import AnyEvent, Fact, machine_subject
from faultbook_schemas.events.outage import MachineDown, MachineUp, OutageCorrected, OutageImported
from faultbook_schemas.inbound import Inbound
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.times import CLOCK_SLACK
from faultbook_schemas.values import Instant, Name


def refuse_future(time: datetime | None, history: History) -> None:
    if time and time > history.now + CLOCK_SLACK:
        raise Refusal(f"{time.isoformat()} is in the future; check the time and its zone.")


class _Mark(Command):
    NEEDS = "technician"
    machine: Name
    time: Instant | None = None

    def _when(self, history: History) -> datetime:
        refuse_future(self.time, history)
        return self.time or history.now


class MarkDown(_Mark):
    """Say that a machine stopped, now or earlier."""

    symptom: Name | None = None
    planned: bool = False

    def decide(self, history: History) -> Iterator[Fact | Draft]:
        fleet = Fleet(history)
        machine = fleet.machine(self.machine)
        yield from fleet.added
        down = MachineDown(
            equipment_type=history.stream,
            machine=machine.name,
            symptom=self.symptom,
            planned=self.planned,
        )
        yield Draft(down, machine_subject(machine.id), self._when(history))


class MarkUp(_Mark):
    """Say that a machine runs again, now or since earlier. This closes the outages it is in."""

    def decide(self, history: History) -> Iterator[Fact | Draft]:
        fleet = Fleet(history)
        machine, when = fleet.machine(self.machine), self._when(history)
        yield from fleet.added
        subject = machine_subject(machine.id)
        ending = _ending(history, machine.id, when)
        # A table's row has no down for an up to pair with.
        rows = [o for o in ending if isinstance(history.event(o.id).data, OutageImported)]
        for row in rows:
            yield Draft(OutageCorrected(outage=row.id, up=when), subject)
        for ticket in [o.ticket for o in ending if o not in rows] if ending else [None]:
            up = MachineUp(equipment_type=history.stream, machine=machine.name, outage=ticket)
            yield Draft(up, subject, when)


def _ending(history: History, machine: str, when: datetime) -> list[Outage]:
    """The outages that an up ends. One from days before the current one has lost its own up."""
    outages = outages_at(history, machine, when)
    if not (current := ongoing(outages, when)):
        return []
    unfinished = (outage for outage in outages if outage.up is None or outage.up > history.now)
    return [outage for outage in unfinished if current.down - outage.down <= OVERDUE]


class Publish(Command):
    """Store what factory systems said about one type. What is already known is passed over."""

    NEEDS = "publisher"
    events: tuple[Inbound, ...]

    def decide(self, history: History) -> Iterator[Fact | Draft]:
        fleet, drafts = Fleet(history), []
        for event, fact in _without_repeats(history, self.events):
            subject = machine_subject(fleet.reported(event.data.machine).id)
            drafts.append(Draft(fact, subject, event.time, (event.source, event.id)))
        yield from fleet.added
        yield from drafts

    def signature(self) -> str:
        """The senders' own ids tell repeats apart."""
        return "publish"


def _without_repeats(history: History, events: Sequence[Inbound]) -> Iterator[tuple[Inbound, Fact]]:
    ids = defaultdict(list)
    for event in events:
        ids[event.source].append(event.id)
    first: dict[tuple[str, str], NewEvent | AnyEvent] = {
        (source, known.id): known for source in ids for known in history.find(source, ids[source])
    }
    for event in events:
        new = NewEvent(event.source, event.id, event.time, event.fact)
        earlier = first.setdefault((event.source, event.id), new)
        refuse_unless_repeat(new, earlier, history.stream)
        if earlier is new:
            yield event, new.data
