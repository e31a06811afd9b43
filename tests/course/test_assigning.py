"""`sslcore assign` and `sslcore notebooks`."""

import json
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from hand_ins import cell_of, hand_in, handout, snapshot

from sslcore import __version__
from sslcore.cli import main
from sslcore.course.assigning import assign
from sslcore.course.exercise import available, load, shipped
from sslcore.course.grading import grade
from sslcore.course.notebooks import copy_chapters


@pytest.mark.slow
def test_handouts_have_every_stub_and_no_solution_or_test(tmp_path):
    assign(tmp_path, available())
    for exercise in map(load, available()):
        notebook = nbformat.read(tmp_path / "release" / f"{exercise.section}.ipynb", 4)
        nbformat.validate(notebook)
        sources = [cell.source for cell in notebook.cells]
        text = "\n".join(sources)
        assert exercise.statement in text
        assert (exercise.stub or "YOUR ANSWER HERE") in sources
        secrets = [exercise.solution, exercise.check, exercise.hidden, exercise.explanation]
        for secret in [*filter(None, secrets), "require_pass", "SOLUTION"]:
            assert secret not in text


def test_assigning_again_changes_nothing_and_more_can_be_added(tmp_path):
    assign(tmp_path, ["48.1.2"])
    before = snapshot(tmp_path)
    assign(tmp_path, ["48.1.2"])
    assert snapshot(tmp_path) == before
    assign(tmp_path, ["48.2.1", "48.1.1"])
    record = json.loads((tmp_path / "course.json").read_text())
    assert record["exercises"] == ["48.1.1", "48.1.2", "48.2.1"]
    handout = (tmp_path / "release" / "48.1.ipynb").read_text(encoding="utf-8")
    assert 0 < handout.index("Exercise 48.1.1") < handout.index("Exercise 48.1.2")


def test_changed_files_are_never_overwritten(tmp_path):
    assign(tmp_path, ["48.1.1"])
    handout, source = tmp_path / "release" / "48.1.ipynb", tmp_path / "source" / "48.1.1.py"
    handout.write_bytes(handout.read_bytes().replace(b"Save this", b"By Friday, save this"))
    source.write_bytes(source.read_bytes().replace(b"points = 2", b"points = 5"))
    before = snapshot(tmp_path)
    assert assign(tmp_path, ["48.1.1"]) == {handout: False}
    with pytest.raises(FileExistsError, match="has been changed"):
        assign(tmp_path, ["48.2", "48.1.2"])
    assert snapshot(tmp_path) == before
    assign(tmp_path, ["48.2"])
    assert all(path.read_bytes() == before[path] for path in (handout, source))


def test_an_unknown_number_lists_the_sections_and_writes_nothing(tmp_path, capsys):
    assert main(["assign", str(tmp_path / "hw"), "48.1", "48.77"]) == 2
    assert "no section or exercise '48.77'. Name a section (48.1, 48.2" in capsys.readouterr().err
    assert not (tmp_path / "hw").exists()


@pytest.mark.parametrize("command", [["assign", "hw", "48.1"], ["grade", "hw"]])
def test_without_the_teach_extra_the_install_command_is_given(command, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "nbgrader", None)
    assert main(command) == 2
    assert 'pip install ".[teach]"' in capsys.readouterr().err


def test_chapters_are_copied_and_a_readers_changes_are_kept(tmp_path):
    target = tmp_path / "my chapters"
    copies = copy_chapters(target)
    assert {path.name for path in shipped("chapters").glob("*.ipynb")} <= {p.name for p in copies}
    edited, deleted, *_ = copies
    edited.write_text("mine")
    deleted.unlink()
    assert [path for path, same in copy_chapters(target).items() if not same] == [edited]
    assert edited.read_text() == "mine"
    assert deleted.exists()


OWN = '''# %% about
title = "Count and share"
points = { count = 1, share = 2 }

# %% statement
r"""Write `count(y)` and `share(y)` for the entries that are -1."""

# %% answer
def count(y):
    # BEGIN SOLUTION
    return y.count(-1)
    # END SOLUTION

def share(y):
    # BEGIN SOLUTION
    return sum(label < 0 for label in y) / len(y)
    # END SOLUTION

# %% check count
assert count([1, -1]) == 1, "One point is unlabeled."

# %% check share
assert share([1, -1]) == 0.5, "Half are unlabeled."

# %% hidden share
assert share([-1, 0, -1, 7321]) == 0.5
'''


@pytest.fixture
def own(tmp_path):
    (tmp_path / "my exercise.py").write_text(OWN)
    return str(tmp_path / "my exercise.py")


@pytest.mark.slow
def test_an_exercise_of_ones_own_is_checked_without_sslcore_and_graded_by_parts(own, tmp_path):
    course = tmp_path / "hw"
    assert main(["assign", str(course), own, "48.1.5"]) == 0
    notebook = handout(course, "my-exercise")
    assert not re.search(r"7321|label < 0|y\.count", json.dumps(notebook))
    answer = "def count(y):\n    return 1 * y.count(-1)\n\ndef share(y):\n    return 0"
    cell_of(notebook, "my-exercise", "answer")["source"] = answer
    script = "\n".join("".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code")
    printed = subprocess.check_output([sys.executable, "-IS", "-c", script], text=True)
    assert printed.startswith("my-exercise: partly right")
    hand_in(course, "ada", {"hw.ipynb": notebook})
    outcome = grade(course)["ada"].outcomes["my-exercise"]
    assert (outcome.points, outcome.status) == (1, "partly right")
    assert "Half are unlabeled." in outcome.detail


def test_a_newer_version_of_ones_file_replaces_only_an_unedited_copy(own, tmp_path):
    course = tmp_path / "hw"
    assign(course, [own])
    Path(own).write_text(OWN.replace("Write", "Now write"))
    assign(course, [own])
    assert b"Now write" in (course / "release" / "my-exercise.ipynb").read_bytes()
    (course / "source" / "my-exercise.py").write_text(OWN.replace("7321", "5"))
    with pytest.raises(FileExistsError, match="would be overwritten"):
        assign(course, [own])


def test_a_file_whose_tests_reject_its_solution_is_refused(own, tmp_path):
    Path(own).write_text(OWN.replace("7321", "-1"))
    with pytest.raises(ValueError, match="reject its own solution"):
        assign(tmp_path / "hw", [own])
    assert not (tmp_path / "hw").exists()


def test_the_first_cell_says_what_to_install(tmp_path):
    assign(tmp_path, ["48.1.1"])
    first = "".join(handout(tmp_path, "48.1")["cells"][0]["source"])
    assert "`%pip install numpy`" in first
    assert "sslcore" not in first


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"sslcore {__version__}\n"
