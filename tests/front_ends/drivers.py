"""One person at each front end. A test's own drivers add the same methods to all three."""

import json

from fastapi.testclient import TestClient

from tests.web.reader import Page, words

PASSWORD = "a long enough password"


class Refused(Exception):
    """What the person was told, when nothing was done."""


class AtTerminal:
    def __init__(self, name, cli):
        self.name, self.cli = name, cli

    def run(self, *arguments, **options):
        """The JSON that a command prints. An option that is True is a flag; None leaves it out."""
        for option, value in options.items():
            flag = "--" + option.replace("_", "-")
            if value is not None and value is not False:
                arguments += (flag,) if value is True else (flag, value)
        status, out, err = self.cli.run("--as", self.name, *arguments, "--json")
        if status == 1:
            raise Refused(err.strip())
        assert status == 0, err
        return json.loads(out)


class AtApi:
    def __init__(self, app, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.client = TestClient(app, base_url="http://localhost/api/v1", headers=headers)

    def get(self, path, **query):
        return self._answer(self.client.get(path, params=query))

    def post(self, path, **body):
        given = {field: value for field, value in body.items() if value is not None}
        return self._answer(self.client.post(path, json=given))

    def _answer(self, response):
        if 400 <= response.status_code < 500:
            raise Refused(response.json()["detail"])
        return response.raise_for_status().json()


class AtPages:
    def __init__(self, app, name):
        self.client = TestClient(app, base_url="http://localhost")
        if name:
            self.press(self.visit("/"), "Sign in", name=name, password=PASSWORD)

    def visit(self, path, **query):
        return Page(self.client, self.client.get(path, params=query or None))

    def press(self, page, label, **typed):
        """Send a form of a page that may have been open for a while. Gives the next page."""
        answer = page.press(label, **typed)
        if 400 <= answer.status < 500:
            problem = answer.root.find(".//*[@data-problem]")
            raise Refused(answer.text if problem is None else words(problem))
        assert answer.status == 200, answer.text
        return answer
