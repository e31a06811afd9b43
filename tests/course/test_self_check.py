"""The student's side: reading exercises, the self-check, and the cells of the book."""

import json
import subprocess
import sys
import warnings

import nbformat
import numpy as np
import pytest

from sslcore.course import check
from sslcore.course.cells import book_cells, question_cells
from sslcore.course.checking import (
    MISSING_MODULE,
    PARTLY,
    PASSED,
    VerdictReached,
    carried_check,
    grading_code,
    judge,
)
from sslcore.course.exercise import load, parse, shipped


def raises_an_assertion(x):
    raise AssertionError("mine")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda x: 3.0, "passed"),
        (lambda x: 0.25, "failed. The boundary lies between 0.0 and 0.5, but a wider gap exists."),
        (lambda x: None, "Is a return statement missing?"),
        (lambda x: "middle", "wrong type or shape"),
        (lambda x: sys.exit(), "raised SystemExit"),
        (raises_an_assertion, "error. widest_gap raised AssertionError: mine"),
    ],
)
def test_self_check_names_what_failed_and_does_not_raise(answer, message, capsys):
    check("48.1.1", answer)
    assert message in capsys.readouterr().out


def test_self_check_with_the_wrong_arguments_shows_the_right_call():
    with pytest.raises(ValueError, match=r'check\("48.1.1", widest_gap\)'):
        check("48.1.1")
    with pytest.raises(ValueError, match="no exercise 48.1.99"):
        check("48.1.99", print)


def test_self_check_needs_no_notebook_library_and_survives_optimised_python():
    code = (
        "import sys; sys.modules.update(nbgrader=None, nbformat=None, jinja2=None)\n"
        "from sslcore.course import check; check('48.1.1', lambda x: 99)"
    )
    printed = subprocess.run([sys.executable, "-O", "-c", code], capture_output=True, text=True)
    assert "all the points on one side" in printed.stdout, printed.stderr


def test_an_error_on_hidden_inputs_does_not_quote_them():
    def answer(x):
        if len(x) != 6:
            raise ValueError(f"leak {x}")
        return np.float64(3)

    verdict = judge(load("48.1.1"), {"widest_gap": answer})
    assert verdict.status == "error"
    assert "leak" not in verdict.detail


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# %% hint", "# %% clue", "'# %% clue' is not one of the parts"),
        ("# %% statement", "# %% hint", "lacks its '# %% statement'"),
        ('# %% hint\nr"""', "# %% hint\n", "in '# %% hint', put the text in one raw string"),
        ("points = 2", 'points = "two"', "points must be a number"),
        ("points = 2", "points = { cut = 2 }", "cut has points, but no '# %% check cut'"),
        ("# %% hidden", "# %% hidden cut", "'# %% hidden cut' has no points"),
        ("minutes =", "minuets =", "minuets is not one of"),
        ("x = np.sort(x)", "x = np.sort(x", "in '# %% answer', .* never closed"),
        ("    i = np.argmax(np.diff(x))\n", "    # END SOLUTION\n", "must pair up"),
        ('"implement"', '"guess"', "kind must be one of"),
        ("points = 2", "", "points"),
        ("# %% check", "# %% wrong", "no '# %% check' part"),
        ("# END SOLUTION", "", "no function in the answer"),
    ],
)
def test_a_malformed_exercise_is_explained(old, new, message):
    with pytest.raises(ValueError, match=message):
        parse("48.1.1", load("48.1.1").source.replace(old, new))


def test_book_cells_run_with_the_stubs_unfilled(capsys):
    cells = book_cells("48.2")
    nbformat.validate(nbformat.v4.new_notebook(cells=cells))
    exec("\n".join(cell.source for cell in cells if cell.cell_type == "code"), {})
    assert capsys.readouterr().out.count("not answered") == 4


def test_only_cells_tagged_solution_hold_solutions():
    exercise = load("48.1.1")
    cells = book_cells("48.1")
    for secret in (exercise.explanation, "np.argmax(np.diff(x))"):
        holders = [cell.metadata.tags for cell in cells if secret in cell.source]
        assert holders == [["exercise", "solution"]]
    assert not any("default_rng(4811)" in cell.source for cell in cells)


def test_the_examples_in_the_docs_are_real_exercises():
    page = (shipped("exercises").parent / "docs" / "exercises.md").read_text(encoding="utf-8")
    assert load("48.1.1").source in page
    assert load("48.1.5").source in page
    in_parts = page.split("```python\n")[1].partition("```")[0]
    assert own("spread = lambda x: 0", source=in_parts).share == 0.25


OWN = """
# %% about
title = "Mean and range"
points = { mean = 0.5, spread = 1.5 }
forbidden = ["builtins.sorted", "statistics.mean", "numpy.median"]

# %% statement
"Write both. The mean of nothing is a ValueError."

# %% answer
def mean(x):
    ### BEGIN SOLUTION
    if not x:
        raise ValueError("empty")
    return sum(x) / len(x)
    ### END SOLUTION

def spread(x):
    # BEGIN SOLUTION
    return max(x) - min(x)
    # END SOLUTION

# %% check mean
assert mean([1, 3]) == 2, f"The mean of 1 and 3 is not {mean([1, 3])}."
try:
    mean([])
except ValueError:
    pass
else:
    raise AssertionError("An empty list should be refused.")

# %% check spread
assert spread([0, 4]) == 4, "From 0 to 4 is wrong."

# %% hidden spread
assert spread([7001, 7003]) == 2
"""


