import pytest

from tests.alarms.lathe import Lathe


@pytest.fixture
def lathe(book):
    return Lathe(book)
