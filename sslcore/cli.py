"""The `sslcore` command. Each subcommand imports what it needs, so that start-up stays quick."""

import argparse
import sys
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path

from sslcore import __version__
from sslcore.course.grading import MEGABYTES, SECONDS


def check(args: argparse.Namespace) -> int:
    """Print Table 48.2 and test the chapter's claims."""
    from sslcore import check_claims, datasets
    from sslcore.evaluation.simulation import accuracy_table

    table = accuracy_table(*datasets.chapter_moons()).rename_axis(None)
    print("Table 48.2: accuracy on the unlabeled points of the two moons\n")
    print(table.to_string(float_format="{:.3f}".format), end="\n\n", flush=True)
    results = check_claims()
    for row in results.itertuples():
        status = "ok" if row.passed else "FAIL"
        print(f"{status:<5}{row.Index:<5}{row.section:<9}textbook: {row.verdict}")
        for line in [row.claim, *(f"- {measure}" for measure in row.measures)]:
            print(textwrap.indent(textwrap.fill(line, 74), " " * 5))
    print(f"\n{results.passed.sum()} of {len(results)} checks passed.")
    return 0 if results.passed.all() else 1


def notebooks(args: argparse.Namespace) -> int:
    """Copy the chapters into DIR, to run in JupyterLab."""
    from sslcore.course.notebooks import copy_chapters

    return _list_files(copy_chapters(args.directory))


def assign(args: argparse.Namespace) -> int:
    """Write student notebooks to DIR/release."""
    from sslcore.course import assigning

    _list_files(assigning.assign(args.directory, args.selections))
    submitted = args.directory / "submitted"
    print(f"Put the course site's download, or a folder for each student, in {submitted}.")
    return 0


def grade(args: argparse.Namespace) -> int:
    """Grade DIR/submitted into DIR/grades.csv and DIR/feedback. This runs the students' code."""
    from sslcore.course import grading
    from sslcore.course.tables import show

    names = ("seconds", "megabytes", "jobs", "again", "due", "encoding")
    try:
        results = grading.grade(args.directory, **{name: getattr(args, name) for name in names})
    except KeyboardInterrupt:
        print(f"Finished grades and all marks are kept. To finish: sslcore grade {args.directory}")
        raise
    for student, result in results.items():
        print(f"{student:<24} {show(result.total):>5}  {result.summary()}")
    print(f"In {args.directory}: grades.csv, class.html and feedback/.")
    if waiting := sum(len(result.open) for result in results.values()):
        print(f"To mark: {waiting}. Read marking.html, fill in marks.csv, and grade again.")
    return 0


def export(args: argparse.Namespace) -> int:
    """Fill the totals into a copy of the gradebook SHEET that the course site exported."""
    from sslcore.course.folder import require_teach

    require_teach()
    from sslcore.course import gradebook

    options = {name: getattr(args, name) for name in ("column", "scale", "unfinished", "encoding")}
    filled = gradebook.export(args.directory, args.sheet, **options)
    for reason, students in filled.remarks.items():
        print(f"{reason}:", *students, sep="\n  ")
    print(f"Totals filled into {filled.column}: {filled.count}. The sheet is {filled.path}")
    return 0


def _list_files(files: dict[Path, bool]) -> int:
    for path, as_generated in files.items():
        print(path if as_generated else f"{path} has changes, and was kept as it is")
    return 0


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="sslcore", description="Check, run and teach chapter 48.")
    top.add_argument("--version", action="version", version=f"sslcore {__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("check", help=check.__doc__).set_defaults(run=check)
    course = {}
    for run in (notebooks, assign, grade, export):
        course[run] = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        course[run].add_argument("directory", metavar="DIR", type=Path)
        course[run].set_defaults(run=run)
    course[assign].add_argument(
        "selections",
        metavar="EXERCISE",
        nargs="+",
        help="a section (48.5), an exercise (48.5.2) or a file of your own (my-exercise.py)",
    )
    option = course[grade].add_argument
    option("--seconds", type=float, help=f"CPU time for a cell ({SECONDS})")
    option("--megabytes", type=float, help=f"memory for a student ({MEGABYTES})")
    option("--jobs", type=int, help="submissions to run at once (one for each core)")
    option("--again", action="store_true", help="run unchanged submissions too")
    option("--due", help='the deadline, for Blackboard and Gradescope ("2027-01-15 23:59")')
    option("--encoding", help="the encoding of marks.csv, if it is not UTF-8")
    option = course[export].add_argument
    option("sheet", metavar="SHEET", type=Path)
    option("--column", help="the assignment's name or id, if the sheet has several")
    option("--scale", action=argparse.BooleanOptionalAction, help="scale to the site's maximum")
    option("--unfinished", action="store_true", help="fill in totals that lack some marks too")
    option("--encoding", help="the encoding of the sheet, if it is not UTF-8")
    return top


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand; a user's mistake is printed without a traceback."""
    args = parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
            return args.run(args)
    except (ValueError, OSError, ImportError) as error:
        print(f"sslcore: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("sslcore: interrupted", file=sys.stderr)
        return 130
