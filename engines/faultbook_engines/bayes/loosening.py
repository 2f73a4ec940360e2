"""The approximation for evidence that is too entangled: loosen some findings into the priors.

Loopy belief propagation finds, for each finding, the factor on each cause's odds that best stands
in for it. The findings that cannot be afforded are replaced by those factors, and the rest stay
exact. The rounds are counted, so the answer is the same on every run.
"""

import numpy as np

from faultbook_engines.bayes.folding import Folded, chance_from_log_odds
from faultbook_engines.bayes.network import chance_of, hazard_of

ROUNDS = 200
DAMPING = 0.75  # Rare causes that compete for the same findings make undamped rounds oscillate.


def loosen(folded: Folded, keep: int) -> Folded:
    """Keep the first couplings, and fold the others into the priors."""
    couplings, causes = folded.couplings, len(folded.present)
    cause = np.concatenate([coupling.causes for coupling in couplings])
    link = np.concatenate([coupling.hazards for coupling in couplings])
    finding = np.repeat(np.arange(len(couplings)), [len(c.causes) for c in couplings])
    leak = np.array([coupling.leak for coupling in couplings])
    with np.errstate(divide="ignore"):
        log_odds = np.log(folded.present) - np.log1p(-folded.present)

    message = np.zeros(len(cause))
    for _ in range(ROUNDS):
        belief = log_odds + np.bincount(cause, message, causes)
        own = hazard_of(chance_from_log_odds(belief[cause] - message) * chance_of(link))
        total = leak + np.bincount(finding, own, len(couplings))
        others = np.maximum(total[finding] - own, 1e-12)
        wanted = np.log(chance_of(others + link) / chance_of(others))
        message = DAMPING * message + (1 - DAMPING) * wanted

    loose = finding >= keep
    present = chance_from_log_odds(log_odds + np.bincount(cause[loose], message[loose], causes))
    return Folded(present, couplings[:keep], folded.has_symptom)
