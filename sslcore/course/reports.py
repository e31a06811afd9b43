"""What grading writes: grades.csv, each student's feedback, the marking page and the class page."""

import itertools
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from statistics import fmean, median
from typing import Any

import jinja2

from sslcore.course import folder
from sslcore.course.answers import merge
from sslcore.course.checking import AWAITING, PASSED
from sslcore.course.exercise import Exercise
from sslcore.course.markup import typeset
from sslcore.course.passages import IMAGES
from sslcore.course.results import BY_HAND, NOT_YET, Result
from sslcore.course.submission import HandIn
from sslcore.course.tables import show, to_csv

FILES = "marking-files"
LINKED = (".pdf", ".docx", ".odt", ".txt", ".md", ".ipynb", ".png", ".jpg", ".jpeg", ".heic")
PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("sslcore.course"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
PAGES.filters.update(show=show, typeset=typeset, file_name=folder.file_name)
PAGES.tests["picture"] = lambda name: PurePosixPath(name).suffix.lower() in IMAGES
# A student's HTML or SVG file could run a script if it were opened, so it gets no link.
PAGES.tests["viewable"] = lambda name: PurePosixPath(name).suffix.lower() in LINKED
PAGES.globals.update(AWAITING=AWAITING, BY_HAND=BY_HAND, NOT_YET=NOT_YET, FILES=FILES)


def write_reports(
    directory: Path,
    results: Mapping[str, Result],
    roll: Mapping[str, HandIn],
    exercises: Sequence[Exercise],
) -> None:
    """Write every report afresh from `results`, which hold the hand marks."""
    _write_grades(directory / "grades.csv", results, roll, exercises)
    course = directory.resolve().name
    facts = {"course": course, "exercises": exercises, "results": results, "roll": roll}

    def page(path: Path, template: str, **more: Any) -> None:
        folder.write(path, PAGES.get_template(template).render(facts | more))

    for student, result in results.items():
        name = folder.file_name(student)
        page(directory / "feedback" / f"{name}.html", "feedback.html", student=student)
        _copy_documents(directory / FILES / name, result, roll[student])
    page(directory / "marking.html", "marking.html")
    totals = [result.total for result in results.values() if result.total is not None]
    overview = [_overview(exercise, results) for exercise in exercises]
    page(directory / "class.html", "class.html", overview=overview, middle=median(totals or [0]))


def _write_grades(
    path: Path,
    results: Mapping[str, Result],
    roll: Mapping[str, HandIn],
    exercises: Sequence[Exercise],
) -> None:
    """A row per student. A file that was edited since we wrote it is moved aside, not lost."""
    columns = ["student", *(exercise.number for exercise in exercises), "total", "status"]
    if any(hand_in.site for hand_in in roll.values()):
        columns = ["student", "name", *columns[1:-1], "late", "submitted", "status"]
    rows = [
        {number: outcome.points for number, outcome in result.outcomes.items()}
        | {"student": student, "name": roll[student].name, "total": result.total}
        | {"late": {True: "yes", False: "no", None: ""}[roll[student].late]}
        | {"submitted": f"{time:%Y-%m-%d %H:%M:%S}" if (time := roll[student].time) else ""}
        | {"status": result.summary()}
        for student, result in results.items()
    ]
    content = to_csv(rows, {name: name for name in columns})
    ours = path.parent / ".results" / path.name
    if path.exists() and path.read_bytes() not in (content, ours.exists() and ours.read_bytes()):
        names = (path.with_stem(f"grades-edited-{n}") for n in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        message = f"{path} had been edited, and is kept as {kept.name}. Put marks in marks.csv."
        warnings.warn(message, stacklevel=2)
    for copy in (path, ours):
        folder.write(copy, content)


def _copy_documents(target: Path, result: Result, hand_in: HandIn) -> None:
    """The marking page links to PDFs and the like, which may lie deep inside an archive."""
    if wanted := {name for outcome in result.outcomes.values() for name in outcome.files}:
        for name, content in merge(hand_in.read()).items():
            if str(name) in wanted and (target / name).resolve().is_relative_to(target.resolve()):
                try:
                    folder.write(target / name, content)
                except OSError as error:  # such as a name that this system does not allow
                    warnings.warn(f"{error}. Open that file in submitted/.", stacklevel=2)


def _overview(exercise: Exercise, results: Mapping[str, Result]) -> dict[str, Any]:
    outcomes = [result.outcomes[exercise.number] for result in results.values()]
    points = [outcome.points for outcome in outcomes if outcome.points is not None]
    full = points.count(exercise.points)
    none = points.count(0) if exercise.points else 0
    faults = Counter(
        outcome.fault or outcome.status.capitalize()
        for outcome in outcomes
        if outcome.points is not None and outcome.points < exercise.points
        if outcome.fault or not outcome.status.startswith((PASSED, BY_HAND))
    )
    return {
        "exercise": exercise,
        "mean": round(fmean(points), 2) if points else None,
        "counts": {
            "full": full,
            "some": len(points) - full - none,
            "lost": none,
            "open": len(outcomes) - len(points),
        },
        "faults": faults.most_common(5),
    }
