"""The way in for factory systems' events, whether from a file, over HTTP or from Kafka."""

from collections import defaultdict
from collections.abc import Sequence

from faultbook.book import Faultbook
from faultbook.commands.breakdowns import Publish, sort_out
from faultbook_schemas.equipment import stream_of
from faultbook_schemas.events.plant import MachineAdded
from faultbook_schemas.inbound import Inbound
from faultbook_schemas.refusal import Clash
from faultbook_schemas.times import CLOCK_SLACK
from faultbook_schemas.values import Frozen

CHUNK = 500
"""Events in one commit: few enough that a technician's step never waits long."""


class Published(Frozen):
    stored: int
    repeated: int
    new_machines: tuple[str, ...]
    """Listed because a mistyped name enlarges the fleet."""
    warnings: tuple[str, ...] = ()
    """About times in the future and unusable readings. Their events are stored all the same."""


def clashes(book: Faultbook, events: Sequence[Inbound]) -> dict[int, Clash]:
    """By index: the events whose source and id are taken by one with other content."""
    found: dict[int, Clash] = {}
    for indexes in _by_stream(events):
        history = book.history_or_empty(events[indexes[0]].data.equipment_type)
        verdicts = sort_out(history, [events[index] for index in indexes])
        found |= {i: v for i, v in zip(indexes, verdicts, strict=True) if isinstance(v, Clash)}
    return dict(sorted(found.items()))


def publish(book: Faultbook, events: Sequence[Inbound]) -> Published:
    """Store events durably. It is safe to run again; ask `clashes` first to store all or none."""
    stored, new_machines = 0, []
    for indexes in _by_stream(events):
        for start in range(0, len(indexes), CHUNK):
            chunk = tuple(events[index] for index in indexes[start : start + CHUNK])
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
        new_machines=tuple(new_machines),
        warnings=(*_ahead(book, events), *_diagnose(book, [e for e in events if e.data.readings])),
    )


def _ahead(book: Faultbook, events: Sequence[Inbound]) -> list[str]:
    limit = book.clock() + CLOCK_SLACK
    ahead = sum(event.time > limit for event in events)
    return [f"Events timed in the future: {ahead:,}; check the sender's clock."] if ahead else []


def _diagnose(book: Faultbook, events: Sequence[Inbound]) -> tuple[str, ...]:
    """Repeats too, since the first attempt may have stopped between the down and its diagnosis."""
    if not events:
        return ()
    from faultbook.devices.reported import diagnose_downs  # It loads the solver.

    stored = (book.history(e.data.equipment_type).find(e.source, [e.id]) for e in events)
    return tuple(diagnose_downs(book, (event for found in stored for event in found)))


def _by_stream(events: Sequence[Inbound]) -> list[list[int]]:
    indexes = defaultdict(list)
    for index, event in enumerate(events):
        indexes[stream_of(event.data.equipment_type)].append(index)
    return list(indexes.values())
