"""A type's causes, tests and links."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from faultbook.api.routing import TYPE, Routes
from faultbook.commands import groups, knowledge
from faultbook_replay.history import History
from faultbook_replay.model import ranking
from faultbook_replay.model.export import model_file
from faultbook_replay.sessions.machine_past import rank_for
from faultbook_schemas.model_file import ModelFile

Finding = Annotated[str, Field(pattern=".=", examples=["Ram stalls=abnormal"])]

routes = Routes("Models")
routes.command("/model/cause", knowledge.PutCause)
routes.command("/model/test", knowledge.PutTest)
routes.command("/model/link", knowledge.PutLink)
routes.command("/model/unlink", knowledge.RemoveLink)
routes.command("/model/rename", knowledge.Rename)
routes.command("/model/merge", knowledge.Merge)
routes.command("/model/retire", knowledge.Retire)
routes.command("/model/policy", knowledge.AdoptPolicy)
routes.command("/cases/accept", groups.AcceptGroup)
routes.command("/cases/pass-over", groups.PassOverGroup)


@routes.query(f"{TYPE}/model", "reader")
def show_model(history: History) -> ModelFile:
    """The model as a model file, with the numbers in use."""
    return model_file(history.model, history.position)


@routes.query(f"{TYPE}/rank", "reader")
def rank(
    history: History,
    observe: Annotated[tuple[Finding, ...], Query(description="TEST=OUTCOME")] = (),
    machine: Annotated[str | None, Query(description="With its own past")] = None,
) -> ranking.Rankings:
    """Rank causes and tests for some findings, without opening a session."""
    findings = (finding.rpartition("=") for finding in observe)
    return rank_for(history, [(test, outcome) for test, _, outcome in findings], machine)
