from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and reference answers. Tests that use it are marked `realdata`."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the public data in ../shared is absent")
    return SHARED
