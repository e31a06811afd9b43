"""What grading found for one student, and its record on disk."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from sslcore.course import folder
from sslcore.course.checking import BROKEN, MISSING_MODULE, PASSED
from sslcore.course.exercise import Exercise

NOT_YET = "not graded yet"
NOT_RUN = "could not be run"
STALLED = "stalled"
UNAVAILABLE = "needs another machine"
BY_HAND = "marked by hand"
RETRIED = (NOT_YET, NOT_RUN, STALLED, MISSING_MODULE, BROKEN)  # the machine may be the cause


@dataclass
class Passage:
    """One cell or file of an answer. In Markdown, `picture:0` is the first of `pictures`."""

    kind: str  # "markdown", "code" or "text"
    text: str
    pictures: list[str] = field(default_factory=list)  # data URIs
    where: str = ""  # said only if it is not where the answer belongs


@dataclass
class Outcome:
    """One exercise. `points` is None while they are unknown: a blank is never taken for a zero."""

    points: float | None
    status: str
    detail: str = ""
    answer: str = ""  # as plain text, for marks.csv
    passages: list[Passage] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # what else the marker should open
    fault: str = ""
    versions: list[str] = field(
        default_factory=list
    )  # fingerprints of the answer, newest kind first
    comment: str = ""
    is_stale: bool = False  # whether the mark was given to an earlier answer

    @property
    def is_open(self) -> bool:
        """Whether somebody has still to decide."""
        return self.points is None or self.is_stale


@dataclass
class Result:
    """Outcomes by exercise number, and notes on the submission as a whole."""

    outcomes: dict[str, Outcome]
    notes: list[str] = field(default_factory=list)
    key: str = ""  # changes with the files and the exercises
    limits: list[float] = field(default_factory=list)  # empty if it is to be run again

    @classmethod
    def unknown(cls, exercises: Iterable[Exercise], status: str, detail: str = "") -> "Result":
        return cls({exercise.number: Outcome(None, status, detail) for exercise in exercises})

    @property
    def total(self) -> float | None:
        """The points decided so far; None if there are none."""
        known = [outcome.points for outcome in self.outcomes.values() if outcome.points is not None]
        return sum(known) if known else None

    @property
    def open(self) -> list[str]:
        """The exercises that somebody has still to decide."""
        return [number for number, outcome in self.outcomes.items() if outcome.is_open]

    def summary(self) -> str:
        """Every cause of lost or unknown points, each with its exercises; "ok" if there is none."""
        causes = defaultdict(list)
        for number, outcome in self.outcomes.items():
            if outcome.status != PASSED:
                causes[outcome.status].append(number)
        listed = [f"{status}: {' '.join(numbers)}" for status, numbers in causes.items()]
        return "; ".join([*listed, *dict.fromkeys(self.notes)]) or "ok"

    def save(self, path: Path) -> None:
        folder.write(path, json.dumps(asdict(self), indent=1))

    @classmethod
    def recall(cls, path: Path, key: str) -> "Result | None":
        """The saved result, if it came from the same files and exercises."""
        try:
            saved = json.loads(path.read_bytes())
            for number, fields in saved["outcomes"].items():
                passages = [Passage(**passage) for passage in fields["passages"]]
                saved["outcomes"][number] = Outcome(**fields | {"passages": passages})
            return cls(**saved) if saved["key"] == key else None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None
