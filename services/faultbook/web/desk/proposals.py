"""Making a proposal to refine a model, and deciding on it."""

from fastapi import APIRouter, Request, Response

from faultbook.commands.refinement import AcceptProposal, RecordProposal, RejectProposal
from faultbook.web.desk.desk import at_length, back
from faultbook.web.forms import Form, FromExpert
from faultbook.web.page import go
from faultbook.web.words import url

router = APIRouter(prefix="/types/{stream}")


@router.post("/propose")
async def propose(request: Request, form: FromExpert, stream: str) -> Response:
    number = await at_length(request, form, _propose, stream)
    return go(url("types", stream, "refinement", number=number))


@router.post("/decide")
async def decide(request: Request, form: FromExpert, stream: str) -> Response:
    return back(form, await at_length(request, form, _decide, stream))


def _propose(form: Form, stream: str) -> int:
    return form.run(stream, RecordProposal.optimised(form.book.history(stream)))


def _decide(form: Form, stream: str) -> str:
    number = form.position("number")
    if form.text("decision") == "accept":
        done = "Accepted: the advice uses these numbers now. The history can revert that."
        return form.notice(stream, AcceptProposal(proposal=number), done)
    rejection = RejectProposal(proposal=number, reason=form.optional("reason"))
    return form.notice(stream, rejection, "Rejected: the model stays as it is.")
