"""The default log: one SQLite file, whose write lock decides every race."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from faultbook.log.contract import Log, StalePosition
from faultbook.log.records import Head, Record
from faultbook.log.table import EventTable


class EmbeddedLog(Log):
    def __init__(self, folder: Path, file: str = "log.db") -> None:
        self.table = EventTable(folder / file)

    def catch_up(self) -> None:
        """The table is the log, so it is never behind."""

    def turn(self, stream: str) -> AbstractContextManager[object]:
        return self.table.database.transaction()

    def commit(self, records: Sequence[Record], after: Head) -> None:
        with self.turn(records[0].stream):
            if self.table.head(records[0].stream) != after:
                raise StalePosition
            self.table.insert(records)
