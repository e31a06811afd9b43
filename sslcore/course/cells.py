"""Lay exercises out as notebook cells, in Markdown that both the book and JupyterLab render."""

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from sslcore.course.checking import self_check_call
from sslcore.course.exercise import Exercise, available, load

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
IMPORT_CHECK = "from sslcore.course import check"
HOW_TO = (
    "Complete each function, run its cell, then run the self-check below it. The self-check names "
    "the first property that does not hold. A question in words beside a function is for thought, "
    "and is not marked."
)
TEXT_STUB = "YOUR ANSWER HERE"


def book_cells(section: str) -> list[NotebookNode]:
    """The cells under a chapter's "Exercises" heading.

    All have stable ids and the tag "exercise"; worked solutions have the tag "solution" too.
    """
    exercises = [load(number) for number in available() if number.startswith(f"{section}.")]
    if not exercises:
        return []
    cells = [
        new_markdown_cell(HOW_TO, id="exercises-how-to"),
        new_code_cell(IMPORT_CHECK, id="exercises-import"),
    ]
    for exercise in exercises:
        cells += question_cells(exercise) + answer_cells(exercise)
        worked = exercise.explanation
        if exercise.answer:
            worked = f"```python\n{exercise.solution}\n```\n\n{worked}"
        cells.append(new_markdown_cell(_folded("Solution", worked), id=cell_id(exercise, "worked")))
        cells[-1].metadata.tags = ["solution"]
    for cell in cells:
        cell.metadata.tags = ["exercise", *cell.metadata.get("tags", [])]
    return cells


def question_cells(exercise: Exercise) -> list[NotebookNode]:
    """The statement with its folded hint, and the code that is given."""
    points = f"{exercise.points:g} point{'s' * (exercise.points != 1)}"
    if exercise.parts:
        points += f" ({', '.join(f'{part.name}: {part.points:g}' for part in exercise.parts)})"
    minutes = f"{exercise.minutes} min" if exercise.minutes else ""
    facts = [exercise.kind.capitalize(), exercise.difficulty, minutes, points]
    if not exercise.answer:
        facts.append("written answer")
    paragraphs = [
        f"### Exercise {exercise.number}: {exercise.title}",
        f"*{' · '.join(filter(None, facts))}*",
        exercise.statement,
    ]
    if exercise.forbidden:
        names = ", ".join(f"`{name.rpartition('.')[2]}`" for name in exercise.forbidden)
        paragraphs.append(f"Your answer may not call {names}.")
    if exercise.hint:
        paragraphs.append(_folded("Hint", exercise.hint))
    cells = [new_markdown_cell("\n\n".join(paragraphs), id=cell_id(exercise, "statement"))]
    if exercise.given:
        cells.append(new_code_cell(exercise.given, id=cell_id(exercise, "given")))
    return cells


def answer_cells(exercise: Exercise) -> list[NotebookNode]:
    """The stub and its self-check, or the place for a written answer."""
    if not exercise.answer:
        return [new_markdown_cell(TEXT_STUB, id=cell_id(exercise, "answer"))]
    return [
        new_code_cell(exercise.stub, id=cell_id(exercise, "answer")),
        new_code_cell(self_check_call(exercise), id=cell_id(exercise, "check")),
    ]


def cell_id(exercise: Exercise, part: str) -> str:
    """A name such as `ex-48-5-2-answer`, valid for Jupyter and for nbgrader."""
    return f"ex-{exercise.number.replace('.', '-')}-{part}"


def _folded(summary: str, text: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{text}\n\n</details>"
