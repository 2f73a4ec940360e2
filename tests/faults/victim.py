"""A writer that is killed, starved or raced. It prints each piece of work once that is durable.

Usage: victim.py JOB NAME COUNT. The store is FAULTBOOK_STORE.
"""

import sys
from datetime import datetime, timedelta
from pathlib import Path

from faultbook import Faultbook, Refusal
from faultbook.commands.repairs import ConfirmRepair
from faultbook.commands.session_edits import AddCause
from faultbook.commands.sessions import StartSession
from faultbook.importers.downtime.importing import plan_downtime_import
from faultbook.importers.downtime.mapping import OutageMapping
from faultbook.importers.table_import import import_table
from faultbook.store import folds

ROWS = 1200


def sessions(book, name):
    session = book.start("press", StartSession(machine=name, symptom="Stalls"), f"{name}.1").session
    yield f"{name}.1"
    book.step(AddCause(session=session, name=name), f"{name}.2")
    yield f"{name}.2"
    book.step(ConfirmRepair(session=session, causes=(name,)), f"{name}.3")
    yield f"{name}.3"


def snapshots(book, name):
    folds.SNAPSHOT_EVERY = 1
    yield from sessions(book, name)


def imports(book, name):
    table = Path(book.folder).parent / f"{name}.csv"
    downs = (datetime.fromisoformat("2020-01-01T00:00Z") + timedelta(hours=n) for n in range(ROWS))
    rows = (f"{name},{down},{down + timedelta(minutes=5)}\n" for down in downs)
    table.write_text("machine,down,up\n" + "".join(rows))
    plan = plan_downtime_import(book.history_or_empty("press"), table, OutageMapping())
    import_table(book, "press", plan)
    yield name


if __name__ == "__main__":
    job, name, count = sys.argv[1:]
    try:
        with Faultbook() as book:
            book.history_or_empty("press").model.network  # noqa: B018 (start-up is over after this)
            print("ready", flush=True)
            for n in range(int(count)):
                for done in globals()[job](book, f"{name}-{n}"):
                    print(done, flush=True)
    except Refusal as refusal:
        sys.exit(str(refusal))
