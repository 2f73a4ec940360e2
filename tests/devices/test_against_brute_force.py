from itertools import combinations
from random import Random

import pytest

from faultbook_engines.devices import memory, strategies
from faultbook_engines.devices.budget import Budget
from faultbook_engines.devices.circuit import mask_of
from faultbook_engines.devices.hitting_sets import hitting_sets
from faultbook_engines.devices.memory import Memory
from faultbook_engines.devices.static import compile_rules
from faultbook_engines.devices.strategies import Diagnostician
from faultbook_engines.devices.wording import in_words
from faultbook_schemas.rules import Strategy
from tests.devices import oracle

KINDS = {
    "gates": lambda rng: oracle.random_gates(rng, 7),
    "loops": lambda rng: oracle.random_gates(rng, 6, loops=True),
    "tables": oracle.random_tables,
    "arithmetic": oracle.random_arithmetic,
}


def problems(rng, circuit, count):
    """With the usual nets read, with some of them missing, or with inner ones read as well."""
    for _ in range(count):
        missing, extra = rng.choice([(0, 0), (0, 0), (0.3, 0), (0, 0.4), (0.2, 0.4)])
        readings = {
            net: rng.choice(domain)
            for net, domain in enumerate(circuit.domains)
            if rng.random() < (1 - missing if net in circuit.usually_read else extra)
        }
        yield readings, rng.choice(["all", "smallest"])


def static(circuit):
    kept = Memory(Strategy(name="static"))
    lessons, proven = compile_rules(circuit, Budget())
    for lesson in lessons:
        kept.absorb(lesson)
    kept.proven = proven
    return Diagnostician(circuit, kept)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tiny_cache", [False, True])
def test_mbd_ebl_and_static_equal_brute_force(kind, tiny_cache, tmp_path, monkeypatch):
    if tiny_cache:
        monkeypatch.setattr(memory, "MAX_BULK", 60)
    forgotten = 0
    for seed in range(3 if kind == "arithmetic" else 12):
        rng = Random(f"{kind} {seed} {tiny_cache}")
        file = KINDS[kind](rng)
        circuit = oracle.circuit_of(file, tmp_path)
        worlds = oracle.every_world(file, circuit)
        mbd = Diagnostician(circuit, Memory(Strategy(name="mbd")))
        doctors = [mbd, Diagnostician(circuit), static(circuit)]
        for readings, asked in problems(rng, circuit, 25):
            expected = oracle.brute_force(worlds, readings, asked)
            for doctor in doctors:
                answer, lesson = doctor.diagnose(readings, asked, Budget())
                assert answer.complete
                assert oracle.names(circuit, answer) == expected, (seed, doctor.memory.strategy)
                assert all(in_words(circuit, rule) for rule in lesson.learned.values())
                forgotten += len(lesson.forgotten)
    assert bool(forgotten) == tiny_cache


def test_the_way_that_large_devices_take_equals_brute_force(tmp_path, monkeypatch):
    monkeypatch.setattr(strategies, "SMALL", 0)
    sizes, shortlisted = set(), 0
    for seed in range(10):
        rng = Random(seed)
        file = oracle.random_gates(rng, 8, inputs=2)
        circuit = oracle.circuit_of(file, tmp_path)
        worlds, doctor = oracle.every_world(file, circuit), Diagnostician(circuit)
        for readings, _ in problems(rng, circuit, 20):
            for near in (readings, *(readings | {net: 1 - v} for net, v in readings.items())):
                answer = doctor.diagnose(near, "smallest", Budget()).answer
                assert oracle.names(circuit, answer) == oracle.brute_force(worlds, near, "smallest")
                sizes.add(len(answer.candidates[0]))
                shortlisted += answer.route == "checked rules"
    assert sizes >= {0, 1, 2, 3, 4}
    assert shortlisted > 10


def test_rules_alone_are_only_ever_too_general(tmp_path):
    wrong = 0
    for seed in range(15):
        rng = Random(seed)
        file = oracle.random_gates(rng, 7, loops=seed % 2)
        circuit = oracle.circuit_of(file, tmp_path)
        worlds = oracle.every_world(file, circuit)
        doctor = Diagnostician(circuit, Memory(Strategy(p=0.5)))
        for readings, _ in problems(rng, circuit, 20):
            answer = doctor.diagnose(readings, "all", Budget()).answer
            found, exact = (
                oracle.names(circuit, answer),
                oracle.brute_force(worlds, readings, "all"),
            )
            assert all(any(general <= true for general in found) for true in exact)
            assert found == exact or not answer.complete
            wrong += found != exact
    assert wrong


def test_an_answer_that_runs_out_of_budget_says_how_far_it_is_complete(tmp_path, monkeypatch):
    cut = 0
    for seed in range(20):
        monkeypatch.setattr(strategies, "SMALL", seed % 2 * 30)
        rng = Random(seed)
        file = oracle.random_gates(rng, 8, inputs=2)
        circuit = oracle.circuit_of(file, tmp_path)
        worlds, doctor = oracle.every_world(file, circuit), Diagnostician(circuit)
        for readings, asked in problems(rng, circuit, 20):
            ticks = iter(range(10**6)).__next__
            budget = Budget.of(rng.choice([0, 2, 5, 99]), ticks, most=rng.choice([1, 3, 99]))
            answer = doctor.diagnose(readings, asked, budget).answer
            found, exact = (
                oracle.names(circuit, answer),
                oracle.brute_force(worlds, readings, asked),
            )
            assert found <= exact
            assert len(found) <= budget.candidates
            assert all(
                not answer.complete and len(c) >= answer.complete_below for c in exact - found
            )
            cut += not answer.complete
    assert cut > 50


def test_hitting_sets_are_right_when_conflicts_are_not_minimal():
    rng = Random(0)
    for _ in range(200):
        conflicts = [rng.randrange(1, 64) for _ in range(rng.randrange(7))]
        subsets = (c for size in range(7) for c in combinations(range(6), size))
        hitting = [c for c in subsets if all(mask_of(c) & conflict for conflict in conflicts)]
        minimal = [c for c in hitting if not any(set(other) < set(c) for other in hitting)]
        assert hitting_sets(conflicts, "all") == minimal
        assert hitting_sets(conflicts, "smallest") == [
            c for c in minimal if len(c) == len(minimal[0])
        ]
