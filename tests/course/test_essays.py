"""Written answers reach the marker wherever they were put, and the pages show them safely."""

import base64
import re

import pytest
from bs4 import BeautifulSoup
from hand_ins import PNG, cell_of, code, essay, feedback, hand_in, handout, table, text, zipped

from sslcore.course.assigning import assign
from sslcore.course.grading import grade
from sslcore.course.markup import typeset

NUMBER, WORDS = "48.1.5", "Only labels can tell"


def graded(course, files):
    hand_in(course, "ada", files)
    outcome = grade(course)["ada"].outcomes[NUMBER]
    rows = [row for row in table(course / "marks.csv") if row["exercise"] == NUMBER]
    return outcome, rows, (course / "marking.html").read_text(encoding="utf-8")


def append(cell, words):
    cell["source"] = "".join(cell["source"]) + words


PLACES = {
    "question": lambda nb: append(cell_of(nb, NUMBER, "statement"), f"\n\n{WORDS}"),
    "first cell": lambda nb: append(nb["cells"][0], f" {WORDS}"),
    "above": lambda nb: nb["cells"].insert(2, text(WORDS)),
    "comment above": lambda nb: nb["cells"].insert(2, code(f"# {WORDS}")),
    "raw cell below": lambda nb: nb["cells"].append(text(WORDS, "raw")),
    "after the stub": lambda nb: append(cell_of(nb, NUMBER, "answer"), f" {WORDS}"),
}


@pytest.mark.parametrize("place", PLACES)
def test_an_essay_anywhere_in_the_notebook_reaches_the_marker(essays, place):
    notebook = handout(essays, "48.1")
    PLACES[place](notebook)
    outcome, [row], page = graded(essays, {"hw.ipynb": notebook})
    assert outcome.points is None
    assert WORDS in row["answer"]
    assert "chest scans" not in row["answer"]
    assert WORDS in page


@pytest.mark.parametrize("name", ["essay.ipynb", "48.1.ipynb"])
def test_an_essay_in_a_notebook_of_its_own_reaches_the_marker(essays, name):
    files = {"hw.ipynb": handout(essays, "48.1"), name: {"cells": [text(WORDS)]}}
    outcome, [row], _ = graded(essays, files)
    assert outcome.points is None
    assert row["answer"].count(WORDS) == 1


def test_an_exercise_that_was_added_after_the_handout_is_no_zero(essays):
    hand_in(essays, "ada", {"hw.ipynb": handout(essays, "48.1")})
    assign(essays, ["48.1.1"])
    outcomes = grade(essays)["ada"].outcomes
    assert (outcomes["48.1.1"].points, outcomes["48.1.1"].status) == (None, "not in the notebook")
    assert outcomes[NUMBER].points == 0


def test_an_edited_handout_is_not_taken_for_an_answer(essays):
    path = essays / "release" / "48.1.ipynb"
    path.write_bytes(path.read_bytes().replace(b"An archive", b"By Friday! An archive"))
    outcome, rows, _ = graded(essays, {"hw.ipynb": handout(essays, "48.1"), "data.csv": "1,2"})
    assert (outcome.points, outcome.status, rows) == (0, "not answered", [])


@pytest.mark.parametrize("with_notebook", [False, True])
@pytest.mark.parametrize("name", ["my essay.pdf", "essay.docx", "photo.JPG"])
def test_a_document_reaches_the_marker_even_from_an_archive(essays, name, with_notebook):
    files = {name: "content"} | ({"hw.ipynb": handout(essays, "48.1")} if with_notebook else {})
    outcome, [row], page = graded(essays, {"hw.zip": zipped(files)})
    assert outcome.points is None
    assert name in row["answer"]
    assert f'href="marking-files/ada/hw.zip/{name.replace(" ", "%20")}"' in page
    assert (essays / "marking-files" / "ada" / "hw.zip" / name).read_text() == "content"


@pytest.mark.parametrize(
    "markup",
    [
        f"![sketch](data:image/png;base64,{PNG})",
        f'<img width="200" src="data:image/png;base64,{PNG}"/>',
        "![my page.png](attachment:my%20page.png)",
        "![](<attachment:my page.png>)",
        "![](figures/plot.png 'title')",
        f"![][one]\n\n[one]: data:image/png;base64,{PNG}",
    ],
    ids=range(6),
)
def test_pictures_are_shown_and_leave_the_words_alone(essays, markup):
    notebook = essay(essays, f"{markup}\n\n{WORDS}")
    cell_of(notebook, NUMBER, "answer")["attachments"] = {"my page.png": {"image/png": PNG}}
    plot = {"output_type": "display_data", "data": {"image/png": PNG + "\n"}}
    notebook["cells"].append(code("plt.plot(x)", outputs=[plot]))
    files = {"hw.ipynb": notebook} | (
        {"plot.png": base64.b64decode(PNG)} if "plot" in markup else {}
    )
    _, [row], page = graded(essays, files)
    assert row["answer"] == f"[picture]\n\n{WORDS}\n\nplt.plot(x)\n[plot]"
    for shown in (page, feedback(essays, "ada")):
        assert shown.count(f'<img src="data:image/png;base64,{PNG}"') == 2


def test_feedback_is_typeset_and_says_what_is_unmarked(essays):
    graded(essays, {"hw.ipynb": essay(essays, r"**Same** $p(x) < \frac12$")})
    page = feedback(essays, "ada")
    assert "<strong>Same</strong>" in page
    assert "<mfrac>" in page
    assert "Nothing has been graded yet" in page
    assert "Still to be marked: 48.1.5, 48.6.5" in page
    assert "pneumonia" not in page
    assert "throws away whatever" in (essays / "marking.html").read_text(encoding="utf-8")


def test_students_text_stays_text_on_every_page(essays):
    words = r"""<script>a()</script> $\text{<script>a()</script>}$ $\href{javascript:a()}{x}$
    [x](javascript:a()) ![x](https://example.org/x.png) <img src=x onerror=a()> </div></main>
    ![" onerror="a()](attachment:a) $\style{position:fixed}{x}$"""
    notebook = essay(essays, re.sub(r"\n +", "\n", words))
    cell_of(notebook, NUMBER, "answer")["attachments"] = {"a": {"image/png": '" onerror="a()'}}
    hand_in(essays, "<img src=x>", {"hw.ipynb": notebook, "<b>.html": "<script>a()</script>Hi"})
    grade(essays)
    pages = [*essays.glob("*.html"), *essays.glob("feedback/*")]
    assert len(pages) == 3
    for path in pages:
        page = BeautifulSoup(path.read_bytes(), "html.parser")
        assert not page.select("script, img, [onerror], [href^=javascript], math [style]"), path
        assert "<img src=x>" in page.get_text()


@pytest.mark.parametrize("formula", [r"\frac{", r"\newcommand{\a}{\a\a}\a", r"\left( x"])
def test_a_formula_that_cannot_be_typeset_is_shown_as_typed(formula):
    assert f"<code>{formula}</code>" in typeset(f"So ${formula}$.")
