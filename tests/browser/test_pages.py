"""Every page of the built book, as a reader meets it."""

import ast
import doctest
import json

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from browser import HTML, PHONE, UNTYPESET
from pages import CHAPTERS

pytestmark = pytest.mark.browser
each_page = pytest.mark.parametrize("name", sorted(p.stem for p in CHAPTERS.glob("[!.]*.*")))
# A fold fades in, and contrast is judged once it has.
OPEN_FOLDS = """() => {
  const article = document.querySelector('article.bd-article');
  article.querySelectorAll('details').forEach(fold => fold.open = true);
  article.getAnimations({subtree: true}).forEach(animation => animation.finish());
}"""

# Whatever reaches past the column, or past its box, must be in a scroller that says so.
CUT_OFF = """async () => {
  dispatchEvent(new Event('ssl-draw'));
  const article = document.querySelector('article.bd-article'), found = [];
  for (const part of article.querySelectorAll('table, pre, mjx-math, code, dt')) {
    if (part.closest('[data-more], .ssl-explorer') || !part.checkVisibility()) continue;
    const box = part.closest('div.math, .pst-scrollable-table-container') ?? article;
    const past = part.getBoundingClientRect().right - box.getBoundingClientRect().right;
    if (past > 2 || (part.matches('pre') && part.scrollWidth > part.clientWidth + 1)) {
      found.push(`${part.tagName} in ${part.closest('section').id}: ${part.textContent}`);
    }
  }
  return found;
}"""


def serious_findings(page):
    options = {"resultTypes": ["violations"], "preload": False}  # it cannot fetch from file://
    scope = {"include": ["article.bd-article"], "exclude": ["mjx-math"]}  # drawn, and never read
    found = Axe().run(page, scope, options).response["violations"]
    return [
        (finding["id"], node["html"][:150])
        for finding in found
        if finding["impact"] in ("serious", "critical")
        for node in finding["nodes"]
    ]


def sideways_scroll(page):
    return page.evaluate(
        """() => Math.max(...[...document.querySelectorAll('html, .bd-article-container')]
          .map(box => box.scrollWidth - box.clientWidth))"""
    )


@each_page
def test_page_from_a_file_on_a_desktop(open_page, name):
    page = open_page(name)
    page.evaluate(OPEN_FOLDS)
    assert page.evaluate(UNTYPESET) == []
    assert sideways_scroll(page) == 0
    assert serious_findings(page) == []


@each_page
def test_page_from_a_server_on_a_dark_phone(open_page, served, name):
    page = open_page(name, served, PHONE, color_scheme="dark", has_touch=True)
    page.evaluate(OPEN_FOLDS)
    assert sideways_scroll(page) == 0
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert serious_findings(page) == []


def test_on_a_phone_wide_things_scroll_and_say_so(open_page):
    page = open_page("appendix-benchmark", viewport=PHONE, whole=False)
    boxes = page.locator(".pst-scrollable-table-container").all()
    box = max(boxes, key=lambda box: box.evaluate("box => box.scrollWidth"))
    box.scroll_into_view_if_needed()
    expect(box).to_have_attribute("data-more", "right")
    assert "Scroll" in box.evaluate("box => getComputedStyle(box, '::before').content")
    box.evaluate("box => box.scrollLeft = box.scrollWidth")
    expect(box).to_have_attribute("data-more", "left")

    page.evaluate("document.querySelector('article p').innerHTML = '<pre>' + 'x '.repeat(200)")
    assert page.evaluate(CUT_OFF) != [], "a box that is cut off with no sign would be noticed"


def test_on_a_phone_code_keeps_its_lines(open_page):
    page = open_page("api", viewport=PHONE, whole=False)
    wrapped = page.locator("article .highlight > pre").evaluate_all(
        """blocks => blocks.filter(pre => {
          const style = getComputedStyle(pre);
          const lines = pre.textContent.trimEnd().split('\\n').length;
          const height = pre.clientHeight - 2 * parseFloat(style.paddingTop);
          return Math.round(height / parseFloat(style.lineHeight)) > lines;
        }).map(pre => pre.textContent)"""
    )
    assert wrapped == []


