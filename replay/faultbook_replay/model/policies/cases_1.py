"""The policy `cases-1`: results also move leaks, and the strengths of the links that people made.

It makes no link, and learns nothing from the symptom that opened a session.
"""

from collections.abc import Collection

from faultbook_replay.model.knowledge import Knowledge
from faultbook_replay.model.policies.estimates import Estimate, Estimates, Source
from faultbook_replay.model.policies.shared import learned_leaks, learned_priors

PRIORS_WORTH = 20
"""The cases that the starting priors count as together, and at least one for each cause."""
STRENGTH_WORTH = 8
LEAK_WORTH = 100


def cases_1(known: Knowledge) -> Estimates:
    links = {(link.cause, link.test): link for link in known.active_links()}

    def taught(causes: Collection[str], test: str, abnormal: bool) -> list[Source]:
        """A result trains the one link that could explain it, or the leak if there is none."""
        linked: list[Source] = [(cause, test) for cause in causes if (cause, test) in links]
        return [] if len(linked) > 1 else linked or [(None, test)]

    seen: dict[Source, list[int]] = {}
    for tally in known.tallies.values():
        causes = {known.causes[id].id for id in tally.causes}
        for id, counts in tally.results.items():
            test = known.tests[id]
            for level, count in enumerate(counts):
                for source in taught(causes, test.id, level > 0):
                    seen.setdefault(source, [0] * len(test.outcomes))[level] += count

    worth = max(PRIORS_WORTH, len(list(known.causes)))
    priors = learned_priors(known, worth)
    strengths = {
        pair: Estimate(link.strength, STRENGTH_WORTH, seen.get(pair, ())).absorbing(link.absorbed)
        for pair, link in links.items()
    }
    unexplained = {test: counts for (cause, test), counts in seen.items() if not cause}
    leaks = learned_leaks(known, priors, strengths, unexplained, LEAK_WORTH)
    return Estimates(priors, worth, strengths, leaks, taught)
