"""Fetch what the pages load from other projects, at the versions in package-lock.json.

Everything lands in node_modules/, which is kept between builds and never committed.
"""

import shutil
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODULES = ROOT / "node_modules"
WITHOUT = "The book is built without Check in the page, search by section and slides"


class FetchError(Exception):
    """A package could not be fetched."""


def run(*command: str | Path) -> None:
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        raise FetchError(f"{' '.join(map(str, command))} failed:\n{done.stderr.strip()}")


@cache
def node_modules() -> Path | None:
    """The folder of npm packages, installed if need be. Without npm, say so and give None."""
    lock, installed = ROOT / "package-lock.json", MODULES / ".installed.json"
    if installed.is_file() and installed.read_bytes() == lock.read_bytes():
        return MODULES
    if not (npm := shutil.which("npm")):
        print(f"{WITHOUT}: they need npm, which comes with Node.js (Debian: apt install npm).")
        return None
    run(npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund")
    shutil.copy(lock, installed)
    return MODULES
