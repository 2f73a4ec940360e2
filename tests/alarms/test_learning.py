"""Repairs teach which alarms and tags matter."""

import json
import random
from statistics import fmean

import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB

from benchmarks.alarms import faultbook
from faultbook.commands.corrections import CorrectRepair
from faultbook_engines.bayes.selection import Selection
from faultbook_replay.alarms.snapshot import Snapshot
from faultbook_replay.signals.candidates import tag_candidates
from faultbook_schemas.events.alarms import SignalsChosen


def test_one_repair_of_each_fault_is_enough_for_its_alarm(lathe):
    for code in "ABC":
        lathe.repair(f"Fault {code}", [code])
    assert [lathe.start([code]).causes[0].name[-1] for code in "ABC"] == list("ABC")
    assert lathe.start(["D"]).something_else > lathe.start(["A"]).something_else


def test_noise_stays_out_and_a_telling_tag_learns_from_the_repairs_before_it_was_chosen(lathe):
    draw, known_after = random.Random(1), []
    for n in range(24):
        hot = n % 3 == 0
        tags = {f"Bit {k}": draw.random() < 0.4 for k in range(60)}
        tags |= {"Parts": n * n, "X": draw.uniform(0, 300), "Job": f"J{draw.randrange(20)}"}
        tags |= {"Oil °C": draw.gauss(95 if hot else 50, 2)}
        alarms = ["E1", *(f"N{k}" for k in draw.sample(range(400), 40))]
        lathe.repair("Cooler" if hot else "Pump", alarms, readings=tags)
        known_after.append(any("Oil" in name for name in lathe.signals))
    assert not any(known_after[:6]) and lathe.signals == ["Oil °C above 70"]
    assert lathe.counts == {
        ("Oil °C above 70", "Cooler"): (0, 8),
        ("Oil °C above 70", "Pump"): (16, 0),
    }


def test_tags_that_repeat_one_another_count_once(lathe):
    for n in range(36):  # With the tags on, it is the pump in five cases of six.
        is_on, is_usual = n % 2 == 0, n % 12 < 10
        tags = {f"Copy {k}": is_on for k in range(10)}
        lathe.repair("Pump" if is_on == is_usual else "Filter", readings=tags)
    pump, other = lathe.start(readings=dict.fromkeys(tags, True)).causes
    assert len(lathe.signals) == 1
    assert pump.name == "Pump" and pump.probability / other.probability == pytest.approx(
        5, rel=0.25
    )


def test_a_command_and_its_sensor_that_disagree_are_a_signal(lathe):
    for n in range(20):
        is_stuck, command = n % 5 == 0, n % 2 == 0
        tags = {"Clamp close": command, "Clamp closed": command != is_stuck}
        lathe.repair("Stuck clamp" if is_stuck else "Belt", readings=tags)
    assert lathe.signals == ["Clamp close differs from Clamp closed"]
    advice = lathe.start(readings={"Clamp close": 1, "Clamp closed": 0})
    assert advice.causes[0].name == "Stuck clamp"
    assert [finding.words for finding in advice.controller.findings] == lathe.signals


def test_a_counter_gives_no_signal_even_where_it_jumps():
    values = [1, 2, 3, 4, 5, 900, 901, 902]

    def signals(values):
        snapshots = [Snapshot(tags={"T": value}) for value in values]
        return [str(each.signal) for each in tag_candidates(snapshots, ["L"] * len(values))]

    assert signals(values) == [] and signals(values[::2] + values[1::2]) == ["T above 500"]


def test_a_corrected_repair_is_unlearned(lathe, book, cli):
    lathe.learn_two_faults()
    before, counts = lathe.model.network.strengths, lathe.counts
    session = lathe.repair("Pump", ["E2", "E9"])
    book.run("lathe", CorrectRepair(session=session, causes=("Filter",)))
    assert lathe.counts[("Alarm E2", "Filter")] == (0, 4)
    behind = cli.json("replay", "cases", "lathe", "--cause", "Filter", "--test", "Alarm E2")
    assert [case["outcome"] for case in behind["cases"]] == ["abnormal"] * 4
    book.run("lathe", CorrectRepair(session=session))
    assert (lathe.model.network.strengths, lathe.counts) == (before, counts)
    for report in ("blame", "history", "growth", "cleanup", "consistency", "evaluate", "what-if"):
        cli("replay", report, "lathe")


def test_between_choices_the_fold_counts_what_a_choice_would(lathe, book, monkeypatch):
    monkeypatch.setattr("faultbook_replay.signals.choosing.WORK_A_REPAIR", 1)
    for _ in range(3):
        lathe.learn_two_faults()
    lathe.repair("Filter", ["E2"])
    assert [*book.history("lathe").events(SignalsChosen)][-1].data.cases < 19
    counted = lathe.counts
    book.teach("lathe")
    assert counted == lathe.counts and counted[("Alarm E1", "Pump")] == (0, 9)


def test_an_expert_may_retire_or_rename_a_signal_for_good(lathe, cli):
    lathe.learn_two_faults()
    cli("model", "retire", "lathe", "test", "Alarm E1")
    cli("model", "rename", "lathe", "test", "Alarm E2", "Filter switch")
    lathe.learn_two_faults()
    assert lathe.signals == ["Filter switch"]


def test_the_first_choice_is_the_finding_that_helps_naive_bayes_most():
    draw = np.random.default_rng(0)
    causes = draw.integers(3, size=600)
    levels = (draw.random((12, 600)) < draw.uniform(0.1, 0.9, (12, 3))[:, causes]).astype(np.int8)

    def fit(row):
        chances = BernoulliNB().fit(row[:, None], causes).predict_log_proba(row[:, None])
        return chances[np.arange(600), causes].sum()

    chosen = Selection(np.eye(3, dtype=bool)[causes]).choose(
        levels, np.zeros(12), np.ones(12), True
    )
    assert next(chosen) == np.argmax([fit(row) for row in levels])


@pytest.mark.realdata
def test_a_real_lathes_faults_are_told_from_its_alarms_and_tags(shared):
    lines = (shared / "data/cases/lathe.jsonl").read_text().splitlines()
    cases = random.Random(0).sample([*map(json.loads, lines)], len(lines))
    right, stated = map(fmean, zip(*faultbook(cases[34:], cases[:34]), strict=True))
    assert right >= 0.8 and stated == pytest.approx(right, abs=0.1)
