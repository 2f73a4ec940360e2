"""A session that measures, against a circuit that is simulated apart from the engine."""

from itertools import product

import pytest

from faultbook.commands.corrections import CorrectRepair
from faultbook.commands.repairs import Close, ConfirmRepair, FailRepair
from faultbook.commands.session_steps import Undo
from faultbook.commands.sessions import StartSession
from faultbook.devices import measuring
from faultbook.devices.measuring import Measure, SkipPoints
from faultbook.devices.setting_up import import_device
from faultbook.importers.devices.sources import read_device
from faultbook_replay.audit.rederiving import deep_check
from faultbook_replay.devices.projection import Devices
from faultbook_replay.devices.reports import device_sheet
from faultbook_schemas.device import Component, Device
from faultbook_schemas.refusal import Refusal
from tests.devices.downs import send_down

AT_WORK = {"to_work": 1, "to_home": 0, "at_work": 0, "at_home": 0}


def start(book, design, readings, machine="P-1"):
    import_device(book, "press", "d", design)
    send_down(book, "d", readings, machine)
    return book.start("press", StartSession(machine=machine, symptom="Stopped"))


def simulate(design, inputs, broken=None, way=None):
    """Each net's value by name, from the tables alone. The components are in the order of flow."""
    names = {net.name: net.values or ("off", "on") for net in design.nets}
    values = {net: names.get(net, ("off", "on")).index(value) for net, value in inputs.items()}
    for part in design.components:
        [table] = (table for table in design.tables if table.name == part.part)
        fed = tuple(values[net] for net in part.inputs)
        rows = way.rows if part.name == broken else table.rows
        row = next(row for row in rows if row[: len(fed)] == fed)
        values |= zip(part.outputs, row[len(fed) :], strict=True)
    return {net: names.get(net, ("off", "on"))[value] for net, value in values.items()}


def test_following_the_advice_finds_every_known_fault_of_the_guard(book):
    design = read_device("guard-circuit")
    usual = {"control_supply": "live", "mains": "on", "stop_pressed": "off"}
    usual |= {"field_free": "on", "reset_done": "on"}
    causes, wrong_repairs = {f.component: f.cause for f in design.failures}, []
    for part, table in product(design.components, design.tables):
        for way in table.ways if table.name == part.part else ():
            inputs = dict(usual)
            seen, healthy = simulate(design, inputs, part.name, way), simulate(design, inputs)
            if all(seen[net] == healthy[net] for net in design.outputs):
                continue
            readings = inputs | {net: seen[net] for net in design.outputs}
            now = start(book, design, readings, f"{part.name} {way.name}")
            wrong_repairs.append(0)
            for _ in range(10):
                if move := now.next_measurement:
                    inputs |= move.setting
                    value = simulate(design, inputs, part.name, way)[move.net]
                    now = book.step(
                        Measure(session=now.session, readings={**move.setting, move.net: value})
                    )
                elif now.next_repair != causes[part.name]:
                    wrong_repairs[-1] += 1
                    now = book.step(FailRepair(session=now.session, cause=now.next_repair))
            assert now.next_repair == causes[part.name]
            book.step(Close(session=now.session))
    assert len(wrong_repairs) >= 10
    assert max(wrong_repairs) <= 1 and sum(wrong_repairs) <= 2
    assert deep_check(book.history("press")).discrepancies == ()


def test_many_suspects_are_narrowed_down_before_any_becomes_a_cause(book):
    gates = (
        Component(name=f"G{n}", part="buffer", inputs=(f"n{n}",), outputs=(f"n{n + 1}",))
        for n in range(64)
    )
    design = Device(inputs=("n0",), outputs=("n64",), components=tuple(gates))
    now, asked = start(book, design, {"n0": 1, "n64": 0}), 0
    assert now.causes == ()
    while move := now.next_measurement:
        readings, asked = {move.net: int(int(move.net[1:]) <= 41)}, asked + 1
        now = book.step(Measure(session=now.session, readings=readings))
    assert now.next_repair == "d G41"
    assert asked <= 7  # Halving takes 6.


def test_going_back_as_advised_adds_to_the_earlier_observation(book):
    id = start(book, read_device("axis"), AT_WORK).session
    now = book.step(Measure(session=id, readings={"to_work": 0, "to_home": 1, "at_home": 1}))
    move = next(each.move for each in now.suspects[0].forecasts if each.move.observation)
    assert (move.observation, move.setting) == (1, {"to_work": "on", "to_home": "off"})
    now = book.step(
        Measure(
            session=id, readings={**move.setting, move.net: "work" if move.net == "position" else 1}
        )
    )
    assert [len(seen) for seen in now.circuits[0].observations] == [3, 5]


