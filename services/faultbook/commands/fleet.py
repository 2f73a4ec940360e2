"""Finding machines by name while a command decides, and adding those that are new."""

from copy import copy

from faultbook.commands.types import refuse_put_away
from faultbook_replay.history import History
from faultbook_schemas.equipment import Machine
from faultbook_schemas.events.equipment import MachineAdded


class Fleet:
    """A type's machines. The command must write `added` before the events that use them."""

    def __init__(self, history: History) -> None:
        self._history, self._machines = history, history.equipment.machines
        self.added: list[MachineAdded] = []

    def machine(self, name: str) -> Machine:
        """The machine that a person names. Work on what is put away would show nowhere."""
        refuse_put_away(self._history)
        self.reported(name)
        return self._machines.require(name)

    def reported(self, name: str, from_cases: bool = False) -> Machine:
        """The machine that a feed or a table names, even if it is put away: nothing is lost."""
        known = self._machines.known_as(name)
        if known and known.status != "undone":
            return known
        if not self.added:
            self._machines = copy(self._machines)
        id = known.id if known else self._machines.next_id()
        machine = Machine(id=id, name=name, from_cases=from_cases)
        self._machines.put(machine)
        self.added.append(MachineAdded(machine=machine))
        return machine
