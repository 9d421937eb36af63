import pytest

from tests.support.projects import Project


@pytest.fixture
def project(tmp_path):
    (tmp_path / "outside.txt").write_text("outside words")
    return Project(tmp_path / "project")
