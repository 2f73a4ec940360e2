import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from random import Random

import pytest

from benchmarks.circuits import random_problems
from benchmarks.simulated_faults import Rig
from faultbook import Faultbook
from faultbook.commands.devices import RecordDiagnosis
from faultbook.devices.diagnosing import Question, budget_of, check_answers, diagnose
from faultbook.devices.setting_up import choose_strategy, import_device
from faultbook.importers.devices.sources import read_device
from faultbook.store import folds
from faultbook_engines.devices import memory
from faultbook_engines.devices.circuit import Circuit
from faultbook_engines.devices.readings import by_name
from faultbook_replay.devices.projection import Devices
from faultbook_replay.devices.rederive import rederive
from faultbook_schemas.events.device import DeviceDiagnosed
from faultbook_schemas.refusal import Clash
from faultbook_schemas.rules import Strategy
from tests.devices.oracle import sets
from tests.devices.test_worked_answers import FIRST_ROW, POLYBOX, SECOND_ROW


@pytest.fixture
def ask(cli, tmp_path):
    def ask(device, lines, *flags):
        file = tmp_path / "readings.jsonl"
        file.write_text("".join(json.dumps({"readings": line}) + "\n" for line in lines))
        out = cli("device", "diagnose", "rig", device, "--readings", file, "--json", *flags)
        return [json.loads(line) for line in out.splitlines()]

    return ask


def faults(source, count, seed=0):
    circuit = Circuit(read_device(source))
    problems = islice(random_problems(Rig(circuit), Random(seed)), count)
    return [by_name(circuit, readings) for readings in problems]


def test_each_line_gets_its_candidates_and_the_rules_replay(cli, ask):
    imported = cli.json("device", "import", "rig", "Box", "polybox")["position"]
    faulty, healthy, again = ask("box", [POLYBOX, POLYBOX | {"f": 12}, POLYBOX], "--all")
    assert set(map(frozenset, faulty["candidates"])) == sets("M1, A1, M2 M3, M2 A2")
    assert (healthy["candidates"], healthy["complete"]) == ([[]], True)
    assert faulty["measure_next"]["net"] == "x"
    assert ask("box", [POLYBOX], "--smallest")[0]["candidates"] == [["M1"], ["A1"]]

    rules = cli.json("replay", "rules", "rig", "box")
    assert [rule["hits"] for rule in rules["p_rules"]] == [2, 2, 0, 0]
    assert {rule["taught_by"] for rule in rules["p_rules"]} == {faulty["position"]}
    assert len(rules["d_rules"]) == 2
    assert cli.json("replay", "rules", "rig", "box", "--at", imported)["p_rules"] == []
    assert "then f = a × c + b × d." in cli("replay", "rules", "rig", "box")
    assert (
        cli.json("replay", "diagnoses", "rig", "box")["diagnoses"][1]["position"]
        == again["position"]
    )


def test_the_same_design_adds_nothing_and_a_new_one_starts_without_rules(cli, ask):
    cli("device", "import", "rig", "adder", "adder-1")
    ask("adder", [FIRST_ROW])
    assert cli.json("device", "import", "rig", "ADDER", "adder-1")["events"] == 0
    assert cli.json("replay", "rules", "rig", "adder")["p_rules"]
    cli("device", "import", "rig", "adder", "adder-2")
    assert cli.json("replay", "rules", "rig", "adder")["p_rules"] == []


def test_one_bad_line_records_nothing(cli, book, tmp_path):
    position = cli.json("device", "import", "rig", "adder", "adder-1")["position"]
    (file := tmp_path / "r.jsonl").write_text('{"readings": {"a": 1}}\n{"readings": {"a": 7}}')
    assert "line 2" in cli.refused("device", "diagnose", "rig", "adder", "--readings", file)
    assert "there is adder" in cli.refused("device", "diagnose", "rig", "x", "--read", "a=1")
    assert book.history("rig").position == position


def test_an_answer_cut_short_says_so(cli, ask):
    cli("device", "import", "rig", "adder", "adder-1")
    (cut,) = ask("adder", [FIRST_ROW], "--most", 3)
    assert (len(cut["candidates"]), cut["complete"], cut["complete_below"]) == (3, False, 3)


def test_an_unchecked_answer_is_checked_afterwards_and_switches_learning_on(book):
    import_device(book, "rig", "adder", read_device("adder-1"))
    choose_strategy(book, "rig", "adder", Strategy(p=0.9))
    assert diagnose(book, "rig", "adder", Question(readings=FIRST_ROW)).checked
    alone = diagnose(book, "rig", "adder", Question(readings=SECOND_ROW))
    assert (alone.checked, alone.complete, len(alone.candidates)) == (False, False, 3)
    assert [check.wrong for check in check_answers(book, "rig", "adder")] == [True]
    assert check_answers(book, "rig", "adder") == []

    def switch(at):
        kept = book.history("rig", at).fold(Devices).require("adder").memory
        return kept.errors, kept.problems, kept.learning

    assert (switch(alone.position), switch(None)) == ((0, 1, False), (1, 2, True))


