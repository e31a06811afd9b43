"""A course folder as it stands: its exercises, its students and their saved results."""

from datetime import datetime
from pathlib import Path

from sslcore.course import folder
from sslcore.course.exercise import load
from sslcore.course.files import Ungradable
from sslcore.course.marks import Marks
from sslcore.course.reading import handed_out
from sslcore.course.reports import write_reports
from sslcore.course.results import NOT_YET, Result
from sslcore.course.submission import students

RULES = 2  # raise it when the same hand-in would get another outcome, so that it is run again


class Classroom:
    """Reading the folder runs no student's code and writes nothing."""

    def __init__(self, directory: Path, due: str | None = None, encoding: str | None = None):
        self.directory, self.encoding = directory, encoding
        numbers = folder.read_record(directory)["exercises"]
        self.exercises = [load(number, directory / "source") for number in numbers]
        self.given = handed_out(directory, self.exercises)
        submitted = directory / "submitted"
        self.roll = students(submitted, datetime.fromisoformat(due) if due else None)
        if not self.roll:
            raise ValueError(
                f"Nothing to grade. Put the course site's download in {submitted}, "
                "or each student's work in a folder of its own there."
            )
        self._terms = folder.digest(repr([RULES, *(e.source for e in self.exercises)]))
        self.results = {student: self._recall(student) for student in self.roll}

    def keep(self, student: str, result: Result) -> None:
        """Save a result, before any hand mark is applied."""
        result.save(self._path(student))
        self.results[student] = result

    def marked(self, save: bool = False) -> dict[str, Result]:
        """The results with the marks that marks.csv holds now."""
        marks = Marks(self.directory / "marks.csv", self.roll, self.exercises, self.encoding)
        marked = marks.apply(self.results)
        for student, hand_in in self.roll.items():
            loose = ["named after a loose file"] * hand_in.is_loose
            marked[student].notes = [*marked[student].notes, *loose]
        if save:
            marks.save()
        return marked

    def report(self) -> dict[str, Result]:
        """Bring marks.csv, grades.csv and the pages up to date, and return the marked results."""
        marked = self.marked(save=True)
        write_reports(self.directory, marked, self.roll, self.exercises)
        return marked

    def _path(self, student: str) -> Path:
        return self.directory / ".results" / f"{folder.digest(student)[:16]}.json"

    def _recall(self, student: str) -> Result:
        """The saved result if it still holds, or blanks. It has no key if nothing can be run."""
        try:
            attempts = self.roll[student].read()
        except Ungradable as problem:
            return Result.unknown(self.exercises, *problem.args)
        digests = [{str(name): folder.digest(files[name]) for name in files} for files in attempts]
        key = folder.digest(repr([self._terms, digests]))
        blank = Result(Result.unknown(self.exercises, NOT_YET).outcomes, key=key)
        return Result.recall(self._path(student), key) or blank
