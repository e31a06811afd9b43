"""Print the built book as one PDF, _build/book.pdf, with contents and page numbers.

The pages of _build/html are joined into one document, which Chromium prints. Explorers show
their opening frames, folded code is left out, and hints and solutions move to the end.
"""

import argparse
import json
import re
import sys
from html import escape
from io import BytesIO
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

import yaml
from bs4 import BeautifulSoup, Tag
from playwright.sync_api import Browser, sync_playwright
from pypdf import PdfReader

from browser import ADVICE, HTML, chromium
from pages import ROOT

TEMPLATE = Path(__file__).with_name("pdf.html")
SCREEN_ONLY = (
    "a.headerlink, details.hide, .deck-link, .api-used, .viewcode-link, button, textarea, "
    "p:has(+ .ssl-progress)"  # which says how to use the Check button
)
ANSWERS = "answers"
Part = tuple[str, list[str]]  # a caption, and the names of its pages


class PrintError(Exception):
    """The book could not be printed."""


def parse(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def article(html: Path, name: str, names: list[str]) -> Tag:
    """A page's text. Its ids start with its name, and its links lead within the one document."""
    path = html / "chapters" / f"{name}.html"
    if not path.is_file():
        raise PrintError(f"{path} is missing. Build the book first: make book")
    page = parse(path.read_text(encoding="utf-8")).select_one("article.bd-article")
    for element in page.select(SCREEN_ONLY):
        element.extract()
    for element in page.select("[id]"):
        element["id"] = f"{name}--{element['id']}"
    page["id"] = name
    for link in page.select("a[href]"):
        address = urlsplit(link["href"])
        target = Path(address.path).stem or name
        if address.scheme:
            continue
        if target in names and Path(address.path).parent.name in ("", "chapters"):
            link["href"] = f"#{target}--{address.fragment}" if address.fragment else f"#{target}"
        else:  # source code and downloads are not in the PDF
            link.unwrap()
    for image in page.select("img[src]"):
        image["src"] = (path.parent / image["src"]).resolve().as_uri()
    for narrow in page.select("picture source"):
        narrow.extract()
    return page


def answers(pages: list[Tag]) -> list[Tag]:
    """Take the exercises' hints and solutions out of the pages, and make a last page of them."""
    sections = []
    for exercise in (s for page in pages for s in page.select("section[id*='--exercise-']")):
        labels = exercise.find_all("summary", string=re.compile("Hint|Solution"))
        folds = [label.parent.extract() for label in labels]
        if folds:
            title = exercise.find(["h2", "h3", "h4"]).decode_contents()
            heading = f'<h3><a href="#{exercise["id"]}">{title}</a></h3>'
            sections.append(f"<section>{heading}{''.join(map(str, folds))}</section>")
    text = "".join(sections)
    title = "Hints and solutions" if "<summary>Solution" in text else "Hints"
    return [parse(f'<article id="{ANSWERS}"><h1>{title}</h1>{text}</article>').article] * bool(text)


def contents(parts: list[Part], pages: dict[str, Tag]) -> str:
    """The table of contents, with an empty place for each page number."""

    def entry(level: int, heading: Tag, target: str) -> str:
        words = parse(heading.decode_contents())
        for link in words.select("a"):
            link.unwrap()
        return f'<a class="level-{level}" href="#{target}"><span>{words}</span><b></b></a>'

    lines = []
    for caption, names in parts:
        lines.append(f"<p>{escape(caption)}</p>" if caption else "")
        for name in filter(pages.__contains__, names):
            lines.append(entry(1, pages[name].h1, name))
            lines += [entry(2, h, h.parent["id"]) for h in pages[name].select("section[id] > h2")]
    return "\n".join(lines)


def document(html: Path, title: str, parts: list[Part]) -> str:
    names = [name for _, names in parts for name in names]
    found = [article(html, name, names) for name in names]
    pages = {page["id"]: page for page in found + answers(found)}
    heads = []
    for i, page in enumerate(pages.values()):
        for fold in page.select("details:not(.ssl-quiz details)"):
            fold["open"] = ""
        page["style"] = f"page: part{i}"
        head = json.dumps(page.h1.text, ensure_ascii=False).replace("<", r"\3c ")
        heads.append(f"@page part{i} {{ @bottom-left {{ content: {head}; }} }}")
    return Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        title=escape(title),
        static=(html / "_static").resolve().as_uri(),
        heads="\n".join(heads),
        contents=contents([*parts, ("", [ANSWERS])], pages),
        pages="\n".join(map(str, pages.values())),
    )


def page_numbers(pdf: bytes) -> dict[str, int]:
    """The page on which each link's target fell, by the link's address."""
    reader = PdfReader(BytesIO(pdf))
    return {
        f"#{unquote(name.removeprefix('/'))}": reader.get_destination_page_number(place) + 1
        for name, place in reader.named_destinations.items()
    }


def print_book(browser: Browser, html: Path, title: str, parts: list[Part]) -> bytes:
    """Print twice: the first time shows on which pages the headings fall."""
    text = document(html, title, parts)
    with TemporaryDirectory() as folder, browser.new_page() as page:
        path = Path(folder, "book.html")
        path.write_text(text, encoding="utf-8")
        page.emulate_media(media="print")
        page.goto(path.as_uri(), timeout=0)
        if too_wide := page.evaluate("layOut()"):
            raise PrintError(f"These do not fit the paper, even in small type: {too_wide}")
        numbers = page_numbers(page.pdf(prefer_css_page_size=True))
        page.evaluate("numbers => numberContents(numbers)", numbers)
        return page.pdf(prefer_css_page_size=True, outline=True, tagged=True)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    toc, config = (yaml.safe_load((ROOT / f).read_bytes()) for f in ("_toc.yml", "_config.yml"))
    parts = [("", [Path(toc["root"]).name])] + [
        (part["caption"], [Path(page["file"]).name for page in part["chapters"]])
        for part in toc["parts"]
    ]
    if not (path := chromium()):
        sys.exit(ADVICE)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=path)
            pdf = print_book(browser, HTML, config["title"], parts)
    except PrintError as error:
        sys.exit(str(error))
    (target := HTML.with_name("book.pdf")).write_bytes(pdf)
    print(f"The PDF is ready: {target}")


if __name__ == "__main__":
    main()
