"""A lathe whose controller reports each stop, for the tests of alarms and tags."""

import json
from dataclasses import dataclass, field
from itertools import count

from faultbook import Faultbook
from faultbook.commands.repairs import ConfirmRepair
from faultbook.commands.sessions import StartSession
from faultbook.publishing import publish
from faultbook_schemas.events.outage import MachineDown
from faultbook_schemas.inbound import parse_inbound


@dataclass
class Lathe:
    book: Faultbook
    ids: count = field(default_factory=count)

    def down(self, alarms=None, machine=None, **data):
        """Report a stop, by default of a new machine. Gives the machine."""
        id = str(next(self.ids))
        machine = machine or f"L{id}"
        data |= {"equipment_type": "lathe", "machine": machine, "alarms": alarms}
        event = {"specversion": "1.0", "id": id, "source": "plc", "type": MachineDown.TYPE}
        event |= {"time": self.book.clock().isoformat(), "data": data}
        publish(self.book, [parse_inbound(json.dumps(event))])
        return machine

    def start(self, alarms=None, typed=None, **data):
        machine = self.down(alarms, **data)
        return self.book.start("lathe", StartSession(machine=machine, symptom=typed))

    def finish(self, advice, *causes):
        step = ConfirmRepair(session=advice.session, causes=causes, add_cause=True, running=True)
        return self.book.step(step).session

    def repair(self, cause, alarms=None, **data):
        return self.finish(self.start(alarms, **data), cause)

    def learn_two_faults(self):
        for _ in range(3):
            self.repair("Pump", ["E1"])
            self.repair("Filter", ["E2"])

    @property
    def model(self):
        return self.book.history("lathe").model

    @property
    def signals(self):
        return [test.name for test in self.model.tests if test.signal and not test.symptom]

    @property
    def counts(self):
        """By signal and cause: the cases without it, and with it."""
        model = self.model
        return {
            (model.tests[test].name, model.causes[cause].name): counts
            for test, own in model.heard.items()
            for cause, counts in own.items()
        }
