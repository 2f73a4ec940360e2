"""Creating an equipment type."""

from collections.abc import Iterator

from faultbook.commands.command import Command
from faultbook_replay.history import History
from faultbook_replay.model.learning import FIRST_POLICY
from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.model import PolicyAdopted
from faultbook_schemas.events.plant import TypeCreated
from faultbook_schemas.values import Name


class CreateType(Command):
    """Create an equipment type. Any first write does so by itself."""

    NEEDS = "technician"
    name: Name

    def decide(self, history: History) -> Iterator[Fact]:
        if not history.position:
            yield TypeCreated(name=self.name)
            yield PolicyAdopted(policy=FIRST_POLICY, inferred=True)