def test_a_chapter_loads_no_heavy_script(open_page):
    """Scripts for maths, icons and search once took most of the time that a phone spent."""
    page = open_page("05-graph-methods", viewport=PHONE, whole=False)
    sources = page.evaluate("[...document.scripts].map(script => script.src).filter(Boolean)")
    paths = [HTML / source.removeprefix(f"{HTML.as_uri()}/").split("?")[0] for source in sources]
    assert 0 < sum(path.stat().st_size for path in paths) < 300_000


def test_the_contents_drawer_closes_on_the_heading_that_was_tapped(open_page):
    page = open_page("05-graph-methods", viewport=PHONE, whole=False, has_touch=True)
    page.locator("button.secondary-toggle:visible").tap()
    page.locator("dialog[open]").get_by_role("link", name="Takeaways").tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#takeaways > h2")).to_be_in_viewport()


def test_an_equation_leads_to_its_highlighted_function(open_page):
    page = open_page("05-graph-methods#eq-48-6", viewport=PHONE, whole=False)
    expect(page.locator("#eq-48-6")).to_be_in_viewport(ratio=1)
    page.locator("#eq-48-6 + .equation-code a").first.click()
    name = page.locator(":target .nf").first
    expect(name).to_have_text("spreading_solution")
    expect(name).to_be_in_viewport()
    assert sideways_scroll(page) == 0


@pytest.mark.parametrize("on_server", [False, True])
def test_the_download_button_saves_the_notebook(open_page, served, on_server):
    page = open_page("02-notation", *[served][:on_server], whole=False)
    page.locator(".dropdown-download-buttons > button").hover()
    with page.expect_download() as saved:
        page.locator("a.btn-download-source-button").click()
    assert saved.value.suggested_filename == "02-notation.ipynb"
    text = saved.value.path().read_text(encoding="utf-8")
    assert text == (HTML / "_sources/chapters/02-notation.ipynb").read_text(encoding="utf-8")
    nbformat.validate(json.loads(text))


def test_every_example_is_copied_as_its_code_alone(open_page, served):
    page = open_page("api", served, whole=False)
    page.context.grant_permissions(["clipboard-read"])
    blocks = page.locator("article .highlight:has(.gp)").all()
    assert len(blocks) > 20
    for block in blocks:
        examples = doctest.DocTestParser().get_examples(block.locator("pre").text_content())
        block.locator("button").evaluate("button => button.click()")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert ast.dump(ast.parse(copied)) == ast.dump(
            ast.parse("".join(e.source for e in examples))
        )


def test_the_phone_menu_leads_to_a_chapter(open_page):
    page = open_page("index", viewport=PHONE, has_touch=True)
    page.locator("button.primary-toggle:visible").tap()
    page.locator("dialog[open]").get_by_role("link", name="48.4").tap()
    expect(page.locator("article h1").last).to_contain_text("48.4")


def test_print_keeps_an_explorers_frame_and_drops_its_controls(open_page):
    page = open_page("05-graph-methods")
    page.emulate_media(media="print")
    explorer = page.locator(".ssl-explorer").first
    expect(explorer.locator(".ssl-panel > svg").first).to_be_visible()
    expect(explorer.locator(".ssl-slider b").first).to_be_visible()
    expect(explorer.locator("input").first).to_be_hidden()


def test_print_has_no_button_over_the_text(open_page):
    page = open_page("05-graph-methods#takeaways", viewport=PHONE, whole=False)
    page.mouse.move(200, 400)
    page.mouse.wheel(0, -300)  # scrolling up brings the button out
    expect(page.locator("#pst-back-to-top")).to_be_visible()
    page.emulate_media(media="print")
    floating = """() => [...document.querySelectorAll('body *')].filter(node =>
      node.checkVisibility() && node.innerText && getComputedStyle(node).position === 'fixed')
      .map(node => node.innerText)"""
    assert page.evaluate(floating) == []
