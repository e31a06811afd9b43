"""What the build links, and what it leaves alone, on two small pages."""

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from build import build, settings

pytestmark = pytest.mark.slow
TARGETS = r"""# 48.7 Targets

## 48.7.1 A part

$$
a = b \tag{48.6}
$$

$$
c = d \tag{48.5}
$$

**Table 48.1. A caption.** <span id="spot"></span>[Here](#spot).

## Exercise 48.7.1: A task

## Ode and Ray (1999)
"""
MENTIONS = """# Mentions

Eq.
48.6, Eqs. 48.5 and 48.6, equation (48.5), Table 48.1, exercise 48.7.1; also 48.7.1 and 48.7.
It follows Ode and Ray (1999), as others do (Ode and Ray, 1999). See [this](targets.md#spot),
`LabelSpreading(alpha=0.5)`, `laplacian` and `sslcore.claims.core.agree`.

Not 48.7%, 148.7, 48.75, `Eq. 48.6`, `alpha`, `entropy` or `sslcore.nothing`.

<details><summary>

Eq. 48.6

</summary></details>
"""
CODE = """from sslcore.maths import graph
from sslcore.presentation import say
graph.laplacian
say("It scores 48.7 in Table 48.1.")"""
API = """# API

```{eval-rst}
.. autoclass:: sslcore.LabelSpreading
.. autofunction:: sslcore.maths.graph.laplacian
.. autofunction:: sslcore.maths.losses.entropy
```
"""


def test_mentions_become_links_with_no_npm_or_node(tmp_path, monkeypatch):
    """This build also stands for a machine without Node.js."""
    monkeypatch.setattr("build.node_modules", lambda: None)
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "targets.md").write_text(TARGETS, encoding="utf-8")
    (tmp_path / "api.md").write_text(API, encoding="utf-8")
    notebook = new_notebook(cells=[new_markdown_cell(MENTIONS), new_code_cell(CODE)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "mentions.ipynb")
    others = [{"file": "chapters/targets"}, {"file": "chapters/api"}]
    toc = {"format": "jb-book", "root": "chapters/mentions", "chapters": others}
    html = build(sorted(tmp_path.glob("*.*")), toc, settings(), tmp_path / "out")

    page = BeautifulSoup((html / "chapters" / "mentions.html").read_bytes(), "html.parser")
    links = page.select("article a:not(.headerlink, .toctree-wrapper *)")
    assert [(" ".join(link.text.split()), link["href"]) for link in links] == [
        ("Eq. 48.6", "targets.html#eq-48-6"),
        ("Eqs. 48.5", "targets.html#eq-48-5"),
        ("48.6", "targets.html#eq-48-6"),
        ("48.5", "targets.html#eq-48-5"),
        ("Table 48.1", "targets.html#table-48-1"),
        ("exercise 48.7.1", "targets.html#exercise-48-7-1-a-task"),
        ("48.7.1", "targets.html#a-part"),
        ("48.7", "targets.html"),
        ("Ode and Ray (1999)", "targets.html#ode-and-ray-1999"),
        ("Ode and Ray, 1999", "targets.html#ode-and-ray-1999"),
        ("this", "targets.html#spot"),
        ("LabelSpreading(alpha=0.5)", "api.html#sslcore.LabelSpreading"),
        ("laplacian", "api.html#sslcore.maths.graph.laplacian"),
        ("sslcore.claims.core.agree", "../source/sslcore.claims.core.html#agree"),
        ("Table 48.1", "targets.html#table-48-1"),
        ("laplacian", "api.html#sslcore.maths.graph.laplacian"),
    ]
    assert "tex-chtml.js" in (html / "chapters" / "targets.html").read_text(encoding="utf-8")
    assert "searchindex.js" in (html / "search.html").read_text(encoding="utf-8")
    assert "Targets" in (html / "searchindex.js").read_text(encoding="utf-8")
