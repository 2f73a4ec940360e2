"""An expert builds a model from the text of invented work orders, at each front end."""

import pytest

from faultbook.importers.cases.importing import plan_cases_import
from faultbook.importers.cases.mapping import CaseMapping
from faultbook.importers.table_import import import_table
from faultbook_replay.cases.suggestions import suggestions
from faultbook_replay.model.ranking import rank
from tests.front_ends.drivers import AtApi, AtPages, AtTerminal, Refused

ORDERS = """Problem,Action
Conveyor belt slipping,Tensioned the belt
Conveyor belt slipping.,Tensioned belt
#2 conveyor belt sliping,belt tensioned
conveyor belts slipping,Changed drive roller
Hydraulic oil leak,Replaced hose
Hyd oil leak,replaced hoses
Guard door rattles,Checked
Lamp dark,Checked
"""


class Terminal(AtTerminal):
    def look(self):
        found = self.run("cases", "suggest", "press")
        return {group["name"]: group for group in found["symptoms"] + found["causes"]}

    def settle(self, seen, group, verb="accept", **more):
        return self.run("cases", verb, "press", seen[group]["kind"], group, **more)


class Api(AtApi):
    def look(self):
        found = self.get("/types/press/cases/suggestions")
        groups = found["symptoms"] + found["causes"]
        return {group["name"]: group | {"seen": found["position"]} for group in groups}

    def settle(self, seen, group, verb="accept", **more):
        own = "name", "remedy"
        fields = "kind", "wordings", "seen", *(own if verb == "accept" else ())
        body = {field: seen[group][field] for field in fields} | more
        return self.post(f"/types/press/cases/{verb}", **body)


class Pages(AtPages):
    def look(self):
        page = self.visit("/types/press/suggestions")
        return {field.get("value"): page for field in page.root.iterfind(".//input[@name='name']")}

    def settle(self, seen, group, verb="accept", **more):
        return self.press(seen[group], f"{verb.capitalize().replace('-', ' ')} {group}", **more)


@pytest.fixture
def load(book, tmp_path):
    def load(text):
        (path := tmp_path / "orders.csv").write_text(text, encoding="utf-8")
        plan = plan_cases_import(book.history_or_empty("press"), path, CaseMapping())
        return import_table(book, "press", plan)

    load(ORDERS)
    return load


@pytest.fixture
def expert(seat, load):
    return lambda name="expert one": seat((Terminal, Api, Pages), name, "expert")


def test_accepted_groups_make_a_model_that_has_learned_from_their_cases(expert, book):
    first = expert()
    seen = first.look()
    assert len(seen) == 5 and "Guard door rattles" not in seen
    first.settle(seen, "Conveyor belt slipping", name="Belt slips")
    first.settle(seen, "belt tensioned", name="Slack belt", remedy="Tension the belt")
    first.settle(seen, "Replaced hose")
    first.settle(seen, "Checked", "pass-over")
    assert list(first.look()) == ["Hyd oil leak"]
    model = book.history("press").model
    assert model.repairs == 5
    assert [remedy.name for remedy in model.causes.require("Slack belt").remedies] == [
        "Tension the belt"
    ]
    leader = rank(model, [("Belt slips", "yes")]).causes[0]
    assert leader.name == "Slack belt" and leader.probability > 0.6


def test_a_colleagues_decision_is_not_replaced_unseen(expert, book):
    first, second = expert(), expert("expert two")
    seen = second.look()
    first.settle(first.look(), "Replaced hose", name="Burst hose")
    with pytest.raises(Refused, match=r"changed since|No suggested cause"):
        second.settle(seen, "Replaced hose", name="Old hose")
    assert [cause.name for cause in book.history("press").model.causes] == ["Burst hose"]


@pytest.mark.parametrize("front_end", ["terminal"])
def test_later_wordings_are_offered_to_the_same_cause_and_a_revert_offers_all_again(
    expert, load, book, cli
):
    first, before = expert(), book.history("press").position
    first.settle(first.look(), "Replaced hose", name="Burst hose")
    load("Problem,Action\nDrips,Replaced hose\nDrips,Hose replaced\nWet,hose was replaced\n")
    assert book.history("press").model.repairs == 3
    (more,) = (group for group in suggestions(book.history("press")).causes if group.known)
    assert (more.name, more.cases) == ("Burst hose", 2)
    cli("model", "revert", "press", before + 1)
    assert suggestions(book.history("press")).holding("cause", "Replaced hose").cases == 5
