"""Sphinx extension that turns plain notebooks, as JupyterLab shows them, into pages of the book."""

import gc
import os
import re
from base64 import b64decode
from hashlib import sha256
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from sslcore.presentation.style import STATIC

WARNINGS = ("Warning", "Caution", "Correction")
IDLE_SCRIPT = re.compile(
    r"<script[^>]*\b(fontawesome|searchtools|language_data|searchindex)\.js[^>]*></script>"
)
EMBEDDED_PNG = re.compile(r"data:image/png;base64,([A-Za-z0-9+/=]+)")
# |z|, F* and n_iter_, except in what the group matches: a doctest or `code`.
ACCIDENTAL_MARKUP = re.compile(r"(>>>(?:.+\n?)+|`+[^`]+`+)|[|*]|_\b")


def box_notes(app: Sphinx, doctree: nodes.document) -> None:
    """A quotation that opens in bold, as in `> **Note.** ...`, becomes a titled box."""
    for quote in list(doctree.findall(nodes.block_quote)):
        opening = [node for node in quote[0].children if node.astext()]
        if opening and isinstance(opening[0], nodes.strong):
            quote[0].remove(opening[0])
            title = nodes.title("", "", *opening[0].children)
            if isinstance(last := title[-1], nodes.Text):
                title.replace(last, nodes.Text(last.astext().rstrip(".:")))
            body = [node for node in quote.children if node.astext().strip()]
            kind = "warning" if title.astext().startswith(WARNINGS) else "note"
            quote.replace_self(nodes.admonition("", title, *body, classes=[kind]))


def keep_maths(app: Sphinx, doctree: nodes.document) -> None:
    """Typeset formulas as JupyterLab does. Sphinx would wrap long ones in `split`, losing tags."""
    for formula in doctree.findall(nodes.math_block):
        if not formula["nowrap"]:
            formula[:], formula["nowrap"] = [nodes.Text(rf"\[{formula.astext()}\]")], True


def attach_punctuation(app: Sphinx, doctree: nodes.document) -> None:
    """Keep a comma or a full stop on the same line as the inline formula before it."""
    for formula in list(doctree.findall(nodes.math)):
        after = formula.next_node(descend=False, siblings=True)
        if isinstance(after, nodes.Text) and (marks := re.match(r"[,.;:?)]+", after)):
            both = nodes.inline("", "", formula.deepcopy(), nodes.Text(marks[0]), classes=["glued"])
            at = formula.parent.index(formula)
            formula.parent[at : at + 2] = [both, nodes.Text(after[marks.end() :])]


def save_figures(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Move the images that `show` embeds into files, so that a browser loads only one size."""

    def save(match: re.Match[str]) -> str:
        image = b64decode(match[1])
        path = Path(app.outdir, "_images", f"{sha256(image).hexdigest()[:16]}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(image)
        return "../" * docname.count("/") + f"_images/{path.name}"

    for raw in doctree.findall(nodes.raw):
        raw[:] = [nodes.Text(EMBEDDED_PNG.sub(save, raw.astext()))]


def plain_docstring(app: Sphinx, what: str, name: str, obj: Any, options: Any, lines: list) -> None:
    """Docstrings are written to be read in the source. Escape what reST would take for markup."""
    text = "\n".join(lines)
    lines[:] = ACCIDENTAL_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", text).split("\n")


def lean(head: str) -> str:
    """Drop the theme's scripts for icons, which its font draws too, and for searching in place."""
    return IDLE_SCRIPT.sub("", head)


def drop_scripts(app: Sphinx, page: str, template: str, context: dict, doctree: Any) -> None:
    """The book does not use Thebe, whose script is declared twice and raises an error."""
    context["lean"] = lean  # for templates/layout.html
    scripts = context["script_files"]
    scripts[:] = [s for s in scripts if "thebe" not in f"{s.filename}{s.attributes}"]


def setup(app: Sphinx) -> dict[str, bool]:
    gc.set_threshold(200_000)  # scanning the many live nodes less often saves a quarter
    os.environ[STATIC] = "1"  # for the kernels of a plain `jupyter-book build .`
    app.add_config_value("node_modules", "", "env")  # npm's packages, or "" if there is no npm
    app.connect("autodoc-process-docstring", plain_docstring, priority=400)  # before napoleon
    app.connect("doctree-read", box_notes)
    app.connect("doctree-read", keep_maths)
    app.connect("doctree-read", attach_punctuation)
    app.connect("doctree-resolved", save_figures)
    app.connect("html-page-context", drop_scripts)
    return {"parallel_read_safe": True}
