"""Every learning policy, by the name that a log gives it."""

from collections.abc import Callable

from faultbook_replay.model.knowledge import Knowledge
from faultbook_replay.model.policies.cases_1 import cases_1
from faultbook_replay.model.policies.cases_2 import cases_2
from faultbook_replay.model.policies.estimates import Estimates
from faultbook_replay.model.policies.priors_1 import priors_1
from faultbook_schemas.refusal import Damaged

Policy = Callable[[Knowledge], Estimates]

POLICIES: dict[str, Policy] = {"priors-1": priors_1, "cases-1": cases_1, "cases-2": cases_2}
DEFAULT_POLICY = "cases-2"
"""What a type follows unless somebody chose its policy."""


def policy_named(name: str) -> Policy:
    if name not in POLICIES:
        raise Damaged(f"This release lacks the policy {name!r}; upgrade Faultbook.")
    return POLICIES[name]
