"""Minutes to the right repair on simulated plants, after 157 sessions of learning.

The sessions go through the product's commands into a real store, and one in four is an expert's.
Each policy then faces the same fresh breakdowns, with its model held still. The peers are ranking
by information on the model of day one, and the product's policy on the plant's true numbers.

The learning policy, the planner and refinement were tuned on seeds from 100 up. Reported seeds
start at 1.
"""

import argparse
import random
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean, stdev

from scipy.stats import t as student

from benchmarks.simulated_plant import (
    OwnOdds,
    Plant,
    adviser,
    make_hard_plant,
    make_plant,
    mean_minutes,
)
from benchmarks.simulated_sessions import TYPE, install, learn, network_in, new_store, own_odds_in
from faultbook import Faultbook
from faultbook.commands.knowledge import AdoptPolicy
from faultbook.commands.refinement import AcceptProposal, RecordProposal
from faultbook_engines.bayes.network import Network
from faultbook_replay.model.policies.catalog import DEFAULT_POLICY
from faultbook_replay.refinement.proposing import propose

DRAWS = 100
"""Fresh breakdowns are about this many, plus one for each rare cause."""
HARD_DRAWS = 400

BY_INFORMATION, TRUE = "By information, no learning", "True numbers + minutes"
UNLEARNED, LEARNED = "Minutes, no learning", "Minutes + learning"
CASES_1, FLEET = "`cases-1`", "`cases-2`, with the fleet's odds"

Figures = dict[str, float]


def by_frequency_alone(plant: Plant) -> float:
    """With the true frequencies, and no tests."""
    spent = expected = 0.0
    for cause in sorted(plant.frequency, key=plant.frequency.get, reverse=True):
        spent += plant.repair_minutes[cause]
        expected += plant.frequency[cause] * spent
    return expected


def clean_plant(seed: int) -> tuple[Figures, Figures]:
    """Minutes under each policy, and the figures of refinement."""
    plant = make_plant(seed)
    minutes = {"Most frequent cause first, no tests": by_frequency_alone(plant)}
    with new_store() as book:

        def now(timed: bool = True) -> float:
            advice = adviser(network_in(book), plant if timed else None)
            return mean_minutes(plant, advice, DRAWS, own_odds_in(book))

        install(book, plant, plant.strengths)
        minutes[BY_INFORMATION], with_minutes = now(timed=False), now()
        learn(book, plant, seed, expert_every=4)
        minutes["+ learning"], minutes["+ minutes"] = now(timed=False), with_minutes
        for policy in ("priors-1", "cases-1"):
            book.run(TYPE, AdoptPolicy(policy=policy))
            minutes[f"+ minutes + learning by `{policy}`"] = now()
        book.run(TYPE, AdoptPolicy(policy=DEFAULT_POLICY))
        minutes["+ minutes + learning (the default)"] = now()
        refinement = refine(book)
        minutes["+ minutes + learning + refinement"] = now()
    minutes[TRUE] = mean_minutes(plant, adviser(plant.true_network(), plant), DRAWS)
    return minutes, refinement


def refine(book: Faultbook) -> Figures:
    start = time.process_time()
    proposal = propose(book.history(TYPE))
    seconds = time.process_time() - start
    number = book.run(TYPE, RecordProposal(proposal=proposal)).position
    if proposal.numbers:
        book.run(TYPE, AcceptProposal(proposal=number))
    before, after = proposal.held_out.violations_before, proposal.held_out.violations_after
    return {
        "Seconds of processor time": seconds,
        "Cases fixed": len(proposal.fixed),
        "Cases given up": len(proposal.given_up),
        "Cases kept": proposal.kept,
        "Ties lost": len(proposal.lost),
        "Links added": sum(new.before is None for new in proposal.numbers),
        "Held-out violations before": before,
        "Held-out violations after": after,
        "Held-out violations, after ÷ before": after / before,
    }


