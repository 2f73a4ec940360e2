import json

import pytest

from faultbook_engines.bayes.network import Network


@pytest.fixture(scope="session")
def reference_network(shared):
    model = json.loads((shared / "reference/trial-size-model.json").read_text())
    return Network(
        {cause["name"]: cause["prior"] for cause in model["causes"]},
        {test["name"]: (test["leak"],) for test in model["tests"]},
        {(link["cause"], link["test"]): (link["strength"],) for link in model["links"]},
    )
