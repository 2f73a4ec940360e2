"""Downloads, verifying the log, and the API's reference."""

import csv
import tempfile

import pytest

from faultbook import Faultbook
from faultbook.backup import restore
from faultbook.commands.knowledge import PutCause
from faultbook.commands.sessions import RecordAdvice
from faultbook.importers.model_files import MODEL_ENDINGS
from faultbook.log.transfer import import_log
from faultbook_schemas.events.session import AdviceShown
from tests.web.reader import Page, words


def download(page, label):
    link = next(a for a in page.root.iter("a") if words(a).startswith(label))
    return page.client.get(link.get("href")).raise_for_status()


@pytest.mark.parametrize("ending", sorted(set(MODEL_ENDINGS) - {".yml"}))
def test_a_model_is_the_file_that_the_terminal_writes(press, visit, client, cli, tmp_path, ending):
    assert f"/export/model{ending}" in visit("/types/press/export").html
    cli("model", "export", "press", file := tmp_path / f"press{ending}")
    got = client.get(f"/types/press/export/model{ending}")
    assert got.content == file.read_bytes() and file.name in got.headers["content-disposition"]


def test_an_export_is_of_the_point_that_the_page_shows(press, visit, book):
    before = book.run("press", PutCause(name="Bent rod")).position - 1
    assert "Bent rod" in download(visit("/types/press/export"), "YAML").text
    assert "Bent rod" not in download(visit("/types/press/export", at=before), "YAML").text


def test_a_table_opens_in_a_spreadsheet_and_no_file_is_left(
    press, visit, client, tmp_path, monkeypatch
):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    page = visit("/types/press/export")
    rows = csv.DictReader(download(page, "Outages as CSV").content.decode("utf-8-sig").splitlines())
    assert [row["machine"] for row in rows] == ["P-07"]
    assert download(page, "Outages as Parquet").content.startswith(b"PAR1")
    for other in ("tables/people.csv", "tables/outages.exe", "model.exe"):
        assert client.get(f"/types/press/export/{other}").status_code == 404
    assert not list(scratch.iterdir())


def test_the_log_and_a_backup_fill_another_store(press, signed_in, book, tmp_path):
    page = signed_in("boss", "admin").follow("Office").follow("The log")
    (log := tmp_path / "log.jsonl").write_bytes(download(page, "Download the whole").content)
    (backup := tmp_path / "all.zip").write_bytes(download(page, "Download a backup").content)
    with Faultbook(tmp_path / "one") as one, Faultbook(tmp_path / "two") as two:
        import_log(one.log, log, book.clock())
        restore(two, backup)
        assert {each.history("press").digest for each in (one, two)} == {
            book.history("press").digest
        }
        assert "boss" in two.people.names().values()


def test_a_checkpoint_shows_a_cut_that_the_log_alone_cannot(press, visit, client, book):
    page = visit("/log")
    kept = download(page, "Download a checkpoint").text
    end = book.history("press").position
    assert f"all {end} events" in page.press("Check against", pasted=kept).text
    book.log.table.database.write("DELETE FROM events WHERE position = ?", [[end]])
    assert "The log is sound" in page.press("Verify the log").text
    sent = client.post("/log", files={"file": ("kept.json", kept.encode("utf-8-sig"))})
    for checked in (Page(client, sent), page.press("Check against", pasted=kept)):
        assert f"from {end} on were cut off" in checked.text


def test_a_deep_check_finds_advice_that_the_log_does_not_give(screen, visit, book):
    assert "the answers follow" in visit("/log").press("Verify the log", deep="yes").text
    [shown] = book.history("press").events(AdviceShown)
    lie = {"causes": dict.fromkeys(shown.data.causes, 0.01), "as_of": shown.position}
    forged = shown.data.model_copy(update=lie)
    book.run("press", RecordAdvice(session="press-1", advice=forged))
    page = visit("/log").press("Verify the log", deep="yes")
    assert "do not follow" in page.text and "log is sound" not in page.text


def test_an_altered_log_is_named_and_gives_no_checkpoint(press, visit, client, book):
    book.log.table.database.write("UPDATE events SET digest = ? WHERE position = 3", [[bytes(32)]])
    assert "event 3 was altered" in visit("/log").press("Verify the log").text
    assert "No checkpoint was written" in client.get("/log/checkpoint").text


@pytest.mark.parametrize(("pasted", "told"), [("", "choose its file"), ('{"taken', "no sound")])
def test_a_missing_or_broken_checkpoint_never_passes(press, visit, pasted, told):
    page = visit("/log").press("Check against", pasted=pasted)
    assert told in page.text and pasted in page.text and "log is sound" not in page.text


def test_the_reference_has_every_operation_and_field_and_its_links_lead_somewhere(visit, client):
    page, described = visit("/api"), client.get("/openapi.json").json()
    sections = {words(d.find("summary")): words(d) for d in page.root.iter("details")}
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            text = sections[f"{method.upper()} {path}"]
            assert all(each["name"] in text for each in operation.get("parameters", ()))
    for name, schema in described["components"]["schemas"].items():
        assert all(field in sections[name] for field in schema.get("properties", ()))
    targets = {f"#{element.get('id')}" for element in page.root.iter()}
    assert {a.get("href") for a in page.root.iter("a") if a.get("href")[0] == "#"} <= targets
    assert "limit query integer at least 1, at most 1000, by default 100" in page.text
