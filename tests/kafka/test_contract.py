import pytest

from tests.log.contract import *  # noqa: F403

pytestmark = [pytest.mark.kafka, pytest.mark.xdist_group("kafka")]


@pytest.fixture(params=["one host", "a host each"])
def open_log(request, open_log, new_host):
    def open_elsewhere():
        new_host()
        return open_log()

    return open_log if request.param == "one host" else open_elsewhere
