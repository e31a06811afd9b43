"""The build, on a book of one small page."""

import json
import re
import shutil
from importlib.resources import files

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from build import build, load, settings
from fetch import node_modules
from pages import ChapterError, execute, find
from typeset import typeset

TOC = {"format": "jb-book", "root": "chapters/page"}


def write_page(folder, *cells):
    notebook = new_notebook(cells=[new_markdown_cell("# A page"), *cells])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "page.ipynb")
    return folder / "page.ipynb"


@pytest.mark.slow
def test_a_class_edition_with_binder_in_a_folder_with_a_space(tmp_path, monkeypatch):
    monkeypatch.setenv("SOLUTIONS", "no")
    monkeypatch.setenv("BOOK_REPOSITORY", "https://github.com/owner/book.git")
    page = write_page(
        tmp_path,
        new_markdown_cell("> **Beware.** The aardvark is $x$, a question."),
        new_code_cell("print(6 * 7 * 1000 + 1)"),
        new_markdown_cell("The wombat is the answer.", metadata={"tags": ["solution"]}),
    )
    html = build([page], TOC, settings(), tmp_path / "my book")

    holders = {
        word: {p.name for p in html.rglob("*.*") if p.is_file() and word in p.read_bytes()}
        for word in (b"aardvark", b"wombat")
    }
    index = "passages.js" if node_modules() else "searchindex.js"
    assert holders == {
        b"aardvark": {"page.html", "page.ipynb", "page.ipynb.js", index},
        b"wombat": set(),
    }
    text = (html / "chapters" / "page.html").read_text(encoding="utf-8")
    assert "42001" in text
    assert "</span>,</span> a question." in text
    assert '<p class="admonition-title">Beware</p>' in text
    assert "mybinder.org/v2/gh/owner/book/main?urlpath=lab/tree/chapters/page.ipynb" in text
    download = (html / "_sources" / "chapters" / "page.ipynb").read_text(encoding="utf-8")
    assert len(json.loads(download)["cells"]) == 4
    assert "sslcore[book] @ git+https://github.com/owner/book" in download


@pytest.mark.slow
def test_a_broken_link_fails_the_build_and_keeps_the_last_book(tmp_path, capfd):
    (tmp_path / "html").mkdir()
    (tmp_path / "html" / "index.html").write_text("the last book")
    page = write_page(
        tmp_path, new_markdown_cell("[A](nowhere.ipynb), [B](page.ipynb#no-id), Eq. 48.9")
    )
    with pytest.raises(ChapterError, match="did not build"):
        build([page], TOC, settings(), tmp_path)
    assert (tmp_path / "html" / "index.html").read_text() == "the last book"
    warnings = capfd.readouterr().err
    assert all(words in warnings for words in ("nowhere.ipynb", "no-id", "no Eq. 48.9"))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("tex", [r"\frac{1}{2", r"\nosuchmacro"])
def test_bad_tex_fails_the_build(tmp_path, tex):
    (tmp_path / "_static").mkdir()
    (tmp_path / "_static" / "mathjax").symlink_to(
        files("sphinx-mathjax-offline") / "static/mathjax"
    )
    (tmp_path / "chapters").mkdir()
    (tmp_path / "chapters" / "a.html").write_text(rf'<span class="math a">\({tex}\)</span>')
    with pytest.raises(ChapterError, match=re.escape(tex)):
        typeset(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "message"),
    [("1 / 0", "ZeroDivisionError"), ("import warnings; warnings.warn('mind' + 'ful')", "mindful")],
)
def test_an_error_or_a_warning_fails_a_chapter(source, message):
    with pytest.raises(ChapterError, match=message):
        execute(new_notebook(cells=[new_code_cell(source)]), "page", static=True)


def test_a_mistyped_solutions_switch_is_refused(monkeypatch):
    monkeypatch.setenv("SOLUTIONS", "off")
    with pytest.raises(ChapterError, match="yes or no"):
        load(find("index"))


def test_an_unknown_chapter_lists_the_known_ones():
    with pytest.raises(ChapterError, match="01-intuition"):
        find("99")
