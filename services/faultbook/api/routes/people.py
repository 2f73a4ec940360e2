"""Accounts. Names go in the body, so that no log of addresses holds one."""

from typing import Annotated

from fastapi import Depends, Request

from faultbook.api.routing import Body, Limit, Offset, Page, Routes
from faultbook.people.accounts import Accounts, Person
from faultbook.service.access import AsAdmin, AsReader, visitor
from faultbook.service.problems import Denied
from faultbook_schemas.values import Frozen, Name, Role, Text


class Who(Body):
    name: Name


class NewRole(Who):
    role: Role


class NewAccount(NewRole):
    password: Text | None = None


class NewPassword(Who):
    password: Text


class NewToken(Who):
    label: Name = "token"


class TokenId(Body):
    id: Name


class Issued(Frozen):
    token: str


async def _accounts(request: Request, book: AsAdmin) -> Accounts:
    """The accounts, for an admin. On an open service, no local program may make itself one."""
    if visitor(request).unrestricted:
        raise Denied(403, "The first account is made in a terminal on the service's host.")
    return Accounts(book.people)


Managed = Annotated[Accounts, Depends(_accounts)]

routes = Routes("People")
router = routes.router


@router.get("/actors")
def name_actors(book: AsReader) -> dict[str, str]:
    """The name behind each actor's id. One who was erased is absent."""
    return book.people.names()


@router.get("/people")
def list_people(book: AsAdmin, offset: Offset = 0, limit: Limit = 100) -> Page[Person]:
    """Everybody who has an account or has used the command line."""
    return Page.of(Accounts(book.people).everyone(), offset, limit)


@router.post("/people", status_code=204)
def add_account(accounts: Managed, new: NewAccount) -> None:
    """Make an account. One without a password is for a program, which needs a token."""
    accounts.add(new.name, new.role, new.password)


@router.post("/people/role", status_code=204)
def set_role(accounts: Managed, new: NewRole) -> None:
    """Give somebody another role."""
    accounts.set_role(new.name, new.role)


@router.post("/people/password", status_code=204)
def set_password(accounts: Managed, new: NewPassword) -> None:
    """Set a password, and sign out every browser that used the old one."""
    accounts.set_password(new.name, new.password)


@router.post("/people/token")
def issue_token(accounts: Managed, new: NewToken) -> Issued:
    """Make a token for an account. It cannot be shown again."""
    return Issued(token=accounts.issue_token(new.name, new.label))


@router.post("/people/revoke-token", status_code=204)
def revoke_token(accounts: Managed, token: TokenId) -> None:
    """End one token."""
    accounts.revoke_token(token.id)


@router.post("/people/revoke", status_code=204)
def revoke_account(accounts: Managed, who: Who) -> None:
    """End an account's password, tokens and sign-ins."""
    accounts.revoke(who.name)


@router.post("/people/erase", status_code=204)
def erase_person(accounts: Managed, who: Who) -> None:
    """Revoke an account and forget the name for good. The log is not touched."""
    accounts.erase(who.name)
