"""A package that the source imports is asked for by name, and never only through another one."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = [
    ROOT / folder for folder in SETTINGS["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
]
REQUIRED = SETTINGS["project"]["dependencies"]


def names(requirements):
    """As packaging compares them: without versions, and whatever the case and the separators."""
    return {re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", line)[0]).lower() for line in requirements}


def imported_modules():
    for file in (file for package in PACKAGES for file in package.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_every_package_that_is_imported_is_declared():
    declared = names(REQUIRED)
    own = {package.name for package in PACKAGES}
    foreign = {m.partition(".")[0] for m in imported_modules()} - own - sys.stdlib_module_names
    providers = packages_distributions()
    assert "pydantic" in foreign
    assert {m for m in foreign if not names(providers.get(m, ())) & declared} == set()


def test_every_dependency_has_a_tested_version():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    assert names(REQUIRED) - names(line for line in lines if "==" in line) == set()
