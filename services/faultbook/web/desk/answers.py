"""The catalog's questions as desk pages, and the report as a download."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import ValidationError

from faultbook.service.access import AsAuditor, Needs
from faultbook.service.jobs import slowly
from faultbook.service.problems import problem_of
from faultbook.views.catalog import PAGES, Line, Page
from faultbook.views.parts import Heading, Part
from faultbook.views.question import Ask, Question
from faultbook.views.report import Report
from faultbook.web.desk.desk import Desk, at_desk
from faultbook.web.forms import Form
from faultbook.web.html import report_html
from faultbook.web.page import Frame
from faultbook_schemas.refusal import Refusal

TYPE = "/types/{stream}"

router = APIRouter()


def _add(page: Page, lines: Sequence[Line]) -> None:
    draw = partial(_draw, page, [line.load() for line in lines])
    path = page.path if page.path.startswith("/") else f"{TYPE}/{page.path}"

    @router.get(path, name=page.path, dependencies=[Depends(Needs(page.role or lines[0].role))])
    async def route(request: Request) -> Response:
        frame = Frame.of(request)
        return frame.respond(*await slowly(request, at_desk, draw, frame))


def _draw(page: Page, kinds: Sequence[type[Question]], desk: Desk) -> tuple[str, int]:
    """A page and its status. Where the page has a form, a refusal stands above that."""
    first, problem = kinds[0], None
    fields = {ask.name or name: ask for name, ask in first.asks().items() if ask.label}
    try:
        parts = [part for kind in kinds for part in _answer(kind, desk)]
    except (Refusal, ValidationError) as error:
        if not fields:
            raise
        parts, problem = [], problem_of(error, "page")
    html = desk.draw(
        "answer.html",
        question=first,
        under=page.under or page.path,
        fields=fields,
        problem=problem,
        about=next((part for part in parts if isinstance(part, Heading)), Heading(first.PURPOSE)),
        parts=parts,
    )
    return html, problem.status if problem else 200


def _answer(kind: type[Question], desk: Desk) -> Iterable[Part]:
    question = kind.from_page(_given(kind, desk), desk.context)
    return question.view(question.query(desk.context), desk.context) if question else [kind.UNASKED]


def _given(kind: type[Question], desk: Desk) -> dict[str, Any]:
    """The fields that the page's address gives."""
    form = Form(desk.book, [*desk.frame.parts.items(), *desk.form.fields])
    values = {
        name: _value(form, ask.on_page or ask.name or name, ask)
        for name, ask in kind.asks().items()
    }
    return {name: value for name, value in values.items() if value is not None}


def _value(form: Form, name: str, ask: Ask) -> object:
    if ask.control == "number":
        return form.number(name)
    if ask.control == "names":
        return tuple(filter(str.strip, (form.optional(name) or "").split(",")))
    if ask.control == "dates":
        start = form.optional(f"{name}_start")
        return start and f"{start}..{form.text(f'{name}_end')}"
    return form.optional(name)


for page, lines in PAGES.items():
    _add(page, lines)


@router.get(f"{TYPE}/report")
async def download(request: Request, _: AsAuditor) -> Response:
    html = await slowly(request, at_desk, _report, Frame.of(request))
    return HTMLResponse(html, headers={"Content-Disposition": 'attachment; filename="report.html"'})


def _report(desk: Desk) -> str:
    return report_html(Report(**_given(Report, desk)), desk.context)
