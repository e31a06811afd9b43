"""The committed notebooks are fit to be read, and nbval really checks them."""

import ast
import re
import subprocess
import sys
from collections import Counter

import nbformat
import pytest
import yaml
from nbval.plugin import find_comment_markers, find_metadata_tags

from pages import CHAPTERS, ROOT, calls, read, tags
from refresh import exercise_cells, formatted, set_folds

NOTEBOOKS = sorted(CHAPTERS.glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
SECTIONS = sorted(CHAPTERS.glob("[01]*.ipynb"))
each_section = pytest.mark.parametrize("path", SECTIONS, ids=lambda path: path.stem)
DIRECTIVE = re.compile(r"^\s*(```+|:::+)\s*\{|\{[a-z:-]+\}`|^\(\S+\)=$|\{\{ \w+ \}\}", re.M)
UNFILLED = re.compile(r"\{[a-z_][\w.\[\]()]*:[,+]?\.?\d*[dfeg%]\}|\bTODO\b|\bnan\b")
COMPARED = {"text/plain", "text/markdown", "text/html"}


def code(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def prose(notebook):
    yield from (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for cell in code(notebook):
        yield from (out.get("data", {}).get("text/markdown", "") for out in cell.outputs)


def escapes_nbval(cell):
    marked = [*find_comment_markers(cell.source), *find_metadata_tags(cell.metadata)]
    hidden = [out for out in cell.outputs if "data" in out and not COMPARED & set(out.data)]
    cut = [out for out in cell.outputs if " rows × " in out.get("data", {}).get("text/html", "")]
    return bool(cell.execution_count is None or marked or hidden or cut)


def test_the_table_of_contents_lists_exactly_the_chapters():
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    listed = [toc["root"], *(page["file"] for part in toc["parts"] for page in part["chapters"])]
    assert sorted(listed) == sorted(f"chapters/{path.stem}" for path in CHAPTERS.glob("[!.]*.*"))


@each_notebook
def test_nbval_compares_every_cell(path):
    assert [cell.source for cell in code(read(path)) if escapes_nbval(cell)] == []


@pytest.mark.parametrize(
    "change",
    [
        {"execution_count": None},
        {"source": "# NBVAL_IGNORE_OUTPUT\n1"},
        {"metadata": {"tags": ["nbval-skip"]}},
        {"outputs": [nbformat.v4.new_output("display_data", {"image/png": ""})]},
    ],
)
def test_a_cell_that_nbval_would_pass_over_is_noticed(change):
    cell = {"source": "1", "execution_count": 1}
    assert not escapes_nbval(nbformat.v4.new_code_cell(**cell))
    assert escapes_nbval(nbformat.from_dict(nbformat.v4.new_code_cell(**cell | change)))


@each_notebook
def test_prose_has_no_directive_placeholder_or_mangled_tex(path):
    for text in prose(read(path)):
        assert not DIRECTIVE.search(text), text
        assert not UNFILLED.search(re.sub(r"```.*?```|`.*?`", "", text, flags=re.S)), text
        assert not re.search("[\a\b\t\v\f\r]", text), f"TeX needs a raw string: {text!r}"


@pytest.mark.slow
@each_notebook
def test_exercises_and_folds_are_up_to_date(path):
    notebook = read(path)
    stored = [(cell.id, cell.source) for cell in notebook.cells if "exercise" in tags(cell)]
    fresh = formatted(nbformat.v4.new_notebook(cells=exercise_cells(notebook)))
    advice = f"run: python tools/refresh.py {path.stem}"
    assert stored == [(cell.id, cell.source) for cell in fresh.cells], advice
    for cell in notebook.cells:
        before = dict(cell.metadata)
        set_folds(cell)
        assert cell.metadata == before, advice


@each_notebook
def test_every_figure_and_table_has_its_words(path):
    needs = {"show": ["caption", "alt"], "table": ["caption"], "Explorer": ["description"]}
    for cell in code(read(path)):
        for call in calls(cell):
            given = {keyword.arg: keyword.value for keyword in call.keywords}
            for name in needs.get(call.func.id, []):
                text = given[name]
                assert not isinstance(text, ast.Constant) or len(text.value) > 20, cell.source
        for output in cell.outputs:
            data = output.get("data", {})
            assert not data.get("text/plain", "").startswith("<Figure"), f"use show: {cell.source}"
            assert 'class="dataframe"' not in data.get("text/html", ""), f"use table: {cell.source}"


@each_section
def test_every_section_has_an_explorer_with_a_slider(path):
    called = {call.func.id for cell in code(read(path)) for call in calls(cell)}
    assert {"Explorer", "Slider"} <= called


def quizzes(path):
    """Each concept check's choices, with their reasons, and the position of the right one."""
    for cell in code(read(path)):
        for call in calls(cell):
            if call.func.id == "quiz":
                yield ast.literal_eval(call.args[1]), ord(call.keywords[0].value.value) - ord("A")


@each_section
def test_every_section_has_three_concept_checks_with_a_reason_for_each_choice(path):
    found = list(quizzes(path))
    assert len(found) >= 3
    for choices, _ in found:
        assert len(set(choices.values())) == len(choices) >= 3


def test_neither_the_position_nor_the_length_of_a_choice_gives_the_answer_away():
    found = [quiz for path in SECTIONS for quiz in quizzes(path)]
    positions = Counter(right for _, right in found)
    lengths = Counter(sorted(c, key=len).index(list(c)[right]) for c, right in found)
    for counts in (positions, lengths):
        assert len(counts) >= 3 and max(counts.values()) < len(found) / 2, counts


def test_chapters_link_every_term_and_each_citation_to_its_entry():
    text = "".join(text for path in NOTEBOOKS for text in prose(read(path)))
    terms = (CHAPTERS / "glossary.md").read_text(encoding="utf-8").partition("## Terms")[2]
    anchors = {re.sub(r"\W+", "-", term.lower()) for term in re.findall(r"### (.+)", terms)}
    assert set(re.findall(r"glossary\.md#([\w-]+)", text)) == anchors
    assert "(11-further-reading.md)" not in text, "link a citation to its own entry"


def test_the_book_has_at_least_fourteen_explorers():
    outputs = [out for path in NOTEBOOKS for cell in code(read(path)) for out in cell.outputs]
    texts = [out.get("data", {}).get("text/plain", "") for out in outputs]
    assert sum(text.startswith("Explorer") for text in texts) >= 14


@pytest.mark.slow
def test_nbval_fails_when_a_number_changes_in_any_kind_of_output(tmp_path):
    sources = [
        "import pandas as pd\nfrom sslcore.presentation import *\nvalue = 0.995",
        "print(value)",
        'say(f"It is {value}.")',
        'table(pd.DataFrame({"a": [0.5] * 70 + [value] + [0.5] * 70}), caption="A long table")',
        'show(subplots()[0], caption=f"It is {value}.", alt="Empty axes")',
        'scene = Scene(Panel().curve([0, 1], [0, 1]), readout=f"It is {value}.")\n'
        'Explorer(lambda k: scene, question="?", description=".", k=Slider("k", [1, 2]))',
    ]
    path = tmp_path / "numbers.ipynb"
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    subprocess.run([sys.executable, ROOT / "tools" / "refresh.py", path], check=True)
    changed = path.read_text(encoding="utf-8").replace("value = 0.995", "value = 0.996")
    (tmp_path / "changed.ipynb").write_text(changed, encoding="utf-8")

    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-rA", "--tb=no"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert len(re.findall(r"^PASSED numbers", report, re.M)) == len(sources), report
    assert len(re.findall(r"^FAILED changed", report, re.M)) == len(sources) - 1, report
