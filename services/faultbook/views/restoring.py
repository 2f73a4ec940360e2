"""A revert or a rollback, before it is made."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated

from faultbook.commands.restoring import Restore, Revert, Rollback
from faultbook.views.cells import Styled
from faultbook.views.parts import Bullets, Cautions, Part
from faultbook.views.question import Ask, Context, Question
from faultbook_replay.audit.changes import PartChange
from faultbook_replay.audit.wording import counted
from faultbook_schemas.values import Frozen


class Restoration(Frozen):
    point: int
    recorded: datetime | None
    """When the log reached that position. Position 0 has no time."""
    changes: tuple[PartChange, ...]
    warnings: tuple[str, ...]


class _Preview(Question):
    def _of(self, command: Restore, point: int, context: Context) -> Restoration:
        history = context.history
        return Restoration(
            point=point,
            recorded=history.event(point).recordedtime if point else None,
            changes=command.preview(history),
            warnings=tuple(command.warnings(history)),
        )

    def view(self, found: Restoration, context: Context) -> Iterator[Part]:
        if not found.changes:
            yield "There is nothing left to take back."
            return
        yield Cautions(found.warnings)
        yield f"This makes {counted(len(found.changes), 'change')} to the model:"
        yield Bullets([change.words for change in found.changes])
        yield Styled("Nothing is erased, and confirmed repairs stay counted.", "muted")


class PreviewRevert(_Preview):
    """Show what reverting a change would do."""

    position: Annotated[int, Ask("Of the change, as the model's history shows it.")]

    def query(self, context: Context) -> Restoration:
        return self._of(Revert(position=self.position), self.position, context)


class PreviewRollback(_Preview):
    """Show what rolling the model back to a point would do."""

    point: Annotated[str, Ask("A position or a time.")]

    def query(self, context: Context) -> Restoration:
        point = context.history.at(self.point).position
        return self._of(Rollback(point=point), point, context)
