"""The exercises, done in the page. `open_page` blocks every request that leaves the book."""

import os

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from browser import HTML
from exercising import PATIENCE, exercise, solve, verdict, write
from pages import CHAPTERS
from sslcore.course.assigning import assign
from sslcore.course.exercise import available, load, needs
from sslcore.course.grading import grade

pytestmark = pytest.mark.browser
FIRST = "01-intuition"
GAP = load("48.1.1")
ESSAY = 'Both tasks share $p(x)$.\n\n<img src=x onerror="alert(1)"> naïve 数据'


def exercises_of(chapter):
    text = (CHAPTERS / f"{chapter}.ipynb").read_text(encoding="utf-8")
    return [load(n) for n in available() if f"### Exercise {n}:" in text]


@pytest.fixture(autouse=True)
def python_is_in_the_book(browser):
    if not (HTML / "_static" / "exercises" / "editor.js").exists():
        required = os.environ.get("SSLCORE_REQUIRE_BROWSER") == "1"
        (pytest.fail if required else pytest.skip)("The book was built without npm.")


def status(page, number):
    return verdict(page, number).get_attribute("data-status")


def press(page, number, name):
    exercise(page, number).get_by_role("button", name=name).click(timeout=PATIENCE)


@pytest.mark.parametrize(
    "chapter", [path.stem for path in sorted(CHAPTERS.glob("*.ipynb")) if exercises_of(path.stem)]
)
def test_each_solution_passes_and_each_wrong_answer_fails(open_page, chapter):
    page = open_page(chapter)
    for one in exercises_of(chapter):
        box = exercise(page, one.number)
        if not one.answer:
            expect(box.get_by_role("textbox")).to_be_editable()
        elif set(needs([one], hidden=True)) <= {"numpy"}:
            assert solve(page, one.number, one.solution).startswith("Passed."), one.number
            assert solve(page, one.number, one.wrong).startswith("Failed."), one.number
        else:
            expect(box.get_by_role("button", name="Check")).to_have_count(0)
            expect(box.locator("xpath=preceding-sibling::p[1]")).to_contain_text("needs Jupyter")


def test_python_is_fetched_by_the_first_check_and_not_again(open_page, served):
    page = open_page(FIRST, served)
    fetched = (
        "performance.getEntriesByType('resource').filter(r => /python-\\d/.test(r.name)).length"
    )
    write(page, GAP.number, GAP.solution)
    assert page.evaluate(fetched) == 0 and not page.workers
    page.keyboard.press("Shift+Enter")
    expect(exercise(page, GAP.number).get_by_role("progressbar")).to_be_visible()
    assert status(page, GAP.number) == "passed"
    pieces = page.evaluate(fetched)
    assert solve(page, "48.1.2", load("48.1.2").solution).startswith("Passed.")
    assert page.evaluate(fetched) == pieces > 0


def test_the_reader_sees_messages_printing_and_their_own_lines(open_page):
    page = open_page(FIRST)
    output = exercise(page, GAP.number).locator(".ssl-output")
    for code, words in [
        (GAP.stub, "Not answered. Put your code"),
        (GAP.wrong, "Failed. The boundary is not in the middle of its gap."),
        ("def widest_gap(x):\n    x = x + 1\n    return y", "(line 3)\nLine 3: return y"),
        ("x = 1\ndef widest_gap(x)\n    return 1", "Syntax error.\nLine 2\n"),
        ("\nimport pandas\n" + GAP.solution, "Only NumPy and Python's standard library"),
        ("def widest_gap(x):\n    return widest_gap(x)", "raised RecursionError"),
        ("def widest_gap(x):\n    return input()", "raised EOFError"),
        ("np.sort = None\nnp.seterr(all='raise')\nexit()", "Line 3: exit()"),
        ("def widest_gap(x):\n    return [np.empty(2**27) for _ in range(9)]", "Out of memory."),
        ("def widest_gap(x):\n    raise ValueError('<b>mine</b>')", "<b>mine</b>"),
    ]:
        assert words in solve(page, GAP.number, code)

    solve(page, GAP.number, "def widest_gap(x):\n    print('<i>', len(x))\n    return 3.0\n6 * 7")
    assert status(page, GAP.number) == "failed a hidden test"
    assert output.text_content() == "42\n<i> 6\n"  # and nothing about the hidden inputs
    assert solve(page, GAP.number, GAP.solution).startswith("Passed.")
    expect(output).to_be_hidden()


def test_an_endless_loop_is_stopped_and_the_page_stays_usable(open_page):
    page = open_page(FIRST)
    write(page, GAP.number, "def widest_gap(x):\n    while True:\n        print('again')")
    press(page, GAP.number, "Check")
    output = exercise(page, GAP.number).locator(".ssl-output")
    expect(output).to_contain_text("The rest is not shown", timeout=PATIENCE)
    write(page, "48.1.2", "while True: pass")
    assert status(page, GAP.number) == "timed out"
    assert len(output.text_content()) < 11_000

    press(page, "48.1.2", "Check")
    press(page, "48.1.2", "Stop")
    assert status(page, "48.1.2") == "stopped"
    assert solve(page, GAP.number, GAP.solution).startswith("Passed.")


