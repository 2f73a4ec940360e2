"""The search index: each type's past cases and ended sessions, in a SQLite file with FTS5.

It only saves time. Like a snapshot it is sealed with a position and its digest, and one that is
absent, foreign or damaged is made again. Unlike a snapshot, it takes in only what has changed.
"""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing, suppress
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import NamedTuple, TypeVar
from unicodedata import unidata_version

import apsw
import numpy as np
from pydantic import TypeAdapter

from faultbook.store.checked_pages import open_checked
from faultbook.store.folds import SNAPSHOT_EVERY
from faultbook_engines.text.nearest import Keys
from faultbook_engines.text.words import has_likes
from faultbook_replay.cases.past import past_cases
from faultbook_replay.history import History
from faultbook_replay.search.records import Changes, Record, Records, Terms, changes, session_record
from faultbook_replay.sessions.session import load_session
from faultbook_schemas.events.catalog import FACTS
from faultbook_schemas.refusal import NotFound

T = TypeVar("T")

VERSION = 1
"""Raise it when the tables, the records or their words change."""
PATIENCE_MS = 60_000
SCHEMA = """
CREATE TABLE seal (position INTEGER, seal TEXT, texts INTEGER, terms TEXT);
CREATE TABLE records (
    number INTEGER PRIMARY KEY, key INTEGER, session TEXT, machine TEXT, time REAL, record BLOB
);
CREATE INDEX by_session ON records (session) WHERE session IS NOT NULL;
CREATE INDEX by_machine ON records (machine, time) WHERE machine IS NOT NULL;
CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE VIRTUAL TABLE texts USING fts5 (
    terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii
)
"""
_IN = "IN (SELECT value FROM json_each(?))"
_RECORD = TypeAdapter(Record)


class _Foreign(Exception):
    """The index is of another log, or of another release."""


class Index:
    """One equipment type's index. Threads take turns at it, and processes share its file."""

    def __init__(self, path: Path, latest: Callable[[], History]) -> None:
        self._path, self._latest, self._lock = path, latest, Lock()
        # It stays open, since pages that are read again would all be checked again.
        self._tables: _Tables | None = None

    def read(self, history: History, ask: Callable[[Records], T]) -> T:
        """Ask about a history's records, whether the index is behind it or ahead of it."""
        with self._lock:
            for _ in range(2):
                try:
                    self._tables = self._tables or self._open()
                    return self._tables.read(history, self._latest, ask)
                except (apsw.Error, OSError, _Foreign) as error:
                    self.close()
                    # A file that was deleted while it was open counts as read-only.
                    if not isinstance(error, apsw.BusyError | apsw.ReadOnlyError):
                        with suppress(OSError):
                            self._path.unlink()
            # The disk is full, or is not ours to write to.
            self._tables = _Tables(apsw.Connection(":memory:"))
            return self._tables.read(history, self._latest, ask)

    def close(self) -> None:
        if self._tables:
            self._tables.db.close()
        self._tables = None

    def _open(self) -> "_Tables":
        self._path.parent.mkdir(exist_ok=True)
        db = open_checked(self._path)
        db.set_busy_timeout(PATIENCE_MS)
        return _Tables(db)


class _Seal(NamedTuple):
    position: int
    texts: int
    terms: Terms


