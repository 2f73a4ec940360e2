"""Proposals to adapt a model to its cases, and an expert's decision on them."""

from fastapi import Request
from pydantic import Field

from faultbook.api.routing import TYPE, Body, RequestId, Routes, TypeName
from faultbook.book import Faultbook
from faultbook.commands.refinement import AcceptProposal, RecordProposal, RejectProposal
from faultbook.service.access import AsExpert
from faultbook.service.jobs import slowly
from faultbook_replay.refinement.review import Review, review
from faultbook_schemas.values import Name


class Experts(Body):
    experts: frozenset[Name] = Field(
        frozenset(), description="Actors whose choices of test count, whatever their role"
    )


routes = Routes("Refinement")
routes.command("/proposals/accept", AcceptProposal)
routes.command("/proposals/reject", RejectProposal)


@routes.router.post(f"{TYPE}/proposals")
async def propose(
    request: Request,
    _: AsExpert,
    equipment_type: TypeName,
    asked: Experts | None = None,
    key: RequestId = None,
) -> Review:
    """Find the least change that agrees with the cases. It is applied only once it is accepted."""
    return await slowly(request, _propose, equipment_type, (asked or Experts()).experts, key)


def _propose(book: Faultbook, stream: str, experts: frozenset[str], key: str | None) -> Review:
    number = book.run(stream, RecordProposal.optimised(book.history(stream), experts), key).position
    return review(book.history(stream), number)
