"""Which of the people may use the service, and how they prove who they are.

Nothing here is cached, so a change takes effect at the next request to any host.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from apsw import Connection
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from faultbook.people.directory import Actor, People
from faultbook_schemas.refusal import Clash, NotFound, Refusal
from faultbook_schemas.values import Frozen, Role, name_key

PASSWORD_LENGTHS = range(10, 257)
HASHER = PasswordHasher()

_ACTIVE = "people p JOIN accounts a ON a.person = p.id AND NOT a.revoked"


class AccountClosed(Refusal):
    """Somebody gave the right password of an account that was revoked."""


class Account(NamedTuple):
    name: str
    actor: Actor


class Token(Frozen):
    id: str
    label: str


class Person(Frozen):
    name: str
    actor: str
    role: Role
    account: str | None
    """`active`, `revoked`, or none for one who has only used the command line."""
    has_password: bool
    tokens: tuple[Token, ...]


class Accounts:
    """A store's accounts. The service has them `keep_an_admin`; a terminal can always make one."""

    def __init__(self, people: People, keep_an_admin: bool = False) -> None:
        self._people, self._database, self._keep_an_admin = people, people.database, keep_an_admin

    def ever_any(self) -> bool:
        """Whether there was ever an account. Losing the last one must not open the service."""
        return bool(self._people.account_ids())

    def everyone(self) -> list[Person]:
        tokens = self._database.query("SELECT person, id, label FROM tokens WHERE label NOT NULL")
        rows = self._database.query(
            "SELECT name, id, role, revoked, password NOT NULL AND NOT revoked"
            " FROM people LEFT JOIN accounts ON person = id ORDER BY key"
        )
        return [
            Person(
                name=name,
                actor=actor,
                role=role,
                account={None: None, 0: "active", 1: "revoked"}[revoked],
                has_password=bool(has_password),
                tokens=tuple(Token(id=id, label=label) for of, id, label in tokens if of == actor),
            )
            for name, actor, role, revoked, has_password in rows
        ]

    def add(self, name: str, role: Role, password: str | None) -> None:
        """Give a person an account. One who is already known, or was revoked, keeps their id."""
        hashed = None if password is None else _hash(password)
        self._people.require()
        with self._database.transaction() as connection:
            if self._database.query(f"SELECT 1 FROM {_ACTIVE} WHERE key = ?", [name_key(name)]):
                raise Clash(f"{name!r} already has an account; change its role or password.")
            id = self._people.enrol(name, role).id
            connection.execute("INSERT OR REPLACE INTO accounts VALUES (?, ?, 0)", (id, hashed))
            self.set_role(name, role)
        self._people.require()  # This notes a first account in the log.

    def set_role(self, name: str, role: Role) -> None:
        with self._taking_away() as connection:
            connection.execute("UPDATE people SET role = ? WHERE id = ?", (role, self._id(name)))

    def set_password(self, name: str, password: str) -> None:
        """Change a password, and sign out every browser that used the old one."""
        hashed = _hash(password)
        with self._database.transaction() as connection:
            id = self._active(name)
            connection.execute("UPDATE accounts SET password = ? WHERE person = ?", (hashed, id))
            connection.execute("DELETE FROM tokens WHERE person = ? AND label IS NULL", [id])

    def revoke(self, name: str) -> None:
        """Close an account. Its password is kept only to tell its owner that it is closed."""
        with self._taking_away() as connection:
            id = self._id(name)
            connection.execute("DELETE FROM tokens WHERE person = ?", [id])
            connection.execute("UPDATE accounts SET revoked = 1 WHERE person = ?", [id])

    def erase(self, name: str) -> None:
        """Forget whose id this was. The log is not touched."""
        with self._database.transaction() as connection:
            self.revoke(name)
            id = self._id(name)
            connection.execute("UPDATE accounts SET password = NULL WHERE person = ?", [id])
            connection.execute("DELETE FROM people WHERE id = ?", [id])

    def issue_token(self, name: str, label: str) -> str:
        """A token for a program. Only its digest is kept, so it cannot be shown again."""
        with self._database.transaction():
            return self._issue(self._active(name), label, expires=None)

    def revoke_token(self, id: str) -> None:
        if not self._database.query("SELECT 1 FROM tokens WHERE id = ?", [id]):
            raise NotFound(f"There is no token {id[:8]!r}; the list of people shows their tokens.")
        with self._taking_away() as connection:
            connection.execute("DELETE FROM tokens WHERE id = ?", [id])

    def sign_in(self, name: str, password: str, now: datetime, until: datetime) -> str | None:
        """A token for a browser, if the password is right. An unknown name takes as long."""
        known = (
            "SELECT id, password, revoked FROM people JOIN accounts ON person = id"
            " WHERE key = ? AND password NOT NULL"
        )
        rows = self._database.query(known, [name_key(name)])
        try:
            HASHER.verify(rows[0][1] if rows else _decoy(), password)
        except VerificationError:
            return None
        if rows[0][2]:
            raise AccountClosed("This account is closed; an administrator can open it again.")
        with self._database.transaction() as connection:
            if self._database.query(known, [name_key(name)]) != rows:
                return None  # It was revoked or changed while the hash was checked.
            connection.execute("DELETE FROM tokens WHERE expires <= ?", [now.timestamp()])
            return self._issue(rows[0][0], label=None, expires=until.timestamp())

    def sign_out(self, token: str) -> None:
        if self._database.query("SELECT 1 FROM tokens WHERE digest = ?", [_digest(token)]):
            self._database.write("DELETE FROM tokens WHERE digest = ?", [[_digest(token)]])

    def holder(self, token: str, now: datetime) -> Account | None:
        rows = self._database.query(
            f"SELECT name, p.id, role FROM {_ACTIVE} JOIN tokens t ON t.person = p.id"
            " WHERE digest = ? AND (expires IS NULL OR expires > ?)",
            (_digest(token), now.timestamp()),
        )
        return next((Account(name, Actor(id, role)) for name, id, role in rows), None)

    @contextmanager
    def _taking_away(self) -> Iterator[Connection]:
        """A transaction that is refused if it would lock the last admin out."""
        with self._database.transaction() as connection:
            before = self._way_in()
            yield connection
            if self._keep_an_admin and self._way_in() < before:
                raise Clash(
                    "That would leave no admin who can sign in; "
                    "first give somebody else the role admin, with a password."
                )

    def _way_in(self) -> tuple[bool, bool]:
        """Whether some admin has a password, and whether one has that or a token."""
        admins = [p for p in self.everyone() if p.role == "admin"]
        return any(p.has_password for p in admins), any(p.has_password or p.tokens for p in admins)

    def _issue(self, person: str, label: str | None, expires: float | None) -> str:
        id = secrets.token_hex(4)
        token = f"fb_{id}_{secrets.token_urlsafe(32)}"
        row = _digest(token), id, person, label, expires
        self._database.write("INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", [row])
        return token

    def _id(self, name: str) -> str:
        for (id,) in self._database.query("SELECT id FROM people WHERE key = ?", [name_key(name)]):
            return str(id)
        raise NotFound(f"Nobody is called {name!r}; the list of people shows who is known.")

    def _active(self, name: str) -> str:
        id = self._id(name)
        if not self._database.query(f"SELECT 1 FROM {_ACTIVE} WHERE id = ?", [id]):
            raise NotFound(
                f"{name!r} has no account",
                terminal="make one with `faultbook people add`",
                page="add one under this name",
                api="POST /people makes one",
            )
        return id


def _hash(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        raise Refusal(f"A password has {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} characters.")
    return HASHER.hash(password)


@cache
def _decoy() -> str:
    return HASHER.hash(secrets.token_bytes())


def _digest(token: str) -> bytes:
    """A token's digest. A fast hash is enough to protect 256 random bits."""
    return sha256(token.encode()).digest()
