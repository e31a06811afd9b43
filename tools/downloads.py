"""What a page's download button saves."""

import json
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from sslcore.course.standalone import standalone
from sslcore.links import without_dead_links

WIDE_IMAGE = re.compile(r' src="data:image/png;base64,([^"]+)" width="(\d+)"')


def is_figure(output: NotebookNode) -> bool:
    return output.get("data", {}).get("text/plain", "").startswith("Figure (")


def add_figures(notebook: NotebookNode, executed: NotebookNode) -> None:
    """Put this build's figures where the committed chapter stores only their alt text."""
    shown = {cell.id: cell.get("outputs", []) for cell in executed.cells}
    for cell in notebook.cells:
        markup = "".join(o.get("data", {}).get("text/markdown", "") for o in shown.get(cell.id, []))
        figures = filter(is_figure, cell.get("outputs", []))
        for output, (png, width) in zip(figures, WIDE_IMAGE.findall(markup), strict=False):
            output.data["image/png"] = png
            output.metadata = {"image/png": {"width": int(width)}}


def write_download(path: Path, notebook: NotebookNode | None, repository: str) -> None:
    """Replace the source that Sphinx left at `path`, and add the script that book.js saves from.

    Readers get the chapter as committed, not the executed one with its precomputed frames.
    """
    if notebook is None:
        text = without_dead_links(path.read_text(encoding="utf-8"))
    else:
        add_figures(notebook, nbformat.read(path, as_version=4))
        text = standalone(nbformat.writes(notebook), repository=repository)
    path.write_text(text, encoding="utf-8")
    script = f"saveDownload({json.dumps(path.name)}, {json.dumps(text)});\n"
    path.with_name(f"{path.name}.js").write_text(script, encoding="utf-8")
