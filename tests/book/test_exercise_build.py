"""What the build puts into a page with exercises, and what it must leave out."""

import json

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

import fetch
from build import build, settings
from sslcore.course.cells import KERNEL, book_cells
from sslcore.course.exercise import load


@pytest.mark.slow
def test_a_class_edition_built_without_npm(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SOLUTIONS", "no")
    monkeypatch.setattr("build.node_modules", lambda: None)
    cells = [new_markdown_cell("# 48.2 A page\n\n## Exercises"), *book_cells("48.2")]
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), tmp_path / "p.ipynb")
    toc = {"format": "jb-book", "root": "chapters/p"}
    html = build([tmp_path / "p.ipynb"], toc, settings(), tmp_path / "out")

    page = (html / "chapters" / "p.html").read_text(encoding="utf-8")
    assert "built without npm" in page and 'data-mode="checked"' not in page
    assert not list(html.rglob("python-*.js"))
    everything = b"".join(path.read_bytes() for path in html.rglob("*.*") if path.is_file())
    assert b"Row {i} sums to" in everything  # the self-check is there
    for secret in ("default_rng(4822)", "squared.min(axis=1", "Lay stepping stones", "+ 1e-12  #"):
        assert secret in load("48.2.2").source + load("48.2.4").source
        assert secret.encode() not in everything

    script = (html / "_static" / "exercises" / "48.2.js").read_text(encoding="utf-8")
    data = json.loads(script.partition(" = ")[2].rstrip(";\n"))
    assert {part[-1] for suite in data["tests"].values() for part in suite[-1]} == {""}
    capsys.readouterr()
    notebook = data["notebook"]["cells"]  # the notebook that readers save runs to its end
    exec("\n".join(cell["source"] for cell in notebook if cell["cell_type"] == "code"), {})
    assert capsys.readouterr().out.count("not answered") == 4


def test_a_machine_without_npm_is_told_in_one_line(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(fetch, "MODULES", tmp_path / "node_modules")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert fetch.node_modules.__wrapped__() is None
    [line] = capsys.readouterr().out.splitlines()
    assert "need npm" in line


def test_every_npm_package_is_pinned_and_no_registry_is_named():
    lock = json.loads((fetch.ROOT / "package-lock.json").read_text(encoding="utf-8"))["packages"]
    wanted = json.loads((fetch.ROOT / "package.json").read_text(encoding="utf-8"))["dependencies"]
    assert wanted == {name: lock[f"node_modules/{name}"]["version"] for name in wanted}
    assert all("integrity" in lock[name] and "resolved" not in lock[name] for name in lock if name)
