import pytest

from faultbook.importers.yaml_text import line_of, load_yaml
from faultbook_schemas.refusal import Refusal

BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 30)
)


def saved(folder, text, encoding="utf-8"):
    path = folder / "file.yaml"
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_words_stay_words_and_numbers_are_numbers(tmp_path, encoding):
    text = "on: [off, no, 1:30, 007, 2026-01-02, Öl, 1e-3, -4, true, ~]\r\n"
    assert load_yaml(saved(tmp_path, text, encoding)) == {
        "on": ["off", "no", "1:30", "007", "2026-01-02", "Öl", 0.001, -4, True, None]
    }


def test_modest_aliases_and_merges_work(tmp_path):
    path = saved(tmp_path, "a: &a {x: 1, y: 1}\nb: {<<: *a, y: 2}\n")
    assert load_yaml(path)["b"] == {"x": 1, "y": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOMB, "counting aliases"),
        ("[" * 100_000, "line 1: .*nest"),
        ("[" * 40 + "]" * 40, "line 1: nested more than"),
        ("a: &a [*a]", "names nothing above it"),
        ("a: 1\nb: 2\na: 3", "line 3: 'a' is given twice"),
        ("a: 1\nb: !!python/name:os.getcwd", "line 2: text that starts with !"),
        ("a: 1\n b: 2", "line 2"),
        ("a: \0", "not UTF-8"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(Refusal, match=message):
        load_yaml(saved(tmp_path, text))


def test_a_place_leads_to_its_line(tmp_path):
    path = saved(tmp_path, "a: 1\nb:\n  - x: 1\n  - x: 2\n    y: 3\n")
    assert line_of(path, ("b", 1, "y")) == 5
