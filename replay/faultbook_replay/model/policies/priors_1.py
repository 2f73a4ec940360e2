"""The policy `priors-1`: repairs move the priors, and nothing else."""

from faultbook_replay.model.knowledge import Knowledge
from faultbook_replay.model.policies.estimates import Estimate, Estimates
from faultbook_replay.model.policies.shared import learned_leaks, learned_priors

PRIORS_WORTH = 20


def priors_1(known: Knowledge) -> Estimates:
    priors = learned_priors(known, PRIORS_WORTH)
    strengths = {(link.cause, link.test): Estimate(link.strength) for link in known.active_links()}
    leaks = learned_leaks(known, priors, strengths, {}, worth=None)
    return Estimates(priors, PRIORS_WORTH, strengths, leaks, taught=lambda *_: ())
