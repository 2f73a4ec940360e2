"""Measuring in a circuit, as steps of a session.

Each step changes what is known of a device, and stores the diagnosis that follows in the same
commit. The session's latest diagnosis holds all of its observations, so an undo needs no solver.
"""

from abc import abstractmethod
from collections.abc import Mapping
from typing import NamedTuple, Self

from pydantic import Field, PrivateAttr

from faultbook.book import Faultbook, Solved
from faultbook.commands.command import Draft
from faultbook.commands.editor import Editor
from faultbook.commands.session_steps import refuse_unseen
from faultbook.commands.sessions import Step
from faultbook.commands.suspects import note, take_back_guesses
from faultbook.devices.diagnosing import MAX_OBSERVATIONS, Question, made_ready, work_out
from faultbook.log.contract import StalePosition
from faultbook_engines.devices.circuit import Circuit
from faultbook_engines.devices.readings import Instruments, by_name, value_of
from faultbook_replay.devices.points import (
    Given,
    net_named,
    observations_of,
    reading_words,
    typed_reading,
)
from faultbook_replay.devices.projection import Devices, KnownDevice
from faultbook_replay.history import History
from faultbook_replay.sessions.measuring import diagnosis_behind
from faultbook_replay.sessions.session import Session, load_session, stream_of_session
from faultbook_schemas.device import Net, Reading
from faultbook_schemas.events.device import DeviceDiagnosed, device_subject
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.session import PointsMeasured, PointsSkipped
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import Name, Text


class _Known(NamedTuple):
    """What a session knows of one design of a device: all that its diagnosis depends on."""

    device: str
    design: tuple[int, str]
    observations: list[dict[str, Given]]
    skipped: frozenset[str]

    def holds_all_of(self, before: "_Known") -> bool:
        """Whether no reading has been replaced or taken back."""
        now = self.observations
        return all(any(old.items() <= new.items() for new in now) for old in before.observations)


class _Work:
    """A session's circuit as it stands before a step."""

    def __init__(self, history: History, session: Session, name: str | None) -> None:
        self.history, self.session = history, session
        self.device = device = device_of(history, session, name)
        self.circuit = Circuit(device.design)
        self.noted = noted = session.suspects.get(device.name)
        seen = observations_of(self.circuit, diagnosis_behind(history, noted)) if noted else ()
        self.known = _Known(
            device.name,
            (device.version, device.digest),
            list(seen) or [{}],
            frozenset(session.skipped_points(device.name)),
        )

    def net(self, name: str) -> Net:
        return net_named(self.circuit, name)

    def inputs(self, seen: Mapping[str, Given]) -> dict[str, int | None]:
        nets = (self.net(name) for name in seen if name in self.device.design.inputs)
        return {net.name: value_of(net, seen[net.name]) for net in nets}


class CircuitStep(Step, Solved):
    device: Name | None = Field(None, description="Needed only where there are several")
    _solution: tuple[_Known, DeviceDiagnosed] | None = PrivateAttr(None)

    @abstractmethod
    def change(self, work: _Work) -> tuple[Fact, _Known] | None:
        """This step's fact, and what is known after it. None if it says nothing new."""

    def solved(self, book: Faultbook) -> Self:
        history = book.history(stream_of_session(self.session))
        try:
            session = load_session(history, self.session)
            change = None if session.ending else self.change(_Work(history, session, self.device))
        except Refusal:
            return self  # `decide` says why, unless this is the repeat of a stored request.
        if not change:
            return self
        history = made_ready(book, history.stream, change[1].device)
        device = history.fold(Devices).require(change[1].device)
        known = change[1]._replace(design=(device.version, device.digest))
        question = Question(readings=known.observations)
        ready = self.model_copy()
        ready._solution = known, work_out(history, device, question, None, known.skipped).diagnosed
        return ready

    def decide(self, history: History) -> list[Fact | Draft]:
        if not (drafts := super().decide(history)) or not self._solution:
            return drafts
        diagnosed = self._solution[1]
        return [Draft(diagnosed, device_subject(diagnosed.device)), *drafts]

    def take(self, session: Session, editor: Editor, history: History) -> None:
        work = _Work(history, session, self.device)
        if change := self.change(work):
            fact, known = change
            if not self._solution or self._solution[0] != known:
                raise StalePosition  # Somebody else has measured since the solver ran.
            editor.do(fact)
            if not known.holds_all_of(work.known):
                own = session.measured_in(known.device)
                requests = {event.request for event in session.standing if event.data in own}
                take_back_guesses(history, editor, session, requests)
            symptom = editor.model.tests[session.started.symptom.test]
            note(history, editor, self._solution[1], history.position + 1, symptom)


