from itertools import count

import pytest

from tests.log.contract import *  # noqa: F403

pytestmark = [pytest.mark.kafka, pytest.mark.xdist_group("kafka")]


@pytest.fixture
def open_log(open_log, new_host):
    """The first log is on one host, and later ones share the copy on another."""
    opened = count()

    def open_on_two_hosts():
        if next(opened) == 1:
            new_host()
        return open_log()

    return open_on_two_hosts
