"""Run chapters and store their outputs for nbval, with their exercises brought up to date.

python tools/refresh.py             every chapter
python tools/refresh.py 05 09       those whose file names start so
python tools/refresh.py draft.py    turn a percent-format draft into chapters/draft.ipynb
"""

import argparse
import ast
import re
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import jupytext
import nbformat
from joblib import Parallel, delayed
from nbformat import NotebookNode

from pages import CHAPTERS, ROOT, ChapterError, calls, execute, find, read, tags
from sslcore.course.cells import KERNEL, book_cells

UNSTORED = ("image/png", "application/vnd.jupyter.widget-view+json")
#: A cell that only calls these is prose, and the book does not show its code.
WORDS = {"say", "expect", "quiz", "checked"}


def exercise_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """The exercises of the section whose number opens the notebook's title.

    A page with no number names its section in its metadata: "sslcore": {"exercises": "48.12"}.
    """
    title = re.match(r"# (48\.\d+) ", notebook.cells[0].source)
    section = title[1] if title else notebook.metadata.get("sslcore", {}).get("exercises")
    cells = book_cells(section) if section else []
    heading = nbformat.v4.new_markdown_cell("## Exercises", id="exercises")
    heading.metadata.tags = ["exercise"]
    return [heading, *cells] if cells else []


def set_folds(cell: NotebookNode) -> None:
    """Tag a cell by what it does, for the book, and collapse it likewise for JupyterLab."""
    own = [tag for tag in tags(cell) if tag != "remove-input"]
    collapsed = "hide-input" in own
    if cell.cell_type == "code" and not {"show-input", "exercise"} & set(own):
        called = {ast.unparse(call.func) for call in calls(cell)}
        lines = [ast.unparse(statement) for statement in ast.parse(cell.source).body]
        words_only = all(line.startswith((*(f"{n}(" for n in WORDS), "assert ")) for line in lines)
        if called & WORDS and words_only:
            own, collapsed = [*(tag for tag in own if tag != "hide-input"), "remove-input"], True
        elif called & {"Explorer", "LabelExplorer"}:  # stays open in JupyterLab, to be edited
            own, collapsed = [*own, "hide-input"], False
        elif called & {"show", "table", "say", "quiz", "checked"}:
            own, collapsed = [*own, "hide-input"], True
    cell.metadata = NotebookNode()
    if own:
        cell.metadata.tags = sorted(set(own))
    if collapsed:
        cell.metadata.jupyter = {"source_hidden": True}


def from_draft(path: Path) -> NotebookNode:
    """Read a draft. Ids come from the cells' text, so converting again changes few of them."""
    notebook, seen = jupytext.read(path, fmt="py:percent"), set()
    notebook.nbformat_minor = 5
    for cell in notebook.cells:
        cell.id = sha256(cell.source.encode()).hexdigest()[:8]
        while cell.id in seen:
            cell.id = sha256(cell.id.encode()).hexdigest()[:8]
        seen.add(cell.id)
    return notebook


def formatted(notebook: NotebookNode) -> NotebookNode:
    """The notebook with its imports sorted and its code laid out by ruff."""
    text = nbformat.writes(notebook)
    for job in (["check", "--select=I", "--fix-only"], ["format"]):
        command = [sys.executable, "-m", "ruff", *job, "-q", "--stdin-filename=chapters/a.ipynb"]
        done = subprocess.run(
            command, input=text, stdout=subprocess.PIPE, encoding="utf-8", cwd=ROOT, check=True
        )
        text = done.stdout
    return nbformat.reads(text, as_version=4)


def refresh(path: Path) -> None:
    notebook = from_draft(path) if path.suffix == ".py" else read(path)
    own = {key: value for key, value in notebook.metadata.items() if key == "sslcore"}
    notebook.metadata = NotebookNode(own, kernelspec=KERNEL)
    notebook.cells = [c for c in notebook.cells if c.source.strip() and "exercise" not in tags(c)]
    notebook.cells += exercise_cells(notebook)
    notebook = formatted(notebook)
    execute(notebook, path.name, static=False)
    for cell in notebook.cells:
        set_folds(cell)
        for output in cell.get("outputs", []):
            if "data" in output:
                output.data = {kind: v for kind, v in output.data.items() if kind not in UNSTORED}
                output.metadata = {}
    target = CHAPTERS / f"{path.stem}.ipynb" if path.suffix == ".py" else path
    nbformat.write(notebook, target)
    print(f"Refreshed {target}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("chapters", nargs="*")
    try:
        paths = [find(name) for name in parser.parse_args().chapters]
        jobs = map(delayed(refresh), paths or sorted(CHAPTERS.glob("*.ipynb")))
        Parallel(n_jobs=2, prefer="threads")(jobs)
    except ChapterError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
