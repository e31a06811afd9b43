"""Fetch what the pages load from other projects, at the versions pinned here and by npm's lock.

Everything lands in node_modules/, which is kept between builds and never committed. The folder
node_modules/.exercises/ gets the code editor, and Python for the page.
"""

import gzip
import json
import shutil
import subprocess
import sys
from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODULES = ROOT / "node_modules"
WITHOUT = "The book is built without Check in the page, search by section and slides"

# NumPy's own wheel for the Python and the platform of the pinned Pyodide. Change them together.
NUMPY = (
    "numpy==2.6.0 --hash=sha256:25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"
)
PLATFORM = ("--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14")
PYODIDE = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
PIECE = 1_000_000
NOTICE = """\
python-*.js hold these, unchanged but compressed:
Pyodide (Mozilla Public License 2.0; source at https://github.com/pyodide/pyodide), which includes
CPython (Python Software Foundation License), and NumPy (BSD 3-Clause; more is in its wheel).
editor.js is CodeMirror:

"""
EDITOR = """
export { EditorState } from "@codemirror/state";
export { EditorView, keymap, lineNumbers } from "@codemirror/view";
export { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
export { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
export { syntaxHighlighting } from "@codemirror/language";
export { pythonLanguage } from "@codemirror/lang-python";
export { classHighlighter } from "@lezer/highlight";
"""


class FetchError(Exception):
    """A package could not be fetched."""


def run(*command: str | Path, text: str = "") -> None:
    done = subprocess.run(command, cwd=ROOT, input=text, capture_output=True, text=True)
    if done.returncode:
        raise FetchError(f"{' '.join(map(str, command))} failed:\n{done.stderr.strip()}")


@cache
def node_modules() -> Path | None:
    """The folder of npm packages, installed if need be. Without npm, say so and give None."""
    pins = sha256((ROOT / "package-lock.json").read_bytes() + Path(__file__).read_bytes())
    done = MODULES / f".fetched-{pins.hexdigest()[:16]}"
    if done.exists():
        return MODULES
    if not (npm := shutil.which("npm")):
        print(f"{WITHOUT}: they need npm, which comes with Node.js (Debian: apt install npm).")
        return None
    run(npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund")  # this empties the folder first
    (folder := MODULES / ".exercises").mkdir()
    options = ("--bundle", "--minify", "--global-name=sslCodeMirror")
    run(
        npm, "exec", "--no", "--", "esbuild", *options, f"--outfile={folder}/editor.js", text=EDITOR
    )
    pack({name: MODULES / "pyodide" / name for name in PYODIDE} | {"numpy.whl": numpy()}, folder)
    licence = (MODULES / "@codemirror" / "view" / "LICENSE").read_text(encoding="utf-8")
    (folder / "NOTICE.txt").write_text(NOTICE + licence, encoding="utf-8")
    done.touch()
    return MODULES


def numpy() -> Path:
    """Download the wheel. pip checks its hash."""
    (folder := MODULES / ".wheel").mkdir()
    (folder / "wanted.txt").write_text(NUMPY)
    pip = (sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", *PLATFORM)
    run(*pip, "--requirement", folder / "wanted.txt", "--dest", folder)
    return next(folder.glob("*.whl"))


def pack(files: dict[str, Path], folder: Path) -> None:
    """Write the files as a row of scripts, which are all that a page on disk may load.

    Together they hold one gzip stream in base64: a line of JSON with the sizes, then the files.
    """
    contents = {name: path.read_bytes() for name, path in files.items()}
    sizes = json.dumps({name: len(content) for name, content in contents.items()})
    stream = b"".join([f"{sizes}\n".encode(), *contents.values()])
    text = b64encode(gzip.compress(stream, compresslevel=6, mtime=0)).decode()
    for number, start in enumerate(range(0, len(text), PIECE)):
        script = f'document.currentScript.value = "{text[start : start + PIECE]}";\n'
        (folder / f"python-{number:02}.js").write_text(script)
