"""Turn one hand-in into points. A zero is the student's doing; anything doubtful is a blank."""

import contextlib
import re
import tempfile
import threading
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath

from sslcore.course import answers
from sslcore.course.answers import Notebook, attach
from sslcore.course.cells import TEXT_STUB
from sslcore.course.checking import (
    AWAITING,
    BROKEN,
    MISSING_MODULE,
    PASSED,
    UNANSWERED,
    UNDEFINED,
    Verdict,
)
from sslcore.course.exercise import Exercise
from sslcore.course.files import Files, Ungradable
from sslcore.course.kernel import PATIENCE, Kernel
from sslcore.course.reading import Cell, defines, is_from_page, is_notebook
from sslcore.course.results import STALLED, UNAVAILABLE, Outcome, Result
from sslcore.course.running import ABSENT, OUT_OF_TIME, PARKED, Session, run_apart, run_notebook

DOUBTS = (BROKEN, MISSING_MODULE, UNAVAILABLE, STALLED, OUT_OF_TIME, PARKED)
ELSEWHERE = "answer may be elsewhere"


def grade_files(
    attempts: Sequence[Files],
    exercises: Sequence[Exercise],
    given: frozenset[str],
    sources: Path,
    limits: Sequence[float],
    stop: threading.Event,
) -> Result:
    """The outcome of every exercise. One kernel serves all of a student's notebooks."""
    result, files = Result({}), answers.merge(attempts)
    seconds, megabytes = limits
    budget = PATIENCE * seconds * (len(exercises) + 2)
    with (
        tempfile.TemporaryDirectory(prefix="ssl", ignore_cleanup_errors=True) as scratch,
        contextlib.closing(Kernel(Path(scratch), sources, seconds, megabytes, stop)) as kernel,
    ):
        copy = Path(scratch, "work").resolve()
        for name, content in files.items():
            if (copy / name).resolve().is_relative_to(copy):
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                (copy / name).write_bytes(content)
        for _, group in groupby(exercises, lambda exercise: exercise.section):
            section = list(group)
            try:
                notebook = answers.choose_notebook(attempts, section, given)
            except Ungradable as problem:
                result.outcomes |= {e.number: _without_notebook(problem, files, e) for e in section}
                continue
            result.notes += notebook.notes
            session = Session(kernel, (copy / notebook.path).parent, budget)
            run = run_apart if is_from_page(files[notebook.path]) else run_notebook
            verdicts = run(session, notebook.cells, section)
            for exercise in section:
                result.outcomes[exercise.number] = (
                    _automatic(notebook, exercise, verdicts[exercise.number])
                    if exercise.answer
                    else _written(notebook, exercise)
                )
    return result


def _without_notebook(problem: Ungradable, files: Files, exercise: Exercise) -> Outcome:
    status, detail = problem.args
    nothing = Notebook(PurePosixPath(), [], files)
    shown = answers.documents(nothing) + answers.code_files(files, exercise)
    shown += [name for name in files if is_notebook(name) and name.name in status]
    return attach(Outcome(None, status, detail), nothing, exercise, files=[*dict.fromkeys(shown)])


def _written(notebook: Notebook, exercise: Exercise) -> Outcome:
    documents = answers.documents(notebook)
    if any(cell.own.replace(TEXT_STUB, "").strip() for cell in notebook.written_for(exercise)):
        return attach(Outcome(None, AWAITING), notebook, exercise, files=documents)
    strays = answers.elsewhere(notebook, exercise)
    if strays or documents:
        outcome = Outcome(None, ELSEWHERE, "The answer's cell is empty, but there is other text.")
        return attach(outcome, notebook, exercise, strays, documents)
    return attach(_nothing(notebook.cells, exercise), notebook, exercise)


def _automatic(notebook: Notebook, exercise: Exercise, verdict: Verdict) -> Outcome:
    own = notebook.written_for(exercise)
    files: list[PurePosixPath] = []
    if verdict.status == PASSED:
        outcome = Outcome(exercise.points, PASSED)
    elif verdict.status in DOUBTS:
        outcome = Outcome(None, verdict.status, verdict.detail)
    elif verdict.status == UNDEFINED and not own:
        outcome = _nothing(notebook.cells, exercise)
    else:
        points = round(verdict.share * exercise.points, 4)
        outcome = Outcome(points, verdict.status, verdict.detail, fault=verdict.fault)
    if not outcome.is_open and verdict.status != PASSED:
        if verdict.status in ABSENT:
            files = answers.code_files(notebook.files, exercise)
        if notebook.is_untouched or notebook.is_superseded:
            files += [name for name in answers.documents(notebook) if name not in files]
        if doubt := _doubt(own, notebook.cells, exercise, verdict, files):
            outcome = Outcome(None, doubt.status, doubt.detail)
    return attach(outcome, notebook, exercise, files=files)


def _doubt(
    own: Sequence[Cell],
    cells: Sequence[Cell],
    exercise: Exercise,
    verdict: Verdict,
    files: Sequence[PurePosixPath],
) -> Verdict | None:
    """A reason for a person to look before the points that the tests refused are lost."""
    if files:
        return Verdict(ELSEWHERE, f"There is more in {', '.join(name.name for name in files[:5])}.")
    if verdict.status == UNDEFINED and any(
        cell.runs and defines(cell.own, exercise) for cell in own
    ):
        return Verdict("function overwritten", "It is defined, but gone when the self-check runs.")
    in_words = own and not any(cell.kind == "code" or defines(cell.own, exercise) for cell in own)
    if in_words and verdict.status in (*ABSENT, "syntax error", "error"):
        return Verdict("answered in words", "There is text, and no function to test.")
    shown = re.findall(rf"^{re.escape(exercise.number)}: (\w+)", _printed(cells), re.MULTILINE)
    fails_self_check = verdict.status in ("failed", "error", "syntax error", UNDEFINED)
    if shown[-1:] == [PASSED] and fails_self_check and "self-check passes" not in verdict.detail:
        detail = f"The saved self-check shows a pass, but here: {verdict.status}. {verdict.detail}"
        return Verdict("passed for the student", detail)
    return None


def _nothing(cells: Sequence[Cell], exercise: Exercise) -> Outcome:
    """The outcome of an exercise for which nothing was written."""
    parts = {cell.part for cell in cells if exercise.number in cell.owners}
    if not parts:
        return Outcome(None, "not in the notebook", "It may come from an older handout.")
    if parts & {"answer", ""}:  # a cell that has lost its tag has no part
        return Outcome(0, UNANSWERED)
    return Outcome(0, "answer cell missing", "It was deleted, and the answer is nowhere else.")


def _printed(cells: Sequence[Cell]) -> str:
    return "\n".join(cell.printed for cell in cells)
