"""What happened to a model and in its sessions, and how well the two agree."""

from typing import Annotated

from fastapi import Query

from faultbook.api.routing import Routes, SessionId
from faultbook.commands.restoring import Revert, Rollback
from faultbook.devices.diagnosing import SECONDS, budget_of
from faultbook_replay.audit.blame import Blame, blame
from faultbook_replay.audit.cases import NumberWithCases, number_with_cases
from faultbook_replay.audit.changes import Change, changes
from faultbook_replay.audit.cleanup import Cleanup, cleanup
from faultbook_replay.audit.diff import Diff, diff
from faultbook_replay.audit.growth import Growth, growth
from faultbook_replay.audit.rederiving import DeepCheck, deep_check
from faultbook_replay.audit.transcript import Transcript, transcript
from faultbook_replay.consistency.evaluation import Evaluation, evaluate
from faultbook_replay.consistency.summary import Consistency, WhatIf, consistency, what_if
from faultbook_replay.consistency.versions import Version, version_at
from faultbook_replay.history import History

Level = Annotated[int, Query(ge=1, description="A choice among this many leaders is consistent.")]
ModelAt = Annotated[str | None, Query(description="Judge by the model as it stood at this point.")]

routes = Routes("Audit")
routes.command("/model/revert", Revert, slow=True)
routes.command("/model/rollback", Rollback, slow=True)


@routes.report("/model/history")
def list_changes(
    history: History, cause: str | None = None, test: str | None = None
) -> list[Change]:
    """All changes and repairs, oldest first, or those of a cause, of a test or of their link."""
    return list(changes(history, cause, test))


@routes.report("/model/diff")
def show_diff(history: History, since: str) -> Diff:
    """How the model differs from what it was at an earlier position or time."""
    return diff(history, since)


@routes.report("/model/blame")
def show_blame(history: History, cause: str | None = None, test: str | None = None) -> Blame:
    """Who or what is behind each number."""
    return blame(history, cause, test)


@routes.report("/model/cases")
def show_cases(
    history: History, cause: str | None = None, test: str | None = None
) -> NumberWithCases:
    """The repairs behind a cause's prior, a test's leak or, given both, their link's strength."""
    return number_with_cases(history, cause, test)


@routes.query("/sessions/{session}/transcript", "auditor", slow=True)
def show_transcript(history: History, session: SessionId) -> Transcript:
    """All that was done and advised in a session."""
    return transcript(history, session)


@routes.report("/growth")
def report_growth(history: History) -> Growth:
    """Whether sessions still build the model, or mostly use it."""
    return growth(history)


@routes.report("/cleanup")
def report_cleanup(history: History) -> Cleanup:
    """What in the model and its sessions wants an engineer's attention."""
    return cleanup(history)


@routes.report("/consistency")
def report_consistency(history: History, level: Level = 1, model_at: ModelAt = None) -> Consistency:
    """Where the confirmed cause or the chosen test did not lead the model's ranking."""
    return consistency(history, level, _version(history, model_at))


@routes.report("/what-if")
def report_what_if(history: History, level: Level = 1, model_at: ModelAt = None) -> WhatIf:
    """Past sessions by another model, by default the latest, against the model of their time."""
    return what_if(history, version_at(history, model_at or history.position), level)


@routes.report("/evaluation")
def report_evaluation(history: History, model_at: ModelAt = None) -> Evaluation:
    """How often the model foresaw the confirmed cause."""
    return evaluate(history, _version(history, model_at))


@routes.report("/deep-check")
def check_deeply(history: History) -> DeepCheck:
    """Derive every recorded advice and diagnosis again, and list those that differ."""
    return deep_check(history, lambda: budget_of(SECONDS))


def _version(history: History, point: str | None) -> Version | None:
    return None if point is None else version_at(history, point)
