import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from faultbook import Faultbook
from faultbook.log.verify import flaws
from faultbook_replay.model.model import Model
from faultbook_schemas.events.envelope import OWN_SOURCE


@pytest.fixture
def victim():
    started = []

    def start(job, name, count, **options):
        words = [sys.executable, Path(__file__).with_name("victim.py"), job, name, str(count)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(words, **pipes, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def check_sessions(store):
    """Every acknowledged step is there once, no commit is partial, and the log verifies."""

    def check(acknowledged):
        with Faultbook(store) as book:
            assert list(flaws(book.log.table)) == []
            history = book.history_or_empty("press")
            events, model = list(history.events()), Model()
            for event in events:
                model.apply(event)
            assert history.model == model
        sizes = Counter(event.request for event in events if event.source == OWN_SOURCE)
        assert set(acknowledged) <= set(sizes)
        # Adding a cause writes it, its link and its selection; a repair writes one event.
        assert {size for request, size in sizes.items() if request.endswith(".2")} <= {3}
        assert {size for request, size in sizes.items() if request.endswith(".3")} <= {1}
        assert history.equipment.sessions_started == sum(
            request.endswith(".1") for request in sizes
        )
        return sizes

    return check
