"""Taking changes to a model back. Nothing is erased: the way back is one more event."""

from collections.abc import Iterator

from faultbook.commands.command import Command
from faultbook_replay.audit.restoring import revert, rollback
from faultbook_replay.history import History
from faultbook_schemas.events.model import ModelRestored
from faultbook_schemas.values import Name, Text


class Revert(Command):
    """Take back all that one request did to the model, and keep what was done since."""

    position: int
    reason: Text | None = None

    def decide(self, history: History) -> Iterator[ModelRestored]:
        if restored := revert(history, self.position, self.reason):
            yield restored


class Rollback(Command):
    """Make the causes, tests and links as they were at a point. Confirmed repairs stay counted."""

    point: int | Name
    """A position or a time."""
    reason: Text | None = None

    def decide(self, history: History) -> Iterator[ModelRestored]:
        if restored := rollback(history, history.at(self.point).position, self.reason):
            yield restored
