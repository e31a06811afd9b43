"""The renderer on small pages of its own, with no book."""

import numpy as np
import pytest
from playwright.sync_api import expect

from sslcore.presentation import WRONG, Explorer, Panel, Scene, Slider
from sslcore.presentation.style import STATIC

pytestmark = pytest.mark.browser
X = np.array([[0, 0], [1, 0], [0, 1], [4, 3], [np.nan, 1]])


@pytest.fixture
def page_with(browser, monkeypatch):
    monkeypatch.setenv(STATIC, "1")
    faults = []

    def page_with(frame, above="", **controls):
        explorer = Explorer(frame, question="Why?", description="A picture.", **controls)
        page.set_content(above + explorer._repr_mimebundle_()["text/html"])
        page.wait_for_selector("[data-state=ready]")
        return page

    with browser.new_page() as page:
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        yield page_with
    assert faults == []


def dots(k=0):
    return Scene(Panel().points(X, [0, 1, 1, 0, 0]), readout=f"Frame {k}.")


def test_a_first_play_starts_from_the_first_frame_and_a_second_goes_on(page_with):
    page = page_with(dots, k=Slider("k", range(9), start=5, play=True))
    page.wait_for_selector("[data-drawn]")
    page.clock.install(time=0)
    page.clock.pause_at(60)
    for frame in ("Frame 0.", "Frame 1."):
        page.get_by_role("button", name="Play").click()
        expect(page.locator(".ssl-readout")).to_have_text(frame)
        page.get_by_role("button", name="Pause").click()


def test_an_explorer_is_drawn_on_approach_and_does_not_move_the_page(page_with):
    page = page_with(dots, above='<div style="height: 5000px"></div>')
    page.evaluate("new Promise(done => setTimeout(() => requestAnimationFrame(done), 200))")
    explorer = page.locator(".ssl-explorer")
    height = explorer.bounding_box()["height"]
    expect(page.locator(".ssl-points")).to_have_count(0)
    explorer.scroll_into_view_if_needed()
    expect(page.locator(".ssl-points")).to_have_count(1)
    assert explorer.bounding_box()["height"] == height


def test_printing_draws_an_explorer_at_once(page_with):
    page = page_with(dots, above='<div style="height: 5000px"></div>')
    printed = "dispatchEvent(new Event('beforeprint')), !!document.querySelector('.ssl-points')"
    assert page.evaluate(printed)


def test_a_wrong_given_label_shows_its_cross_on_top(page_with):
    panel = Panel().points(X[:2], [0, 0], given=np.ones(2, bool), truth=[0, 1])
    page = page_with(lambda: Scene(panel, readout=""))
    expect(page.locator(".ssl-points path").last).to_have_attribute("stroke", WRONG)


def test_an_outline_encloses_its_points_and_no_others(page_with):
    panel = Panel().points(X, [0, 1, 12, 0, 0]).outline(X[:3], "island").marks(X, "anchor")
    page = page_with(lambda: Scene(panel.note(4, 3, "<b>far"), readout=""))
    page.wait_for_selector("[data-drawn]")
    inside = page.evaluate(
        """() => [...document.querySelector(".ssl-marks").getAttribute("d")
        .matchAll(/M(\\S+) ([\\d.]+)/g)].map(([, x, y]) =>
        document.querySelector('.ssl-outline').isPointInFill(new DOMPoint(x, y)))"""
    )
    assert inside == [True, True, True, False]
    expect(page.locator(".ssl-legend")).to_contain_text("class 12islandanchor")
    expect(page.locator(".ssl-note")).to_have_text("<b>far")


def test_empty_and_missing_data_draw_without_errors(page_with):
    odd = Panel().edges(X, np.ones((5, 5))).baseline(np.nan).cursor(np.nan, y=1).outline([])
    empty = Panel().points([], []).bars([], []).marks([]).note(np.nan, 0, "?")
    page = page_with(lambda: Scene(odd, empty, Panel(), readout="Nothing."))
    page.wait_for_selector("[data-drawn]")
    assert not {"NaN", "undefined"} & set(page.locator(".ssl-panels").inner_html().split())
