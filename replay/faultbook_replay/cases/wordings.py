"""Which of today's symptoms, causes and remedies the words of a past case stand for."""

from dataclasses import dataclass, field
from functools import lru_cache

from faultbook_replay.cases.past import PastCase
from faultbook_replay.history import History
from faultbook_replay.projection import Projection
from faultbook_replay.register import E, Register
from faultbook_schemas.events.cases import GroupSettled
from faultbook_schemas.events.envelope import AnyEvent
from faultbook_schemas.knowledge import Cause, Test
from faultbook_schemas.values import MAX_NAME, name_key


@lru_cache(maxsize=2**17)
def wording(text: str) -> str:
    """A text in the form in which texts are compared: as a name, and without its full stop."""
    return name_key(text[:MAX_NAME]).rstrip(" .!")


def fix_text(case: PastCase) -> str:
    """The words for what put a case right: its causes, or else its action."""
    return "; ".join(case.causes) or case.action or ""


@dataclass
class Settled(Projection):
    """What experts said of wordings. None stands for one that they passed over."""

    VERSION = 1
    FOLDS = (GroupSettled,)

    symptoms: dict[str, str | None] = field(default_factory=dict)
    causes: dict[str, str | None] = field(default_factory=dict)
    remedies: dict[str, str | None] = field(default_factory=dict)

    def apply(self, event: AnyEvent) -> None:
        if isinstance(group := event.data, GroupSettled):
            ids = self.symptoms if group.kind == "symptom" else self.causes
            ids.update(dict.fromkeys(group.wordings, group.id))
            if group.kind == "cause":
                self.remedies.update(dict.fromkeys(group.wordings, group.remedy))


class Meanings:
    """Finds an entry by a wording that an expert gave it, or by any name that it has had.

    A retired entry is found too, so that a table does not bring it back.
    """

    def __init__(self, history: History) -> None:
        self.settled = history.fold(Settled)
        self._tests = _by_wording(history.model.tests, self.settled.symptoms)
        self._causes = _by_wording(history.model.causes, self.settled.causes)

    def test(self, text: str) -> Test | None:
        return self._tests.get(wording(text))

    def cause(self, text: str) -> Cause | None:
        return self._causes.get(wording(text))

    def causes(self, case: PastCase) -> list[Cause]:
        found = [self.cause(fix_text(case))]
        found = found if any(found) else [*map(self.cause, case.causes)]
        return list({cause.id: cause for cause in found if cause}.values())

    def is_passed_over(self, kind: str, text: str) -> bool:
        ids = self.settled.symptoms if kind == "symptom" else self.settled.causes
        return ids.get(wording(text), "") is None

    def remedy(self, case: PastCase) -> str | None:
        return self.settled.remedies.get(wording(fix_text(case)))


def _by_wording(register: Register[E], settled: dict[str, str | None]) -> dict[str, E]:
    named = [(wording(name), id) for name, id in reversed(register.names.items())]
    found = ((text, register[id]) for text, id in (*named, *settled.items()) if id)
    return {text: entry for text, entry in found if text and entry.status != "undone"}
