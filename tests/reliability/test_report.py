import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

from faultbook.commands.knowledge import PutCause, PutTest
from faultbook.commands.model_import import ImportModel
from faultbook.commands.repairs import ConfirmRepair
from faultbook.commands.session_edits import AddCause
from faultbook.commands.sessions import StartSession
from faultbook.views.pictures.network import MOST_CAUSES, network_picture
from faultbook.views.pictures.network_layout import rows_of
from faultbook_schemas.model_file import ModelFile

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = "<script>alert(1)</script> $\\x$ & 密封"


@pytest.fixture
def report(cli, tmp_path):
    def write(*options):
        cli("replay", "report", "press", tmp_path / "report.html", *options)
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return write


def texts(svg):
    return list(ElementTree.fromstring(svg).iter(f"{SVG}text"))


def pictures(html):
    return [[text.text for text in texts(svg)] for svg in re.findall("<svg.*?</svg>", html, re.S)]


def test_a_trials_report_opens_with_the_verdict_and_needs_no_other_file(trial_plant, report, cli):
    trial = ("--baseline", "2026-02-02..2026-05-04", "--trial", "2026-05-04..2026-06-22")
    trial += (
        "--volume",
        1000,
        "--contribution",
        5,
        "--at",
        trial_plant.book.history("press").position,
    )
    html, found = report(*trial), cli.json("replay", "roi", "press", *trial)
    assert re.search("<h2>(.*?)</h2>", html)[1] == found["headline"]
    assert f"{found['annual_revenue_gain']:,.0f}" in html
    assert found["basis"]["digest"] in html
    assert "Repair hours a week" in pictures(html)[0]
    assert not re.search(r'<script|<link|src=|href="[^#]|url\([^#]', html)
    assert report(*trial) == html


def test_users_text_stays_text_in_the_page_and_its_pictures(presses, book, clock, report):
    for day in range(2):
        presses.outage(AWKWARD, 678 + 24 * day, 679 + 24 * day, symptom=AWKWARD)
        session = book.start("press", StartSession(machine=AWKWARD, symptom=AWKWARD)).session
        book.step(AddCause(session=session, name=AWKWARD))
        book.step(ConfirmRepair(session=session, causes=(AWKWARD,)))
        clock.advance(days=1)
    html = report("--from", "2026-03-02", "--to", "2026-03-04")
    assert "<script" not in html
    assert sum(AWKWARD in picture for picture in pictures(html)) == 2  # The Pareto and the network.
    for title in ("With and without a session", "How the model grew", "Does the model agree"):
        assert title in html


def test_a_type_with_nothing_observed_gets_a_report_that_says_so(presses, report):
    presses.run(PutTest(name="Jam", symptom=True))
    assert "has no figures" in report()


def test_a_period_without_failures_or_with_only_an_open_one_can_be_drawn(presses, report):
    presses.outage("P1", 1, 2, planned=True)
    assert "Availability was 100.00%" in report("--to", "2026-02-03")
    presses.send("down", "P1", 12)
    assert "still open" in report("--to", "2026-02-03")


def test_half_a_trial_is_wrong_usage_and_a_refusal_leaves_no_file(trial_plant, cli, tmp_path):
    words = ("replay", "report", "press", tmp_path / "r.html", "--trial", "2026-05-04..2026-06-22")
    assert cli.run(*words)[0] == 2
    assert "not covered" in cli.refused(*words, "--baseline", "2025-01-01..2026-05-04")
    assert not list(tmp_path.glob("r.html*"))


@pytest.mark.realdata
def test_at_trial_size_every_name_is_drawn_clear_of_the_others(presses, book, shared):
    model = ModelFile.model_validate_json((shared / "reference/trial-size-model.json").read_bytes())
    presses.run(ImportModel(model=model))
    svg = network_picture(book.history("press").model)
    assert {entry.name for entry in (*model.causes, *model.tests)} <= {t.text for t in texts(svg)}
    for column in {text.get("x") for text in texts(svg)}:
        heights = sorted(float(text.get("y")) for text in texts(svg) if text.get("x") == column)
        assert all(lower - upper >= 16 for upper, lower in pairwise(heights))


def test_the_picture_of_a_very_large_model_says_what_it_leaves_out(presses, book):
    causes = [{"name": f"Cause {number}", "prior": 0.01} for number in range(MOST_CAUSES + 4)]
    links = [{"cause": causes[-1]["name"], "test": "Of a rare cause"}]
    model = ModelFile(causes=causes, tests=[{"name": "Of a rare cause"}], links=links)
    presses.run(ImportModel(model=model))
    presses.run(PutCause(name="Likeliest", prior=0.5))
    svg = network_picture(book.history("press").model)
    assert "Likeliest" in svg
    assert "6 rarer causes and tests are not shown" in svg


def test_the_layout_untangles_a_shuffled_chain():
    random = np.random.default_rng(1)
    chain = np.eye(30, 31, dtype=bool) | np.eye(30, 31, 1, dtype=bool)
    linked = chain[random.permutation(30)][:, random.permutation(31)]
    left, right = rows_of(linked)
    assert np.abs(left[:, None] - right)[linked].max() < 2
