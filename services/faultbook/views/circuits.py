"""A device's diagnoses: on which machine, from which readings, and how each one turned out."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from faultbook.views.cells import Action, Cell, Link, SessionLink, Share, Styled, Tag, entry, state
from faultbook.views.formats import share
from faultbook.views.parts import Empty, Heading, Notice, Part, Picture, Row, Section, Table
from faultbook.views.question import Ask, Context, Question
from faultbook_replay.audit import diagnoses
from faultbook_replay.audit.diagnoses import Outcome, PastDiagnosis
from faultbook_replay.audit.wording import counted
from faultbook_replay.devices.points import NamedSuspect, ShownDiagnosis, ShownReading
from faultbook_replay.devices.projection import Devices, KnownDevice
from faultbook_replay.history import History
from faultbook_replay.sessions.guidance import Guidance
from faultbook_schemas.events.session import Measurement

SUSPECTS_SHOWN, READINGS_SHOWN = 3, 8
DeviceName = Annotated[str, Ask("The device's name.", "DEVICE", argument=True, on_page="name")]


class ListDiagnoses(Question):
    """List a device's latest diagnoses, newest first.

    Example: faultbook replay diagnoses press starter
    """

    device: DeviceName
    latest: Annotated[int, Field(ge=1, le=100_000), Ask("How many to show.")] = 20

    def query(self, context: Context) -> list[PastDiagnosis]:
        return diagnoses.past_diagnoses(context.history, self.device, self.latest)

    def printed(self, found: list[PastDiagnosis], context: Context) -> object:
        return {"diagnoses": found}

    def view(self, found: list[PastDiagnosis], context: Context) -> Iterator[Part]:
        if found:
            table = Table(found, _diagnosis, story=True)
            yield Section("Latest diagnoses", [table], Action("run_again", self.device))
        else:
            yield Empty("No diagnoses", "It has not been given any readings yet.")


class ShowDiagnosis(Question):
    """Show one diagnosis: its machine, readings and suspects, and how its session ended.

    Example: faultbook replay diagnosis press 42
    """

    UNDER = "devices"

    position: Annotated[int, Ask("Its position in the log.", "POSITION", argument=True)]

    def query(self, context: Context) -> PastDiagnosis:
        return diagnoses.past_diagnosis(context.history, self.position)

    def view(self, found: PastDiagnosis, context: Context) -> Iterator[Part]:
        words = found.in_words
        yield Heading(
            f"Diagnosis {found.position}, made at {context.text(found.time)}.",
            f"{words.device} on {found.machine}" if found.machine else words.device,
        )
        alone = Styled("No session has used this diagnosis.", "muted")
        sessions = Table(found.sessions, _session, story=True) if found.sessions else alone
        yield Section("Outcome", [sessions], Link("Its device", "device", {"name": words.device}))
        yield from map(Notice, words.findings)
        yield from (Notice(f"The reading {name!r} {why}.") for name, why in found.ignored.items())
        yield Section("Suspects", list(_suspects(found)))
        for number, readings in enumerate(words.observations, 1):
            title = f"Readings of observation {number}" if words.observations[1:] else "Readings"
            yield Section(title, [Table(readings, _reading)])
        device = diagnoses.device_of_version(context.history, words.device, found.version)
        yield Section("", [picture(device, words)])


def picture(
    device: KnownDevice, found: ShownDiagnosis | None, move: Measurement | None = None, of: str = ""
) -> Picture:
    marks = f", with {of or 'its readings and suspects'}" if found else ""
    caption = f"The circuit of {device.name}{marks}"
    return Picture("circuit:circuit_picture", (device.design, found, move), caption)


def session_pictures(history: History, guidance: Guidance) -> list[Picture]:
    """Each marks a point only while measuring it is the step on the screen, with its warning."""
    move = None if guidance.question else guidance.next_measurement
    moves, devices = {move.device: move} if move else {}, history.fold(Devices)
    circuits = guidance.circuits if guidance.state == "open" else ()
    return [picture(devices.require(c.device), c, moves.get(c.device)) for c in circuits]


def _suspects(found: PastDiagnosis) -> Iterator[Part]:
    def row(suspect: NamedSuspect) -> Row:
        return {
            "Suspect": suspect.text,
            "Cause": tuple(entry("cause", cause) for cause in suspect.causes) or None,
            "Probability": Share(suspect.probability),
        }

    if found.in_words.healthy:
        yield "None: the readings fit a healthy device."
    yield Table(found.in_words.suspects, row)
    if not found.complete:
        yield Styled("It is not proven that these are all.", "muted")
    if move := found.measure_next:
        yield f"To tell them apart: {move.text}."
        if move.warning:
            yield Notice(move.warning)


def _reading(reading: ShownReading) -> Row:
    return {
        "Point": reading.net,
        "Tag": reading.tag,
        "Where": reading.description,
        "Reading": (reading.value, Tag("wrong", "bad") if reading.wrong else None),
    }


def _session(outcome: Outcome) -> Row:
    return {
        "Session": SessionLink(outcome.session),
        "Symptom": outcome.symptom,
        "Outcome": _outcome(outcome),
    }


def _outcome(outcome: Outcome) -> Cell:
    if outcome.undone:
        return Tag("readings undone", "care")
    if not outcome.confirmed:
        return state(outcome.state)
    chance = outcome.suspected
    verdict = (
        Tag(f"suspected at {share(chance)}", "info") if chance else Tag("not suspected", "care")
    )
    return f"Repaired: {' and '.join(outcome.confirmed)}", verdict


def _diagnosis(found: PastDiagnosis) -> Row:
    suspects = ", ".join(
        f"{suspect.text or 'healthy'} {share(suspect.probability)}"
        for suspect in found.leading[:SUSPECTS_SHOWN]
    )
    readings = [f"{reading.net} {reading.value}" for reading in found.in_words.observations[-1]]
    if more := readings[READINGS_SHOWN:]:
        readings[READINGS_SHOWN:] = [f"and {counted(len(more), 'other')}"]
    last = found.sessions[-1] if found.sessions else None
    return {
        "Diagnosis": Link(str(found.position), "diagnosis", {"position": found.position}),
        "When": found.time,
        "Machine": found.machine,
        "Readings": Styled(Styled(", ".join(readings), "muted"), "long"),
        "Likeliest": Styled(
            (suspects, None if found.complete else Tag("incomplete", "care")), "long"
        ),
        "Session": SessionLink(last.session) if last else None,
        "Outcome": _outcome(last) if last else None,
    }