def test_a_reading_that_arrives_while_the_solver_runs_is_diagnosed_too(book, monkeypatch):
    id, solve = start(book, read_device("axis"), AT_WORK).session, measuring.work_out

    def interrupted(*arguments):
        monkeypatch.setattr(measuring, "work_out", solve)
        book.step(Measure(session=id, readings={"driven_to_work": "on"}))
        return solve(*arguments)

    monkeypatch.setattr(measuring, "work_out", interrupted)
    step = Measure(session=id, readings={"position": "work"})
    now = book.step(step, "once")
    assert {"driven_to_work", "position"} <= {r.net for r in now.circuits[0].observations[0]}
    book.step(Close(session=id))
    assert book.step(step, "once").circuits == now.circuits


def test_a_later_down_does_not_replace_what_was_measured(book):
    id = start(book, read_device("axis"), AT_WORK).session
    before = book.step(Measure(session=id, readings={"position": "work"}))
    send_down(book, "d", AT_WORK | {"at_home": 1}, "P-1", id="2")
    assert book.history("press").fold(Devices).require("d").diagnoses == 3
    assert book.guide(id).circuits == before.circuits


def test_a_few_healthy_readings_do_not_clear_the_circuit(book):
    id = start(book, read_device("axis"), None).session
    assert book.step(Measure(session=id, readings={"to_work": 1})).circuits[0].healthy
    book.step(ConfirmRepair(session=id, causes=["Axis jammed"]))
    assert book.history("press").fold(Devices).require("d").uncovered == ()


def test_a_mistyped_net_or_an_unnamed_device_is_refused_with_the_way_out(book):
    id = start(book, read_device("axis"), None).session
    with pytest.raises(Refusal, match="the nearest is 'position'"):
        book.step(SkipPoints(session=id, nets=["postion"]))
    import_device(book, "press", "box", read_device("polybox"))
    with pytest.raises(Refusal, match="Name the device: d or box"):
        book.step(Measure(session=id, readings={"a": 3}))


def test_a_mistyped_input_is_put_right_by_entering_it_again(book):
    readings = {"control_voltage": 24, "start_pressed": 1, "stop_pressed": 0, "overload_tripped": 0}
    before = start(book, read_device("motor-starter"), readings | {"pulled_in": 0})
    slip = book.step(Measure(session=before.session, readings={"IW64": "240"}))
    assert slip.circuits[0].findings
    now = book.step(Measure(session=before.session, readings={"IW64": "24,0"}))
    assert (now.circuits[0].findings, now.circuits[0].suspects) == ((), before.circuits[0].suspects)


RUNNING = {"IW64": 24, "IW66": 400, "I0.0": 0, "I0.1": 0, "I0.2": 0, "I0.3": 1, "IW68": 5}
GUARDING = {"IW64": 24, "I0.5": 1, "I0.0": 0, "I0.1": 1, "M10.0": 1, "I0.3": 1, "I0.4": 0}


@pytest.mark.parametrize("put_right", [None, "5", ""])
def test_a_mistyped_reading_leaves_no_guessed_link_behind(book, put_right):
    id = start(book, read_device("motor-starter"), RUNNING).session
    slip = book.step(Measure(session=id, readings={"IW68": "0"}))
    assert len(book.history("press").model.links) == 3
    again = Measure(session=id, readings={"IW68": put_right})
    now = book.step(Undo(session=id) if put_right is None else again)
    assert (book.history("press").model.links, now.next_repair) == ({}, None)
    if put_right is not None:
        assert book.step(Undo(session=id)).causes == slip.causes
        book.step(Undo(session=id))
        assert book.history("press").model.links == {}
    assert deep_check(book.history("press")).discrepancies == ()


def test_an_undo_keeps_the_links_that_another_session_needs(book):
    id = start(book, read_device("motor-starter"), RUNNING).session
    book.step(Measure(session=id, readings={"IW68": "0"}))
    other = start(book, read_device("motor-starter"), RUNNING | {"IW68": 0}, "P-2")
    book.step(Undo(session=id))
    assert book.guide(other.session).causes == other.causes


def test_a_repair_counts_for_the_component_that_measuring_singled_out(book):
    def failures():
        counts = {c.name: c.failures for c in device_sheet(book.history("press"), "d").components}
        return counts["S1a"], counts["S1b"]

    guard, cause = read_device("guard-circuit"), ["Emergency stop contact faulty"]
    measured, guessed = (start(book, guard, GUARDING | {"I0.2": 0}, m).session for m in "AB")
    book.step(Measure(session=measured, readings={"curtain_1": "on", "channel_1": "off"}))
    for id in (measured, guessed):
        book.step(ConfirmRepair(session=id, causes=cause))
    assert failures() == (1.5, 0.5)
    book.run("press", CorrectRepair(session=measured))
    assert failures() == (0.5, 0.5)


def test_the_shipped_guard_does_not_blame_its_fuse_for_making_power(book):
    readings = GUARDING | {"IW64": 0, "I0.2": 1, "I0.3": 0, "I0.4": 1}
    [circuit] = start(book, read_device("guard-circuit"), readings).circuits
    first, last = (suspect.text for suspect in circuit.suspects)
    assert first.startswith("A1 welded") and last.startswith("F1 in an unknown way")
