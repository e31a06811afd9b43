"""The decks of the built book, from disk, at the size of a projector."""

import os

import pytest
from playwright.sync_api import expect

from browser import HTML
from pages import CHAPTERS

pytestmark = pytest.mark.browser
SECTIONS = sorted(path.stem for path in CHAPTERS.glob("[01]*.ipynb"))
# What is wrong with the slide on the screen, once it has had a few frames to settle.
FAULTS = """async () => {
  for (let i = 0; i < 5; i++) await new Promise(requestAnimationFrame);
  const box = document.querySelector('section.present .deck-fit'), faults = [];
  const floor = document.querySelector('footer').getBoundingClientRect().top;
  // The middle of a tall bracket is one stretched glyph, which its box clips.
  const parts = 'h1, h2, p, li, img, table, pre, button, .ssl-panel, mjx-c:not(mjx-ext > *)';
  for (const part of box.querySelectorAll(parts)) {
    const { left, right, top, bottom } = part.getBoundingClientRect();
    const outside = left < 0 || top < 0 || right > innerWidth || bottom > floor;
    if (outside && part.checkVisibility()) faults.push(`overflows: ${part.outerHTML.slice(0, 80)}`);
  }
  if (box.style.getPropertyValue('--fit') < 0.64) faults.push('the type is too small');
  if (box.querySelector('.math:not(:has(mjx-container)), mjx-merror')) faults.push('raw maths');
  if ([...box.querySelectorAll('img')].some(img => !img.naturalWidth)) faults.push('no picture');
  if (!box.nextElementSibling.textContent.trim()) faults.push('no notes');
  return faults;
}"""


@pytest.fixture
def open_deck(browser):
    """Opens a deck by the link on its page. A script error or an outside request fails the test."""
    if HTML.is_dir() and not (HTML / "slides").is_dir():
        required = os.environ.get("SSLCORE_REQUIRE_BROWSER") == "1"
        (pytest.fail if required else pytest.skip)("The book was built without npm.")
    faults = []

    def open_deck(name):
        link = f"../slides/{name}.html"
        assert f'href="{link}"' in (HTML / "chapters" / f"{name}.html").read_text(encoding="utf-8")
        page.goto((HTML / "chapters" / link).resolve().as_uri())
        page.wait_for_selector("body[data-state=ready]", state="attached", timeout=120_000)
        return page

    with browser.new_context(viewport={"width": 1280, "height": 720}, offline=True) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("requestfailed", lambda request: faults.append(request.url))
        yield open_deck
    assert faults == []


def go_to(page, selector):
    page.locator(f".slides > section:has({selector})").first.evaluate(
        "slide => Reveal.slide(Reveal.getIndices(slide).h)"
    )
    return page.locator("section.present")


@pytest.mark.parametrize("name", SECTIONS)
def test_a_deck_has_every_kind_of_slide_and_none_overflows(open_deck, name):
    page = open_deck(name)
    count = page.locator(".slides > section").count()
    for kind in ("title", "equation", "figure", "explorer", "quiz"):
        assert page.locator(f".deck-{kind}").count(), f"There is no {kind} slide."
    assert page.locator("h2", has_text="Takeaways").count() == 1
    assert 10 <= count <= 20
    for number in range(1, count + 1):
        assert page.evaluate("Reveal.getIndices().h + 1") == number
        assert page.evaluate(FAULTS) == [], f"slide {number}"
        for choice in page.locator("section.present summary").all():
            choice.click()
            assert page.evaluate(FAULTS) == [], f"slide {number}, {choice.inner_text()}"
        page.keyboard.press("ArrowRight")


def test_controls_keep_their_keys_and_a_remote_still_turns_the_slide(open_deck):
    page = open_deck("05-graph-methods")
    slide = go_to(page, ".ssl-slider")
    at, readout = page.evaluate("Reveal.getIndices().h"), slide.locator(".ssl-readout")
    before, slider = readout.inner_text(), slide.get_by_role("slider").first
    for key in ("Home", "ArrowLeft"):
        slider.press(key)
    expect(readout).not_to_have_text(before)
    assert page.evaluate("Reveal.getIndices().h") == at
    page.keyboard.press("PageDown")
    assert page.evaluate("Reveal.getIndices().h") == at + 1

    go_to(page, ".ssl-quiz").locator(".ssl-right summary").press("Space")
    expect(slide.locator(".deck-fit").get_by_text("Right.", exact=True)).to_be_visible()


def test_a_click_on_a_scaled_slide_hits_its_point(open_deck):
    slide = go_to(open_deck("09-two-moons"), "[role=application]")
    slide.locator(".ssl-points path[stroke=currentColor]").first.click(force=True)
    expect(slide.locator(".ssl-readout")).to_contain_text("Labels: 5.")


def test_the_speakers_window_shows_the_notes_with_their_maths(open_deck):
    page = open_deck("05-graph-methods")
    go_to(page, ".notes math")
    at = page.evaluate("Reveal.getIndices().h")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    expect(opened.value.locator(".speaker-controls-notes math").first).to_be_visible(timeout=60_000)
    assert page.evaluate("Reveal.getIndices().h") == at
