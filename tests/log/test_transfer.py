import json

import pytest

from faultbook import Faultbook


@pytest.fixture
def backup(cli, tmp_path):
    cli("machine", "down", "press", "P-07", "--symptom", "Öl\N{LINE SEPARATOR}heiß")
    cli("model", "cause", "lathe", "Dull tool")
    cli("log", "export", tmp_path / "backup.jsonl")
    return tmp_path / "backup.jsonl"


@pytest.fixture
def other(tmp_path):
    return ["--store", tmp_path / "other"]


def test_an_import_gives_equal_digests_and_a_later_one_adds_only_what_is_new(cli, backup, other):
    assert cli(*other, "log", "import", backup) == "7 events added.\n"
    cli("machine", "up", "press", "P-07")
    cli("log", "export", backup)
    assert cli(*other, "log", "import", backup) == "1 events added.\n"
    assert cli(*other, "log", "import", backup) == "0 events added.\n"
    assert cli.json(*other, "log", "verify") == cli.json("log", "verify")


def test_each_line_of_an_export_is_a_cloud_event(backup):
    *events, _ = map(json.loads, backup.read_bytes().splitlines())
    assert all({"specversion", "id", "source", "type", "digest"} <= set(e) for e in events)


def test_an_export_that_passed_through_windows_still_imports(cli, backup, other):
    backup.write_bytes(b"\xef\xbb\xbf" + backup.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    cli(*other, "log", "import", backup)
    assert cli.json(*other, "log", "verify") == cli.json("log", "verify")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda lines: lines[:-1], "incomplete"),
        (lambda lines: lines[:-2] + lines[-1:], "incomplete"),
        (lambda lines: lines[:4] + lines[5:], "line 5: event 2 of 'press' should come here"),
        (
            lambda lines: [line.replace(b"P-07", b"P-08") for line in lines],
            "line 6: the event does not",
        ),
        (lambda lines: [*lines[:5], lines[5][:40]], "line 6: no part"),
        (lambda lines: lines + lines, "line 9: the file goes on"),
        (lambda lines: [], "incomplete"),
    ],
)
def test_a_spoiled_export_is_refused_whole(cli, backup, other, spoil, cause):
    backup.write_bytes(b"\n".join(spoil(backup.read_bytes().splitlines())))
    assert cause in cli.refused(*other, "log", "import", backup)
    assert not other[1].exists()


def test_an_export_is_not_mixed_into_another_history(cli, backup, other):
    cli(*other, "machine", "down", "press", "P-01")
    assert "another history for 'press'" in cli.refused(*other, "log", "import", backup)
    with Faultbook(other[1]) as book:
        assert book.types() == ["press"]
