"""The way in for factory systems' events, whether from a file, over HTTP or from Kafka."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from faultbook.book import Faultbook
from faultbook.commands.breakdowns import Publish
from faultbook.log.contract import refuse_unless_repeat
from faultbook.log.records import NewEvent
from faultbook.mistyped import meant_by
from faultbook_schemas.equipment import stream_of
from faultbook_schemas.events.equipment import MachineAdded
from faultbook_schemas.inbound import Inbound
from faultbook_schemas.refusal import Clash
from faultbook_schemas.times import CLOCK_SLACK
from faultbook_schemas.values import Frozen, name_key

CHUNK = 500
"""Events in one commit: few enough that a technician's step never waits long."""
MOST_NAMED = 10

Streams = Mapping[str, Mapping[int, Inbound]]
"""Events by their stream, and then by their index among all that were sent."""


class Published(Frozen):
    stored: int
    repeated: int
    new_types: tuple[str, ...]
    new_machines: tuple[str, ...]
    """The machines that were added. They are listed because a mistyped name enlarges the fleet."""
    warnings: tuple[str, ...] = ()
    """What the sender should know of events that are stored all the same."""

    @property
    def notices(self) -> list[str]:
        """All that a person should be told, one line each."""
        new = {"equipment types": self.new_types, "machines": self.new_machines}
        lines = [f"New {kind}: {', '.join(names)}" for kind, names in new.items() if names]
        return [*lines, *self.warnings]


def clashes(book: Faultbook, events: Sequence[Inbound]) -> dict[int, Clash]:
    """By index: the events with a mistyped equipment type, or with another's source and id."""
    streams = _by_stream(events)
    slips = _slips(book, streams)
    sent = [NewEvent(event.source, event.id, event.time, event.fact) for event in events]
    known = {s: book.log.known(s, [sent[index] for index in own]) for s, own in streams.items()}
    found: dict[int, Clash] = {}
    first: dict[tuple[str, str], NewEvent] = {}
    for index, event in enumerate(sent):
        stream, key = stream_of(events[index].data.equipment_type), (event.source, event.id)
        try:
            if record := known[stream].get(key):
                refuse_unless_repeat(event, record.event(), stream)
            elif stream in slips:
                found[index] = slips[stream]
            else:
                refuse_unless_repeat(event, first.setdefault(key, event), stream)
        except Clash as clash:
            found[index] = clash
    return found


def publish(book: Faultbook, events: Sequence[Inbound]) -> Published:
    """Store events durably. It is safe to run again; ask `clashes` first to store all or none."""
    streams = _by_stream(events)
    if unused := _not_in_use(book, streams):
        # The log would refuse a taken id by itself, but only once the type has been made.
        for clash in clashes(book, events).values():
            raise clash
    new = [stream for stream in unused if not book.log.table.head(stream).position]
    stored, new_machines = 0, []
    for own in (tuple(own.values()) for own in streams.values()):
        for start in range(0, len(own), CHUNK):
            chunk = own[start : start + CHUNK]
            receipt = book.run(chunk[0].data.equipment_type, Publish(events=chunk))
            for record in receipt.records:
                if record.type == MachineAdded.TYPE:
                    added = record.event().data
                    assert isinstance(added, MachineAdded)
                    new_machines.append(added.machine.name)
                else:
                    stored += 1
    return Published(
        stored=stored,
        repeated=len(events) - stored,
        new_types=tuple(book.history(stream).equipment.name for stream in new),
        new_machines=tuple(new_machines),
        warnings=(
            *_put_away(book, streams),
            *_dropped(events),
            *_ahead(book, events),
            *_diagnose(book, [event for event in events if event.data.device]),
        ),
    )


def _not_in_use(book: Faultbook, streams: Streams) -> list[str]:
    """The streams whose types are new, or put away."""
    histories = map(book.history_or_empty, streams)
    return [h.stream for h in histories if not h.position or h.equipment.put_away]


def _slips(book: Faultbook, streams: Streams) -> dict[str, Clash]:
    """By stream: the refusal of each mistyped type. Of two new spellings, the commoner is right."""
    if not (unused := _not_in_use(book, streams)):
        return {}
    sent = {s: {name_key(e.data.machine) for e in own.values()} for s, own in streams.items()}
    fleets = {
        history.stream: {*history.equipment.machines.names, *sent.get(history.stream, ())}
        for history in book.histories()
    }
    slips = {}
    for stream in sorted(unused, key=lambda stream: -len(streams[stream])):
        sharing = {known for known, fleet in fleets.items() if fleet & sent[stream]}
        if meant := meant_by(stream, fleets, sharing):
            slips[stream] = Clash(
                f"The equipment type {stream!r} looks like a slip for {meant!r}; correct it, or "
                "if it is meant, add that type and send the event again."
            )
        else:
            fleets[stream] = sent[stream]
    return slips


def _put_away(book: Faultbook, streams: Streams) -> Iterator[str]:
    for stream, own in streams.items():
        equipment = book.history(stream).equipment
        machines = map(equipment.machines.known_as, {event.data.machine for event in own.values()})
        away = {machine.name for machine in machines if machine and machine.status == "retired"}
        if away or equipment.put_away:
            names = _named([equipment.name] if equipment.put_away else away)
            yield f"Put away, so the events are stored but shown nowhere: {names}."


def _dropped(events: Sequence[Inbound]) -> Iterator[str]:
    fields = {field for event in events for field in event.dropped}
    if unknown := fields - {"alarms"}:
        yield f"Unknown fields in data, which are not stored: {_named(unknown)}."
    if "alarms" in fields:
        yield "Alarms are not stored unless they are a list of codes, each a text or a number."


def _named(names: Iterable[str]) -> str:
    shown = [repr(name[:80]) for name in sorted(names)]
    return ", ".join(shown[:MOST_NAMED]) + (" and more" if shown[MOST_NAMED:] else "")


def _ahead(book: Faultbook, events: Sequence[Inbound]) -> list[str]:
    limit = book.clock() + CLOCK_SLACK
    ahead = sum(event.time > limit for event in events)
    return [f"Events timed in the future: {ahead:,}; check the sender's clock."] if ahead else []


def _diagnose(book: Faultbook, events: Sequence[Inbound]) -> tuple[str, ...]:
    """Diagnose the events' readings. Repeats count, as the first try may have stopped early."""
    if not events:
        return ()
    from faultbook.devices.reported import diagnose_downs  # It loads the solver.

    stored = (book.history(e.data.equipment_type).find(e.source, [e.id]) for e in events)
    return tuple(diagnose_downs(book, (event for found in stored for event in found)))


def _by_stream(events: Sequence[Inbound]) -> Streams:
    streams: dict[str, dict[int, Inbound]] = defaultdict(dict)
    for index, event in enumerate(events):
        streams[stream_of(event.data.equipment_type)][index] = event
    return streams
