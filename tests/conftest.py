import os

import pytest
from hypothesis import settings

from tests.support import run_workbench

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")


@pytest.fixture(scope="session")
def workbench():
    """Runs the command as a user does: workbench("list", "lua", status=0)."""
    return run_workbench
