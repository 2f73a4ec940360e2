"""Accounts. Names go in the body, so that no log of addresses holds one."""

from fastapi import Request, Response
from pydantic.alias_generators import to_snake

from faultbook.api.routing import Body, Limit, Offset, Page, Routes
from faultbook.people.accounts import Accounts, Person
from faultbook.people.changes import CHANGES, AddAccount, Change, IssueToken
from faultbook.service.access import AsAdmin, AsAnybody, AsReader, administer, change_own_password
from faultbook_schemas.values import Frozen, Text


class OwnPassword(Body):
    password: Text
    new_password: Text


class Issued(Frozen):
    token: str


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


@router.post("/people/own-password", status_code=204)
async def set_own_password(
    request: Request, response: Response, _: AsAnybody, sent: OwnPassword
) -> None:
    """Change your own password. Your other browsers are signed out, and your tokens stay."""
    await change_own_password(request, response, sent.password, sent.new_password)


def _offer(path: str, kind: type[Change]) -> None:
    async def endpoint(request: Request, _: AsAdmin, change: Change) -> Issued | None:
        token = (await administer(request, change)).token
        return Issued(token=token) if token else None

    endpoint.__annotations__["change"] = kind
    router.post(
        path,
        name=to_snake(kind.__name__),
        description=kind.__doc__,
        response_model=Issued if kind is IssueToken else None,
        status_code=200 if kind is IssueToken else 204,
    )(endpoint)


for word, kind in CHANGES.items():
    _offer("/people" if kind is AddAccount else f"/people/{word}", kind)
