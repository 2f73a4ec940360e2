"""Reliability and the worth of a trial. They are the sections of the report, on a page."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import ValidationError

from faultbook.report import page as report
from faultbook.report import reliability_sections as sections
from faultbook.service.access import AsAuditor
from faultbook.service.jobs import slowly
from faultbook.service.problems import problem_of
from faultbook.web.desk.desk import Desk, at_desk, shows
from faultbook.web.page import Frame
from faultbook_replay.reliability import trial_tables, wording
from faultbook_replay.reliability.breakdowns import Breakdowns
from faultbook_replay.reliability.roi import RoiQuestion, roi
from faultbook_replay.reliability.summary import reliability
from faultbook_schemas.refusal import Refusal

router = APIRouter(prefix="/types/{stream}")


@shows(router, "/reliability", "auditor")
def figures(desk: Desk) -> str:
    found = reliability(Breakdowns(desk.history), desk.asked("from"), desk.asked("to"))
    parts = found.failures is not None and [
        sections.weeks_section(found, None),
        sections.causes_section(found),
        sections.machines_section(found),
        sections.repeats_section(found),
        sections.sessions_section(found),
    ]
    return desk.draw(
        "reliability.html",
        found=found,
        period=wording.stretch(found),
        headline=report.headline(found),
        tiles=report.tiles(found),
        sections=parts or [],
        small_print=wording.small_print(found.basis),
    )


@shows(router, "/roi", "auditor")
def trial(desk: Desk) -> str:
    breakdowns = Breakdowns(desk.history)
    try:
        question = _question(desk)
        found = roi(breakdowns, question) if question else None
    except (Refusal, ValidationError) as error:
        return desk.draw("roi.html", roi=None, problem=problem_of(error).detail)
    if not found:
        return desk.draw("roi.html", roi=None, problem=None)
    return desk.draw(
        "roi.html",
        roi=found,
        problem=None,
        worth=list(trial_tables.worth(found)),
        tiles=report.trial_tiles(found),
        section=sections.trial_section(found),
        small_print=wording.small_print(found.basis),
    )


@router.get("/report")
async def download(request: Request, book: AsAuditor) -> Response:
    html = await slowly(request, at_desk, _report, Frame.of(request))
    return HTMLResponse(html, headers={"Content-Disposition": 'attachment; filename="report.html"'})


def _report(desk: Desk) -> str:
    period = desk.asked("from"), desk.asked("to")
    return report.report_html(Breakdowns(desk.history), *period, _question(desk))


def _question(desk: Desk) -> RoiQuestion | None:
    form = desk.form
    if not form.optional("baseline_start"):
        return None
    machines = (form.optional("compare") or "").split(",")
    return RoiQuestion(
        baseline=f"{form.text('baseline_start')}..{form.text('baseline_end')}",
        trial=f"{form.text('trial_start')}..{form.text('trial_end')}",
        volume=form.number("volume"),
        contribution=form.number("contribution"),
        cost=form.number("cost") or 0,
        compare=tuple(filter(str.strip, machines)),
    )
