"""Explorers in the built book, with no kernel."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.neighbors import KNeighborsClassifier

from browser import PHONE
from pages import CHAPTERS
from sslcore import LabelSpreading, datasets
from sslcore.presentation import COLORS

pytestmark = pytest.mark.browser
WITH_SLIDERS = sorted(p.stem for p in CHAPTERS.glob("*.ipynb") if b"Slider(" in p.read_bytes())
X, OPENING, TRUTH = datasets.chapter_moons()


def picture(explorer):
    explorer.scroll_into_view_if_needed()
    expect(explorer).to_have_attribute("data-drawn", "true")
    expect(explorer.locator(".ssl-readout")).to_have_attribute("aria-busy", "false")
    return explorer.locator(".ssl-panels").evaluate(
        "row => [...row.querySelectorAll('.ssl-panel > svg')].map(svg => svg.innerHTML).join()"
    )


@pytest.mark.parametrize("name", WITH_SLIDERS)
def test_every_control_changes_its_picture_by_keyboard(open_page, name):
    page = open_page(name)
    explorers = page.locator(".ssl-explorer:not(:has([role=application]))").all()
    assert explorers
    for explorer in explorers:
        question = explorer.get_attribute("aria-label")
        opening = picture(explorer)
        assert "NaN" not in opening and "undefined" not in opening, question
        for slider in explorer.get_by_role("slider").all():
            start, seen = slider.input_value(), {opening}
            for key in ("Home", "ArrowRight", "End"):
                slider.press(key)
                seen.add(picture(explorer))
            assert len(seen) > 1, question
            slider.fill(start)
            assert picture(explorer) == opening, question
        for group in explorer.locator(".ssl-choice").all():
            buttons = group.get_by_role("button").all()
            seen = set()
            for button in sorted(buttons, key=lambda b: b.get_attribute("aria-pressed")):
                button.press("Enter")  # the opening one comes last
                seen.add(picture(explorer))
            assert len(seen) == len(buttons), question


def test_play_runs_to_the_end_and_pause_stops_it(open_page):
    page = open_page("05-graph-methods")
    page.clock.install()
    control = page.locator(".ssl-slider:has(button)").first
    slider, button = control.get_by_role("slider"), control.get_by_role("button")
    slider.fill("0")
    button.click()
    page.clock.run_for(1000)
    button.click()
    paused = slider.input_value()
    page.clock.run_for(1000)
    assert slider.input_value() == paused != "0"
    button.click()
    page.clock.run_for(10_000)
    expect(slider).to_have_value(slider.get_attribute("max"))
    expect(button).to_have_text("Play")


@pytest.mark.parametrize("name", WITH_SLIDERS)
def test_a_phone_shows_each_panel_with_the_controls_and_the_readout(open_page, name):
    page = open_page(name, viewport={"width": 375, "height": 667})
    for explorer in page.locator(".ssl-explorer").all():
        for panel in explorer.locator(".ssl-panel").all():
            top = panel.bounding_box()["y"] - 60  # just under the header
            page.evaluate("top => scrollBy({top, behavior: 'instant'})", top)
            parts = (panel, explorer.locator(".ssl-readout"), explorer.locator(".ssl-controls"))
            boxes = [part.bounding_box() for part in parts]
            edges = [round(y) for box in boxes for y in (box["y"], box["y"] + box["height"])]
            assert [*edges, 667] == sorted([*edges, 667]), explorer.get_attribute("aria-label")


def test_a_slider_answers_a_tap(open_page):
    explorer = open_page("01-intuition", viewport=PHONE, has_touch=True).locator(".ssl-explorer")
    slider = explorer.get_by_role("slider").first
    slider.fill("0")
    before = picture(explorer.first)
    slider.tap(position={"x": slider.bounding_box()["width"] - 4, "y": 14})
    assert picture(explorer.first) != before


def drawn_classes(panel):
    """Each point's place in the panel and its class, read from the colours of the markers."""
    marks = panel.locator(".ssl-points path").evaluate_all(
        "paths => paths.map(path => [path.getAttribute('fill'), path.getAttribute('d')])"
    )
    places, classes = [], []
    for color, outline in marks:
        if color in COLORS:
            centres = re.findall(r"M([\d.]+) ([\d.]+)", outline)
            places += centres
            classes += [COLORS.index(color)] * len(centres)
    places = np.array(places, dtype=float) * [1, -1]
    low, span = places.min(axis=0), np.ptp(places, axis=0)
    expected = low + span * (X - X.min(axis=0)) / np.ptp(X, axis=0)
    assert len(places) == len(X)
    distances = np.linalg.norm(expected[:, None] - places, axis=2)
    # Points within a pixel of each other cannot be told apart on the screen.
    clear = np.sort(distances, axis=1)[:, 1] > 1
    return expected * [1, -1], np.array(classes)[distances.argmin(axis=1)], clear


