"""Each page of the manual runs from top to bottom, in an empty folder with an empty store."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from docs import generate
from faultbook.cli.main import application

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUNNABLE = [page for page in PAGES if re.search("^```(sh|python)$", page.read_text(), re.MULTILINE)]


def name(page):
    return page.stem


@pytest.mark.parametrize("page", RUNNABLE, ids=name)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for language, file, text in BLOCK.findall(page.read_text()):
        lines = text.replace("\\\n", " ").splitlines()
        if file:
            Path(file).write_text(text)
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
            cli.capsys.readouterr()
        elif language == "sh" and all(re.fullmatch(r"faultbook [^|<>$]*|", line) for line in lines):
            for line in filter(None, lines):  # In this process, which is many times quicker.
                cli(*shlex.split(line, comments=True)[1:])
        elif language == "sh":
            subprocess.run(["bash", "-e", "-o", "pipefail", "-c", text], check=True)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_every_link_leads_to_a_file(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", BLOCK.sub("", page.read_text()))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if page.name not in readme] == []


def test_the_reference_is_up_to_date():
    stale = [path.name for path, text in generate.pages().items() if path.read_text() != text]
    assert stale == [], "run `make generated`"


def test_every_command_has_an_example_that_fits_its_options():
    for words, command in generate.leaves(typer.main.get_command(application())):
        example = shlex.split(generate.described(command)[1])
        assert example[:1] == ["faultbook"], words
        first = next(n for n in range(len(example)) if tuple(example[n : n + len(words)]) == words)
        command.make_context("example", example[first + len(words) :])
