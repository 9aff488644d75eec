import shutil

import pytest

from tests.analysis.linked import Linked


@pytest.fixture(scope="session")
def demo(demo_exe, demo_project):
    return Linked(demo_exe, demo_project)


@pytest.fixture
def project(tmp_path, demo_project):
    """A copy of the demo's project, free to change."""
    return shutil.copytree(demo_project, tmp_path / "project")
