"""Sphinx extension that lets a reader do the exercises in the page.

It marks each answer cell, for exercises.js to turn into an editor. What a check needs is written
beside the pages, and is loaded only when the reader asks for one.
"""

import inspect
import json
import posixpath
import re
import shutil
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from sphinx.application import Sphinx

from sslcore.course import judging
from sslcore.course.cells import HOW_TO, KERNEL, answer_cells, cell_id, question_cells
from sslcore.course.checking import carried_check
from sslcore.course.exercise import Exercise, available, load, needs

HERE = Path(__file__).parent
OUT = "_static/exercises"
WAYS_TO_RUN = "chapters/ways-to-run"
LONG_GIVEN = 12  # lines
Replacements = dict[str, list[NotebookNode | str]]  # by cell id; a string is Markdown
INTRODUCTION = """\
Complete each function and press **Check**. Python runs in this page, so there is nothing to
install. Your work stays in this browser, and the button after the last exercise saves it as a
notebook to keep or hand in."""
WITHOUT_NPM = """\
This copy of the book was built without npm, so it cannot check your code. You can still write your
answers here. The button after the last exercise saves them as a notebook, which has the
self-checks and runs in {jupyter}."""
NEEDS_JUPYTER = """\
*This exercise needs Jupyter, because it uses {packages}, which cannot run in a page. In a clone of
the project, `make lab` installs {jupyter} and opens the chapters. Whatever you write below is
saved with your other answers.*"""


def beyond_numpy(exercise: Exercise) -> list[str]:
    """The packages that keep an exercise from running in the page."""
    return [package for package in needs([exercise], hidden=True) if package != "numpy"]


def fetched(app: Sphinx) -> Path | None:
    """Where tools/fetch.py has left the editor and Python, if it has."""
    return Path(app.config.node_modules, ".exercises") if app.config.node_modules else None


def opening_tag(kind: str, **data: str) -> str:
    attributes = (f' data-{name}="{escape(value)}"' for name, value in data.items())
    return f'<div class="{kind}"{"".join(attributes)}>'.replace("\n", "&#10;")


def mark_exercises(app: Sphinx, docname: str, source: list[str]) -> None:
    """Replace the cells that only make sense in Jupyter with the page's own."""
    if Path(app.env.doc2path(docname)).suffix != ".ipynb":
        return
    notebook = nbformat.reads(source[0], as_version=4)
    cells = {cell.get("id"): cell for cell in notebook.cells}
    exercises = [e for e in map(load, available()) if cell_id(e, "statement") in cells]
    if not exercises:
        return
    here = posixpath.dirname(docname)
    jupyter = "Jupyter"
    if WAYS_TO_RUN in app.env.found_docs:
        page = Path(app.env.doc2path(WAYS_TO_RUN, base=False)).as_posix()
        jupyter = f"[Jupyter]({posixpath.relpath(page, here)}#in-jupyter)"
    runtime = fetched(app)
    opening = INTRODUCTION if runtime else WITHOUT_NPM.format(jupyter=jupyter)
    instead: Replacements = {
        "exercises-how-to": [opening, '<div class="ssl-progress"></div>'],
        "exercises-import": [],
    }
    for exercise in exercises:
        instead |= page_cells(exercise, cells, jupyter, checks=bool(runtime))

    # A page that shows no solutions (SOLUTIONS=no) gets no hidden tests either.
    solved = [exercise for exercise in exercises if cell_id(exercise, "worked") in cells]
    section = exercises[0].section
    script = f"document.currentScript.value = {json.dumps(section_data(exercises, solved))};\n"
    (folder := Path(app.outdir, OUT)).mkdir(parents=True, exist_ok=True)
    (folder / f"{section}.js").write_text(script, encoding="utf-8")
    base = posixpath.relpath(OUT, here)
    closing = opening_tag(
        "ssl-hand-in",
        section=section,
        tests=f"{base}/{section}.js?v={sha256(script.encode()).hexdigest()[:8]}",
        editor=" ".join(addresses(runtime, "editor.js", base)),
        python=" ".join(addresses(runtime, "python-*.js", base)),
    )
    placed = [new for cell in notebook.cells for new in instead.get(cell.get("id"), [cell])]
    placed.append(f"{closing}</div>")  # the exercises end their chapter
    notebook.cells = [new_markdown_cell(new) if isinstance(new, str) else new for new in placed]
    source[0] = nbformat.writes(notebook)


