"""An expert at each front end, on the press of tests/web/press.py.

Each method opens a form, and gives the function that sends it, however much later. That function
says whether the expert was told of a change.
"""

from faultbook.book import ALREADY_SO
from faultbook_schemas.working_hours import parse_hours
from tests.front_ends.drivers import AtApi, AtPages, AtTerminal, Refused


class Terminal(AtTerminal):
    def _form(self, *words):
        seen = self.run("replay", "model", "press")["position"]
        return lambda *more, **options: bool(
            self.run(*words, *more, seen=seen, **options)["events"]
        )

    def settings(self):
        return self._form("type", "set", "press")

    def test(self, name):
        return self._form("model", "test", "press", name)

    def remedy(self, cause):
        send = self._form("model", "cause", "press", cause)
        return lambda name: send(remedy=name)

    def link(self, cause, test):
        send = self._form("model", "link", "press", cause, test)
        return lambda strength: send(strength=strength)

    def outage(self, id):
        return self._form("outage", "correct", "press", id)

    def void(self, id):
        return self._form("outage", "void", "press", id)

    def correction(self, session):
        send = self._form("session", "correct", session)
        return lambda cause, keep=(), reason="A slip": send(*keep, cause, reason=reason)

    def revert(self, position):
        return lambda: bool(self.run("model", "revert", "press", position)["changes"])

    def rollback(self, point):
        return self._form("model", "rollback", "press", point)

    def preview(self, verb, position):
        return self.cli("model", verb, "press", position, "--dry-run")

    def diff(self, since, at=None):
        return str(self.run("replay", "diff", "press", since, at=at)["changes"])

    def proposal(self, number):
        return self.run("refine", "show", "press", number)["state"]


class Api(AtApi):
    def _form(self, path, **fixed):
        seen = self.get("types/press")["position"]
        path = path if path.startswith("sessions") else f"types/press/{path}"
        return lambda **body: bool(self.post(path, seen=seen, **fixed, **body)["events"])

    def settings(self):
        send = self._form("settings")
        return lambda hours=None, **rest: send(
            working_hours=hours and [parse_hours(hours).model_dump(mode="json")], **rest
        )

    def test(self, name):
        return self._form("model/test", name=name)

    def remedy(self, cause):
        send = self._form("model/cause", name=cause)
        return lambda name: send(remedies=[name])

    def link(self, cause, test):
        send = self._form("model/link", cause=cause, test=test)
        return lambda strength: send(strength=strength)

    def outage(self, id):
        send = self._form("outages/correct", outage=id)
        return lambda up=None, **rest: send(up=up and f"{up}+01:00", **rest)

    def void(self, id):
        return self._form("outages/void", outage=id)

    def correction(self, session):
        send = self._form(f"sessions/{session}/correct")
        return lambda cause, keep=(), reason="A slip": send(causes=[*keep, cause], reason=reason)

    def revert(self, position):
        return self._form("model/revert", position=position)

    def rollback(self, point):
        return self._form("model/rollback", point=point)

    def diff(self, since, at=None):
        query = {"since": since} | ({"at": at} if at else {})
        return str(self.get("types/press/model/diff", **query)["changes"])

    def proposal(self, number):
        return self.get(f"types/press/proposals/{number}")["state"]


class Pages(AtPages):
    def _desk(self, page, **query):
        page = self.visit(f"/types/press/{page}", **query)
        if page.status != 200:
            raise Refused(page.text)
        return page

    def _form(self, page, button, done):
        def send(**typed):
            told = self.press(page, button, **typed).html
            assert (done in told) != (ALREADY_SO in told)
            return done in told

        return send

    def settings(self):
        return self._form(self._desk("machines"), "Save the settings", "settings are saved")

    def test(self, name):
        return self._form(self._desk("test", name=name), "Save the test", "test is saved")

    def remedy(self, cause):
        send = self._form(self._desk("cause", name=cause), "Save the remedies", "are saved")
        return lambda name: send(remedy_1=name)

    def link(self, cause, test):
        send = self._form(self._desk("cause", name=cause), "Save the link", "link is saved")
        return lambda strength: send(test=test, strength=strength)

    def outage(self, id):
        send = self._form(self._desk("outage", machine="P-07", id=id), "Save", "is corrected")
        return lambda planned=None, **times: send(
            **times, **({"planned": "yes"} if planned else {})
        )

    def void(self, id):
        sheet = self._desk("outage", machine="P-07", id=id)
        return self._form(sheet, "It never happened", "no longer counts")

    def correction(self, session):
        page = self.visit(f"/sessions/{session}/transcript")
        send = self._form(page, "Correct the repair", "The repair is corrected")
        ticked = {box.get("value") for box in page.root.iterfind(".//*[@name='kept'][@checked]")}

        def correct(cause, keep=(), reason="A slip"):
            assert ticked.issuperset(keep)
            return send(cause=cause, reason=reason, **({"kept": keep} if ticked else {}))

        return correct

    def revert(self, position):
        return self._form(self._desk("revert", position=position), "Revert it", "is reverted")

    def rollback(self, point):
        return self._form(self._desk("rollback", position=point), "Roll back", "is rolled back")

    def preview(self, verb, position):
        return self._desk(verb, position=position).text

    def diff(self, since, at=None):
        return self._desk("diff", since=since, **({"at": at} if at else {})).text

    def proposal(self, number):
        words = self._desk("refinement", number=number).text.lower().replace(",", " ")
        after = words.partition(f"proposal {number}")[2]
        return min(("accepted", "reverted"), key=lambda state: (after + state).index(state))


DESK = Terminal, Api, Pages
