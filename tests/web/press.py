"""A small press, and a breakdown of it as a factory system would publish it."""

from faultbook.commands.knowledge import PutCause, PutLink, PutTest
from faultbook.commands.machines import AddMachines
from faultbook.commands.settings import Configure
from faultbook_schemas.knowledge import Limits, Remedy

WARNING = "Fit the safety block first."


def build(book, kind="press"):
    commands = [
        Configure(timezone="Europe/Berlin"),
        AddMachines(machines=("P-07", "P-08")),
        PutCause(name="Worn seal", prior=0.03, remedies=[Remedy(name="Fit a kit", minutes=120)]),
        PutCause(name="Weak pump", prior=0.03, remedies=[Remedy(name="Swap it", minutes=180)]),
        PutTest(name="Ram stalls", symptom=True),
        PutTest(name="Rod", outcomes=("dry", "wet"), minutes=1, warning=WARNING),
        PutTest(name="Pressure", limits=Limits(low=120, unit="bar"), minutes=5),
        PutLink(cause="Worn seal", test="Ram stalls"),
        PutLink(cause="Weak pump", test="Ram stalls"),
        PutLink(cause="Worn seal", test="Rod"),
        PutLink(cause="Weak pump", test="Pressure"),
    ]
    for command in commands:
        book.run(kind, command)


def down(time, kind="press", id="1", **data):
    data = {"equipment_type": kind, "machine": "P-07", "symptom": "Ram stalls"} | data
    envelope = {"specversion": "1.0", "source": "urn:mes", "type": "faultbook.machine.down.v1"}
    return envelope | {"id": id, "time": time.isoformat(), "data": data}
