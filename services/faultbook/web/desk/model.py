"""The model at any point: as a picture, as tables, and one cause or test at a time."""

from collections import Counter

from fastapi import APIRouter, Request, Response

from faultbook.service.access import AsReader, visitor
from faultbook.views.report import network_picture
from faultbook.web.desk.desk import Desk, shows
from faultbook.web.page import go, page
from faultbook.web.words import url
from faultbook_replay.audit.cleanup import without_symptom
from faultbook_replay.model.links import links_in_use, telling_links
from faultbook_replay.model.model import Model

router = APIRouter()


@router.get("/types")
def types(request: Request, book: AsReader) -> Response:
    histories = book.histories()
    put_away = book.histories(put_away=True) if visitor(request).may("expert") else []
    if len(histories) == 1 and not put_away:
        return go(url("types", histories[0].stream, "model"))
    return page(request, "desk/types.html", histories=histories, put_away=put_away)


@shows(router, "/types/{stream}/model", "reader")
def picture(desk: Desk) -> str:
    model = desk.history.model
    return desk.draw("picture.html", model=model, picture=network_picture(model))


@shows(router, "/types/{stream}/causes", "reader")
def causes(desk: Desk) -> str:
    model = desk.history.model
    rows = sorted(model.causes, key=lambda cause: -model.network.priors[cause.id])
    unseen = set(without_symptom(model))
    return desk.draw("causes.html", model=model, rows=rows, links=_links(model), unseen=unseen)


@shows(router, "/types/{stream}/tests", "reader")
def tests(desk: Desk) -> str:
    model = desk.history.model
    rows = sorted(model.tests, key=lambda test: (not test.symptom, test.name.casefold()))
    return desk.draw("tests.html", model=model, rows=rows, links=_links(model))


@shows(router, "/types/{stream}/links", "reader")
def links(desk: Desk) -> str:
    model = desk.history.model
    rows = sorted(links_in_use(model), key=lambda link: model.causes[link.cause].name.casefold())
    return desk.draw("links.html", model=model, rows=rows)


@shows(router, "/types/{stream}/cause", "reader")
def cause(desk: Desk) -> str:
    model = desk.history.model
    entry = model.causes.require(desk.form.text("name"))
    rows = [link for link in links_in_use(model) if link.cause == entry.id]
    has_symptom = any(link.telling and model.tests[link.test].symptom for link in rows)
    return desk.draw("cause.html", model=model, entry=entry, rows=rows, has_symptom=has_symptom)


@shows(router, "/types/{stream}/test", "reader")
def test(desk: Desk) -> str:
    model = desk.history.model
    entry = model.tests.require(desk.form.text("name"))
    rows = [link for link in links_in_use(model) if link.test == entry.id]
    return desk.draw("test.html", model=model, entry=entry, rows=rows)


def _links(model: Model) -> Counter[str]:
    """How many links each cause or test has."""
    return Counter(id for link in telling_links(model) for id in (link.cause, link.test))
