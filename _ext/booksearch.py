"""Search by section. This writes the passages that _static/search.js indexes with MiniSearch.

They go into a script, because a page opened from disk may load a script but may not fetch a file.
Without MiniSearch, which comes from npm, Sphinx's own search by page stays in place.
"""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx

#: What gets a result of its own, and the blocks of text in it. search.js lands on the same blocks.
UNITS = "section, dl.py.class, dl.py.function"
BLOCKS = ["p", "tr", "pre", "dt", "dd", "li"]
UNREAD = "script, style, svg, template, .headerlink, .viewcode-link, details.hide > summary"
# Highlighted code is most of a page's tags, and parsing them would triple the time.
TOKEN = re.compile(r'<span class="\w{1,3}">([^<]*)</span>')
PAGE = """<h1>Search</h1>
<form class="bd-search d-flex align-items-center" action="search.html">
<i class="fa-solid fa-magnifying-glass"></i>
<input type="search" class="form-control" name="q" aria-label="Search this book" autocomplete="off"
 placeholder="A word, a number or “Table 48.2”" autocapitalize="off" spellcheck="false">
</form>
<noscript>Searching needs JavaScript.</noscript>
<p id="search-status" role="status"></p>
<ol id="search-results"></ol>"""


def words(tag: Tag) -> str:
    cells = tag.find_all(["td", "th"]) if tag.name == "tr" else [tag]
    return " · ".join(" ".join(cell.get_text().split()) for cell in cells)


def take_blocks(unit: Tag) -> dict[str, list[str]]:
    """Remove the text of `unit` block by block, keeping what is folded away apart."""
    found: dict[str, list[str]] = {"text": [], "folded": []}
    for block in reversed(unit.find_all(BLOCKS)):  # the innermost first, so that none is read twice
        if block.name == "tr" or not block.find_parent("tr"):
            if text := words(block):
                found["folded" if block.find_parent("details") else "text"].insert(0, text)
            block.extract()
    return found


def passages(body: str) -> Iterator[dict[str, Any]]:
    """A record for each numbered item of a page, and for each of its sections and API entries."""
    page = BeautifulSoup(TOKEN.sub(r"\1", body), "html.parser")
    for unread in page.select(UNREAD):
        unread.extract()
    for classifier in page.select(".classifier"):
        classifier.insert_before(": ")
    for item in page.find_all(id=re.compile(r"^(eq|figure|table)-48-\d+$")):
        kind, number = item["id"].split("-", 1)
        lead = item.find_previous("p") if kind == "eq" else item.find("p") or item
        title = f"{kind.title()}{'.' * (kind == 'eq')} {number.replace('-', '.')}"
        yield {"anchor": item["id"], "title": title, "text": [], "lead": words(lead)}
    records = []
    for unit in reversed(page.select(UNITS)):
        heading = unit.find(re.compile(r"^(h\d|dt)$")).extract()
        name = heading.select_one(".sig-name") or heading
        anchor = unit.get("id") or heading.get("id", "")
        records.append({"anchor": anchor, "title": words(name), **take_blocks(unit)})
        records[-1]["kind"] = {"h1": "page", "dt": "entry"}.get(heading.name, "section")
    yield from reversed(records)


def choose_search(app: Sphinx) -> None:
    app.passages = {}
    app.builder.search = not app.config.node_modules


def read_page(app: Sphinx, page: str, template: str, context: dict, doctree: Any) -> None:
    if app.builder.search:
        return
    if doctree:
        place = {"url": app.builder.get_target_uri(page), "page": app.env.titles[page].astext()}
        app.passages[page] = [place | record for record in passages(context["body"])]
    elif page == "search":
        app.add_js_file("search/minisearch.js")
        app.add_js_file("search/passages.js")
        app.add_js_file(app.config.mathjax_path, loading_method="defer")


def search_page(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    if app.builder.search:
        return
    folder = Path(app.outdir, "_static", "search")
    folder.mkdir(parents=True, exist_ok=True)
    library = Path(app.config.node_modules, "minisearch")
    shutil.copy(library / "dist" / "umd" / "index.js", folder / "minisearch.js")
    shutil.copy(library / "LICENSE.txt", folder / "minisearch.LICENSE.txt")
    records = [record for page in sorted(app.passages) for record in app.passages[page]]
    script = f"window.bookPassages = {json.dumps(records)};\n"
    (folder / "passages.js").write_text(script, encoding="utf-8")
    yield "search", {"title": "Search", "body": PAGE}, "page.html"


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", choose_search)
    app.connect("html-page-context", read_page)
    app.connect("html-collect-pages", search_page)
    return {"parallel_read_safe": True}
