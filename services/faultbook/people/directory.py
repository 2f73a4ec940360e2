"""Who the actors in the log are. Names stay out of the log, so that a person can be erased."""

import secrets
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from faultbook.log.contract import Log
from faultbook.log.database import Database
from faultbook.log.notes import add_note, refuse_if_half_restored, standing_note
from faultbook_schemas.events.store import AccountsKept
from faultbook_schemas.refusal import Refusal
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


class AccountsMissing(Refusal):
    """The store has had accounts, and its people file does not hold them."""


class People:
    """A store's people file, and the note in its log that tells the right file from any other.

    The note names one account. An account's row outlives its revocation and its erasure, so every
    later state of the file has it, and a missing, empty or new file does not.
    """

    def __init__(self, path: Path, log: Log, clock: Callable[[], datetime]) -> None:
        # No WAL: hosts share this file, and an erased name must not linger in a journal.
        pragmas = "PRAGMA secure_delete = ON"
        self.database = Database(path, SCHEMA, 1, pragmas, private=True, replaceable=True)
        self._log, self._clock = log, clock

    def enrol(self, name: str, role: Role = "technician") -> Actor:
        """The actor of this name. One who is new gets this role."""
        self.require()
        known = "SELECT id, role FROM people WHERE key = ?"
        if not self.database.query(known, [name_key(name)]):
            person = secrets.token_hex(8), name_key(name), name.strip(), role
            self.database.write(
                "INSERT OR IGNORE INTO people (id, key, name, role) VALUES (?, ?, ?, ?)", [person]
            )
        return Actor(*self.database.query(known, [name_key(name)])[0])

    def names(self) -> dict[str, str]:
        """The name of each actor. One who is absent was erased, or is on another store's list."""
        return dict(self.database.query("SELECT id, name FROM people"))

    def account_ids(self) -> list[str]:
        """The actors who have ever had an account in this file."""
        return [id for (id,) in self.database.query("SELECT person FROM accounts ORDER BY rowid")]

    def accounts_are_here(self) -> bool:
        """Whether the file has the account that the log names. It is quick, and asks no broker."""
        noted = standing_note(self._log, AccountsKept)
        held = "SELECT 1 FROM accounts WHERE person = ?"
        return bool(noted and self.database.query(held, [noted.account]))

    def require(self) -> bool:
        """Say whether the store has had accounts, and refuse if it has and the file lacks them.

        Accounts that the log does not know of yet are noted in it.
        """
        while not self.accounts_are_here():
            self._log.catch_up()
            refuse_if_half_restored(self._log)
            noted = standing_note(self._log, AccountsKept)
            if noted and noted.account:
                if noted.account not in self.account_ids():
                    raise self._missing()
            elif found := self.note():
                add_note(self._log, found, self._clock(), replacing=noted)
            else:
                return noted is not None
        return True

    def note(self) -> AccountsKept | None:
        """The note that would name this file, if it has any account."""
        return next((AccountsKept(account=id) for id in self.account_ids()), None)

    def infer_lost_accounts(self) -> None:
        """Note the accounts of a log that is older than such notes, where the file is gone already.

        Only a role that is of no use without an account is proof. This reads the whole log.
        """
        if self.require():
            return
        actors = self._log.table.database.query(
            "SELECT DISTINCT CAST(body AS TEXT) ->> 'actor' FROM events"
            " WHERE CAST(body AS TEXT) ->> 'actorrole' IN ('admin', 'publisher')"
        )
        if strangers := sorted({actor for (actor,) in actors} - self.names().keys()):
            add_note(self._log, AccountsKept(account=strangers[0]), self._clock())

    def start_over(self) -> None:
        """Give up missing accounts, and take the file as it is. Signing in stays necessary."""
        try:
            self.require()
        except AccountsMissing:
            lost = standing_note(self._log, AccountsKept)
            add_note(self._log, self.note() or AccountsKept(), self._clock(), replacing=lost)
        else:
            raise Refusal("No accounts of this store are missing, so there is nothing to give up.")

    def _missing(self) -> AccountsMissing:
        state = "does not hold them" if self.database.path.exists() else "is missing"
        return AccountsMissing(
            f"This store has had accounts, but {self.database.path} {state}",
            terminal="put the store's own file there or name it in FAULTBOOK_PEOPLE, or if it is "
            "lost for good, run `faultbook people start-over`",
        )
