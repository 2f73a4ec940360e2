"""Readings that come with a machine's down. The down is stored first, whatever they hold."""

from collections.abc import Iterable

from faultbook.book import Faultbook
from faultbook.commands.suspects import diagnosis_of
from faultbook.devices.diagnosing import Question, check_answers, diagnose
from faultbook_replay.reliability.outages import outage_at
from faultbook_schemas.events.envelope import AnyEvent
from faultbook_schemas.events.outage import MachineDown
from faultbook_schemas.refusal import Clash, NotFound
from faultbook_schemas.values import name_key


def diagnose_downs(book: Faultbook, events: Iterable[AnyEvent]) -> list[str]:
    """Diagnose the downs that have readings and no diagnosis. Returns warnings for the sender."""
    warnings = []
    for event in events:
        down = event.data
        if not (isinstance(down, MachineDown) and down.device and down.readings):
            continue
        if diagnosis_of(book.history(event.stream), event.position):
            continue
        question = Question(readings=down.readings)
        try:
            found = diagnose(book, event.stream, down.device, question, report=event.position)
        except (NotFound, Clash) as refusal:
            warnings.append(f"Readings were not diagnosed. {refusal}")
            continue
        warnings += [f"The reading {name!r} {why}." for name, why in found.ignored.items()]
        check_answers(book, event.stream, down.device)
    return list(dict.fromkeys(warnings))


def diagnose_waiting(book: Faultbook, equipment_type: str, device: str) -> None:
    """Diagnose the machines that went down before their device was known, and are still down."""
    history = book.history(equipment_type)
    outages = (
        outage_at(history, machine.id, history.now) for machine in history.equipment.machines
    )
    marks = (mark for outage in outages if outage for mark in outage.marks if mark.down)
    for event in (history.event(mark.position) for mark in marks):
        down = event.data
        if isinstance(down, MachineDown) and name_key(down.device or "") == name_key(device):
            diagnose_downs(book, [event])
