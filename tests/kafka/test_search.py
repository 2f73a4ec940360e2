"""Each host has its own search index, which follows what any host has written."""

import pytest

from faultbook import Faultbook
from tests.audit.histories import breakdown

pytestmark = [pytest.mark.kafka, pytest.mark.xdist_group("kafka")]


def test_a_repair_on_one_host_is_found_on_another(address, new_host):
    with Faultbook(address) as one:
        breakdown(one, "Worn seal")
        new_host()
        with Faultbook(address) as other:
            assert len(other.search(other.history("press"), "ram").cases) == 1
            breakdown(one, "Weak pump")
            found = other.search(other.history("press"), "ram")
    assert {fix.name for fix in found.fixes} == {"Worn seal", "Weak pump"}
