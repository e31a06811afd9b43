"""Start or extend a course folder."""

import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from sslcore.course import folder
from sslcore.course.checking import PASSED, judge
from sslcore.course.exercise import Exercise, in_order, load, parse, select

COLUMNS = ("student", "name", "total", "late", "submitted", "status")  # those of grades.csv


def assign(directory: str | Path, selections: Iterable[str | Path]) -> dict[Path, bool]:
    """Write a student notebook per section to `directory`/release.

    Each exercise is copied to `directory`/source, and that copy is the one that is graded.

    Parameters
    ----------
    directory : str or Path
        The course folder. What is selected adds to what it already holds.
    selections : list of str
        Sections ("48.5"), exercises ("48.5.2") or files of one's own ("my-exercise.py").

    Returns
    -------
    dict
        For each notebook, whether it is as generated; False marks an edited file, kept.
    """
    folder.require_teach()
    import nbformat

    from sslcore.course.handout import student_notebook

    directory = Path(directory)
    source = directory / "source"
    record: dict = {"format": folder.FORMAT, "exercises": [], "handouts": {}}
    if (directory / folder.RECORD).exists():
        record = folder.read_record(directory)
    names = [str(selection) for selection in selections]
    paths = [Path(name) for name in dict.fromkeys(names) if name.lower().endswith(".py")]
    own = {exercise.number: exercise for exercise in map(_own_exercise, paths)}
    chosen = {n for name in names if Path(name) not in paths for n in select(name)}
    if not chosen and not own:
        raise ValueError("Name a section, an exercise or a file, such as 48.5, 48.5.2 or mine.py.")
    if len(chosen | own.keys()) < len(chosen) + len(paths):
        raise ValueError("Two of these exercises have the same name. Rename a file.")
    chosen |= own.keys()
    new = chosen - set(record["exercises"])
    record["exercises"] = in_order(chosen.union(record["exercises"]))
    if len({n.replace(".", "-").lower() for n in record["exercises"]}) < len(record["exercises"]):
        raise ValueError("Two exercises' names differ only in case, dots or hyphens. Rename one.")
    exercises = [
        own.get(number) or load(number, source if (source / f"{number}.py").exists() else None)
        for number in record["exercises"]
    ]

    # Every conflict is found before anything is written.
    files = {source / f"{e.number}.py": e.source for e in exercises}
    files = {path: text for path, text in files.items() if not path.exists()}
    for number, exercise in own.items():  # a newer version replaces a copy that nobody has edited
        path, digests = source / f"{number}.py", record.setdefault("sources", {})
        if path.exists() and (copy := path.read_text(encoding="utf-8-sig")) != exercise.source:
            if folder.digest(copy) != digests.get(number):
                raise FileExistsError(
                    f"{path} differs from your file, and would be overwritten. Edit that copy, or "
                    "move it away. Nothing was written."
                )
            files[path] = exercise.source
            new.add(number)
        digests[number] = folder.digest(exercise.source)
    unedited = {}
    for section, group in groupby(exercises, lambda exercise: exercise.section):
        members = list(group)
        if chosen.isdisjoint(exercise.number for exercise in members):
            continue
        path = directory / "release" / f"{section}.ipynb"
        text = nbformat.writes(student_notebook(members)) + "\n"
        ours = (record["handouts"].get(section), folder.digest(text))
        unedited[path] = not path.exists() or folder.digest(path.read_bytes()) in ours
        if unedited[path]:
            files[path] = text
            record["handouts"][section] = folder.digest(text)
        elif any(exercise.number in new for exercise in members):
            raise FileExistsError(
                f"{path} has been changed, and the new exercises would overwrite it. "
                "Move it away, or assign into another folder. Nothing was written."
            )
    for path, text in files.items():
        folder.write(path, text)
    folder.write_record(directory, record)
    (directory / "submitted").mkdir(exist_ok=True)
    return unedited


def _own_exercise(path: Path) -> Exercise:
    """An instructor's exercise, named after its file, if its tests accept its own solution."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no exercise file {path}.")
    name = re.sub(r"[^A-Za-z0-9_.]+", "-", path.stem).strip("-_.")[:40]  # fit for a cell's id
    if not name or name.lower() in COLUMNS:
        raise ValueError(f"An exercise is named after its file, and {path.stem} cannot be used.")
    try:
        exercise = parse(name, path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not in the encoding UTF-8. Save it again as that.") from error
    if exercise.answer:
        namespace: dict = {}
        try:
            exec(f"{exercise.given}\n{exercise.solution}", namespace)
            verdict = judge(exercise, namespace)
        except Exception as error:
            raise ValueError(f"{path} does not run ({type(error).__name__}: {error}).") from error
        if verdict.status != PASSED:
            raise ValueError(
                f"The tests in {path} reject its own solution ({verdict.status}. {verdict.detail}) "
                "Mend one or the other. Nothing was written."
            )
    return exercise
