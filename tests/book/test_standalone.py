"""A chapter that has left the project."""

import nbformat
import pytest

from pages import CHAPTERS
from sslcore.course.standalone import standalone
from sslcore.links import without_dead_links


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("See [48.5](05-graph-methods.ipynb).", "See 48.5."),
        ("[Zhou et\nal. (2004)](11-further-reading.md#zhou-et-al-2004)", "Zhou et\nal. (2004)"),
        ("[$x[0]$ and `fit`](api.md)", "$x[0]$ and `fit`"),
        ("[here](index.ipynb#top), [DOI](https://doi.org/a.md), `[a](b.md)`, [up](#top)", None),
    ],
)
def test_only_links_to_absent_pages_become_text(markdown, expected):
    assert without_dead_links(markdown, beside=["index.ipynb"]) == (expected or markdown)


def test_it_is_a_valid_notebook_with_the_same_code_and_says_what_to_install():
    text = (CHAPTERS / "appendix-claims.ipynb").read_text(encoding="utf-8")
    before, after = (nbformat.reads(t, as_version=4) for t in (text, standalone(text)))
    nbformat.validate(after)
    assert 'pip install ".[book]"' in after.cells.pop(1).source
    for old, new in zip(before.cells, after.cells, strict=True):
        assert old.cell_type == "markdown" or new.source == old.source
    link = "](05-graph-methods.ipynb#"
    assert link in text and link not in standalone(text)
