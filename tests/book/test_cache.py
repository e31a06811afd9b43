"""A chapter runs again exactly when something that its outputs depend on has changed."""

from types import SimpleNamespace

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import cache
from cache import fill_outputs, surroundings
from pages import ChapterError


def chapter(prose="Words.", code="import uuid; print(uuid.uuid4())"):
    return new_notebook(cells=[new_markdown_cell(prose), new_code_cell(code)])


@pytest.mark.slow
def test_new_prose_keeps_the_outputs_and_new_code_or_surroundings_do_not(tmp_path):
    kept, first, reworded = tmp_path / "a.ipynb", chapter(), chapter("Other words.")
    assert fill_outputs(first, kept, "before")
    assert not fill_outputs(reworded, kept, "before")
    assert reworded.cells[0].source == "Other words."
    assert reworded.cells[1].outputs == first.cells[1].outputs != []

    assert fill_outputs(moved := chapter(), kept, "after")
    assert moved.cells[1].outputs != first.cells[1].outputs
    for _ in range(2):  # a failure is never kept
        with pytest.raises(ChapterError, match="ZeroDivisionError"):
            fill_outputs(chapter(code="1 / 0"), kept, "after")


@pytest.fixture
def packages(monkeypatch):
    installed = [SimpleNamespace(name="numpy", version="2.1")]
    monkeypatch.setattr(cache, "distributions", lambda: installed)
    return installed


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        ("sslcore/maths/graph.py", True),
        ("sslcore/datasets/two_moons.csv", True),
        ("sslcore/presentation/renderer.js", True),
        ("exercises/48.1.1.py", True),
        ("tools/pages.py", True),
        ("sslcore/__pycache__/cli.cpython-311.pyc", False),
        ("chapters/01-intuition.ipynb", False),
        ("_static/book.css", False),
    ],
)
def test_which_files_rerun_every_chapter(tmp_path, packages, name, matters):
    (path := tmp_path / name).parent.mkdir(parents=True)
    path.write_text("one")
    before = surroundings(tmp_path)
    path.write_text("two")
    assert (surroundings(tmp_path) != before) == matters


def test_an_upgrade_or_another_blas_kernel_reruns_every_chapter(tmp_path, packages, monkeypatch):
    seen = [surroundings(tmp_path)]
    packages[0].version = "2.2"
    seen.append(surroundings(tmp_path))
    monkeypatch.setenv("OPENBLAS_CORETYPE", "another")
    assert len({*seen, surroundings(tmp_path)}) == 3
