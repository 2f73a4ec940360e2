"""A type's time zone, working hours and the other settings that its figures depend on."""

from collections.abc import Iterator

from faultbook.commands.command import Command
from faultbook_replay.history import History
from faultbook_schemas.equipment import TypeSettings
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.plant import TypeConfigured


class Configure(Command, TypeSettings):
    """Change the settings that are given, and leave the rest. None clears a setting."""

    def decide(self, history: History) -> Iterator[Fact]:
        before = history.plant.settings
        after = TypeSettings.model_validate(
            before.model_dump() | self.model_dump(exclude_unset=True)
        )
        if after != before:
            yield TypeConfigured(settings=after)
