"""Posteriors on dense simulated networks, against a long run of an independent sampler.

Each network has 156 causes, 330 tests and 3,700 links. Three causes are present, and up to 30 of
the tests that they make abnormal are observed. The peer is plain Gibbs sampling, one cause at a
time, with parallel tempering so that it can cross between rival explanations. It shares no code
with Faultbook, and is run twice, so that its own error can be seen.
"""

import argparse
import time

import numpy as np

from faultbook_engines.bayes.network import Evidence, Finding, Network
from faultbook_engines.bayes.ranking import rank

CAUSES, TESTS, LINKS = 156, 330, 3700
KINDS = {
    "Rare causes": (0.1, 0.5, 0),
    "Rare causes, 30 normal results": (0.1, 0.5, 30),
    "Rare causes, weak links": (0.1, 0.05, 0),
    "Two faults expected, weak links": (2.0, 0.05, 0),
}
"""The total of the priors, the least strength, and the number of normal findings."""


def dense_case(
    seed: int, total: float, weakest: float, normal: int, abnormal: int = 30
) -> tuple[Network, Evidence]:
    draw = np.random.default_rng(seed)
    priors = draw.lognormal(size=CAUSES)
    strengths = np.zeros(CAUSES * TESTS)
    strengths[draw.choice(CAUSES * TESTS, LINKS, replace=False)] = draw.uniform(
        weakest, 0.95, LINKS
    )
    strengths, leaks = strengths.reshape(CAUSES, TESTS), draw.uniform(0.005, 0.1, TESTS)
    quiet = (1 - leaks) * (1 - strengths[draw.choice(CAUSES, 3, replace=False)]).prod(axis=0)
    shows, order = draw.random(TESTS) > quiet, draw.permutation(TESTS)
    seen = [*order[shows[order]][:abnormal], *order[~shows[order]][:normal]]
    network = Network(
        {f"c{c}": prior for c, prior in enumerate(total * priors / priors.sum())},
        {f"t{t}": (leak,) for t, leak in enumerate(leaks)},
        {(f"c{c}", f"t{t}"): (strengths[c, t],) for c, t in zip(*strengths.nonzero(), strict=True)},
    )
    return network, Evidence(tuple(Finding(f"t{t}", int(shows[t])) for t in seen), f"t{seen[0]}")


def gibbs(network: Network, evidence: Evidence, seed: int, sweeps: int) -> dict[str, float]:
    draw, powers, copies = np.random.default_rng(seed), np.geomspace(1, 0.15, 10), 24
    tests = [finding.test for finding in evidence.findings]
    abnormal = np.array([finding.outcome > 0 for finding in evidence.findings])
    links = [[network.strengths.get((c, t), (0,))[0] for t in tests] for c in network.causes]
    quiet, odds = np.log1p(-np.array(links)), np.log(network.prior / (1 - network.prior))
    odds, quiet = odds + quiet[:, ~abnormal].sum(axis=1), quiet[:, abnormal]
    leak = np.log1p(-np.array([network.leaks[test][0] for test in tests]))[abnormal]
    present = np.zeros((len(odds), len(powers), copies))
    totals, own = np.zeros(len(odds)), [np.flatnonzero(row) for row in quiet]

    def fit(log_quiet: np.ndarray) -> np.ndarray:
        return np.log(-np.expm1(log_quiet)).sum(axis=0)

    for sweep in range(sweeps):
        now = np.tensordot(quiet, present, (0, 0)) + leak[:, None, None]
        for cause, shown in enumerate(own):
            link = quiet[cause, shown, None, None]
            without = now[shown] - link * present[cause]
            score = odds[cause] + powers[:, None] * (fit(without + link) - fit(without))
            chance = 1 / (1 + np.exp(-score))
            present[cause] = draw.random(chance.shape) < chance
            now[shown] = without + link * present[cause]
            totals[cause] += chance[0].mean() * (sweep >= sweeps // 4)
        fits = fit(now)
        for cold in range(sweep % 2, len(powers) - 1, 2):
            gain = (powers[cold] - powers[cold + 1]) * (fits[cold + 1] - fits[cold])
            swap = np.log(draw.random(copies)) < gain
            pair = present[:, cold : cold + 2]
            pair[:] = np.where(swap, pair[:, ::-1], pair)
    return dict(zip(network.causes, totals / (sweeps - sweeps // 4), strict=True))


def gap(one: dict[str, float], other: dict[str, float]) -> float:
    return max(abs(one[cause] - other[cause]) for cause in one)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="5 networks of each kind in place of 1")
    parser.add_argument("--first-seed", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + (5 if options.full else 1))
    print("| Network | Cases | Sampled | Largest gap | Between the peer's runs | Slowest, s |")
    print("|---|--:|--:|--:|--:|--:|")
    for kind, numbers in KINDS.items():
        rows = []
        for seed in seeds:
            case, start = dense_case(seed, *numbers), time.process_time()
            ranking, seconds = rank(*case), time.process_time() - start
            assert ranking == rank(*case), "the answer is not the same each time"
            one, other = (gibbs(*case, seed=run, sweeps=1000) for run in (1, 2))
            peer = {cause: (one[cause] + other[cause]) / 2 for cause in one}
            rows.append((not ranking.exact, gap(ranking.causes, peer), gap(one, other), seconds))
        ours, theirs, seconds = np.max(rows, axis=0)[1:]
        figures = f"{sum(row[0] for row in rows)} | {ours:.3f} | {theirs:.3f} | {seconds:.2f}"
        print(f"| {kind} | {len(rows)} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
