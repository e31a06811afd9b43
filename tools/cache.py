"""Keep the outputs of each chapter's last run, for as long as nothing that they depend on changes.

A chapter runs in an empty folder, so its outputs depend on its own code and on `surroundings`.
"""

import os
import sys
from hashlib import sha256
from importlib.metadata import distributions
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from pages import ROOT, execute, read, tags

SOURCES = ("sslcore/**/*", "exercises/*", "tools/pages.py")
#: Environment variables that choose the numerical code, or how figures are drawn.
VARIABLES = ("NPY_", "OPENBLAS_", "MKL_", "MPL", "MATPLOTLIB", "PYTHON")


def digest(parts: list) -> str:
    return sha256(repr(parts).encode()).hexdigest()


def surroundings(root: Path = ROOT) -> str:
    """A digest of the project's code and data, the installed packages and the environment."""
    paths = sorted(path for pattern in SOURCES for path in root.glob(pattern))
    files = [
        (path.relative_to(root).as_posix(), path.read_bytes())
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    ]
    packages = sorted({f"{package.name} {package.version}" for package in distributions()})
    variables = sorted(item for item in os.environ.items() if item[0].startswith(VARIABLES))
    return digest([files, packages, variables, sys.version])


def fill_outputs(notebook: NotebookNode, kept: Path, around: str) -> bool:
    """Give `notebook` its outputs, from the file `kept` if they still hold. True if it ran."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    key = digest([around, [(cell.source, tags(cell)) for cell in code]])
    if kept.exists() and (last := read(kept)).metadata.get("depends_on") == key:
        ran = (cell for cell in last.cells if cell.cell_type == "code")
        for cell, old in zip(code, ran, strict=True):
            cell.outputs, cell.execution_count = old.outputs, old.execution_count
        notebook.metadata.language_info = last.metadata.language_info
        return False
    execute(notebook, kept.name, static=True)
    kept.parent.mkdir(parents=True, exist_ok=True)
    record = NotebookNode(notebook, metadata=NotebookNode(notebook.metadata, depends_on=key))
    nbformat.write(record, draft := kept.with_suffix(".partial"))
    draft.replace(kept)  # an interrupted build leaves no half-written file
    return True
