"""An electrician at each front end, in the session press-1.

`look` shows the session, and what follows acts on what it showed.
"""

from tests.front_ends import floor
from tests.front_ends.floor import SESSION


class _Scripted:
    def look(self, test=None):
        self.advice = self.show()
        self.seen = self.advice["position"]

    @property
    def warning(self):
        return self.advice["next_measurement"]["warning"]

    def answer(self, value):
        move = self.advice["next_measurement"]
        self.measure(**move["setting"], **{move["net"]: value})

    def cannot(self):
        move = self.advice["next_measurement"]
        self.skip_points([*move["setting"]] or [move["net"]])

    def enter(self, **readings):
        self.measure(**readings)

    def look_again(self, **readings):
        self.measure(**readings)

    def take_back(self, net):
        self.measure(**{net: ""})

    def undo(self):
        self.step("undo", {})


class Terminal(_Scripted, floor.Terminal):
    def show(self):
        return self.run("session", "show", SESSION)

    def measure(self, **readings):
        self.step("measure", {net: f"{net}={value}" for net, value in readings.items()})

    def skip_points(self, nets):
        self.step("skip-point", dict(enumerate(nets)))


class Api(_Scripted, floor.Api):
    def show(self):
        return self.get(f"sessions/{SESSION}")

    def measure(self, **readings):
        self.step("measure", {"readings": readings})

    def skip_points(self, nets):
        self.step("skip-point", {"nets": nets})


class Pages(floor.Pages):
    def look(self, test=None):
        self.screen = self.visit(f"/sessions/{SESSION}")

    @property
    def warning(self):
        return self.screen.text.partition("Safety warning: ")[2]

    def answer(self, value):
        self._send(self.screen, value)

    def cannot(self):
        self._send(self.screen, "Can't")

    def measure(self, **reading):
        [(net, value)] = reading.items()
        sheet = self._sheet("points").follow(net)
        is_number = "Enter" in sheet.text
        self._send(
            sheet, *["Enter" if is_number else value], **{f"read:{net}": value} if is_number else {}
        )

    def enter(self, **readings):
        sheet = self.screen.follow("Measure in a circuit").follow("Enter its inputs")
        self._fill(sheet, readings)

    def look_again(self, **readings):
        self._fill(self.screen.follow("I changed an input"), readings)

    def take_back(self, net):
        self._send(self.screen, f"Take back {net}")

    def undo(self):
        self._send(self.screen, "Undo")

    def _fill(self, sheet, readings):
        typed = {f"read:{net}": value for net, value in readings.items()}
        self._send(sheet, "Save the readings", **typed)


CIRCUIT = Terminal, Api, Pages