class _Tables:
    def __init__(self, db: apsw.Connection) -> None:
        self.db, self._texts = db, 0
        db.pragma("cache_size", -65536)

    def read(
        self, history: History, latest: Callable[[], History], ask: Callable[[Records], T]
    ) -> T:
        """Each pass is one transaction. The second holds the write lock, and is seldom needed."""
        terms = Terms.of(history)
        for mode in ("DEFERRED", "IMMEDIATE"):
            self.db.transaction_mode = mode
            with self.db:
                seal = self._seal(latest)
                first, last = sorted((seal.position, history.position))
                later = history if history.position == last else latest().upto(last)
                changed = changes(later, first, seal.terms, terms)
                is_due = not first or history.position - first >= SNAPSHOT_EVERY
                self._texts = seal.texts
                if not (any(changed) or is_due):
                    return ask(self)
                if history.position < seal.position:
                    with closing(apsw.Connection(":memory:")) as copy:
                        copy.deserialize("main", self.db.serialize("main") or b"")
                        return ask(_Tables(copy)._move(seal, history, terms, changed))
                if mode == "IMMEDIATE":
                    self._move(seal, history, terms, changed)
                    found = ask(self)
        return found

    def __len__(self) -> int:
        return self._texts

    def vocabulary(self) -> Sequence[str]:
        words: str | None = self.db.execute("SELECT group_concat(word) FROM words").get
        return words.split(",") if words else []

    def holders(self, term: str) -> Keys:
        # A term is letters and digits, and in quotes no word of it is an operator.
        keys = self.db.execute("SELECT group_concat(rowid) FROM texts(?)", [f'"{term}"']).get
        return np.fromstring(keys or "", np.int64, sep=",")

    def numbered(self, numbers: Collection[int]) -> Iterable[Record]:
        return self._records(f"number {_IN}", json.dumps(list(numbers)))

    def latest(self, machines: Collection[str], most: int) -> list[Record]:
        newest = f"machine {_IN} ORDER BY time DESC, number DESC LIMIT ?"
        return self._records(newest, json.dumps(list(machines)), most)

    def _records(self, where: str, *values: str | int) -> list[Record]:
        rows = self.db.execute(f"SELECT record FROM records WHERE {where}", values)
        return [_RECORD.validate_json(record) for (record,) in rows]

    def _seal(self, latest: Callable[[], History]) -> _Seal:
        if not self.db.execute("SELECT count(*) FROM sqlite_schema").get:
            return _Seal(0, 0, Terms(names={}, merged={}, zone=None))
        position, seal, texts, terms = self.db.execute("SELECT * FROM seal").get
        if seal != _seal_of(latest().upto(position)):
            raise _Foreign
        return _Seal(position, texts, Terms.model_validate_json(terms))

    def _move(self, seal: _Seal, history: History, terms: Terms, changed: Changes) -> "_Tables":
        """Make the tables those of a history, and seal them."""
        self._texts = seal.texts
        with self.db:
            if not seal.position:
                self.db.execute(SCHEMA)
            if changed.past_cases:
                self._replace(map(Record, past_cases(history)), "session IS NULL")
                # Otherwise each word of a search is looked up in every piece that was written.
                self.db.execute("INSERT INTO texts (texts) VALUES ('optimize')")
            sessions = changed.sessions
            if changed.ids:
                ended = self._records("session IS NOT NULL")
                sessions |= {r.session or "" for r in ended if not changed.ids.isdisjoint(r.ids)}
            self._replace(_ended(history, sessions), f"session {_IN}", json.dumps(list(sessions)))
            sealed = history.position, _seal_of(history), self._texts, terms.model_dump_json()
            self.db.execute("DELETE FROM seal; INSERT INTO seal VALUES (?, ?, ?, ?)", sealed)
        return self

    def _replace(self, records: Iterable[Record], where: str, *values: str) -> None:
        """Put these records in the place of those selected. What is the same stays."""
        new = {_RECORD.dump_json(record): record for record in records}
        old = self.db.execute(f"SELECT number, key, record FROM records WHERE {where}", values)
        gone = [(number, key) for number, key, stored in old if not new.pop(stored, None)]
        keys = [[key] for _, key in gone if key]
        self.db.executemany("DELETE FROM records WHERE number = ?", ([n] for n, _ in gone))
        self.db.executemany("DELETE FROM texts WHERE rowid = ?", keys)
        self._texts -= len(keys)
        words: set[str] = set()
        for stored, record in sorted(new.items(), key=lambda item: item[1].case.position):
            case, text = record.case, record.text
            # An outage's row is listed with the outages.
            place = None if case.is_outage else case.machine, case.time and case.time.timestamp()
            row = case.position, text and text.key, record.session, *place, stored
            self.db.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)", row)
            if text:
                terms = text.key, " ".join(text.terms)
                self.db.execute("INSERT INTO texts (rowid, terms) VALUES (?, ?)", terms)
                words.update(text.main, text.rest)
                self._texts += 1
        self.db.executemany("INSERT OR IGNORE INTO words VALUES (?)", zip(filter(has_likes, words)))


def _ended(history: History, sessions: Iterable[str]) -> Iterable[Record]:
    for id in sessions:
        with suppress(NotFound):  # It began after this point.
            if (session := load_session(history, id)).ending:
                yield session_record(history, session)


def _seal_of(history: History) -> str:
    key = [VERSION, unidata_version, sorted(FACTS), history.position, history.digest]
    return sha256(json.dumps(key).encode()).hexdigest()
