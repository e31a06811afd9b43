import shutil

import pytest

from sslcore.course.assigning import assign

collect_ignore = ["format-1"]  # a stored course folder: its .py files are exercises, not modules


@pytest.fixture(scope="session")
def essay_template(tmp_path_factory):
    course = tmp_path_factory.mktemp("template")
    assign(course, ["48.1.5", "48.6.5"])
    return course


@pytest.fixture
def essays(essay_template, tmp_path):
    """A homework of two written questions, which needs no kernel to grade."""
    return shutil.copytree(essay_template, tmp_path / "hw1")
