"""The latest events that were refused to senders. Each host has its own list, outside the log."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from faultbook.log.database import Database
from faultbook_schemas.values import Frozen

KEPT = 1000
EXCERPT = 2000
SCHEMA = "CREATE TABLE rejected (number INTEGER PRIMARY KEY, entry TEXT NOT NULL)"


class RejectedEvent(Frozen):
    time: datetime
    actor: str | None
    reason: str
    excerpt: str
    """The start of what was sent."""


def keep_rejected(
    folder: Path, refused: Iterable[tuple[str, bytes]], actor: str | None, now: datetime
) -> None:
    """Keep each reason with what was sent, and drop the oldest."""
    entries = [
        RejectedEvent(
            time=now,
            actor=actor,
            reason=reason[:EXCERPT],
            excerpt=sent[:EXCERPT].decode(errors="replace"),
        )
        for reason, sent in list(refused)[-KEPT:]
    ]
    with rejected_database(folder).transaction() as connection:
        rows = [[entry.model_dump_json()] for entry in entries]
        connection.executemany("INSERT INTO rejected (entry) VALUES (?)", rows)
        connection.execute(
            "DELETE FROM rejected WHERE number <= (SELECT max(number) FROM rejected) - ?", [KEPT]
        )


def rejected_events(folder: Path) -> list[RejectedEvent]:
    """The refused events, newest first."""
    rows = rejected_database(folder).query("SELECT entry FROM rejected ORDER BY number DESC")
    return [RejectedEvent.model_validate_json(entry) for (entry,) in rows]


def clear_rejected(folder: Path) -> None:
    if rejected_events(folder):
        rejected_database(folder).write("DELETE FROM rejected", [()])


def rejected_database(folder: Path) -> Database:
    return Database(folder / "rejected.db", SCHEMA, version=1)
