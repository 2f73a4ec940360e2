"""Making a proposal to refine a model, and deciding on it."""

from fastapi import APIRouter, Request, Response

from faultbook.commands.refinement import AcceptProposal, RecordProposal, RejectProposal
from faultbook.web.desk.desk import at_length, back
from faultbook.web.forms import Form, FromExpert
from faultbook.web.page import go
from faultbook.web.words import url
from faultbook_replay.refinement import proposing

router = APIRouter(prefix="/types/{stream}")


@router.post("/propose")
async def propose(request: Request, form: FromExpert, stream: str) -> Response:
    number = await at_length(request, form, _propose, stream)
    return go(url("types", stream, "refinement", number=number))


@router.post("/decide")
async def decide(request: Request, form: FromExpert, stream: str) -> Response:
    return back(form, await at_length(request, form, _decide, stream))


def _propose(form: Form, stream: str) -> int:
    proposal = proposing.propose(form.book.history(stream))
    return form.run(stream, RecordProposal(proposal=proposal))


def _decide(form: Form, stream: str) -> str:
    number = form.position("number")
    if form.text("decision") == "accept":
        form.run(stream, AcceptProposal(proposal=number))
        return "Accepted: the advice uses these numbers now. The history can revert that."
    form.run(stream, RejectProposal(proposal=number, reason=form.optional("reason")))
    return "Rejected: the model stays as it is."
