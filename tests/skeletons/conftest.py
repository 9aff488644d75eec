import pytest

from tests.skeletons.projects import SCHOOL, built, copied


@pytest.fixture(scope="session")
def school(tmp_path_factory):
    """The demo's school classes for each word size, analysed and named from the link map."""
    projects = {}

    def project(bits):
        if bits not in projects:
            projects[bits] = built(tmp_path_factory.mktemp(f"school{bits}"), SCHOOL, bits)
        return projects[bits]

    return project


@pytest.fixture
def project(school, tmp_path):
    """A copy that a test may change."""
    return copied(school(32), tmp_path)
