"""Two sections of the built book, printed as `make pdf` prints them all."""

import re
from io import BytesIO

import pytest
from pypdf import PdfReader

from browser import HTML
from pdf import PrintError, document, parse, print_book

pytestmark = pytest.mark.browser
PARTS = [("Chapter 48", ["01-intuition", "02-notation"])]


@pytest.fixture(scope="module")
def pdf(browser):
    return PdfReader(BytesIO(print_book(browser, HTML, "A title", PARTS)))


@pytest.fixture(scope="module")
def pages(pdf):
    """The text of each page, with single spaces."""
    assert pdf.outline
    return [" ".join(page.extract_text().split()) for page in pdf.pages]


def test_the_contents_give_the_page_of_each_heading(pdf, pages):
    for heading in (
        "48.1 Intuition",
        "48.2 Notation and setup",
        "Takeaways",
        "Hints and solutions",
    ):
        number = int(re.search(rf"{heading} ?(\d+)", pages[1])[1])
        assert heading in pages[number - 1]
        assert number == 3 or heading not in pages[number - 2]  # page 2 is the contents
        as_laid_out = pdf.pages[number - 1].extract_text(extraction_mode="layout")
        assert as_laid_out.split()[-1] == str(number)


def test_explorers_and_concept_checks_are_printed_but_no_controls_or_raw_maths(pages):
    text = " ".join(pages)
    assert re.search(r"x₁.*x₂.*class 0", text)  # the axes and legend of a drawn panel
    assert len(re.findall(r"[A-F]: Right\.", text)) == text.count("Concept check.") > 0
    for stray in ("Back to top", "Show the code", "Slides for", "\\(", "\\[", "not answered"):
        assert stray not in text


def test_links_stay_inside_and_solutions_come_last():
    book = parse(document(HTML, "A title", PARTS))
    ids = {element["id"] for element in book.select("[id]")}
    links = {a["href"] for a in book.select("a[href]") if not a["href"].startswith("http")}
    assert links and {link.removeprefix("#") for link in links} <= ids
    folds = [s for s in book.select("summary") if s.text in ("Hint", "Solution")]
    assert folds and {fold.find_parent("article")["id"] for fold in folds} == {"answers"}


def test_a_missing_book_is_named(tmp_path):
    with pytest.raises(PrintError, match="make book"):
        document(tmp_path, "A title", PARTS)
