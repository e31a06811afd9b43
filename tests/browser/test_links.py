"""The links and downloads of the built book. These read its files, and start no browser."""

import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from browser import HTML
from pages import CHAPTERS

pytestmark = pytest.mark.browser  # they need the built book
NAMES = sorted(path.stem for path in CHAPTERS.glob("[!.]*.*"))
each_page = pytest.mark.parametrize("name", NAMES)
MENTION = re.compile(
    r"(?:Eqs?\.|Equation|Figure|Table|Exercise|Section)s?\s+48\.\d"
    r"|[A-Z]\w+(?:\s+et\s+al\.)?\s+\((?:19|20)\d\d\)"
)
FUNCTIONS = {
    "48-1": "losses.html#entropy_objective",
    "48-2": "losses.html#surrogate_objective",
    "48-3": "diffusion.html#harmonic_solution",
    "48-4": "diffusion.html#harmonic_solution",
    "48-5": "graph.html#spreading_energy",
    "48-6": "diffusion.html#spreading_solution",
    "48-7": "margins.html#tsvm_objective",
}


@cache
def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@cache
def ids(path):
    return set(re.findall(r' id="([^"]+)"', path.read_text(encoding="utf-8")))


def chapter(name):
    return parsed(HTML / "chapters" / f"{name}.html")


def addresses(root, selector):
    return [link["href"] for link in root.select(selector)]


@each_page
def test_page_is_small_and_its_links_lead_somewhere(name):
    path = HTML / "chapters" / f"{name}.html"
    assert path.stat().st_size <= 1_500_000
    for address in addresses(chapter(name), "a[href]"):
        url = urlsplit(address)
        if url.scheme:
            assert "executablebooks" not in url.path, "Jupyter Book's placeholder repository"
            continue
        assert not url.path.startswith("/"), f"{address} would break under a sub-path"
        target = Path(path.parent, unquote(url.path) or path.name).resolve()
        assert target.is_file(), address
        assert not url.fragment or unquote(url.fragment) in ids(target), address
    assert chapter(name).select(f'a[href^="../_sources/chapters/{name}."]'), "no download"
    assert all(image.get("alt") for image in chapter(name).select("article img"))


@each_page
def test_every_mention_in_the_prose_is_a_link(name):
    exempt = "a, h1, h2, h3, h4, h5, pre, code, script, summary, .caption-title, .ssl-explorer"
    texts = chapter(name).select_one("article.bd-article").find_all(string=MENTION)
    assert [text for text in texts if not text.parent.css.closest(exempt)] == []


def test_each_numbered_equation_links_to_its_function_alone():
    found = {
        formula["id"].removeprefix("eq-"): addresses(formula.find_next_sibling(), "a")
        for name in NAMES
        for formula in chapter(name).select("div.math[id^=eq-]")
    }
    assert found == {n: [f"../source/sslcore.maths.{end}"] for n, end in FUNCTIONS.items()}


def test_a_chapter_links_to_the_api_entries_that_it_uses():
    links = addresses(chapter("05-graph-methods"), ".api-used a")
    assert "api.html#sslcore.LabelSpreading" in links
    assert "api.html#sslcore.CoTraining" not in links


def test_every_api_entry_links_to_its_source():
    entries = chapter("api").select("dl.py:is(.class, .function) > dt")
    assert entries
    assert [entry["id"] for entry in entries if not entry.select(".viewcode-link")] == []


def test_every_claim_links_to_its_passage_and_its_check():
    claims = chapter("appendix-claims").select("article span[id^=c]")
    assert len(claims) > 40
    for claim in claims:
        links = addresses(claim.find_parent(class_="cell_output") or claim.parent, "a")
        at = [i for i, link in enumerate(links) if link.endswith(f".html#claim-{claim['id']}")]
        assert at, claim["id"]
        assert links[at[0] + 1].startswith("../source/sslcore.claims."), claim["id"]


@pytest.mark.parametrize("name", sorted(path.stem for path in CHAPTERS.glob("*.ipynb")))
def test_a_download_has_the_pages_figures_and_stands_alone(name):
    text = (HTML / "_sources" / "chapters" / f"{name}.ipynb").read_text(encoding="utf-8")
    assert text.count('"image/png": "') == len(chapter(name).select("figure.ssl-figure"))
    assert "<script" not in text
    assert "pip install" in text
    for cell in json.loads(text)["cells"]:
        shown = json.dumps(cell["outputs"] if cell["cell_type"] == "code" else cell["source"])
        assert re.findall(r"\]\([\w-]+\.(?:ipynb|md)[^)]*\)", shown) == []
