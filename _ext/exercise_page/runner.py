"""Runs in the page, on Pyodide: execute a reader's code as a notebook would, then judge it."""

import ast
import builtins
import io
import json
import linecache
import math
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import judging  # a copy of sslcore/course/judging.py
import numpy.random

FILE = "<your code>"
MOST_PRINTED = 10_000  # characters
NO_PACKAGE = "Only NumPy and Python's standard library run in the page."

# One Python serves every check, so a slip such as "np.sort = ..." must not outlive its own.
SAVED = [(vars(m), dict(vars(m))) for m in (builtins, math, numpy, numpy.linalg, numpy.random)]


class Printer(io.TextIOBase):
    """Hands on text as it is written, so that it is seen even if the code never ends."""

    def __init__(self, show: Callable[[str], None], room: int) -> None:
        self.show, self.room = show, room

    def write(self, text: str) -> int:
        if self.room > 0:
            rest = "\n[The rest is not shown.]\n" if len(text) >= self.room else ""
            self.show(text[: self.room] + rest)
        self.room -= len(text)
        return len(text)


def check(suite: str, code: str, show: Callable[[str], None]) -> str:
    """The status and the detail, as JSON. What the code prints goes to `show`."""
    tests = judging.Suite.from_json(json.loads(suite))
    linecache.cache[FILE] = len(code), None, code.splitlines(keepends=True), FILE
    namespace: dict[str, Any] = {"__name__": "__main__"}
    exec(tests.given, namespace)
    printer = Printer(show, MOST_PRINTED)
    with redirect_stdout(printer), redirect_stderr(printer):
        error = run_cell(code, namespace)
        verdict = judging.verdict_on(tests.public(), namespace)
        printer.room = 0  # what the code prints from here on would show the hidden inputs
        if verdict.status in (judging.PASSED, judging.PARTLY) and tests != tests.public():
            verdict = judging.verdict_on(tests, namespace)
    restore()
    status, detail = verdict.status, verdict.detail
    if error and status in (judging.UNDEFINED, judging.UNANSWERED):
        status, detail = "syntax error" if isinstance(error, SyntaxError) else "error", ""
    elif status == judging.UNANSWERED:
        detail = "Put your code in place of the line that raises NotImplementedError."
    elif status == judging.PASSED:
        hidden = tests != tests.public()
        detail = (
            "The self-check and the hidden tests pass."
            if hidden
            else ("The self-check passes. Grading also tries inputs that you have not seen.")
        )
    if status == judging.MISSING_MODULE or isinstance(error, ModuleNotFoundError):
        detail += f" {NO_PACKAGE}"
    return json.dumps({"status": status, "detail": detail.strip(), "error": describe(error)})


def run_cell(code: str, namespace: dict[str, Any]) -> BaseException | None:
    """Run the code, and print the value of a last expression. Returns what it raised."""
    try:
        with judging.default_settings():
            tree = ast.parse(code, FILE)
            last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
            exec(compile(tree, FILE, "exec"), namespace)
            if last:
                exec(compile(ast.Interactive([last]), FILE, "single"), namespace)
    except BaseException as error:
        return error
    finally:
        restore()
    return None


def restore() -> None:
    for names, saved in SAVED:
        names.update(saved)


def describe(error: BaseException | None) -> str:
    """The error, after the last few of the reader's own lines that led to it."""
    if error is None:
        return ""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == FILE]
    lines = [f"Line {frame.lineno}: {frame.line}\n" for frame in frames[-4:]]
    text = "".join(lines + traceback.format_exception_only(error))
    return text.replace(f'  File "{FILE}", line', "Line").split("\nThe module '")[0][:2000].rstrip()
