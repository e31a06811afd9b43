"""The same explorers, live in a real JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

from browser import DESKTOP, jupyterlab, run_notebook

pytestmark = pytest.mark.browser
SQUARES = """\
import time
from sslcore.presentation import Explorer, Panel, Scene, Slider

def frame(k):
    time.sleep(2 if k == 1 else 0)
    panel = Panel(ylim=(0, 100)).curve([0, 1], [0, k**power])
    return Scene(panel, readout=f"The answer is {k**power}, or {k / (k - 4):.1f}.")

power = 2
Explorer(frame, question="Powers?", description="A line.", k=Slider("k", [1, 2, 3, 4]))"""
CLICKS = """\
from sslcore import datasets
from sslcore.presentation import LabelExplorer

LabelExplorer(*datasets.chapter_moons(), question="Labels?", description="Two moons.")"""
QUIZ = """\
from sslcore.presentation import quiz

quiz("What is $2^3$?", {"It is $6$": "That is $2 + 4$.", "Eight": "Three twos."}, answer="B")"""
KERNEL = "jupyterapp.shell.currentWidget.sessionContext"


def test_explorers_are_live_in_jupyterlab(browser, tmp_path):
    cells = [
        nbformat.v4.new_code_cell(s) for s in (SQUARES, CLICKS, "power = 3; print(7 * 111)", QUIZ)
    ]
    notebook = nbformat.v4.new_notebook(cells=cells)
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "live.ipynb")

    with jupyterlab(tmp_path) as address, browser.new_page(viewport=DESKTOP) as page:
        run_notebook(page, address, "live.ipynb")
        powers, clicks = (page.get_by_role("group", name=name) for name in ("Powers?", "Labels?"))
        expect(powers).to_contain_text("The answer is 1,", timeout=120_000)

        # A later cell set the power to 3, but the explorer keeps the 2 that it was made with.
        expect(page.get_by_text("777")).to_be_attached(timeout=60_000)
        expect(page.locator(".ssl-asleep").first).to_be_hidden()
        before = powers.locator(".ssl-panel").inner_html()
        powers.get_by_role("slider").press("ArrowRight")
        expect(powers).to_contain_text("The answer is 4,")
        assert powers.locator(".ssl-panel").inner_html() != before

        powers.get_by_role("slider").press("End")
        expect(powers).to_contain_text("ZeroDivisionError")
        powers.get_by_role("slider").press("ArrowLeft")
        expect(powers).to_contain_text("The answer is 9,")

        # A slow answer hides the old numbers, and is drawn when it comes.
        powers.get_by_role("slider").press("Home")
        expect(powers).to_contain_text("Waiting for Python")
        expect(powers).to_contain_text("The answer is 1,", timeout=30_000)

        expect(clicks).to_contain_text("Labels: 6.")
        for key in ("ArrowUp", "Enter"):
            clicks.get_by_role("application").first.press(key)
        expect(clicks).to_contain_text("Labels: 7.")

        choice = page.locator(".ssl-quiz details").first
        expect(choice.locator("summary mjx-container")).to_be_attached(timeout=30_000)
        choice.locator("summary").press("Enter")
        expect(choice.get_by_text("Not quite.")).to_be_visible()

        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        page.evaluate(f"{KERNEL}.restartKernel()")
        powers.get_by_role("slider").press("ArrowRight")
        expect(powers).to_contain_text("run this cell again")
        expect(powers).not_to_contain_text("The answer is")

        page.goto(address.format("live.ipynb"))
        page.wait_for_function(
            f"window.jupyterapp?.shell.currentWidget && {KERNEL}", timeout=120_000
        )
        expect(page.get_by_text("model not found").first).to_be_attached(timeout=60_000)
        expect(page.get_by_text("model not found").first).to_be_hidden()
        expect(page.locator(".ssl-asleep").first).to_be_visible()
