from contextlib import ExitStack, closing

import pytest

from faultbook.log.embedded import EmbeddedLog
from tests.log.contract import *  # noqa: F403


@pytest.fixture
def unsynced():
    """These tests have the log as a plant does."""


@pytest.fixture
def open_log(store):
    with ExitStack() as logs:
        yield lambda: logs.enter_context(closing(EmbeddedLog(store)))


def test_commits_are_synced_to_a_write_ahead_log(open_log):
    database = open_log().table.database
    with database.transaction():
        assert database.query("PRAGMA journal_mode") == [("wal",)]
        assert database.query("PRAGMA synchronous") == [(2,)]
