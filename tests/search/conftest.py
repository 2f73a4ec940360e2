import csv

import pytest

from faultbook.commands.repairs import ConfirmRepair
from faultbook.commands.session_steps import LeaveNote
from faultbook.commands.sessions import StartSession


@pytest.fixture
def orders(cli, tmp_path):
    """Imports rows of a problem, cause, action, machine and date. Gives the import's id."""

    def run(*rows):
        with (path := tmp_path / "orders.csv").open("w", encoding="utf-8", newline="") as file:
            padded = ((*row, "", "", "")[:5] for row in rows)
            csv.writer(file).writerows([("Problem", "Cause", "Action", "Machine", "Date"), *padded])
        cli("cases", "import", "press", path, "--problem=Problem", "--cause=Cause")
        return cli.json("imports", "list", "press")["imports"][-1]["id"]

    return run


@pytest.fixture
def repaired(book):
    """Runs a whole session, and gives its id."""

    def run(symptom, cause, machine="P-1", note=None, remedy=None):
        session = book.start("press", StartSession(machine=machine, symptom=symptom)).session
        if note:
            book.step(LeaveNote(session=session, text=note))
        book.step(ConfirmRepair(session=session, causes=[cause], remedy=remedy, add_cause=True))
        return session

    return run
