"""Events that were not taken in: those refused over HTTP, and the inbox's dead letters."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from fastapi import Request
from pydantic import Field

from faultbook.api.routing import Body, Limit, Offset, Page, Routes
from faultbook.book import Faultbook
from faultbook.ingest.dead_letters import DeadLetter, dead_letters, discard, resend
from faultbook.ingest.inbox import Inbox, has_inbox
from faultbook.service.access import AsAuditor, AsExpert
from faultbook.service.jobs import slowly
from faultbook.store.rejected import RejectedEvent, clear_rejected, rejected_events
from faultbook_schemas.refusal import NotFound
from faultbook_schemas.values import Frozen, Name

T = TypeVar("T")


class Letters(Body):
    ids: tuple[Name, ...] = Field(min_length=1)


class Settled(Frozen):
    letters: int


routes = Routes("Refused events")
router = routes.router


@router.get("/rejected")
def list_rejected(book: AsAuditor, offset: Offset = 0, limit: Limit = 100) -> Page[RejectedEvent]:
    """The latest events that this host refused, newest first."""
    return Page.of(rejected_events(book.folder), offset, limit)


@router.delete("/rejected", status_code=204)
def forget_rejected(book: AsExpert) -> None:
    """Empty the list of refused events."""
    clear_rejected(book.folder)


@router.get("/dead-letters")
async def list_dead_letters(
    request: Request, _: AsAuditor, offset: Offset = 0, limit: Limit = 100
) -> Page[DeadLetter]:
    """The messages that ingest could not take from Kafka, oldest first."""
    return Page.of(await slowly(request, _in_inbox, dead_letters), offset, limit)


@router.post("/dead-letters/resend")
async def resend_dead_letters(request: Request, _: AsExpert, chosen: Letters) -> Settled:
    """Put dead letters into the inbox again."""
    return Settled(letters=await slowly(request, _in_inbox, partial(resend, ids=chosen.ids)))


@router.post("/dead-letters/discard")
async def discard_dead_letters(request: Request, _: AsExpert, chosen: Letters) -> Settled:
    """Take dead letters off the list."""
    return Settled(letters=await slowly(request, _in_inbox, partial(discard, ids=chosen.ids)))


def _in_inbox(book: Faultbook, work: Callable[[Inbox], T]) -> T:
    if not has_inbox(book):
        raise NotFound("This store has no Kafka inbox; name one with FAULTBOOK_INBOX.")
    with Inbox(book) as inbox:
        return work(inbox)
