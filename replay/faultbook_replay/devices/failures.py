"""A device's components as causes in the equipment type's model."""

from collections import Counter
from collections.abc import Mapping
from math import fsum

from faultbook_engines.devices.ranking import failure_odds
from faultbook_replay.devices.projection import KnownDevice
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_schemas.events.device import Suspicion
from faultbook_schemas.knowledge import Cause
from faultbook_schemas.values import MAX_NAME


def cause_names(device: KnownDevice) -> dict[str, str]:
    """By component or supply: the cause that the file names, or else `DEVICE COMPONENT`."""
    stated = {failure.component: failure.cause for failure in device.design.failures}
    return {
        part: stated.get(part) or f"{device.name} {part}"[-MAX_NAME:].strip()
        for part in device.design.fallible
    }


def causes_of(device: KnownDevice, model: Model) -> dict[str, Cause]:
    """By component: its cause, through any renames and merges, where the model has it."""
    causes = {part: model.causes.find(name) for part, name in cause_names(device).items()}
    return {part: cause for part, cause in causes.items() if cause}


def confirmed_failures(history: History, device: KnownDevice) -> dict[str, float]:
    """How often each component has failed.

    Those that share a cause share its repairs equally, except where the readings singled one out.
    """
    model, repairs = history.model, Counter[str]()
    for tally in model.tallies.values():
        for cause in tally.causes:
            repairs[model.causes.today(cause)] += tally.sessions
    causes = causes_of(device, model) if repairs else {}
    sharing = Counter(cause.id for cause in causes.values())
    own, counted = Counter[str](), set()
    for repair, id, part in device.isolated:
        if part in causes and causes[part].id == model.causes.today(id):
            own[part] += 1
            counted.add((repair, causes[part].id))
    repairs.subtract(cause for _, cause in counted)
    return {part: own[part] + repairs[c.id] / sharing[c.id] for part, c in causes.items()}


def odds_of(history: History, device: KnownDevice) -> list[float]:
    """The odds of each component and supply, from its weight and its confirmed failures."""
    weights = {failure.component: failure.weight for failure in device.design.failures}
    failed = confirmed_failures(history, device)
    frequencies = [weights.get(part, 1) + failed.get(part, 0) for part in device.design.fallible]
    return failure_odds(frequencies, len(device.design.components))


def likelihoods(
    suspects: Mapping[str, Suspicion], causes: Mapping[str, str], priors: Mapping[str, float]
) -> dict[str, float]:
    """By cause: the factor that a diagnosis puts on its prior odds.

    A component gives 1 + P(broken | readings) / its prior odds. The device's own prior is divided
    out, because the model has counted the same repairs. The 1 keeps a cause that the readings do
    not point to in the running, since a design can be wrong. The factors are then scaled to leave
    the sum of the priors as it was: the readings say which cause it is, not that there are more.
    """
    if not suspects:
        return {}
    sharing = Counter(causes.values())
    factors = dict.fromkeys(priors, 1.0)
    for part, suspect in suspects.items():
        if (cause := causes.get(part)) in factors:
            factors[cause] += suspect.probability / suspect.prior_odds / sharing[cause]
    raised = fsum(priors[cause] * factor for cause, factor in factors.items())
    scale = fsum(priors.values()) / raised if raised else 1
    return {cause: factor * scale for cause, factor in factors.items()}
