import json

import pytest

from faultbook.importers.model_files import MODEL_ENDINGS
from tests.importers.tables import saved

TABLE = """Problem,Why,Fix
Noise,Wear,Overhaul
,Loose guard,
Heat,Wear,Overhaul
Heat,wear,
Smoke,,
"""


def model(cli, type="press"):
    content = cli.json("replay", "model", type)
    return {part: content[part] for part in ("causes", "tests", "links")}


def imported(cli, path, *flags):
    report = cli.json("model", "import", "press", path, *flags)
    return report["import"], {fate: count for fate, count in report["counts"].items() if count}


def test_a_table_is_accounted_for_and_a_second_run_adds_nothing(cli, tmp_path):
    path = saved(tmp_path, TABLE)
    assert imported(cli, path, "--cause", "Why")[1] == {"taken": 3, "merged": 1, "rejected": 1}
    assert imported(cli, path) == (None, {"known": 3, "merged": 1, "rejected": 1})
    revised = saved(tmp_path, TABLE.replace("guard,", "guard,Tighten it") + "Smoke,Fire,\n")
    counts = imported(cli, revised)[1]
    assert (counts["taken"], counts["corrected"]) == (1, 1)


def test_a_dry_run_shows_what_is_filled_from_above_and_writes_nothing(cli, store, tmp_path):
    command = "model", "import", "press", saved(tmp_path, TABLE), "--cause", "why", "--dry-run"
    assert cli.json(*command)["filled"] == [{"row": 3, "column": "Problem", "value": "Noise"}]
    assert "Loose guard" in cli(*command)
    assert "row 6: no cause" in cli.refused(*command[:-1], "--strict")
    assert "no file" in cli.refused("model", "import", "press", tmp_path / "absent.bif")
    assert not store.exists()


def test_an_undone_model_import_leaves_the_model_as_it_was_and_can_run_again(cli, tmp_path):
    cli("model", "cause", "press", "Wear")
    before, path = model(cli), saved(tmp_path, TABLE)
    batch, _ = imported(cli, path, "--cause", "Why")
    after = model(cli)
    cli("imports", "undo", "press", batch)
    assert model(cli) == before != after
    assert imported(cli, path, "--cause", "Why")[1]["taken"] == 3
    assert model(cli) == after


def test_an_import_that_a_repair_rests_on_is_not_undone(cli, tmp_path):
    batch, _ = imported(cli, saved(tmp_path, TABLE), "--cause", "Why")
    session = cli.json("session", "start", "press", "P-1", "--symptom", "Noise")["session"]
    cli("session", "repair", session, "Wear")
    assert "confirmed repair depends" in cli.refused("imports", "undo", "press", batch)


def test_the_flags_of_a_table_are_refused_for_a_model_file(cli, tmp_path):
    path = saved(tmp_path, "{}", "model.json")
    assert "no table" in cli.refused("model", "import", "press", path, "--cause", "Why")


def test_a_failed_export_says_why(cli, tmp_path):
    cli("model", "cause", "press", "Wear")
    assert "ends in one of" in cli.refused("model", "export", "press", tmp_path / "a.pdf")
    assert "No such file" in cli.refused("model", "export", "press", tmp_path / "no/a.json")


@pytest.mark.realdata
@pytest.mark.parametrize("ending", MODEL_ENDINGS)
def test_the_trial_size_model_ranks_the_same_after_export_and_import(cli, shared, tmp_path, ending):
    cli("model", "import", "press", shared / "reference/trial-size-model.json")
    cli("model", "export", "press", tmp_path / f"press{ending}")
    cli("model", "import", "copy", tmp_path / f"press{ending}")
    assert cli.json("model", "import", "copy", tmp_path / f"press{ending}")["import"] is None
    for line in (shared / "reference/trial-size-rankings.jsonl").read_text().splitlines():
        case = json.loads(line)
        flags = [f"--observe={test}={outcome}" for test, outcome in case["evidence"].items()]
        ranked = {c["name"]: c["probability"] for c in cli.json("rank", "copy", *flags)["causes"]}
        assert ranked == pytest.approx(case["causes"], abs=1e-9)


def test_a_table_that_is_mostly_rejected_is_refused_whole(cli, store, tmp_path):
    path = saved(tmp_path, "Symptom,Cause\nNoise,Wear\nHeat,\nSmoke,\nLeak,\n")
    assert "3 of 4 rows are rejected" in cli.refused("model", "import", "press", path)
    assert not store.exists()


def test_a_row_that_only_changes_a_strength_is_a_correction(cli, tmp_path):
    for chance, fate in ((0.9, "taken"), (0.9, "known"), (0.5, "corrected")):
        path = saved(tmp_path, f"Cause,Symptom\nWear,Noise ({chance})\n")
        assert imported(cli, path)[1] == {fate: 1}
        assert [link["strength"] for link in model(cli)["links"]] == [chance]


def test_a_model_file_in_an_old_code_page_is_refused_until_that_is_named(cli, tmp_path):
    path = saved(tmp_path, '{"causes": [{"name": "Netěsnost"}]}', "a.json", "cp1250")
    assert "not UTF-8" in cli.refused("model", "import", "press", path)
    cli("model", "import", "press", path, "--encoding", "cp1250")
    assert model(cli)["causes"][0]["name"] == "Netěsnost"
