"""Search, as a reader uses it."""

import pytest
from playwright.sync_api import expect

from browser import PHONE

pytestmark = pytest.mark.browser


def search(page, query):
    """Search from a chapter. Returns the results."""
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[type=search]:visible").fill(query)
    page.keyboard.press("Enter")
    expect(page.locator("#search-status")).not_to_be_empty()
    return page.locator("#search-results li")


def retype(page, query):
    page.locator("article input").fill(query)
    page.wait_for_function("q => new URLSearchParams(location.search).get('q') === q", arg=query)


def test_the_first_result_is_the_one_that_was_meant(open_page):
    page = open_page("11-further-reading")
    results = search(page, "anything")
    for query, place in {
        "co-training": "04-co-training.html*#co-training",
        "48.4": "04-co-training.html*#co-training",
        "Table 48.2": "09-two-moons.html*#table-48-2",
        "equation 48.6": "05-graph-methods.html*#eq-48-6",
        "fig. 48.1": "09-two-moons.html*#figure-48-1",
        "exercise 48.6.3": "06-transductive-svm.html*#exercise-48-6-3",
        "harmonic solution": "05-graph-methods.html*harmonic-solution",
        "What is the hat loss?": "*hat-loss",
        "pseudo labelling in deep lerning": "08-pseudo-labeling.html*",
        "LabelSpreading": "api.html*#sslcore.LabelSpreading",
    }.items():
        retype(page, query)
        address = results.first.locator("a").get_attribute("href")
        assert all(part in address for part in place.split("*")), (query, address)


@pytest.mark.parametrize(
    ("query", "on_server"), [("Neumann", False), ("0.939", False), ("harmonic", True)]
)
def test_a_result_quotes_the_word_and_lands_on_it(open_page, served, query, on_server):
    page = open_page("11-further-reading", *[served][:on_server])
    first = search(page, query).first
    expect(first.locator("mark").first).to_have_text(query, ignore_case=True)
    assert len(first.locator("p").inner_text()) > 15
    page.set_viewport_size(PHONE)
    first.locator("a").click()
    page.wait_for_function(
        """() => location.pathname.includes('chapters') && [...document.querySelectorAll('mark')]
          .map(mark => mark.getBoundingClientRect())
          .some(box => box.width && box.top > 48 && box.bottom < innerHeight)"""
    )


def test_a_query_stays_text_and_a_miss_is_said(open_page):
    page = open_page("11-further-reading")
    results = search(page, "<zzqx>")
    expect(page.locator("#search-status")).to_have_text("Nothing in the book matches “<zzqx>”.")
    retype(page, r"\( ( [ *")
    expect(results).to_have_count(0)
