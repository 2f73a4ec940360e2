"""Fairness without locks: a writer that lost a race goes before the others next time.

Plain retries would starve the slower of two writers, be it the technician or ingest. But every
reader sees the commits that lost, in one order, and that order is a queue. Waiting in it is only a
courtesy: a writer that jumps it, or dies in it, can delay others but cannot harm the log.
"""

import time

from faultbook.log.database import Database
from faultbook.log.kafka.commits import Commit

SCHEMA = """
CREATE TABLE queue (
    stream TEXT, writer TEXT, place INTEGER NOT NULL, hold REAL NOT NULL, until REAL NOT NULL,
    PRIMARY KEY (stream, writer)
)
"""
FIRST_HOLD, LONGEST_HOLD = 0.5, 8.0
"""Seconds for which a place is held. They double at each loss, since some decisions are slow."""
FORGOTTEN = 60.0
"""Seconds after which a lost race is forgotten. Clocks may differ by nearly this much."""


class Queue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def join(self, lost: Commit, offset: int, sent: float) -> None:
        if (now := time.time()) - sent < FORGOTTEN:
            self._database.write(
                "INSERT INTO queue VALUES (?1, ?2, ?3, ?4, ?6 + ?4) ON CONFLICT DO UPDATE"
                " SET hold = min(2 * hold, ?5), until = ?6 + min(2 * hold, ?5)",
                [(lost.stream, lost.writer, offset, FIRST_HOLD, LONGEST_HOLD, now)],
            )

    def served(self, won: Commit) -> None:
        """Take the winner out of the queue, and start the wait of those behind it afresh."""
        now = time.time()
        self._database.write(
            "DELETE FROM queue WHERE stream = ? AND (writer = ? OR until < ?)",
            [(won.stream, won.writer, now - FORGOTTEN)],
        )
        self._database.write(
            "UPDATE queue SET until = ?2 + hold WHERE stream = ?1 AND until > ?2",
            [(won.stream, now)],
        )

    def writers(self, stream: str) -> list[str]:
        """The writers whose place is still held, in order. A clock that was set back frees them."""
        held = (
            "SELECT writer FROM queue WHERE stream = ? AND until - ? BETWEEN 0 AND hold + 1"
            " ORDER BY place"
        )
        return [writer for (writer,) in self._database.query(held, (stream, time.time()))]
