"""A technician at each front end, on the press of tests/web/press.py.

`look` opens a session's screen, and the steps that follow act on what it showed.
"""

from tests.front_ends.drivers import AtApi, AtPages, AtTerminal


class Terminal(AtTerminal):
    def start(self, machine, symptom):
        return self.run("session", "start", "press", machine, symptom=symptom)["session"]


class Api(AtApi):
    def start(self, machine, symptom):
        return self.post("types/press/sessions", machine=machine, symptom=symptom)["session"]


class Pages(AtPages):
    def start(self, machine, symptom):
        sheet = self.visit("/types/press/start", machine=machine)
        return self.press(sheet, "Start the session", symptom=symptom).path.rpartition("/")[2]


FLOOR = Terminal, Api, Pages
