"""The first links of a symptom that has none, guessed from the causes of similar cases."""

from collections.abc import Sequence
from dataclasses import dataclass

from faultbook.commands.editor import Editor
from faultbook_replay.history import History
from faultbook_replay.model.model import Model
from faultbook_replay.projection import Projection
from faultbook_replay.search.finding import FoundFix
from faultbook_schemas.events.envelope import AnyEvent
from faultbook_schemas.events.imports import ImportStarted
from faultbook_schemas.events.model import Linked
from faultbook_schemas.events.session import EarlierFix, SessionStarted
from faultbook_schemas.knowledge import STRENGTH_OF, Link, Test, spread
from faultbook_schemas.values import MAX_NAME

MOST, LEAST_SHARE = 5, 0.02
STRONGEST = STRENGTH_OF["sometimes"]
"""A guessed link counts as four cases, so the strongest of these is worth less than two repairs."""


@dataclass
class Tables(Projection):
    """Whether a table was ever imported, so that there may be fixes that the model lacks."""

    VERSION = 1
    FOLDS = (ImportStarted,)

    imported: bool = False

    def apply(self, event: AnyEvent) -> None:
        self.imported |= isinstance(event.data, ImportStarted) and event.data.kind != "model"


def is_worth_a_search(history: History, symptom: str) -> bool:
    """Whether similar cases could tell a session anything that the model does not."""
    model, test = history.model, history.model.tests.find(symptom)
    is_bare = not (test and _is_linked(model, test))
    return history.fold(Tables).imported or (is_bare and model.repairs > 0)


def fixed_before(fixes: Sequence[FoundFix]) -> tuple[EarlierFix, ...]:
    """The leading fixes that are no cause of the model, and so in no ranking."""
    others = (fix for fix in _leading(fixes) if not fix.in_model)
    return tuple(EarlierFix(name=f.name[:MAX_NAME], cases=f.cases, action=f.action) for f in others)


def guess_links(editor: Editor, symptom: Test, fixes: Sequence[FoundFix]) -> None:
    """Link a symptom that has no links, so that the causes' chances follow their votes.

    A cause's chance goes with its prior × the strength in use, which goes with the stated one. The
    cause's earlier repairs count against these links, as against no other guess. Otherwise one
    guess at a common cause would outweigh many real repairs of a rare one.
    """
    model = editor.model
    found = ((model.causes.find(fix.name), fix.share) for fix in _leading(fixes) if fix.in_model)
    votes = {c.id: share for c, share in found if c and not model.is_removed(c.id, symptom.id)}
    if not votes or _is_linked(model, symptom):
        return

    def linked(cause: str, strength: float) -> Linked:
        chances = spread(strength, symptom.outcomes)
        link = Link(cause=cause, test=symptom.id, strength=chances, status="guessed")
        return Linked(link=link, inferred=True)

    trial = model.after(*(linked(cause, STRONGEST) for cause in votes)).network
    even = {c: trial.priors[c] * sum(trial.strengths[c, symptom.id]) for c in votes}
    factors = {cause: vote / even[cause] for cause, vote in votes.items() if even[cause]}
    for cause, factor in factors.items():
        editor.do(linked(cause, float(f"{STRONGEST * factor / max(factors.values()):.3g}")))


def guessed_links(history: History) -> set[Link]:
    """The links that `guess_links` has made. They rest on past cases, and on nobody's word."""
    starts = {event.request for event in history.events(SessionStarted)}
    return {event.data.link for event in history.events(Linked) if event.request in starts}


def _leading(fixes: Sequence[FoundFix]) -> list[FoundFix]:
    return [fix for fix in fixes[:MOST] if fix.share >= LEAST_SHARE]


def _is_linked(model: Model, symptom: Test) -> bool:
    return any(test == symptom.id for _, test in model.network.strengths)
