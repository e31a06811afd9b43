"""Guards on prose, and concept checks."""

import os
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from sslcore.presentation import checks, expect, prose, quiz
from sslcore.presentation.style import STATIC, STRICT


@pytest.fixture
def said(monkeypatch):
    lines = []
    monkeypatch.setattr(checks, "say", lines.append)
    return lines


def run_as(monkeypatch, **variables):
    for name in (STRICT, STATIC, "PYTEST_CURRENT_TEST"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("variables", [{}, {STRICT: "0", "PYTEST_CURRENT_TEST": "a test"}])
def test_a_reader_gets_a_note_only_when_the_claim_fails(monkeypatch, said, variables):
    run_as(monkeypatch, **variables)
    expect(np.True_, "it helps")
    expect(np.float64("nan") > 0, "it hurts")
    assert len(said) == 1 and said[0].endswith("does not hold here: it hurts.")


@pytest.mark.parametrize("variables", [{STATIC: "1"}, {STATIC: "0"}, {STRICT: "1"}])
def test_the_build_and_the_refresh_tool_fail(monkeypatch, variables):
    run_as(monkeypatch, **variables)
    with pytest.raises(AssertionError, match="it helps"):
        expect(False, "it helps")


@pytest.mark.slow
def test_plain_nbval_fails_even_when_it_compares_no_output(tmp_path):
    cell = nbformat.v4.new_code_cell("from sslcore.presentation import *\nexpect(0, 'it helps')")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "a.ipynb")
    env = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST", "SSLCORE"))}
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 1 and "no longer holds: it helps" in done.stdout


def test_a_reader_is_shown_no_link_to_a_chapter_that_is_not_there(monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr(prose, "display", lambda data, raw: shown.append(data["text/markdown"]))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.ipynb").touch()
    run_as(monkeypatch)
    prose.say("[A](a.ipynb) and [B](b.ipynb)")
    assert shown == ["[A](a.ipynb) and B"]


def test_each_choice_opens_its_own_explanation(said):
    quiz("Is *k* < 3?", {"Yes": "Too low.", "`No`": "It is 3.", "Maybe": "We know."}, answer="B")
    page = BeautifulSoup(MarkdownIt().render(said[0]), "html.parser")
    assert [" ".join(choice.text.split()) for choice in page.select(".ssl-quiz > details")] == [
        "▸ A. Yes Not quite. Too low.",
        "▸ B. No Right. It is 3.",
        "▸ C. Maybe Not quite. We know.",
    ]
    assert page.select_one(".ssl-right summary code").text == "No"


@pytest.mark.parametrize(
    ("choices", "answer", "remedy"),
    [
        ({"a": "x"}, "A", "two to six"),
        ({"a": "x", "b": "y"}, "C", "A, B"),
        ({"a": "x", "b": " "}, "A", "needs an explanation"),
    ],
)
def test_a_faulty_quiz_is_refused(choices, answer, remedy):
    with pytest.raises(ValueError, match=remedy):
        quiz("?", choices, answer=answer)
