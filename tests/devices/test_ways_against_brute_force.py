from collections import Counter
from random import Random

import pytest

from benchmarks.observations import ours, published
from faultbook_engines.devices import lanes, strategies
from faultbook_engines.devices.budget import Budget
from faultbook_engines.devices.memory import Memory
from faultbook_engines.devices.moves import next_moves
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.ranking import failure_odds, rank
from faultbook_engines.devices.strategies import Diagnostician
from faultbook_engines.devices.ways import UNKNOWN
from faultbook_engines.devices.wording import in_words
from faultbook_schemas.rules import Strategy
from tests.devices import oracle, oracle_with_ways
from tests.devices.test_against_brute_force import static


def faults(circuit, explanation):
    ways = explanation.ways or [UNKNOWN] * len(explanation.candidate)
    return frozenset(
        (circuit.parts[part].name, "?" if way == UNKNOWN else circuit.ways[part][way].name)
        for part, way in zip(explanation.candidate, ways, strict=True)
    )


def test_every_exact_strategy_equals_brute_force_in_candidates_and_probabilities(tmp_path):
    met = Counter()
    for seed in range(25):
        rng = Random(seed)
        file = oracle_with_ways.random_device(rng)
        circuit = oracle.circuit_of(file, tmp_path)
        weights = {failure.component: failure.weight for failure in circuit.device.failures}
        odds = failure_odds([weights.get(name, 1) for name in circuit.device.fallible], 4)
        mbd = Diagnostician(circuit, Memory(Strategy(name="mbd")))
        doctors = [mbd, Diagnostician(circuit), static(circuit)]
        for _ in range(10):
            given = [
                oracle_with_ways.random_observation(rng, file) for _ in range(rng.randint(1, 3))
            ]
            seen, asked = mbd.instruments.observe(given), rng.choice(["all", "smallest"])
            candidates, explanations = oracle_with_ways.brute_force(file, given, asked)
            for doctor in doctors:
                answer, lesson = doctor.diagnose_together(seen, asked, Budget())
                ranking = rank(circuit, seen, answer.candidates, odds, Budget())
                assert answer.complete
                assert ranking.complete
                found = {frozenset(circuit.named(c)): p for c, p, _ in ranking.candidates}
                assert found == pytest.approx(candidates, rel=1e-9), seed
                found = {faults(circuit, one): one.probability for one in ranking.explanations}
                assert found == pytest.approx(explanations, rel=1e-9), seed
                assert all(in_words(circuit, rule) for rule in lesson.learned.values())
                met["rules helped"] += len(seen) > 1 and bool(lesson.hits)
            assert all(
                move.bits > 0 for move in next_moves(mbd.compiled, seen, ranking.explanations)
            )
            met["not minimal"] += any(frozenset(dict(e)) not in candidates for e in explanations)
            met["out of range"] += any(one.outside for one in seen)
            met["a supply"] += any("i1" in candidate for candidate in candidates)
    assert min(met.values()) >= 5, met


def test_gates_under_several_observations_equal_brute_force(tmp_path, monkeypatch):
    monkeypatch.setattr(lanes, "_PIECES", 2)
    sizes, cut = set(), 0
    for seed in range(15):
        monkeypatch.setattr(strategies, "SMALL", 30 if seed % 3 == 0 else 0)
        monkeypatch.setattr(lanes, "_MAX_LANES", 4 if seed % 3 == 1 else 1 << 17)
        rng = Random(seed)
        file = oracle.random_gates(rng, 7, loops=seed % 4 == 0)
        circuit = oracle.circuit_of(file, tmp_path)
        worlds, doctor = oracle.every_world(file, circuit), Diagnostician(circuit)
        for _ in range(8):
            most = rng.randint(1, 3)
            broken = rng.choice([parts for _, parts in worlds if len(parts) == most])
            rows = rng.choices([row for row, parts in worlds if parts <= broken], k=4)
            read = [circuit.usually_read | {rng.choice([0, 0, 0, 5])} for _ in rows]
            seen = [
                Observation({n: row[n] for n in nets}) for row, nets in zip(rows, read, strict=True)
            ]
            joint = {frozenset()}
            for one in seen:
                joint = {
                    a | b for a in joint for b in oracle.brute_force(worlds, one.readings, "all")
                }
            exact = {parts for parts in joint if not any(other < parts for other in joint)}
            smallest = {parts for parts in exact if len(parts) == min(map(len, exact))}
            for asked, expected in (("all", exact), ("smallest", smallest)):
                answer = doctor.diagnose_together(seen, asked, Budget()).answer
                assert (oracle.names(circuit, answer), answer.complete) == (expected, True), seed
            sizes.update(map(len, exact))

            budget = Budget.of(rng.choice([0, 3, 9]), iter(range(10**6)).__next__, most=2)
            answer = doctor.diagnose_together(seen, "all", budget).answer
            found = oracle.names(circuit, answer)
            assert found <= exact
            assert all(
                not answer.complete and len(c) >= answer.complete_below for c in exact - found
            )
            cut += not answer.complete
    assert sizes >= {1, 2, 3}
    assert cut > 20


@pytest.mark.realdata
def test_the_published_instances_have_their_published_counts(shared):
    found = {name: (ours(*instance)[0], count) for name, count, instance in published()}
    assert len(found) == 8
    assert all(answer.complete and len(answer.candidates) == n for answer, n in found.values())