def test_ebl_p_keeps_its_accuracy_though_only_a_sample_is_checked(cli, ask):
    cli("device", "import", "rig", "adder", "adder-3")
    cli("device", "strategy", "rig", "adder", "ebl:0.9")
    answers = ask("adder", faults("adder-3", 200))
    unchecked = sum(not answer["checked"] for answer in answers)
    status = cli.json("device", "list", "rig")["devices"][0]
    assert 200 - unchecked < status["problems"] < 200 - unchecked / 2

    reruns = {
        r["strategy"]: r for r in cli.json("replay", "strategies", "rig", "adder")["strategies"]
    }
    assert [reruns[name]["accuracy"] for name in ("MBD", "EBL", "STATIC")] == [1, 1, 1]
    assert 0.85 <= reruns["EBL(0.9)"]["accuracy"] < 1
    assert reruns["EBL(0.9)"]["unchecked"] == unchecked


def test_static_compiles_in_advance_or_refuses(cli, ask):
    cli("device", "import", "rig", "adder", "adder-1")
    cli("device", "strategy", "rig", "adder", "static")
    before = cli.json("replay", "rules", "rig", "adder")
    assert before["device"]["proven"]
    assert set(map(frozenset, ask("adder", [SECOND_ROW])[0]["candidates"])) == sets("A2, O1, X1 X2")
    assert len(cli.json("replay", "rules", "rig", "adder")["p_rules"]) == len(before["p_rules"])
    cli("device", "import", "rig", "wide", "adder-8")
    assert "too large for STATIC" in cli.refused("device", "strategy", "rig", "wide", "static")


def test_a_repeated_request_is_recorded_once(book):
    import_device(book, "rig", "box", read_device("polybox"))
    first, second = (diagnose(book, "rig", "box", Question(readings=POLYBOX), "r1") for _ in "ab")
    assert first == second
    assert book.history("rig").position == first.position


def test_an_answer_for_a_former_design_is_not_recorded(book):
    import_device(book, "rig", "adder", read_device("adder-1"))
    position = diagnose(book, "rig", "adder", Question(readings=FIRST_ROW)).position
    import_device(book, "rig", "adder", read_device("polybox"))
    with pytest.raises(Clash, match="new design"):
        book.run("rig", RecordDiagnosis(diagnosed=book.history("rig").event(position).data))


def test_writers_at_once_leave_a_bounded_cache_that_replays(book, store, monkeypatch):
    monkeypatch.setattr(memory, "MAX_BULK", 400)
    monkeypatch.setattr(folds, "SNAPSHOT_EVERY", 10)
    import_device(book, "rig", "adder", read_device("adder-2"))
    questions = [Question(readings=readings) for readings in faults("adder-2", 40)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda question: diagnose(book, "rig", "adder", question), questions[1:]))
    diagnose(book, "rig", "adder", questions[0])
    history = book.history("rig")
    assert any(e.data.lesson.forgotten for e in history.events(DeviceDiagnosed))
    assert [found.verdict for found in rederive(history, budget_of)] == ["same"] * 40
    live = history.fold(Devices)
    for _ in ("from a snapshot", "from nothing"):
        with Faultbook(store) as reopened:
            assert reopened.history("rig").fold(Devices) == live
        shutil.rmtree(store / "cache")


@pytest.mark.parametrize("strategy", ["ebl", "ebl:0.5"])
def test_the_deep_check_finds_a_diagnosis_that_was_not_derived(book, strategy):
    import_device(book, "rig", "adder", read_device("adder-1"))
    choose_strategy(book, "rig", "adder", Strategy.parse(strategy))
    for readings, most in ((FIRST_ROW, 2), (SECOND_ROW, 99)):
        diagnose(book, "rig", "adder", Question(readings=readings, most=most))
    cut, whole = (event.data for event in book.history("rig").events(DeviceDiagnosed))
    forged = [
        whole.model_copy(update={"readings": SECOND_ROW | {"carry": 1}}),
        whole.model_copy(update={"leading": whole.leading[::-1]}),
        cut.model_copy(update={"leading": whole.leading}),
    ]
    for fact in forged:
        book.run("rig", RecordDiagnosis(diagnosed=fact))
    verdicts = [found.verdict for found in rederive(book.history("rig"), budget_of)]
    assert verdicts == ["same"] * 2 + ["differs"] * 3
