"""How the model grows, whether it agrees with the technicians, and proposals to refine it."""

from fastapi import APIRouter

from faultbook.report.model_charts import consistency_chart, growth_chart
from faultbook.web.desk.desk import Desk, shows
from faultbook_replay.audit.growth import growth
from faultbook_replay.consistency.evaluation import evaluate
from faultbook_replay.consistency.summary import consistency
from faultbook_replay.consistency.versions import version_at
from faultbook_replay.refinement import review

router = APIRouter(prefix="/types/{stream}")


@shows(router, "/growth", "auditor")
def model_growth(desk: Desk) -> str:
    found = growth(desk.history)
    return desk.draw("growth.html", growth=found, chart=found.sessions and growth_chart(found))


@shows(router, "/consistency", "auditor")
def model_consistency(desk: Desk) -> str:
    history, point = desk.history, desk.asked("model_at")
    version = version_at(history, point) if point else None
    found = consistency(history, int(desk.form.number("level") or 1), version)
    return desk.draw(
        "consistency.html",
        found=found,
        chart=(found.causes.judged or found.tests.judged) and consistency_chart(found),
        accuracy=evaluate(history, version),
        listing=desk.listing(found.violations[::-1]),
    )


@shows(router, "/refinement", "auditor")
def refinement(desk: Desk) -> str:
    proposals = review.proposals(desk.history)
    number = desk.form.position("number") if desk.asked("number") else None
    shown = review.review(desk.history, number) if proposals else None
    return desk.draw("refinement.html", proposals=proposals, review=shown)
