"""Typeset the chapters' maths once, here, so that no reader's browser has to.

This runs the book's own copy of MathJax in Node.js. Without Node.js the pages stay as Sphinx wrote
them, and the browser typesets them.
"""

import json
import re
import shutil
import subprocess
from hashlib import sha256
from html import unescape
from pathlib import Path

from pages import ChapterError

FORMULA = re.compile(
    r'(?P<opening><(?P<tag>span|div) class="(?:[^"]* )?math [^>]*>)(?P<tex>[^<]*)(?=</(?P=tag)>)'
)
SCRIPT = re.compile(r'<script [^>]*src="([^"]*)mathjax/tex-chtml\.js[^>]*></script>')


def formula(match: re.Match[str]) -> tuple[str, bool]:
    """The TeX without its delimiters, and whether it is displayed."""
    tex = unescape(match["tex"]).strip()
    return tex[2:-2] if tex.startswith((r"\(", r"\[")) else tex, match["tag"] == "div"


def typeset(html: Path) -> None:
    if not (node := shutil.which("node")):
        return
    pages = {path: path.read_text(encoding="utf-8") for path in html.glob("chapters/*.html")}
    found = sorted({formula(m) for text in pages.values() for m in FORMULA.finditer(text)})
    command = [node, Path(__file__).with_suffix(".js"), html.resolve() / "_static" / "mathjax"]
    done = subprocess.run(command, input=json.dumps(found), capture_output=True, encoding="utf-8")
    if done.returncode:
        raise ChapterError(f"A formula could not be typeset: {done.stderr.strip()}")
    result = json.loads(done.stdout)
    markup = dict(zip(found, result["html"], strict=True))
    (html / "_static" / "maths.css").write_text(result["css"], encoding="utf-8")
    version = sha256(result["css"].encode()).hexdigest()[:8]
    for path, text in pages.items():
        text = FORMULA.sub(lambda match: match["opening"] + markup[formula(match)], text)
        text = SCRIPT.sub(rf'<link rel="stylesheet" href="\1maths.css?v={version}">', text)
        path.write_text(text, encoding="utf-8")
