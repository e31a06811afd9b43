"""The book in Firefox: every page, an explorer, a search and an exercise.

Playwright drives only a patched Firefox, so these use Mozilla's own driver.
"""

import json
import sys

import pytest

from browser import HTML, UNTYPESET, firefox
from pages import CHAPTERS
from sslcore.course.exercise import load

if sys.platform == "darwin":
    pytest.skip("Mozilla's driver is not installed on macOS.", allow_module_level=True)

from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

pytestmark = pytest.mark.browser
ON_DISK = f"{HTML.as_uri()}/"
# Drivers relax the rule on local files. Readers have it.
PREFERENCES = {"security.fileuri.strict_origin_policy": True}
PAGE_ERRORS = """const errors = Services.console.getMessageArray().filter(message =>
  message instanceof Ci.nsIScriptError && !(message.flags & message.warningFlag)
  && /^(file|http):/.test(message.sourceName)).map(error => error.errorMessage);
Services.console.reset();
return errors;"""


@pytest.fixture(scope="module")
def driver(missing, tmp_path_factory):
    if not (path := firefox()):
        missing("No Firefox was found. Install firefox-esr, or set SSLCORE_FIREFOX to its path.")
    folder = tmp_path_factory.mktemp("firefox")
    driver = Marionette(
        bin=path,
        port=0,
        headless=True,
        prefs=PREFERENCES,
        workspace=str(folder),
        gecko_log=str(folder / "gecko.log"),
        app_args=["--remote-allow-system-access"],  # to read the console
    )
    driver.start_session()
    driver.set_window_rect(width=1280, height=900)
    driver.timeout.implicit = 180
    yield driver
    driver.quit(in_app=False)
    driver.cleanup()


def evaluate(driver, expression):
    return driver.execute_script(f"return {expression}", sandbox=None)


def until(driver, expression):
    return Wait(driver, 180).until(lambda _: evaluate(driver, expression), message=expression)


def find(driver, selector):
    until(driver, f"!!document.querySelector({json.dumps(selector)})")
    element = driver.find_element(By.CSS_SELECTOR, selector)
    driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", [element])
    return element


def errors(driver):
    with driver.using_context("chrome"):
        return driver.execute_script(PAGE_ERRORS)


@pytest.mark.parametrize("name", sorted(path.stem for path in CHAPTERS.glob("[!.]*.*")))
def test_page_from_disk(driver, name):
    driver.navigate(f"{ON_DISK}chapters/{name}.html")
    evaluate(driver, "dispatchEvent(new Event('ssl-draw'))")
    until(driver, "!document.querySelector('.ssl-explorer:not([data-drawn])')")
    until(driver, "document.fonts.status === 'loaded'")
    assert evaluate(driver, "[...document.fonts].filter(f => f.status === 'error').length") == 0
    assert evaluate(driver, f"({UNTYPESET})()") == []
    assert evaluate(driver, "document.documentElement.scrollLeftMax") == 0
    assert errors(driver) == []


def test_a_script_error_would_be_noticed(driver, tmp_path):
    (page := tmp_path / "broken.html").write_text("<script>noSuchFunction()</script>")
    driver.navigate(page.as_uri())
    assert "noSuchFunction" in "".join(Wait(driver, timeout=30).until(errors))


def test_a_slider_moves_its_explorer(driver):
    driver.navigate(f"{ON_DISK}chapters/05-graph-methods.html")
    explorer = "document.querySelector('.ssl-explorer:has(input[type=range])')"
    slider = find(driver, ".ssl-explorer input[type=range]")
    until(driver, f"{explorer}.dataset.drawn")
    seen = set()
    for key in (Keys.HOME, Keys.END):
        slider.send_keys(key)
        until(driver, f"{explorer}.querySelector('.ssl-readout').ariaBusy === 'false'")
        seen.add(evaluate(driver, f"{explorer}.querySelector('.ssl-panel > svg').innerHTML"))
    assert len(seen) == 2
    assert errors(driver) == []


def test_a_search_lands_on_its_word(driver):
    driver.navigate(f"{ON_DISK}search.html?q=Neumann")
    find(driver, "#search-results a").click()
    box = "mark.getBoundingClientRect()"
    in_view = f"mark => {box}.top > 0 && {box}.bottom < innerHeight"
    until(driver, f"[...document.querySelectorAll('section mark')].some({in_view})")
    assert errors(driver) == []


def test_an_exercise_is_checked(driver, served):
    driver.navigate(f"{served}chapters/01-intuition.html")
    box = '.ssl-exercise[data-number="48.1.1"]'
    find(driver, box)
    editor = find(driver, f"{box} .cm-content")
    editor.click()
    editor.send_keys(Keys.CONTROL, "a")
    driver.execute_script(  # pasted, since typing would indent each line a second time
        """const paste = new ClipboardEvent('paste', {bubbles: true, cancelable: true});
        paste.clipboardData.setData('text/plain', arguments[1]);
        arguments[0].dispatchEvent(paste);""",
        [editor, load("48.1.1").solution],
        sandbox=None,
    )
    find(driver, f"{box} button.ssl-check").click()
    verdict = find(driver, f'{box} .ssl-verdict[data-status]:not([data-status="waiting"])')
    assert verdict.get_attribute("data-status") == "passed", verdict.text
