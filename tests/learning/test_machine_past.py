import numpy as np
import pytest
from scipy import stats

from faultbook.commands.corrections import CorrectRepair
from faultbook.commands.knowledge import AdoptPolicy, PutCause
from faultbook.commands.machines import MergeMachines, RenameMachine
from faultbook.commands.repairs import Close, ConfirmRepair
from faultbook.commands.session_steps import LeaveNote
from faultbook.commands.sessions import StartSession
from faultbook_engines.bayes.machines import SHAPES, own_factors
from faultbook_replay.sessions.machine_past import rank_for
from faultbook_schemas.knowledge import Remedy
from tests.learning import press


def start(book, machine, symptom="Stalls"):
    return book.start("press", StartSession(machine=machine, symptom=symptom))


def repair(book, clock, machine, cause, note=None, days=10):
    id = start(book, machine).session
    if note:
        book.step(LeaveNote(session=id, text=note))
    book.step(ConfirmRepair(session=id, causes=(cause,)))
    clock.advance(days=days)
    return id


def chance(found, cause):
    return next(each.probability for each in found.causes if each.name == cause)


def pump_on(book, machine):
    return chance(rank_for(book.history("press"), [("Stalls", "yes")], machine), "Pump")


@pytest.fixture
def fleet(book, clock):
    """One machine has had six pumps, and three others two seals each."""
    press.install(book)
    for n in range(6):
        repair(book, clock, "P-1", "Pump")
        repair(book, clock, f"P-{2 + n % 3}", "Seal")
    return book


def test_a_machines_own_repairs_move_its_own_odds_in_rank_and_in_a_session(fleet, cli):
    assert pump_on(fleet, "P-2") < pump_on(fleet, None) < 0.45 < 0.6 < pump_on(fleet, "P-1")
    assert chance(start(fleet, "P-1"), "Pump") == pytest.approx(pump_on(fleet, "P-1"))
    ranked = cli.json("rank", "press", "--observe", "Stalls=abnormal", "--machine", "p-1")
    assert ranked["causes"][0]["name"] == "Pump"
    assert "no machine 'P-9'" in cli.refused("rank", "press", "--machine", "P-9")


def test_its_past_follows_a_machine_through_a_rename_and_a_merge(fleet):
    before = pump_on(fleet, "P-1")
    fleet.run("press", RenameMachine(machine="P-1", to="Old"))
    fleet.run("press", RenameMachine(machine="P-2", to="P-1"))
    start(fleet, "New")
    fleet.run("press", MergeMachines(machine="Old", into="New"))
    assert pump_on(fleet, "New") == before > pump_on(fleet, "P-1")


def test_a_chosen_earlier_policy_keeps_the_same_odds_for_all_machines(fleet):
    fleet.run("press", AdoptPolicy(policy="cases-1"))
    assert pump_on(fleet, "P-1") == pump_on(fleet, None)


def test_where_machines_do_not_differ_their_pasts_count_for_little():
    shares, draw = {"a": 0.5, "b": 0.3, "c": 0.2}, np.random.default_rng(1)
    alike = [
        dict(zip(shares, draw.multinomial(20, [0.5, 0.3, 0.2]), strict=True)) for _ in range(40)
    ]
    unlike = [{cause: 20} for cause in "aaaaabbbcc" * 4]
    assert (
        own_factors(shares, alike, {"c": 4})["c"]
        < 1.1
        < 3
        < own_factors(shares, unlike, {"c": 4})["c"]
    )


def test_the_factors_are_the_posterior_means_that_scipy_gives():
    shares, fleet = {"a": 0.7, "b": 0.3}, [{"a": 1, "b": 4}, {"a": 3}]

    def likelihood(k):
        cells = [(m.get(c, 0), sum(m.values()) * p) for m in fleet for c, p in shares.items()]
        return np.prod([stats.nbinom.pmf(n, k, k / (k + expected)) for n, expected in cells])

    means = [stats.gamma.mean(k + 4, scale=1 / (k + 5 * 0.3)) for k in SHAPES]
    expected = np.average(means, weights=[likelihood(k) for k in SHAPES])
    assert own_factors(shares, fleet, fleet[0])["b"] == pytest.approx(expected)


def test_a_repair_that_did_not_hold_falls_and_the_session_says_who_made_it(book, clock, cli):
    press.install(book)
    book.run("press", PutCause(name="Seal", remedies=(Remedy(name="Reseal"), Remedy(name="Hone"))))
    before = chance(start(book, "P-2"), "Seal")
    fitter = book.acting_as(book.people.enrol("night fitter"))
    earlier = repair(fitter, clock, "P-1", "Seal", "The rod is scored", days=0)
    clock.advance(minutes=30)
    again = start(book, "P-1")
    assert chance(again, "Seal") < 0.7 * before
    seal = next(cause for cause in again.causes if cause.name == "Seal")
    assert [remedy.name for remedy in seal.remedies] == ["Hone", "Reseal"]
    told = again.came_back
    assert (told.session, told.fixes, told.person, told.not_held) == (
        earlier,
        ("Seal",),
        "night fitter",
        True,
    )
    shown = cli("session", "show", again.session).splitlines()[1:4]
    assert shown == [
        "The last repair did not hold.",
        f"  Repaired by night fitter at 2026-03-02 06:00, in {earlier}: Seal",
        "  Its note: The rod is scored",
    ]
    assert start(book, "P-1", "Hums").came_back is start(book, "P-3").came_back is None
    book.step(Close(session=again.session, abandoned=True))
    book.run("press", CorrectRepair(session=earlier))
    later = start(book, "P-1")
    assert later.came_back.withdrawn and later.next_repair != "Seal"
    assert chance(later, "Seal") == pytest.approx(before)


@pytest.mark.parametrize("minutes", [None, 20])
def test_a_remedy_that_failed_twice_is_not_advised_a_third_time(book, clock, minutes):
    for name, prior, times in (("Seal", 0.08, 1), ("Pump", 0.02, 3)):
        remedy = Remedy(name="Fix", minutes=minutes and times * minutes)
        book.run("press", PutCause(name=name, prior=prior, remedies=(remedy,)))
    repair(book, clock, "P-2", "Pump")
    for _ in range(2):
        repair(book, clock, "P-1", "Seal", days=0.02)
    advice = start(book, "P-1")
    assert (advice.next_repair, advice.likelier) == ("Pump", "Seal")


def test_a_fault_that_is_back_within_a_week_is_named_and_an_older_one_is_not(book, clock):
    press.install(book)
    repair(book, clock, "P-1", "Seal", days=3)
    assert start(book, "P-1").came_back.not_held is False
    clock.advance(days=5)
    assert start(book, "P-1").came_back is None


def test_where_quick_returns_keep_being_the_same_cause_it_is_not_marked_down(book, clock):
    press.install(book)
    for _ in range(6):
        repair(book, clock, "P-1", "Pump", days=0.1)
    assert pump_on(book, "P-1") > pump_on(book, None)
