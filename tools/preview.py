"""Build one page in a folder of its own, and take screenshots at desktop and phone widths."""

import argparse
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from browser import ADVICE, DESKTOP, PHONE, UNTYPESET, chromium, visit
from build import build, settings
from pages import ROOT, ChapterError, find

SHEET_WIDTH, SHEET_HEIGHT = 1800, 1700
# In a tall screenshot, what sticks to the window would cover the page.
UNSTUCK = ".bd-header-article { visibility: hidden } .ssl-dock { position: static !important }"


def cut_into_sheets(path: Path) -> None:
    """Replace one very tall screenshot by a few with its strips side by side."""
    with Image.open(path) as tall:
        across = max(1, SHEET_WIDTH // tall.width)
        tops = range(0, tall.height, SHEET_HEIGHT)
        for number, first in enumerate(range(0, len(tops), across), start=1):
            strips = tops[first : first + across]
            sheet = Image.new("RGB", ((tall.width + 10) * len(strips), SHEET_HEIGHT), "grey")
            for i, top in enumerate(strips):
                strip = tall.crop((0, top, tall.width, min(top + SHEET_HEIGHT, tall.height)))
                sheet.paste(strip, ((tall.width + 10) * i, 0))
            sheet.save(target := path.with_stem(f"{path.stem}-{number}"))
            print(target)
    path.unlink()


def photograph(html: Path, folder: Path, *, dark: bool = False) -> None:
    for old in folder.glob("*.png"):
        old.unlink()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium() or sys.exit(ADVICE))
        for name, size in (("desktop", DESKTOP), ("phone", PHONE)):
            page = browser.new_page(viewport=size, color_scheme="dark" if dark else "light")
            page.on("pageerror", lambda error: print(f"Script error: {error}"))
            visit(page, html.as_uri())
            for fragment in page.evaluate(UNTYPESET):
                print(f"Not typeset: {fragment}")
            page.locator("article.bd-article").screenshot(
                path=folder / f"{name}.png", style=UNSTUCK
            )
            cut_into_sheets(folder / f"{name}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapter", help="a path, or the start of a file name, such as 05")
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    arguments = parser.parse_args()
    config = settings()
    config["sphinx"]["config"]["suppress_warnings"] = ["myst.xref_missing"]  # other chapters
    try:
        page = find(arguments.chapter)
        out = ROOT / "_build" / "preview" / page.stem
        html = build([page], {"format": "jb-book", "root": f"chapters/{page.stem}"}, config, out)
    except ChapterError as error:
        sys.exit(str(error))
    html = html / "chapters" / f"{page.stem}.html"
    print(f"{html} ({html.stat().st_size / 1e6:.2f} MB)")
    photograph(html, out, dark=arguments.dark)


if __name__ == "__main__":
    main()
