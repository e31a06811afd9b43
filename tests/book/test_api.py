"""The API page lists what users call, explains every parameter, and its examples run as copied."""

import doctest
import inspect
import re
from pkgutil import resolve_name

import pytest

import sslcore
from _ext.usage import used
from pages import CHAPTERS, ROOT, read

ENTRY = re.compile(r"^\.\. auto(?:class|function):: (\S+)(\n +:members:)?", re.M)
SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.M)


def entries():
    """Each name on the page, methods included, with what it stands for."""
    for name, members in ENTRY.findall((CHAPTERS / "api.md").read_text(encoding="utf-8")):
        yield name, (thing := resolve_name(name))
        for member in vars(thing) if members else ():
            method = getattr(thing, member, None)
            shown = not re.fullmatch(r"_.*|set_\w+_request", member)
            if shown and inspect.isfunction(method) and inspect.getdoc(method):
                yield f"{name}.{member}", method


ENTRIES = dict(entries())
each_entry = pytest.mark.parametrize("name", ENTRIES)


def unexplained(thing):
    """The parameters that lack a `name : type` line of their own with a sentence under it."""
    _, *parts = SECTION.split(inspect.getdoc(thing) or "")
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    text = "".join(sections.get(title, "") for title in ("Parameters", "Attributes"))
    described = re.findall(r"^\\?\**(\w+) : \S.*\n +\S", text, re.M)
    return [p for p in inspect.signature(thing).parameters if p not in ("self", *described)]


def failures(thing):
    """Run each example alone: a blank line starts a new block, with a copy button of its own."""
    report = []
    for block in inspect.getdoc(thing).split("\n\n"):
        example = doctest.DocTestParser().get_doctest(block, {}, "example", None, 0)
        doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    return "".join(report)


def users_code():
    for path in CHAPTERS.glob("*.ipynb"):
        yield [cell.source for cell in read(path).cells if cell.cell_type == "code"]
    for path in (ROOT / "exercises").glob("*.py"):
        yield [path.read_text(encoding="utf-8")]
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *CHAPTERS.glob("*.md")]:
        if path.name != "contributing.md":  # it is for those who change sslcore itself
            yield re.findall(r"```python\n(.*?)```", path.read_text(encoding="utf-8"), re.S)


def test_the_page_lists_what_users_call():
    called = {name: thing for sources in users_code() for name, thing in used(sources).items()}
    called |= used(f"sslcore.{name}" for name in sslcore.__all__)
    assert "graph.laplacian" in called
    del called["paragraphs"]  # it lays out the appendix of claims, and serves nothing else
    assert [name for name, thing in called.items() if thing not in ENTRIES.values()] == []


def test_the_page_lists_no_machinery():
    inner = [name for name, thing in ENTRIES.items() if ".numerics." in thing.__module__]
    assert inner == ["sslcore.maths.solvers.Solution"]  # what the equations' functions return


@each_entry
def test_every_parameter_has_its_own_type_and_sentence(name):
    assert unexplained(ENTRIES[name]) == []


@pytest.mark.slow
@each_entry
def test_every_example_runs_as_copied(name):
    assert failures(ENTRIES[name]) == ""


def test_a_shared_line_a_missing_type_and_a_missing_import_would_be_noticed():
    def sample(a, b, c, d):
        pass

    sample.__doc__ = (
        "Parameters\n----------\na, b : int\n    Two at once.\nc : No type.\nd : int\n    Good.\n\n"
        ">>> import math\n\n>>> math.floor(1.5)\n1"
    )
    assert unexplained(sample) == ["a", "b", "c"]
    assert "NameError" in failures(sample)