@pytest.mark.parametrize(("name", "touch"), [("index", False), ("09-two-moons", True)])
def test_clicked_labels_give_the_classes_of_label_spreading(open_page, name, touch):
    page = open_page(name, **({"viewport": PHONE, "has_touch": True} if touch else {}))
    explorer = page.locator(".ssl-explorer:has([role=application])")
    panels, readout = explorer.get_by_role("application").all(), explorer.locator(".ssl-readout")
    picture(explorer)
    places, _, clear = drawn_classes(panels[0])
    assert clear.mean() > 0.8
    y = OPENING.copy()
    model = LabelSpreading(bandwidth=0.05 if name == "index" else "median", class_mass=False)

    def click(i):
        panels[0].scroll_into_view_if_needed()
        at = panels[0].evaluate(
            "(svg, [x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()",
            places[i].tolist(),
        )
        (page.touchscreen.tap if touch else page.mouse.click)(at["x"], at["y"])

    def compare():
        expect(readout).to_have_attribute("aria-busy", "false")
        hidden = y < 0
        spread = model.fit(X, y).transduction_
        copied = KNeighborsClassifier(1).fit(X[~hidden], y[~hidden]).predict(X)
        for panel, classes in zip(panels, (spread, copied), strict=True):
            assert (drawn_classes(panel)[1] == classes)[hidden & clear].all()
        accuracies = [f"{np.mean((c == TRUTH)[hidden]):.1%}" for c in (spread, copied)]
        assert re.findall(r"[\d.]+%", readout.inner_text()) == accuracies

    compare()
    gaps = np.sort(np.linalg.norm(places[:, None] - places, axis=2), axis=1)[:, 1]
    for i in np.random.default_rng(0).permutation(np.flatnonzero(gaps > 3))[:8]:
        if np.linalg.norm(places[y >= 0] - places[i], axis=1).min() > 10:
            y[i] = i % 2  # about half of these are wrong
            explorer.get_by_role("button", name=f"class {y[i]}").click()
            click(i)
            compare()
    assert (y >= 0).sum() >= 10 and (y != TRUTH)[y >= 0].any()

    explorer.get_by_role("button", name="the true class").click()
    removed = np.flatnonzero(OPENING >= 0)[0]
    y[removed] = -1
    click(removed)
    compare()
    explorer.get_by_role("button", name="Reset").click()
    y = OPENING
    compare()


def test_points_can_be_labeled_by_keyboard(open_page):
    page = open_page("index")
    explorer = page.locator(".ssl-explorer")
    explorer.get_by_role("button", name="Clear").press("Enter")
    expect(explorer.locator(".ssl-readout")).to_contain_text("No labels")
    for key in ("ArrowUp", "Enter", "ArrowDown", "ArrowDown", "Enter"):
        explorer.get_by_role("application").first.press(key)
    expect(explorer.locator(".ssl-readout")).to_contain_text("Labels: 2.")
