"""What happened to a model and in its sessions, and how well the two agree."""

from faultbook.api.routing import Routes
from faultbook.commands.restoring import Revert, Rollback
from faultbook.devices.diagnosing import SECONDS, budget_of
from faultbook_replay.audit.rederiving import DeepCheck, deep_check
from faultbook_replay.history import History

routes = Routes("Audit")
routes.command("/model/revert", Revert, slow=True)
routes.command("/model/rollback", Rollback, slow=True)


@routes.report("/deep-check")
def check_deeply(history: History) -> DeepCheck:
    """Derive every recorded advice and diagnosis again, and list those that differ."""
    return deep_check(history, lambda: budget_of(SECONDS))
