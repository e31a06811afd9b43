"""The exercises in the page: seconds from pressing Check to the verdict on the model solution.

Run `make book` first. A page's first check, of the untouched stub, loads and starts Python.
"""

import sys
import time

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import save
from sslcore.course.exercise import load
from tools.browser import ADVICE, DESKTOP, HTML, chromium
from tools.exercising import verdict, write


def time_check(page: Page, number: str, code: str, expected: str) -> float:
    write(page, number, code)
    start = time.perf_counter()
    page.keyboard.press("Shift+Enter")
    found = verdict(page, number).get_attribute("data-status")
    if found != expected:
        raise RuntimeError(f"Exercise {number} gave {found!r}, not {expected!r}.")
    return time.perf_counter() - start


def main() -> None:
    rows = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium() or sys.exit(ADVICE))
        for path in sorted((HTML / "chapters").glob("*.html")):
            if 'data-mode="checked"' not in path.read_text(encoding="utf-8"):
                continue
            with browser.new_page(viewport=DESKTOP) as page:
                page.goto(path.as_uri())
                boxes = page.locator('.ssl-exercise[data-mode="checked"]').all()
                found = [load(str(box.get_attribute("data-number"))) for box in boxes]
                first = time_check(page, found[0].number, found[0].stub, "not answered")
                later = [time_check(page, e.number, e.solution, "passed") for e in found]
            rows.append({"page": path.stem, "first check": first, "slowest later": max(later)})
    save("exercises", rows)