def test_a_failed_download_is_explained_and_can_be_tried_again(browser, served):
    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/python-03.js*", lambda route: route.abort(), times=1)
        page.goto(f"{served}chapters/{FIRST}.html")
        assert "python-03.js did not load" in solve(page, GAP.number, GAP.solution)
        assert solve(page, GAP.number, GAP.solution).startswith("Passed.")


def test_work_and_progress_survive_a_reload_and_reset_asks_first(open_page, served):
    page = open_page(FIRST, served)
    progress = page.locator(".ssl-progress").first
    expect(progress).to_contain_text("0 of 4 passed, 0 of 1 written")
    solve(page, GAP.number, GAP.solution)
    exercise(page, "48.1.5").get_by_role("textbox").fill(ESSAY)
    page.reload()
    expect(progress).to_contain_text("1 of 4 passed, 1 of 1 written")
    expect(exercise(page, "48.1.5").get_by_role("textbox")).to_have_value(ESSAY)

    page.once("dialog", lambda question: question.dismiss())
    press(page, GAP.number, "Reset")
    editor = exercise(page, GAP.number).locator(".cm-content")
    expect(editor).to_contain_text("np.argmax")
    write(page, GAP.number, GAP.wrong)  # a pass belongs to the code that earned it
    expect(progress).to_contain_text("0 of 4 passed")
    expect(exercise(page, GAP.number).get_by_text("changed the code since")).to_be_visible()
    page.once("dialog", lambda question: question.accept())
    press(page, GAP.number, "Reset")
    expect(editor).to_contain_text("NotImplementedError")
    assert page.evaluate("localStorage.getItem('sslcore:exercise:48.1.1')") is None


def test_a_second_tab_follows_the_first(open_page, served):
    first = open_page(FIRST, served)
    second = first.context.new_page()
    second.goto(first.url)
    exercise(first, "48.1.5").get_by_role("textbox").fill(ESSAY)
    expect(exercise(second, "48.1.5").get_by_role("textbox")).to_have_value(ESSAY)


def test_the_reader_is_told_when_the_browser_keeps_nothing(open_page):
    page = open_page(FIRST)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    write(page, GAP.number, GAP.solution)
    expect(exercise(page, GAP.number).get_by_role("alert")).to_contain_text("not keeping your work")


def test_keys_indent_and_leave_the_editor_and_fire_no_shortcut(open_page):
    page = open_page(FIRST)
    write(page, GAP.number, "def half(x):")
    page.keyboard.press("Enter")
    page.keyboard.type("return x / 2")
    page.keyboard.press("Tab")
    lines = exercise(page, GAP.number).locator(".cm-line").all_text_contents()
    assert lines == ["def half(x):", "        return x / 2"]
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(exercise(page, GAP.number).get_by_role("button", name="Check")).to_be_focused()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_on_a_phone_it_fits_and_is_accessible(open_page, theme):
    phone = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
    page = open_page(FIRST, color_scheme=theme, **phone)
    solve(page, "48.1.2", load("48.1.2").solution)
    solve(page, GAP.number, f"print('x' * 300)  # {'y' * 200}\n{GAP.solution}\n1 / 0")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    options = {"resultTypes": ["violations"], "preload": False}
    found = Axe().run(page, ".ssl-exercise, .ssl-progress, .ssl-hand-in", options)
    assert [(v["id"], v["nodes"][0]["html"]) for v in found.response["violations"]] == []


def test_saved_answers_get_the_same_grade_from_the_grader(open_page, tmp_path):
    page = open_page(FIRST)
    answers = {
        "48.1.1": "def widest_gap(x):\n    return 3.0",
        "48.1.2": f"{load('48.1.2').wrong}\n\nlen = None",  # harms no other exercise
        "48.1.3": f"{load('48.1.3').solution}\n\nprint(hairpin(2))\nundefined_name",
    }
    for number, code in answers.items():
        solve(page, number, code)
    press(page, "48.1.4", "Check")
    in_page = {number: status(page, number) for number in [*answers, "48.1.4"]}
    assert list(in_page.values()) == ["failed a hidden test", "failed", "passed", "not answered"]
    exercise(page, "48.1.5").get_by_role("textbox").fill(ESSAY)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save my answers").click()
    assign(tmp_path, ["48.1"])
    saved = tmp_path / "submitted" / "ada" / download.value.suggested_filename
    download.value.save_as(saved)
    nbformat.validate(nbformat.read(saved, as_version=4))

    outcomes = grade(tmp_path)["ada"].outcomes
    assert {number: outcomes[number].status for number in in_page} == in_page
    assert [outcome.points for outcome in outcomes.values()] == [0, 0, 3, 0, None]
    assert outcomes["48.1.5"].answer == ESSAY
