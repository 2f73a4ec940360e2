"""A diagnosis informs a session: that of its outage's readings, or of its own measurements."""

from collections.abc import Collection, Iterator

from faultbook.commands.command import Draft
from faultbook.commands.editor import Editor
from faultbook_engines.reliability.outages import Outage
from faultbook_replay.devices.failures import cause_names, causes_of, likelihoods
from faultbook_replay.devices.forecasts import by_cause
from faultbook_replay.devices.projection import Devices
from faultbook_replay.history import History
from faultbook_replay.reliability.outages import outage_at
from faultbook_replay.sessions.advice import LINKED_FROM
from faultbook_replay.sessions.session import Session, load_session
from faultbook_schemas.events.device import DeviceDiagnosed
from faultbook_schemas.events.envelope import session_subject
from faultbook_schemas.events.model import Linked, Unlinked
from faultbook_schemas.events.session import RepairConfirmed, SuspectsNoted
from faultbook_schemas.knowledge import Test
from faultbook_schemas.model_file import CauseEntry
from faultbook_schemas.values import name_key

MOST_LINKED = 10
"""How many leading suspects are linked to the session's symptom, if they are likely enough."""


def request_of(report: int) -> str:
    """The request id of a down's diagnosis, so that it is stored once. No other has an @."""
    return f"readings@{report}"


def diagnosis_of(history: History, *reports: int) -> list[tuple[int, DeviceDiagnosed]]:
    """The diagnoses of these downs with their positions, in the order of the downs given."""
    found = filter(None, (history.first_of(request_of(report)) for report in reports))
    return [(e.position, e.data) for e in found if isinstance(e.data, DeviceDiagnosed)]


def note_outage(history: History, editor: Editor, outage: Outage, symptom: Test) -> None:
    """Give a session that is starting the suspects of each device's latest diagnosis."""
    latest = {name_key(d.device): (at, d) for at, d in diagnosis_of(history, *_downs(outage))}
    for position, diagnosed in latest.values():
        note(history, editor, diagnosed, position, symptom)


def tell_open_sessions(
    history: History, diagnosed: DeviceDiagnosed, report: int, position: int
) -> Iterator[Draft]:
    """Give the suspects to the sessions that began before the readings arrived.

    Not to one in which somebody has measured that device: they may have changed its state.
    """
    equipment, down = history.equipment, history.event(report)
    machine = equipment.machines.today(down.machine or "")
    sessions = equipment.open_on(machine)
    outage = outage_at(history, machine, max(down.time, history.now)) if sessions else None
    if not outage or report not in (downs := _downs(outage)):
        return
    later = diagnosis_of(history, *downs[downs.index(report) :])
    if any(newer.device == diagnosed.device for _, newer in later):
        return
    editor = Editor(history.model)
    for id in sessions:
        told, session = len(editor.facts), load_session(history, id)
        if session.measured_in(diagnosed.device):
            continue
        symptom = editor.model.tests[session.started.symptom.test]
        note(history, editor, diagnosed, position, symptom)
        yield from (Draft(fact, session_subject(id)) for fact in editor.facts[told:])


def _downs(outage: Outage) -> list[int]:
    marks = sorted(outage.marks, key=lambda mark: (mark.time, mark.position))
    return [mark.position for mark in marks if mark.down]


def note(
    history: History, editor: Editor, diagnosed: DeviceDiagnosed, position: int, symptom: Test
) -> None:
    """Give a session a diagnosis, in place of any earlier one of that device."""
    device = history.fold(Devices).require(diagnosed.device)
    names = cause_names(device)
    suspects = {part: found for part, found in diagnosed.suspects.items() if part in names}
    for part, suspect in list(suspects.items())[:MOST_LINKED]:
        if suspect.probability >= LINKED_FROM:
            if not editor.model.causes.known_as(names[part]):
                editor.add_cause(CauseEntry(name=names[part]))
            if (cause := editor.model.causes.find(names[part])) and symptom.status == "active":
                editor.link(cause, symptom, inferred=True)
    causes = {part: cause.id for part, cause in causes_of(device, editor.model).items()}
    suspected = {causes[part] for part in suspects if part in causes}
    # A few healthy readings clear nothing: the fault may show in those that were not taken.
    if not (
        suspects or diagnosed.readings.keys() >= {*device.design.inputs, *device.design.outputs}
    ):
        suspected = set(causes.values())
    editor.do(
        SuspectsNoted(
            device=device.name,
            diagnosis=position,
            suspects=diagnosed.leading,
            likelihoods=likelihoods(suspects, causes, editor.model.network.priors),
            cleared=tuple(id for id in dict.fromkeys(causes.values()) if id not in suspected),
            forecasts=tuple(by_cause(each, suspects, causes) for each in diagnosed.forecasts),
        )
    )


def take_back_guesses(
    history: History, editor: Editor, session: Session, requests: Collection[str | None]
) -> None:
    """Reverse what these measurements did to the symptom's links, since a reading was wrong.

    A link stays if somebody has stated it, or another session has suspected or repaired its cause.
    """
    for event in (event for event in reversed(session.events) if event.request in requests):
        model = editor.model
        match event.data:
            case Unlinked() as gone:
                cause, symptom = model.causes[gone.cause], model.tests[gone.test]
                if cause.status == symptom.status == "active":
                    editor.link(cause, symptom, inferred=True)
            case Linked(link=link) if model.link(link.cause, link.test) == link:
                if not _is_relied_on(history, session, link.cause, event.position):
                    editor.do(Unlinked(cause=link.cause, test=link.test, inferred=True))


def _is_relied_on(history: History, session: Session, cause: str, since: int) -> bool:
    notes = (e.data for e in history.events(SuspectsNoted, after=since) if e.session != session.id)
    fixes = (fix for e in history.events(RepairConfirmed, after=since) for fix in e.data.case.fixes)
    suspected = (noted.likelihoods for noted in notes if cause not in noted.cleared)
    return any(cause in causes for causes in suspected) or any(fix.cause == cause for fix in fixes)
