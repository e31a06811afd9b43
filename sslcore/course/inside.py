"""What runs inside a student's kernel, before their code does."""

import ast
import builtins
import json
import math
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.error import StdinNotImplementedError

from sslcore.course import checking, judging
from sslcore.course.checking import MISSING_MODULE, Verdict, VerdictReached
from sslcore.course.results import UNAVAILABLE

OURS = ("from sslcore.course.checking import require_pass", "__import__('importlib')")
gaps: list[Verdict] = []  # what this notebook asked for and the grading machine lacks


def prepare(shell: Any, sources: str) -> None:
    """Set the kernel up for grading. `sources` is the course's folder of exercises."""
    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    shell.ask_exit = sys.exit  # else exit() ends the kernel later, during another exercise
    shell.run_line_magic("xmode", "Minimal")
    for magic in ("matplotlib", "gui", "pip", "conda"):  # no screen here, and nothing to install
        shell.register_magic_function(lambda line: None, magic_name=magic)
    shell.ast_transformers.append(Excuses())
    # A self-check in a student's cell only prints, and the tests repeat it.
    vars(builtins).update(_sslcore_excused=excused, check=lambda *args, **kwargs: None)
    checking.forbid_solutions(Path(sources))
    # What the tests rely on is put back before each cell: "np.allclose = ..." must not reach them.
    saved = [(vars(m), dict(vars(m))) for m in (builtins, math, np, checking, judging)]
    shell.events.register("pre_execute", lambda: [now.update(then) for now, then in saved])


def open_notebook(shell: Any, directory: str) -> None:
    """Forget the previous notebook, as if this one had a kernel to itself."""
    shell.reset(new_session=False)
    gaps.clear()
    np.seterr(all="warn", under="ignore")
    warnings.resetwarnings()
    os.chdir(directory)


def report_gap() -> None:
    """Raise the first thing that was excused in this notebook, if anything was."""
    if gaps:
        raise VerdictReached(json.dumps(gaps[0]))


class Excuses(ast.NodeTransformer):
    """Puts each statement of a cell under `excused`."""

    def visit_Module(self, cell: ast.Module) -> ast.Module:
        if cell.body and ast.unparse(cell.body[0]).startswith(OURS):
            return cell  # an excused error in the tests would count as a pass
        for i, statement in enumerate(cell.body):
            if getattr(statement, "module", "") != "__future__":
                is_magic = isinstance(statement, ast.Expr) and any(
                    getattr(node, "id", "") == "get_ipython" for node in ast.walk(statement)
                )
                call = ast.Call(
                    ast.Name("_sslcore_excused", ast.Load()), [ast.Constant(is_magic)], []
                )
                cell.body[i] = ast.copy_location(
                    ast.With([ast.withitem(call)], [statement]), statement
                )
        return ast.fix_missing_locations(cell)


@contextmanager
def excused(is_magic: bool) -> Iterator[None]:
    """Go on with the cell after a statement that can have worked on the student's machine.

    Such a statement needs a module, a file, a keyboard or a magic, or uses a name that they gave.
    """
    try:
        yield
    except ImportError as error:
        gaps.append(Verdict(MISSING_MODULE, f"The grading machine says: {str(error)[:200]}."))
    except (VerdictReached, MemoryError):
        raise
    except Exception as error:
        follows = bool(gaps) and isinstance(error, NameError)
        if not (follows or is_magic or isinstance(error, OSError | StdinNotImplementedError)):
            raise
        said = f"{type(error).__name__}: {str(error)[:200]}"
        gaps.append(Verdict(UNAVAILABLE, f"A line fails on the grading machine ({said})."))
