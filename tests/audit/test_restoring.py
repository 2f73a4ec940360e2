import random
import re
from collections import Counter

import pytest

from faultbook.commands.repairs import Close
from faultbook.commands.restoring import Revert, Rollback
from faultbook_replay.audit.edits import between, moments
from faultbook_replay.model.model import Model
from faultbook_schemas.events.model import ModelChange
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import name_key
from tests.audit.histories import CAUSES, TESTS, breakdown, random_requests

SEEDS = range(4)


def stated(model):
    """All that people stated, with what each name finds. An undone addition is not there."""

    def there(register, names):
        entries = {id: e for id, e in register.entries.items() if e.status != "undone"}
        found = {name: register.known_as(name) for name in names}
        return entries, {name: e.id for name, e in found.items() if e and e.status != "undone"}

    return there(model.causes, CAUSES), there(model.tests, TESTS), model.links, model.policy


def assert_sound(model):
    for register in (model.causes, model.tests):
        assert set(Counter(name_key(entry.name) for entry in register).values()) <= {1}
        assert all(register.find(entry.name) == entry for entry in register)
        for entry in register.entries.values():
            for _ in register.entries:
                entry = register.entries[entry.merged_into or entry.id]
            assert entry.status != "merged" and not entry.merged_into
    for link in model.links.values():
        assert len(link.strength) == len(model.tests.entries[link.test].outcomes) - 1
    assert model.network.priors.keys() == {cause.id for cause in model.causes}


def after(history, command):
    model = history.model.fork()
    for fact in command.decide(history):
        model.take(type(fact).model_validate_json(fact.model_dump_json(exclude_none=True)))
    return model


@pytest.mark.parametrize("seed", SEEDS)
def test_reverting_the_latest_request_gives_back_the_model_before_it(book, seed):
    reverted = 0
    for before, now in random_requests(book, random.Random(seed), 120):
        assert_sound(now.model)
        changes = list(now.events(ModelChange, after=before.position))
        if changes and now.equipment.sessions_started == before.equipment.sessions_started:
            model = after(now, Revert(position=changes[-1].position))
            assert stated(model) == stated(before.model)
            assert model.tallies == now.model.tallies
            reverted += 1
    assert reverted > 15


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rollback_to_any_point_gives_back_that_model_with_todays_repairs(book, seed):
    points = [then for then, _ in random_requests(book, random.Random(seed), 120)]
    for session in book.history("press").equipment.open_sessions:
        book.run("press", Close(session=session))
    now = book.history("press")
    for then in points:
        model = after(now, Rollback(point=then.position))
        assert stated(model) == stated(then.model)
        assert model.tallies == now.model.tallies
        assert_sound(model)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_earlier_change_is_refused_or_reverted_without_touching_anything_else(book, seed):
    requests = list(random_requests(book, random.Random(seed), 120))
    now, outcomes = book.history("press"), Counter()
    for before, then in requests:
        try:
            model = after(now, Revert(position=then.position))
        except Refusal:
            outcomes["refused"] += 1
            continue
        assert_sound(model)
        own = {edit[:2]: edit for edit in between(before.model, then.model)}
        for edit in between(now.model, model):
            outcomes["reverted"] += 1
            original = own[edit[:2]]
            if original.before and edit.after:
                assert all(
                    getattr(edit.after, f) == getattr(original.before, f) for f in edit.fields
                )
                assert not edit.before or set(edit.fields) <= set(original.fields)
    assert outcomes["refused"] and outcomes["reverted"]


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_the_edits_of_each_event_are_those_that_comparing_whole_models_finds(book, seed):
    list(random_requests(book, random.Random(seed), 120))
    before = Model()
    for event, _, edits in moments(book.history("press")):
        now = before.fork()
        now.apply(event)
        assert {e[:2]: e for e in edits} == {e[:2]: e for e in between(before, now)}
        before = now


def do(cli, verb, *words):
    return cli.json("model", verb, "press", *words)["position"]


def causes(cli):
    return {cause["name"]: cause for cause in cli.json("replay", "model", "press")["causes"]}


def test_a_revert_keeps_a_later_change_to_another_field(cli):
    do(cli, "cause", "Seal", "--prior", 0.01)
    wrong = do(cli, "cause", "Seal", "--prior", 0.5)
    do(cli, "rename", "cause", "Seal", "Ram seal")
    assert "prior from 0.5 to 0.01" in cli("model", "revert", "press", wrong)
    assert causes(cli)["Ram seal"]["prior"] == 0.01
    assert "already so" in cli("model", "revert", "press", wrong)


def test_reverting_a_merge_parts_the_causes_their_links_and_their_repairs(cli, book):
    breakdown(book, "Seal", [("Oil on ram", "abnormal")])
    breakdown(book, "Pump")
    before = cli.json("replay", "model", "press")
    do(cli, "revert", do(cli, "merge", "cause", "Seal", "Pump"))
    assert cli.json("replay", "model", "press") | {"position": before["position"]} == before


def test_a_reverted_name_is_free_for_a_new_cause(cli):
    do(cli, "cause", "Seal")
    do(cli, "revert", do(cli, "rename", "cause", "Seal", "Pump"))
    do(cli, "cause", "Pump")
    assert list(causes(cli)) == ["Seal", "Pump"]


def test_a_reverted_addition_is_undone_and_a_revert_can_be_reverted(cli, book):
    undo = do(cli, "revert", do(cli, "cause", "Seal", "--prior", 0.03))
    assert book.history("press").model.causes["c1"].status == "undone"
    do(cli, "revert", undo)
    assert causes(cli)["Seal"]["prior"] == 0.03


