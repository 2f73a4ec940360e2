import shlex
from datetime import UTC, datetime

from faultbook import Faultbook
from faultbook.demo.shop import TRIAL_WEEKS, TYPE, Shop
from faultbook_replay.model.export import model_file
from faultbook_replay.sessions.listing import every_session


def test_the_demo_grows_a_model_in_its_own_store_and_its_suggestions_run(
    cli, store, tmp_path, monkeypatch, full
):
    breakdowns, causes = (156, 50) if full else (39, 20)
    if not full:
        monkeypatch.setattr("faultbook.demo.shop.BREAKDOWNS_A_WEEK", breakdowns / TRIAL_WEEKS)
    said = cli("demo")
    assert said.startswith("SIMULATED DATA") and not store.exists()
    suggested = [shlex.split(line)[1:] for line in said.splitlines() if " --store " in line]
    monkeypatch.chdir(tmp_path)
    shown = {}
    for words in suggested:
        if words[2] not in ("troubleshoot", "serve"):
            shown[words[2]] = cli(*words)
    assert "Flush the cooler" in shown["search"] and "cases in" in shown["cases"]
    assert "simulated" in (tmp_path / "report.html").read_text()
    cli(*suggested[0][:2], "log", "verify", "--deep")
    with Faultbook(suggested[0][1]) as book:
        history = book.history(TYPE)
        sessions = every_session(history)
        assert any(test.signal for test in history.model.tests)
        assert len(sessions) == breakdowns + 1
        assert len(model_file(history.model).causes) > causes
        assert model_file(history.at(sessions[0].started.date().isoformat()).model).links == ()


def test_the_same_seed_gives_the_same_breakdowns(tmp_path):
    def first_week(folder, seed):
        shop = Shop(str(tmp_path / folder), datetime(2026, 6, 1, tzinfo=UTC), seed)
        with shop.book:
            next(shop.weeks())
            return [(event.time, event.data) for event in shop.book.history(TYPE).events()]

    assert first_week("a", 1) == first_week("b", 1) != first_week("c", 2)


def test_the_demo_refuses_a_store_that_is_in_use(cli, store):
    cli("machine", "down", "press", "P-07")
    assert "already holds press" in cli.refused("--store", store, "demo")
