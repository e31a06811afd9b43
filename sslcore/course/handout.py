"""A section's exercises as an nbgrader notebook, and the student's copy of it."""

from collections.abc import Sequence

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader import preprocessors

from sslcore.course.cells import HOW_TO, KERNEL, TEXT_STUB, cell_id, question_cells
from sslcore.course.checking import carried_check, grading_code, self_check_call
from sslcore.course.exercise import NUMBER, Exercise, needs

RULES = (
    "Grading repeats the self-check and then tries inputs that you have not seen, so write code "
    "that works in general. You may add cells; they run from top to bottom. A written answer may "
    "hold Markdown, maths and pasted pictures. Save this notebook and hand in the file."
)


def source_notebook(exercises: Sequence[Exercise]) -> NotebookNode:
    """nbgrader's source version, with the solutions and the hidden tests."""
    section = exercises[0].section
    title = f"# Exercises for {'section ' * bool(NUMBER.fullmatch(section))}{section}"
    introduction = "\n\n".join([title, _installing(exercises), HOW_TO, RULES])
    checker = new_code_cell(carried_check(exercises), id="import")
    checker.metadata.update(
        jupyter={"source_hidden": True}, cellView="form"
    )  # the latter is Colab's
    cells = [_role(new_markdown_cell(introduction, id="how-to")), _role(checker)]
    for exercise in exercises:
        cells += map(_role, question_cells(exercise))
        name = cell_id(exercise, "answer")
        if exercise.answer:
            hidden = f"# BEGIN HIDDEN TESTS\n{grading_code(exercise)}\n# END HIDDEN TESTS"
            tests = f"{self_check_call(exercise)}\n{hidden}"
            cells += [
                _role(new_code_cell(exercise.answer, id=name), solution=True),
                _role(new_code_cell(tests, id=cell_id(exercise, "check")), points=exercise.points),
            ]
        else:
            written = new_markdown_cell(exercise.explanation, id=name)
            cells.append(_role(written, solution=True, points=exercise.points))
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def student_notebook(exercises: Sequence[Exercise]) -> NotebookNode:
    """The same notebook with the solutions and the hidden tests cut out."""
    notebook = source_notebook(exercises)
    for step in (
        preprocessors.LockCells(),
        preprocessors.ClearSolutions(text_stub=TEXT_STUB),
        preprocessors.ClearHiddenTests(),
        preprocessors.ComputeChecksums(),
        preprocessors.CheckCellMetadata(),
    ):
        notebook, _ = step.preprocess(notebook, {})
    return notebook


def _installing(exercises: Sequence[Exercise]) -> str:
    """What a student must install. The checker itself travels in the notebook."""
    packages = needs(exercises)
    text = "This notebook needs Jupyter or Colab, with Python 3.11 or later."
    if public := [package for package in packages if package != "sslcore"]:
        text += f" If an import fails, run `%pip install {' '.join(public)}` in a new cell."
    elif not packages:
        text += " There is nothing else to install."
    if "sslcore" in packages:
        text += (
            " It also needs `sslcore`, which is not on PyPI: get the book's folder from your "
            "instructor, and run `%pip install path/to/that/folder`."
        )
    return f"{text} Then run the folded cell below, which holds the self-checks."


def _role(cell: NotebookNode, solution: bool = False, points: float = 0) -> NotebookNode:
    cell.metadata.nbgrader = {
        "schema_version": 3,
        "grade_id": cell.id,
        "solution": solution,
        "locked": not solution,
        "grade": points > 0,
        **({"points": points} if points else {}),
    }
    return cell
