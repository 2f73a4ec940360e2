"""Money, questions and hunches in the advice."""

import pytest

from faultbook.commands.model_import import ImportModel
from faultbook.commands.repairs import FailRepair
from faultbook.commands.session_steps import Observe, SelectTest, Skip
from faultbook.commands.sessions import StartSession
from faultbook_replay.audit.rederiving import deep_check
from faultbook_schemas.model_file import ModelFile


def start(book, causes, tests, links):
    model = {
        "causes": [
            {"name": name, "prior": prior, "remedies": [{"name": "Fix", **effort}]}
            for name, (prior, effort) in causes.items()
        ],
        "tests": [{"name": "Stops", "symptom": True}, *tests],
        "links": [{"cause": cause, "test": "Stops"} for cause in causes]
        + [{"cause": c, "test": t, "strength": strength} for c, t, strength in links],
    }
    book.run("press", ImportModel(model=ModelFile.model_validate(model)))
    return book.start("press", StartSession(machine="P-1", symptom="Stops"))


def test_an_expensive_board_is_not_replaced_before_a_cheap_check(book, cli):
    causes = {"Board": (0.06, {"minutes": 5}), "Cable": (0.03, {"minutes": 40})}
    advice = start(book, causes, [{"name": "Probe", "minutes": 15}], [("Board", "Probe", 0.95)])
    assert advice.next_repair == "Board"
    _, _, notice = cli.run("model", "cause", "press", "Board", "--remedy", "Swap=5+4000")
    assert "--hour-cost" in notice
    cli("type", "set", "press", "--hour-cost", 600)
    weighed = book.guide(advice.session)
    assert (weighed.next_test.name, weighed.next_repair) == ("Probe", None)
    assert weighed.minutes_left == pytest.approx(advice.minutes_left)
    cli("model", "test", "press", "Probe", "--cost", 9000)
    assert book.guide(advice.session).next_repair == "Cable"
    book.step(FailRepair(session=advice.session, cause="Cable"))
    assert "Swap (5 min, costs 4,000)" in cli("session", "show", advice.session)
    assert deep_check(book.history("press")).discrepancies == ()


def test_a_long_repair_is_checked_first_when_something_else_leads_and_is_then_not_advised(book):
    causes = {"Dirt": (0.09, {"minutes": 15}), "Plunger": (0.003, {"minutes": 50})}
    advice = start(book, causes, [{"name": "Film", "minutes": 15}], [("Plunger", "Film", 0.5)])
    advice = book.step(FailRepair(session=advice.session, cause="Dirt"))
    assert 0.5 < advice.something_else < 0.8
    assert (advice.next_test.name, advice.next_repair) == ("Film", None)
    unsure = book.step(Skip(session=advice.session, test="Film"))
    assert (unsure.next_test, unsure.next_repair) == (None, None)
    assert book.step(Observe(session=advice.session, test="Film", outcome="abnormal")).next_repair


@pytest.mark.parametrize("effort", [{}, {"minutes": 60}])
def test_another_symptom_is_asked_about_where_it_helps_and_is_never_a_test(book, cli, effort):
    tests = [{"name": name, "symptom": True} for name in ("Smokes", "Hums")]
    links = [("Motor", "Smokes", 0.9), ("Motor", "Hums", 0.02), ("Belt", "Slack", 0.6)]
    causes = {"Motor": (0.05, effort), "Belt": (0.05, effort)}
    advice = start(
        book, causes, [*tests, {"name": "Slack", "minutes": 5 if effort else None}], links
    )
    assert (advice.question.name, advice.next_test.name) == ("Smokes", "Slack")
    assert [test.name for test in advice.tests] == ["Slack"]
    assert "Is this so as well? Smokes\n  If no: Belt" in cli("session", "show", advice.session)
    assert book.step(Skip(session=advice.session, test="Smokes")).question is None
    assert book.step(SelectTest(session=advice.session, test="Hums")).question.name == "Hums"
    answered = book.step(Observe(session=advice.session, test="Smokes", outcome="Yes"))
    assert answered.causes[0].name == "Motor"


def test_why_names_the_tests_of_impossible_evidence(cli):
    cli("model", "test", "press", "Squeal", "--symptom", "--leak", 0)
    cli("model", "cause", "press", "Belt")
    cli("model", "link", "press", "Belt", "Squeal")
    cli("session", "start", "press", "P-1", "--symptom", "Squeal")
    cli("session", "rule-out", "press-1", "Belt")
    assert "'Squeal'" in cli.refused("session", "why", "press-1", "Belt")