class Measure(CircuitStep):
    """Enter readings of a circuit, by net or tag. An empty one takes a reading back.

    An input with a new value begins another observation, which keeps the other inputs.
    """

    readings: dict[Name, Reading] = Field(min_length=1)
    changed: bool = Field(False, description="Something else has changed: begin an observation")

    def change(self, work: _Work) -> tuple[Fact, _Known] | None:
        given, empty = self._given(work)
        observations, is_new = self._in_order(work, given)
        now = observations[-1]
        news = {name: new for name, new in given.items() if not _same(work.net(name), now, new)}
        gone = [name for name in empty if name in now]
        if not (news or gone or is_new or observations != work.known.observations):
            if empty and not given:
                raise Refusal(f"{empty[0]!r} has no reading now, so none to take back.")
            return None
        if not is_new:
            self._refuse_unseen(work, now.keys() & {*news, *gone}, bool(work.inputs(given)))
        observations[-1] = {name: each for name, each in (now | news).items() if name not in gone}
        fact = PointsMeasured(
            device=work.device.name,
            readings={name: reading_words(work.net(name), given[name]) for name in given},
            taken_back=tuple(gone),
            changed=is_new or work.inputs(now) != work.inputs(work.known.observations[-1]),
        )
        kept = [seen for seen in observations if seen] or [{}]
        skipped = work.known.skipped - given.keys()
        return fact, work.known._replace(observations=kept, skipped=skipped)

    def _given(self, work: _Work) -> tuple[dict[str, Given], list[str]]:
        """The readings by net in the form that is recorded, and the nets that were left empty."""
        typed: dict[str, Reading] = {}
        for name, reading in self.readings.items():
            net = work.net(name)
            is_text = isinstance(reading, str)
            typed[name] = typed_reading(net, str(reading), by_hand=False) if is_text else reading
        taken = Instruments(work.circuit).take(typed)
        given: dict[str, Given] = {**by_name(work.circuit, taken.readings)}
        given |= {work.circuit.nets[net].name: amount for net, amount in taken.amounts.items()}
        nets = [work.net(name).name for name in typed]
        return {net: given[net] for net in nets if net in given}, [
            n for n in nets if n not in given
        ]

    def _in_order(
        self, work: _Work, given: Mapping[str, Given]
    ) -> tuple[list[dict[str, Given]], bool]:
        """The observations, ending with the one that these readings belong to; and if it is new.

        The same inputs need not mean the same state, as in a seal-in circuit. So an earlier
        observation is added to only where the advice was to go back to it.
        """
        observations = list(work.known.observations)
        now = observations[-1]
        inputs = work.inputs(now) | work.inputs(given)
        if not (now and (self.changed or work.inputs(now).items() - inputs.items())):
            return observations, False
        moves = [each.move for each in work.noted.forecasts] if work.noted else []
        for number in (m.observation for m in moves if m.net in given and not self.changed):
            if number and work.inputs(observations[number - 1]).items() <= inputs.items():
                observations.append(observations.pop(number - 1))
                return observations, False
        if not self.changed and now.keys() == work.inputs(now).keys():
            return observations, False  # Nothing was read in this state, so a slip is corrected.
        if len(observations) == MAX_OBSERVATIONS:
            raise Refusal(f"A session takes up to {MAX_OBSERVATIONS:,} observations; end it.")
        return [*observations, {name: now[name] for name in work.inputs(now)}], True

    def _refuse_unseen(self, work: _Work, replaced: set[str], names_inputs: bool) -> None:
        """Refuse to replace a colleague's reading, or to add to a state that they have changed."""
        for event in reversed(work.session.standing):
            fact = event.data
            if not isinstance(fact, PointsMeasured) or fact.device != work.device.name:
                continue
            if replaced & fact.readings.keys() or (fact.changed and not names_inputs):
                refuse_unseen(self, event, work.session, work.history)


class SkipPoints(CircuitStep):
    """Say that a point cannot be measured, or an input changed, so that it is no longer advised."""

    nets: tuple[Name, ...] = Field(min_length=1, max_length=100)
    reason: Text | None = Field(None, description="Why not")

    def change(self, work: _Work) -> tuple[Fact, _Known] | None:
        now = work.known.observations[-1]
        # A colleague may have managed to measure it meanwhile.
        settled = work.known.skipped | (now.keys() - work.inputs(now).keys())
        names = dict.fromkeys(work.net(name).name for name in self.nets)
        if not (nets := tuple(name for name in names if name not in settled)):
            return None
        fact = PointsSkipped(device=work.device.name, nets=nets, reason=self.reason)
        return fact, work.known._replace(skipped=work.known.skipped.union(nets))


def device_of(history: History, session: Session, name: str | None) -> KnownDevice:
    """The device of this name, or else the only one of the session or of the equipment type."""
    devices = history.fold(Devices)
    names = [name] if name else [*session.suspects] or [device.name for device in devices]
    if not names:
        raise Refusal("This equipment type has no device to measure in; import one first.")
    if names[1:]:
        raise Refusal(f"Name the device: {' or '.join(names[:10])}.")
    return devices.require(names[0])


def _same(net: Net, seen: Mapping[str, Given], reading: Given) -> bool:
    """Whether a reading adds nothing. The name of a range adds nothing to a number in it."""
    if net.name not in seen or isinstance(reading, float):
        return seen.get(net.name) == reading
    return value_of(net, seen[net.name]) == value_of(net, reading)
