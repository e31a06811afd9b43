"""Where the checker is used: in a notebook's self-check, in a handout and in a grading cell."""

import inspect
import json
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sslcore.course import judging
from sslcore.course.exercise import SOLUTION, Exercise, load, parse, shipped
from sslcore.course.judging import (
    FORBIDDEN,
    MISSING_MODULE,
    OUT_OF_MEMORY,
    PARTLY,
    PASSED,
    UNANSWERED,
    UNDEFINED,
    Verdict,
)

__all__ = [
    "AWAITING",
    "BROKEN",
    "FORBIDDEN",
    "MISSING_MODULE",
    "OUT_OF_MEMORY",
    "PARTLY",
    "PASSED",
    "UNANSWERED",
    "UNDEFINED",
    "Verdict",
    "VerdictReached",
    "carried_check",
    "check",
    "forbid_solutions",
    "grading_code",
    "judge",
    "require_pass",
    "self_check_call",
]

AWAITING = "awaiting a mark"
BROKEN = "the tests are broken"
COMPILED = re.compile(r"__pycache__.(.+)\.cpython-\d+\.pyc$")

_opened: list[Path] = []  # the files with solutions that a student's code has opened


class VerdictReached(Exception):
    """How a grading cell reports anything but a pass: its argument is the verdict, as JSON."""


def check(number: str, *functions: Callable[..., Any]) -> None:
    """Self-check an exercise, and print the first property that fails.

    Nothing is raised for a wrong answer, so a notebook with unfinished exercises runs to its end.

    Parameters
    ----------
    number : str
        The number of one of the book's exercises.
    *functions : callable
        Your answer: the functions that the exercise asks for, in its order.

    Examples
    --------
    >>> from sslcore.course import check
    >>> check("48.1.1", lambda x: 1 / 0)
    48.1.1: error. widest_gap raised ZeroDivisionError: division by zero (line 1)
    """
    before = len(_opened)
    tests = load(number).tests
    del _opened[before:]  # the self-check may read the file, as it shows no solution
    judging.self_check(tests, functions)


def self_check_call(exercise: Exercise) -> str:
    """The line that a notebook runs to self-check `exercise`."""
    return exercise.tests.call()


def carried_check(exercises: Sequence[Exercise]) -> str:
    """A cell that defines `check` for these exercises, on a machine with no sslcore.

    It holds the checker and the self-checks, and no solution or hidden test.
    """
    tests = json.dumps([exercise.tests.public() for exercise in exercises if exercise.answer])
    return (
        "# Run this cell first. It holds the self-checks, and you need not read it.\n"
        '_checker = {"__name__": "checker"}\n'
        f"exec({inspect.getsource(judging)!r}, _checker)\n"
        f'check = _checker["checker_of"]({tests!r})'
    )


def grading_code(exercise: Exercise) -> str:
    """A cell that carries the whole exercise with it, so that it needs no file to grade."""
    source = repr(exercise.source).replace("SOLUTION", r"\x53OLUTION")  # nbgrader's marker
    call = f"require_pass({exercise.number!r}, {source}, globals())"
    return f"from sslcore.course.checking import require_pass\n{call}"


def judge(exercise: Exercise, namespace: Mapping[str, Any]) -> Verdict:
    """Run the self-check and then the hidden tests on the functions in `namespace`."""
    return judging.verdict_on(exercise.tests, namespace)


def require_pass(number: str, source: str, namespace: Mapping[str, Any]) -> None:
    """The body of a grading cell: raise the verdict unless it is a pass, as nbgrader expects."""
    exercise = parse(number, source)
    try:
        verdict = judge(exercise, namespace)
        if verdict.status.startswith("failed") or verdict.status in (PARTLY, MISSING_MODULE):
            solution: dict[str, Any] = {}  # an edit or an upgrade may have broken the tests
            with judging.default_settings():
                exec(f"{exercise.given}\n{exercise.solution}", solution)
            if judge(exercise, solution).status != PASSED:
                verdict = Verdict(BROKEN, "They reject the exercise's own solution too.")
    except Exception as error:
        verdict = Verdict(BROKEN, f"The exercise's own code raised {type(error).__name__}.")
    except BaseException:  # its message could quote a hidden input
        verdict = Verdict("error", "The answer interrupted the tests.")
    if name := _opened_solution(exercise):
        detail = f"Your code opens {name}, which holds the solution; work it out without that."
        verdict = Verdict(FORBIDDEN, detail, fault="The code opens the packaged solution.")
    if verdict.status != PASSED:
        raise VerdictReached(json.dumps(verdict))


def forbid_solutions(*folders: Path) -> None:
    """From now on, an exercise earns nothing in this process once its solution has been opened.

    This watches the package's exercises and chapters, and `folders`. Python reports every file that
    it opens, so `load`, `runpy`, `%run` and a plain `open` are all seen. It is not a sandbox.
    """
    watched = [path.resolve() for path in (shipped("exercises"), shipped("chapters"), *folders)]

    def notice(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | bytes | os.PathLike):
            # Importing a file may open only its compiled copy.
            name = COMPILED.sub(r"\1.py", os.fsdecode(arguments[0]))
            if name.endswith((".py", ".ipynb")) and Path(name).resolve().parent in watched:
                _opened.append(Path(name).resolve())

    sys.addaudithook(notice)


def _opened_solution(exercise: Exercise) -> str | None:
    """The name of an opened file that solves `exercise`, which may be a renamed copy of it."""
    cut = [
        line.strip()
        for found in SOLUTION.finditer(exercise.answer)
        for line in found[0].split("\n")
    ]
    telltale = max((line for line in cut if not line.startswith("#")), key=len, default="")
    for path in sorted(filter(Path.is_file, set(_opened))):
        text = path.read_text(encoding="utf-8", errors="replace")
        copied = telltale in text and f"def {exercise.functions[0]}(" in text
        if copied or path.stem == exercise.number:
            return path.name
    return None
