"""One step of a session, against pyAgrum and pgmpy, on the simulated plant.

Faultbook computes every posterior and the test ranking. The peers compute posteriors only, on the
same network with the wide symptom rewritten as a chain of two-parent nodes. Each keeps its network
and its inference engine between steps, as Faultbook does.
"""

import argparse
import itertools
import random
import time
from collections.abc import Callable, Iterator
from statistics import median

import networkx
import numpy as np
import pyagrum
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork

from benchmarks.simulated_plant import SYMPTOM, Plant, adviser, follow, make_plant
from faultbook_engines.bayes.network import Evidence, Finding, Network
from faultbook_engines.bayes.planning import plan
from faultbook_engines.bayes.ranking import rank

Engine = Callable[[Evidence], dict[str, float]]


def neighbours_together(network: Network) -> list[str]:
    """The causes, depth first along shared tests. A chain in this order suits the peers best."""
    graph = networkx.Graph(link for link in network.strengths if link[1] != SYMPTOM)
    return [node for node in networkx.dfs_preorder_nodes(graph) if node in network.priors]


def chain_form(network: Network) -> Iterator[tuple[str, list[str], np.ndarray]]:
    """Each node with its parents and its table, whose last axis is the node's own state."""

    def noisy_or(leak: float, strengths: list[float]) -> np.ndarray:
        states = itertools.product((0, 1), repeat=len(strengths))
        quiet = np.array([(1 - leak) * np.prod(1 - np.multiply(s, strengths)) for s in states])
        return np.stack((quiet, 1 - quiet), axis=1).reshape((2,) * (len(strengths) + 1))

    for cause, prior in network.priors.items():
        yield cause, [], noisy_or(prior, [])
    for test, (leak,) in network.leaks.items():
        links = {c: strength for (c, t), (strength,) in network.strengths.items() if t == test}
        if test != SYMPTOM:
            yield test, list(links), noisy_or(leak, list(links.values()))
            continue
        nodes = [f"{test} {n}" for n in range(len(links))] + [test]
        order = neighbours_together(network)
        yield nodes[0], [], noisy_or(leak, [])
        for (before, node), cause in zip(itertools.pairwise(nodes), order, strict=True):
            yield node, [before, cause], noisy_or(0.0, [1.0, links[cause]])


def observed(evidence: Evidence) -> dict[str, int]:
    return {finding.test: finding.outcome for finding in evidence.findings}


def with_pyagrum(network: Network) -> Engine:
    peer = pyagrum.BayesNet()
    for node, parents, table in chain_form(network):
        peer.add(pyagrum.LabelizedVariable(node, "", 2))
        for parent in reversed(parents):
            peer.addArc(parent, node)
        peer.cpt(node).fillWith(table.ravel().tolist())
    inference = pyagrum.LazyPropagation(peer)
    inference.setNumberOfThreads(1)
    inference.setTargets(set(network.causes))

    def answer(evidence: Evidence) -> dict[str, float]:
        inference.setEvidence(observed(evidence))
        inference.makeInference()
        return {cause: inference.posterior(cause)[1] for cause in network.causes}

    answer.keeps_alive = peer  # The engine does not own its network.
    return answer


def with_pgmpy(network: Network) -> Engine:
    peer = DiscreteBayesianNetwork()
    for node, parents, table in chain_form(network):
        peer.add_node(node)
        peer.add_edges_from((parent, node) for parent in parents)
        peer.add_cpds(TabularCPD(node, 2, table.reshape(-1, 2).T, parents, [2] * len(parents)))
    inference = VariableElimination(peer)

    def answer(evidence: Evidence) -> dict[str, float]:
        seen = observed(evidence)
        return {
            c: inference.query([c], seen, show_progress=False).values[1] for c in network.causes
        }

    return answer


def with_faultbook(network: Network) -> Engine:
    def answer(evidence: Evidence) -> dict[str, float]:
        ranking = rank(network, evidence)
        assert ranking.exact
        return ranking.causes

    return answer


def milliseconds(engine: Callable[[Evidence], object], steps: list[Evidence]) -> float:
    engine(steps[-1])
    taken = []
    for evidence in steps:
        start = time.perf_counter()
        engine(evidence)
        taken.append(1000 * (time.perf_counter() - start))
    return median(taken)


def session_steps(plant: Plant, sessions: int) -> list[Evidence]:
    """The steps before any failed repair, which the peers' networks cannot express."""
    advice = adviser(plant.true_network(), plant)
    return [
        evidence
        for breakdown in plant.breakdowns(sessions, seed="steps")
        for evidence, _ in follow(advice, breakdown)
        if not evidence.ruled_out
    ]


def random_steps(plant: Plant, abnormal: int, normal: int, count: int) -> list[Evidence]:
    draw = random.Random(abnormal)
    steps = []
    for _ in range(count):
        tests = [SYMPTOM, *draw.sample(list(plant.test_minutes), abnormal + normal - 1)]
        steps.append(
            Evidence(tuple(Finding(t, int(n < abnormal)) for n, t in enumerate(tests)), SYMPTOM)
        )
    return steps


def compare(work: str, name: str, peer: Engine, ours: Engine, steps: list[Evidence]) -> None:
    answers: dict[tuple[Finding, ...], dict[str, float]] = {}
    theirs = milliseconds(
        lambda evidence: answers.update({evidence.findings: peer(evidence)}), steps
    )
    mine = milliseconds(ours, steps)
    gap = max(abs(p - answers[e.findings][c]) for e in steps for c, p in ours(e).items())
    assert gap < 1e-9, f"{name} disagrees by {gap}"
    cells = (
        work,
        len(steps),
        name,
        f"{theirs:.1f}",
        f"{mine:.2f}",
        f"{theirs / mine:,.1f}",
        f"{gap:.0e}",
    )
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def against_peers(full: bool) -> None:
    plant = make_plant(seed=1)
    network = plant.true_network()
    ours, agrum = with_faultbook(network), with_pyagrum(network)
    steps = session_steps(plant, sessions=40 if full else 10)
    print("| Work | Steps | Peer | Peer, ms | Faultbook, ms | Times faster | Largest gap |")
    print("|---|--:|---|--:|--:|--:|--:|")
    compare("Simulated sessions", "pyAgrum", agrum, ours, steps)
    sample = random.Random(1).sample(steps, 41 if full else 9)
    compare("Simulated sessions", "pgmpy", with_pgmpy(network), ours, sample)
    for abnormal in (12, 25):
        steps = random_steps(plant, abnormal, normal=10, count=41 if full else 11)
        compare(f"{abnormal} abnormal findings", "pyAgrum", agrum, ours, steps)


def against_size() -> None:
    print("\n| Size | Links | Step, ms | Against trial size | Step and plan, ms |")
    print("|--:|--:|--:|--:|--:|")
    taken = {}
    for scale in (1, 10, 100):
        plant = make_plant(seed=1, scale=scale)
        network = plant.true_network()
        steps = random_steps(plant, abnormal=3, normal=20, count=21)

        def advise(evidence: Evidence, network: Network = network, plant: Plant = plant) -> None:
            ranking = rank(network, evidence)
            plan(network, evidence, ranking, plant.efforts)

        taken[scale] = milliseconds(with_faultbook(network), steps)
        print(
            f"| {scale}× | {len(network.links):,} | {taken[scale]:.2f} "
            f"| {taken[scale] / taken[1]:.1f}× | {milliseconds(advise, steps):.2f} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="time more steps")
    against_peers(parser.parse_args().full)
    against_size()
