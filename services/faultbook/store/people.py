"""Who the actors in the log are. Names stay out of the log, so that a person can be erased."""

import secrets
from pathlib import Path
from typing import NamedTuple

from faultbook.log.database import Database
from faultbook_schemas.values import Role, name_key

SCHEMA = """
CREATE TABLE people (
    id TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL, role TEXT NOT NULL
);
CREATE TABLE accounts (person TEXT PRIMARY KEY, password TEXT, revoked INTEGER NOT NULL);
CREATE TABLE tokens (
    digest BLOB PRIMARY KEY, id TEXT NOT NULL UNIQUE, person TEXT NOT NULL, label TEXT,
    expires REAL
)
"""


class Actor(NamedTuple):
    id: str
    role: Role


class People:
    def __init__(self, path: Path) -> None:
        # No WAL: hosts share this file, and an erased name must not linger in a journal.
        pragmas = "PRAGMA secure_delete = ON"
        self.database = Database(path, SCHEMA, version=1, pragmas=pragmas, private=True)

    def enrol(self, name: str, role: Role = "technician") -> Actor:
        """The actor of this name. One who is new gets this role."""
        known = "SELECT id, role FROM people WHERE key = ?"
        if not self.database.query(known, [name_key(name)]):
            person = secrets.token_hex(8), name_key(name), name.strip(), role
            self.database.write(
                "INSERT OR IGNORE INTO people (id, key, name, role) VALUES (?, ?, ?, ?)", [person]
            )
        return Actor(*self.database.query(known, [name_key(name)])[0])

    def names(self) -> dict[str, str]:
        """By actor. One who is absent was erased, or is on another store's list."""
        return dict(self.database.query("SELECT id, name FROM people"))
