"""Browsers on the book and on JupyterLab, for previews, tests and benchmarks."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page

HTML = Path(__file__).resolve().parent.parent / "_build" / "html"
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 812}
ADVICE = (
    "No Chromium was found. Install it (Debian: apt install chromium), "
    "or set SSLCORE_CHROMIUM to the path of Chromium or Chrome."
)
LAB_OPTIONS = (
    "--no-browser",
    "--allow-root",  # as in most containers
    "--ip=127.0.0.1",
    "--expose-app-in-browser",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
)

# Unbalanced braces leave no container, an unknown macro is red, and a stray $ was never maths.
UNTYPESET = """() => {
  const bad = '.math:not(:has(mjx-container)), mjx-merror, mtext[mathcolor=red]';
  const found = [...document.querySelectorAll(bad)].map(node => node.textContent);
  const prose = document.querySelector('article.bd-article').cloneNode(true);
  const names = '.sig, .field-list p > strong:first-child';  // a parameter may be called **options
  prose.querySelectorAll(`pre, code, script, style, .math, ${names}`).forEach(n => n.remove());
  const raw = /.{0,30}(\\$|\\\\[a-z(]{2,}|\\*\\*\\w).{0,30}/g;
  return [...found, ...(prose.textContent.match(raw) ?? [])];
}"""


def chromium() -> str | None:
    """The browser named by SSLCORE_CHROMIUM, or else one on PATH."""
    if chosen := os.environ.get("SSLCORE_CHROMIUM"):
        return shutil.which(chosen)
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


def firefox() -> str | None:
    """The browser named by SSLCORE_FIREFOX, or else one on PATH."""
    names = (
        [chosen] if (chosen := os.environ.get("SSLCORE_FIREFOX")) else ["firefox-esr", "firefox"]
    )
    return next(filter(None, map(shutil.which, names)), None)


def visit(page: Page, url: str, *, whole: bool = True) -> None:
    """Open a page and wait until its maths is typeset and its explorers are drawn.

    Unless `whole`, explorers are left as a reader finds them: drawn only near the window.
    """
    page.goto(url)
    page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
    page.wait_for_function("!document.querySelector('.ssl-explorer:not([data-state=ready])')")
    if whole:
        page.evaluate("dispatchEvent(new Event('ssl-draw'))")
        page.wait_for_function("!document.querySelector('.ssl-explorer:not([data-drawn])')")
    # Panels and formulas then fit themselves to their boxes, which takes two frames.
    for _ in range(2):
        page.evaluate("new Promise(requestAnimationFrame)")


@contextmanager
def jupyterlab(folder: Path) -> Iterator[str]:
    """Serve `folder` with settings of its own. Gives an address with {} for a notebook's name."""
    with TemporaryDirectory() as home:
        names = ("JUPYTER_RUNTIME", "JUPYTER_CONFIG", "JUPYTER_DATA")
        env = os.environ | {f"{name}_DIR": home for name in names}
        command = [sys.executable, "-m", "jupyterlab", *LAB_OPTIONS, "--log-level=ERROR"]
        with subprocess.Popen(command, cwd=folder, env=env) as server:
            try:
                while not list(Path(home).glob("jpserver-*-open.html")):
                    if server.poll() is not None:
                        raise RuntimeError("JupyterLab did not start.")
                    time.sleep(0.1)
                info = json.loads(next(Path(home).glob("jpserver-*.json")).read_text())
                yield f"{info['url']}lab/tree/{{}}?reset&token={info['token']}"
            finally:
                server.terminate()


def run_notebook(page: Page, address: str, name: str) -> None:
    """Open a notebook in JupyterLab and run all its cells."""
    page.goto(address.format(name))
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'",
        timeout=120_000,
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
