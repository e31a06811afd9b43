"""Make a chapter fit to leave the project: it says what to install, and has no dead link."""

import json
from collections.abc import Collection

from sslcore.links import without_dead_links


def setup_note(repository: str = "") -> str:
    """How to install what a chapter needs, from `repository` if its address is known."""
    how = 'get a copy of the book\'s repository, and in its folder run `pip install ".[book]"`'
    if repository:
        how = f'run `pip install "sslcore[book] @ git+{repository}"`'
    return (
        "> **Before you run this notebook.** It needs Python 3.11 or newer and the book's package, "
        f"`sslcore`, which is not on PyPI. To install it, {how}. Then start `jupyter lab` from the "
        "same environment, and run all the cells."
    )


def standalone(chapter: str, beside: Collection[str] = (), repository: str = "") -> str:
    """The text of a notebook, with the note under its first cell and its dead links as text."""
    notebook = json.loads(chapter)
    for cell in notebook["cells"]:
        places = [(cell, "source")] if cell["cell_type"] == "markdown" else []
        places += [(out.get("data", {}), "text/markdown") for out in cell.get("outputs", [])]
        for holder, key in places:
            if key in holder:
                text = without_dead_links("".join(holder[key]), beside)
                holder[key] = text.splitlines(keepends=True)
    note = {"cell_type": "markdown", "id": "set-up", "metadata": {}}
    notebook["cells"].insert(1, note | {"source": [setup_note(repository)]})
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