@pytest.mark.parametrize(
    ("change", "later", "named"),
    [
        ("cause Pump", "link Pump Hot", "the link 'Pump' → 'Hot' was added"),
        ("cause Pump", "cause Pump --prior 0.2", "the cause 'Pump' was changed again"),
        ("cause Pump", "merge cause Hose Pump", "the cause 'Hose' was merged"),
        ("cause Seal --prior 0.1", "cause Seal --prior 0.2", "the cause 'Seal' was changed again"),
        ("link Seal Hot", "merge cause Seal Hose", "the cause 'Seal' was merged"),
    ],
)
def test_a_revert_names_the_later_change_that_depends_on_it(cli, book, change, later, named):
    for words in ("cause Seal", "cause Hose", "test Hot"):
        do(cli, *words.split())
    position = do(cli, *change.split())
    do(cli, *later.split())
    assert f"{named} at position {position + 1};" in cli.refused(
        "model", "revert", "press", position
    )
    do(cli, "revert", position + 1)
    assert cli.json("model", "revert", "press", position)["changes"]


def test_a_refusal_names_the_repair_that_holds_a_later_change_in_place(cli):
    added = do(cli, "test", "Hot", "--symptom")
    cli("session", "start", "press", "P-1", "--symptom", "Hot")
    cli("session", "add-cause", "press-1", "Seal")
    cli("session", "repair", "press-1", "Seal")
    refusal = cli.refused("model", "revert", "press", added)
    assert refusal.startswith("A confirmed repair depends on the cause 'Seal'")
    assert "leave that work in place" in refusal


def test_a_revert_never_merges_two_causes_into_each_other(cli):
    do(cli, "cause", "Seal")
    do(cli, "cause", "Pump")
    parted = do(cli, "revert", do(cli, "merge", "cause", "Seal", "Pump"))
    do(cli, "merge", "cause", "Pump", "Seal")
    assert "'Pump' was merged" in cli.refused("model", "revert", "press", parted)


def test_a_revert_that_would_give_two_causes_one_name_is_refused(cli):
    do(cli, "cause", "Seal")
    do(cli, "cause", "Pump")
    renamed = do(cli, "rename", "cause", "Seal", "Ram seal")
    do(cli, "rename", "cause", "Pump", "seal")
    assert "two causes called" in cli.refused("model", "revert", "press", renamed)


def test_a_cause_is_not_reverted_from_under_its_confirmed_repair(cli, book):
    session = breakdown(book, "Seal")
    added, *_, repair = cli.json("replay", "history", "press", "--cause", "Seal")["changes"]
    assert "confirmed repair" in cli.refused("model", "revert", "press", added["position"])
    assert "correct its session" in cli.refused("model", "revert", "press", repair["position"])
    cli("session", "correct", session)
    cli("model", "revert", "press", added["position"])
    assert not causes(cli)


def test_repairs_stay_counted_after_a_rollback_and_the_output_says_so(cli, book):
    do(cli, "cause", "Seal")
    point = do(cli, "cause", "Pump")
    breakdown(book, "Seal")
    breakdown(book, "Hose")
    assert "stay counted" in cli("model", "rollback", "press", point)
    assert causes(cli).keys() == {"Seal", "Pump"}
    assert causes(cli)["Seal"]["prior"] > causes(cli)["Pump"]["prior"]
    do(cli, "cause", "Hose")
    assert causes(cli)["Hose"]["prior"] == causes(cli)["Seal"]["prior"]


def test_an_open_session_keeps_its_symptom(cli):
    started = cli.json("session", "start", "press", "P-1", "--symptom", "Ram slow")
    cli("session", "start", "press", "P-2", "--symptom", "Ram slow")
    for verb, point in (("revert", started["position"]), ("rollback", 0)):
        refusal = cli.refused("model", verb, "press", point)
        assert re.findall(r"(\S+) is open on the symptom", refusal) == ["press-1", "press-2"]
    cli("session", "close", "press-1")
    cli("session", "close", "press-2")
    assert "Removed the test 'Ram slow'" in cli("model", "revert", "press", started["position"])


def test_a_dry_run_shows_the_changes_and_writes_nothing(cli, book):
    position = do(cli, "cause", "Seal")
    assert "Removed the cause 'Seal'" in cli("model", "rollback", "press", 0, "--dry-run")
    assert book.history("press").position == position


def test_a_position_or_type_that_does_not_exist_is_refused(cli, store):
    assert "no store" in cli.refused("model", "revert", "press", 1)
    assert not store.exists()
    do(cli, "cause", "Seal")
    assert "no position 99" in cli.refused("model", "revert", "press", 99)
    assert "is no time" in cli.refused("model", "rollback", "press", "yesterday")


def test_a_refusal_names_every_later_change_that_stands_and_they_are_enough(cli):
    added = do(cli, "cause", "Pump")
    do(cli, "test", "Hot")
    later = [do(cli, "cause", "Pump", "--prior", 0.1), do(cli, "link", "Pump", "Hot")]
    do(cli, "revert", do(cli, "cause", "Pump", "--prior", 0.2))
    later += [
        do(cli, "link", "Pump", "Hot", "--strength", 0.3),
        do(cli, "rename", "cause", "Pump", "P"),
    ]
    named = re.findall(r"at position (\d+)", cli.refused("model", "revert", "press", added))
    assert list(map(int, named)) == later[::-1]
    for position in (*named, added):
        do(cli, "revert", position)
    assert not causes(cli)
