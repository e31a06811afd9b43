"""Imports point one way, and the methods load no plotting or notebook library."""

import ast
import subprocess
import sys
from pathlib import Path

import sslcore

LAYERS = [
    "types",
    "links",
    "numerics",
    "maths",
    "inputs",
    "estimators",
    "datasets",
    "evaluation",
    "claims",
    "presentation",
    "course",
]
RANK = {layer: rank for rank, layer in enumerate(LAYERS)}


def imports(path):
    """Every module that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_no_module_imports_a_layer_above_its_own():
    upward = set()
    for layer, rank in RANK.items():
        for path in (Path(sslcore.__file__).parent / layer).rglob("*.py"):
            targets = {name.split(".")[1] for name in imports(path) if name.startswith("sslcore.")}
            upward |= {(path.name, t) for t in targets - {layer} if RANK.get(t, rank) >= rank}
    # Comparison.plot() loads the drawing code when it is called, as DataFrame.plot() does.
    assert upward == {("report.py", "presentation")}


def test_the_public_names_load_no_plotting_or_notebook_library():
    code = "import sys; from sslcore import *; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "sklearn" in loaded
    assert not loaded & {"matplotlib", "ipywidgets", "anywidget", "IPython", "nbformat"}