def own(*changes, source=OWN):
    exercise, namespace = parse("my-own", source), {}
    exec("\n".join([exercise.solution, *changes]), namespace)
    return judge(exercise, namespace)


@pytest.mark.parametrize(
    ("change", "status", "share", "words"),
    [
        ("", PASSED, 0, ""),
        ("spread = max", PARTLY, 0.25, "Part mean: passed. Part spread: failed a hidden test."),
        ("del mean", PARTLY, 0.75, "Part mean: function not defined."),
        ("mean = lambda x: sum(x) / len(x)", PARTLY, 0.75, "raised ZeroDivisionError"),
        ("spread = lambda x: sorted(x)[-1] - min(x)", PARTLY, 0.25, "uses sorted"),
        ("import statistics; mean = lambda x: statistics.mean(x)", PARTLY, 0.75, "uses mean"),
        ("mean = spread = len", "failed", 0, "Part spread: failed."),
        ("import numpy; mean = lambda x: numpy.median(x)", PARTLY, 0.75, "uses median"),
        ("spread = lambda x: __import__('my_kit')", MISSING_MODULE, 0, "my_kit"),
    ],
)
def test_each_part_earns_its_own_points(change, status, share, words):
    verdict = own(change)
    assert (verdict.status, verdict.share) == (status, share)
    assert words in verdict.detail


def test_an_own_exercise_may_come_from_windows_with_few_parts():
    assert own(source=OWN.replace("\n", " \r\n")).status == PASSED
    exercise = parse("my-own", OWN)
    assert (exercise.points, exercise.section) == (2, "my-own")
    assert "max(x)" not in exercise.stub and "sum(x)" not in exercise.stub
    assert "*2 points (mean: 0.5, spread: 1.5)*" in question_cells(exercise)[0].source


def test_students_who_fail_one_property_share_a_fault():
    first, second = own("mean = max"), own("mean = min")
    assert first.detail != second.detail
    assert first.fault == second.fault == "The mean of 1 and 3 is not …."


def test_a_carried_self_check_needs_no_package_and_holds_no_secret():
    cell = carried_check([parse("my-own", OWN), load("48.1.5")])
    assert not any(secret in cell for secret in ("7001", "max(x)", "SOLUTION", "HIDDEN TESTS"))
    code = f"{cell}\nmax = 3\ncheck('my-own', lambda x: 5, lambda x: 4)"
    ran = subprocess.run([sys.executable, "-IS", "-c", code], capture_output=True, text=True)
    assert ran.stdout == (
        "my-own: partly right. Part mean: failed. The mean of 1 and 3 is not 5. "
        "Part spread: passed.\n"
    ), ran.stderr


@pytest.mark.parametrize("inside", [False, True])
def test_a_students_strict_settings_reach_no_test(inside):
    """The solution of 48.2.2 underflows, and so do its hidden tests."""
    exercise, namespace = load("48.2.2"), {}
    exec(f"{exercise.given}\n{exercise.solution}", namespace)
    right = namespace["extend"]

    def strict():
        np.seterr(all="raise")
        warnings.simplefilter("error")

    with np.errstate(), warnings.catch_warnings():
        if inside:
            namespace["extend"] = lambda *args: (right(*args), strict())[0]
        else:
            strict()
        exec(grading_code(exercise), namespace)
        assert (np.geterr()["under"] == "raise") != inside
        namespace["extend"] = lambda *args: right(*args) / 2
        with pytest.raises(VerdictReached, match='"failed", "Row 0 sums to 0.5'):
            exec(grading_code(exercise), namespace)


@pytest.mark.parametrize(
    ("reach", "number", "status"),
    [
        ("exec(load('48.1.1').solution)", "48.1.1", "forbidden call"),
        ("exec(load('48.1.1').solution)", "a-renamed-copy", "forbidden call"),
        ("open(shipped('chapters') / '01-intuition.ipynb').read()", "48.1.1", "forbidden call"),
        ("check('48.1.1', widest_gap); load('48.1.2')", "48.1.1", PASSED),
    ],
)
def test_opening_the_packaged_solution_is_a_forbidden_call(reach, number, status):
    exercise = parse(number, load("48.1.1").source)
    lines = [
        "from sslcore.course.checking import check, forbid_solutions",
        "from sslcore.course.exercise import load, shipped",
        "forbid_solutions()",
        *(exercise.given, exercise.solution, reach, grading_code(exercise)),
    ]
    ran = subprocess.run([sys.executable, "-c", "\n".join(lines)], capture_output=True, text=True)
    raised = ran.stderr.partition("VerdictReached: ")[2]
    assert (json.loads(raised)[0] if ran.returncode else PASSED) == status