def addresses(runtime: Path | None, pattern: str, base: str) -> list[str]:
    """Each holds a version, so that no browser mixes the pieces of two builds."""
    if not runtime:
        return []
    version = next(runtime.parent.glob(".fetched-*")).name[-8:]
    return [f"{base}/{path.name}?v={version}" for path in sorted(runtime.glob(pattern))]


def page_cells(
    exercise: Exercise, cells: dict[str, NotebookNode], jupyter: str, *, checks: bool
) -> Replacements:
    """What stands in the page for each of an exercise's cells."""
    given, answer, check = (cell_id(exercise, part) for part in ("given", "answer", "check"))
    if not exercise.answer:
        box = opening_tag("ssl-exercise", number=exercise.number, mode="written")
        return {answer: [box, "</div>"]}
    packages = " and ".join(f"`{package}`" for package in beyond_numpy(exercise))
    note = [NEEDS_JUPYTER.format(packages=packages, jupyter=jupyter)] if packages else []
    mode = "checked" if checks and not packages else "unchecked"
    box = opening_tag("ssl-exercise", number=exercise.number, mode=mode, stub=exercise.stub)
    instead: Replacements = {answer: [*note, box, cells[answer], "</div>"], check: []}
    if exercise.given.count("\n") >= LONG_GIVEN:
        names = re.findall(r"^(?:def|class) (\w+)", exercise.given, re.MULTILINE)
        summary = ", ".join(f'<code class="literal">{name}</code>' for name in names)
        instead[given] = [
            f"<details>\n<summary>Given: {summary}</summary>",
            cells[given],
            "</details>",
        ]
    return instead


def section_data(exercises: list[Exercise], solved: list[Exercise]) -> dict[str, Any]:
    """The checker, the tests, and the notebook into which the reader's answers are saved."""
    packages = [package for package in needs(exercises) if package != "sslcore"]
    install = f"To run it, install Jupyter and `pip install {' '.join(packages)}`."
    if "sslcore" in needs(exercises):
        install += " Some of it needs `sslcore` too: `pip install .` in a clone of the project."
    title = f"# Exercises for section {exercises[0].section}"
    cells = [
        new_markdown_cell(f"{title}\n\nSaved from the book. {install}\n\n{HOW_TO}", id="how-to"),
        new_code_cell(carried_check(exercises), id="import"),
    ]
    cells[-1].metadata.jupyter = {"source_hidden": True}
    for exercise in exercises:
        cells += question_cells(exercise) + answer_cells(exercise)
    metadata = {"kernelspec": KERNEL, "sslcore": {"saved_from": "page"}}
    return {
        "modules": {
            "judging": inspect.getsource(judging),
            "runner": (HERE / "runner.py").read_text(encoding="utf-8"),
        },
        "tests": {
            exercise.number: exercise.tests if exercise in solved else exercise.tests.public()
            for exercise in exercises
            if exercise.answer and not beyond_numpy(exercise)
        },
        "notebook": new_notebook(cells=cells, metadata=metadata),
        "cells": {exercise.number: cell_id(exercise, "answer") for exercise in exercises},
    }


def add_scripts(app: Sphinx, page: str, template: str, context: dict, doctree: Any) -> None:
    if 'class="ssl-hand-in"' not in context.get("body", ""):
        return
    folder = Path(app.outdir, OUT)
    for name in ("exercises.css", "python.js", "editor-box.js", "exercises.js"):
        shutil.copy(HERE / name, folder)
        if name.endswith(".css"):
            app.add_css_file(f"exercises/{name}")
        else:
            app.add_js_file(f"exercises/{name}", loading_method="defer")


def copy_runtime(app: Sphinx, error: Exception | None) -> None:
    if (runtime := fetched(app)) and Path(app.outdir, OUT).is_dir():
        shutil.copytree(runtime, Path(app.outdir, OUT), dirs_exist_ok=True)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", mark_exercises)
    app.connect("html-page-context", add_scripts)
    app.connect("build-finished", copy_runtime)
    return {"parallel_read_safe": True}