def noisy_plant(seed: int) -> Figures:
    """A fifth of the links are missing, and a tenth of the repairs name a wrong cause."""
    plant = make_plant(seed)
    known = random.Random(seed).sample(list(plant.strengths), len(plant.strengths) * 4 // 5)
    with new_store() as book:
        install(book, plant, known)
        before = mean_minutes(plant, adviser(network_in(book), plant), DRAWS)
        learn(book, plant, seed, wrongly_confirmed=0.1)
        after = mean_minutes(plant, adviser(network_in(book), plant), DRAWS, own_odds_in(book))
    return {UNLEARNED: before, LEARNED: after}


def hard_plant(seed: int) -> Figures:
    """Half of the links to tests are missing. Each policy learns from its own sessions."""
    plant, minutes = make_hard_plant(seed), {}
    known = random.Random(seed).sample(list(plant.strengths), len(plant.strengths) // 2)

    def taken(network: Network, own_odds: OwnOdds | None = None) -> float:
        return mean_minutes(plant, adviser(network, plant), HARD_DRAWS, own_odds)

    with new_store() as book:
        install(book, plant, known)
        minutes[UNLEARNED] = taken(network_in(book))
        book.run(TYPE, AdoptPolicy(policy="cases-1"))
        learn(book, plant, seed)
        minutes[CASES_1] = taken(network_in(book))
    with new_store() as book:
        install(book, plant, known)
        learn(book, plant, seed)
        minutes[FLEET] = taken(network_in(book))
        minutes["`cases-2` (the default)"] = taken(network_in(book), own_odds_in(book))
    true = plant.true_network()
    lacking = plant.strengths.keys() - set(known)
    given = {link: strength for link, strength in true.strengths.items() if link not in lacking}
    partial = Network(true.priors, true.leaks, given)
    minutes["True numbers, for the given links only"] = taken(
        partial, lambda m, _: plant.machines[m]
    )
    minutes["True numbers, with the fleet's odds"] = taken(true)
    minutes[TRUE] = taken(true, lambda machine, _: plant.machines[machine])
    return minutes


def interval(values: Sequence[float], digits: int) -> str:
    """The mean over the plants, with its 95% interval by Student's t."""
    mean = fmean(values)
    reach = student.ppf(0.975, len(values) - 1) * stdev(values) / len(values) ** 0.5
    return f"{mean:.{digits}f} ({mean - reach:.{digits}f} to {mean + reach:.{digits}f})"


def print_minutes(title: str, plants: Sequence[Figures], peers: Sequence[str]) -> None:
    print(f"\n| {title} | Minutes |", *(f"÷ {peer} |" for peer in peers))
    print("|---|--:|" + "--:|" * len(peers))
    for policy in plants[0]:
        ratios = (interval([plant[policy] / plant[peer] for plant in plants], 2) for peer in peers)
        print(
            f"| {policy} | {interval([p[policy] for p in plants], 0)} |",
            *(f"{r} |" for r in ratios),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="10 plants in place of 2")
    parser.add_argument("--first-seed", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + (10 if options.full else 2))
    with ProcessPoolExecutor() as pool:
        clean, noisy = pool.map(clean_plant, seeds), pool.map(noisy_plant, seeds)
        hard = pool.map(hard_plant, seeds)
        minutes, refinements = zip(*clean, strict=True)
        print(f"Means over {len(seeds)} simulated plants, with 95% intervals.")
        print_minutes("Policy", minutes, (BY_INFORMATION, TRUE))
        print("\n| Refinement | |\n|---|--:|")
        for figure in refinements[0]:
            values = [each[figure] for each in refinements]
            print(f"| {figure} | {interval(values, 2 if '÷' in figure else 1)} |", flush=True)
        print_minutes("Missing links and wrong repairs", list(noisy), (UNLEARNED,))
        print_minutes("The hard plant", list(hard), (CASES_1, FLEET, TRUE))


if __name__ == "__main__":
    main()
