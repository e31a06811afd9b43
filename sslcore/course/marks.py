"""marks.csv, the one store of hand marks and comments.

Each row has an id in two halves: whose answer to which exercise it was written for, and which
version of that answer. A row with anything typed into it is never dropped.
"""

import math
import re
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sslcore.course import folder
from sslcore.course.checking import AWAITING
from sslcore.course.exercise import Exercise
from sslcore.course.files import clean
from sslcore.course.results import BY_HAND, NOT_YET, Outcome, Result
from sslcore.course.submission import HandIn
from sslcore.course.tables import FORMULA, number, parse_table, plain, show, to_csv, unguarded

COLUMNS = ["student", "exercise", "mark", "out of", "comment", "answer", "id", "why"]
OURS = {"#", "student", "exercise", "out of", "answer", "id", "why", "name"}  # not the marker's

Row = dict[str, Any]
Pair = tuple[str, str]  # a student and an exercise


@dataclass
class Marks:
    """The rows of marks.csv, each with the student and the exercise that it is for."""

    path: Path
    roll: Mapping[str, HandIn]
    exercises: Sequence[Exercise]
    encoding: str | None = None

    def __post_init__(self) -> None:
        self.out_of = {exercise.number: exercise.points for exercise in self.exercises}
        self.problems: list[str] = []
        self.rows: list[Row] = []
        self._read()
        # A student may be typed in any case, by name, or as the first release called their files.
        self._spellings = defaultdict(set)
        self._owners: dict[str, Pair] = {}
        for student, hand_in in self.roll.items():
            for name in {student, hand_in.name, hand_in.email, *hand_in.aliases} - {""}:
                self._spellings[plain(name)].add(student)
            for name in {student, *hand_in.aliases}:
                self._owners |= {_id(name, n): (student, n) for n in self.out_of}
        self._placed = [(row, self._place(row)) for row in self.rows]

    def apply(self, results: Mapping[str, Result]) -> dict[str, Result]:
        """The results with the marks and comments in them. Each open outcome gets a row."""
        filled: dict[Pair | None, list[Row]] = defaultdict(list)
        empty: dict[Pair | None, list[Row]] = defaultdict(list)
        for row, pair in self._placed:
            (filled if _is_filled(row) else empty)[pair].append(row)
        heirs = self._orphans(filled[None], results, set(filled))
        marked = {student: replace(r, outcomes={}) for student, r in results.items()}
        unwanted, new = list(empty[None]), []
        for student, result in results.items():
            for exercise, found in result.outcomes.items():
                pair = student, exercise
                outcome = self._decide(pair, heirs.get(pair, found), filled[pair])
                marked[student].outcomes[exercise] = outcome
                if found.status == NOT_YET:
                    continue
                is_asked = any(row["id"] == _row_id(pair, found) for row in filled[pair])
                spare = empty[pair]
                if outcome.is_open and not is_asked:
                    row = spare.pop(0) if spare else {"mark": "", "comment": ""}
                    new += [row] * ("#" not in row)
                    row |= self._facts(pair, heirs.get(pair, found))
                    row["out of"] = show(self.out_of[exercise])
                unwanted += spare
        dropped = set(map(id, unwanted))
        self.rows = [row for row in self.rows if id(row) not in dropped] + new
        return marked

    def save(self) -> None:
        """Write the sheet, if a row has changed or its encoding had to be given."""
        if self.rows != self._before or self.encoding or not self.path.exists():
            folder.write(self.path, to_csv(self.rows, self.columns, self.delimiter))
        for problem in self.problems:
            warnings.warn(problem, stacklevel=2)

    def _read(self) -> None:
        self.columns, self.delimiter = {name: name for name in COLUMNS}, ","
        if self.path.exists():
            wanted = ["student", "exercise", "mark"]
            table = parse_table(self.path.read_bytes(), self.path, wanted, encoding=self.encoding)
            for i, header in enumerate(table.headers):  # keep a column that has no name of its own
                if plain(header) in ("", "#", *map(plain, table.headers[:i])):
                    if plain(header) in COLUMNS:
                        raise ValueError(f"{self.path} has two columns called {header}. Keep one.")
                    table.headers[i] = f"{header} column {i + 1}".strip()
            columns = {plain(header): header for header in table.headers}
            if "comments" in columns and "comment" not in columns:
                table.headers[table.headers.index(columns["comments"])] = "comment"
                columns = {plain(header): header for header in table.headers}
            self.columns = columns | {name: name for name in COLUMNS if name not in columns}
            self.delimiter = table.delimiter
            for record in table.records():
                if "".join(table.rows[record["#"] - 1][len(columns) :]).strip():
                    raise ValueError(f"{self._where(record)} has too many cells. Use quotes.")
                cells = {key: unguarded(text) for key, text in record.items() if key != "#"}
                self.rows.append(dict.fromkeys(COLUMNS, "") | record | cells)
                self.rows[-1]["id"] = plain(self.rows[-1]["id"])
        if any(hand_in.name for hand_in in self.roll.values()):
            self.columns.setdefault("name", "name")
        self._before = [dict(row) for row in self.rows]

    def _where(self, row: Row) -> str:
        return f"{self.path}, row {row['#']} ({row['student']}, {row['exercise']})"

    def _place(self, row: Row) -> Pair | None:
        """Whose row it is. What is typed decides; the id only undoes a spreadsheet's changes."""
        typed, exercise = clean(row["student"]), plain(row["exercise"])
        exercise = next((n for n in self.out_of if plain(n) == exercise), exercise)
        owner = self._owners.get(row["id"].partition("-")[0])
        students = {typed} if typed in self.roll else self._spellings[plain(typed)]
        if owner and (owner[0] in students or _is_mangled(owner[0], typed)):
            students = {owner[0]}
        if owner and exercise not in self.out_of and _is_mangled(owner[1], exercise):
            exercise = owner[1]
        if len(students) == 1 and exercise in self.out_of:
            pair = min(students), exercise
            if owner not in (None, pair) or "-" not in row["id"]:  # copied and retyped, or added
                row["id"] = ""
            if owner and owner[1] != exercise:
                row["out of"] = ""
            return pair
        # A row that we wrote stays when its student has gone. One that was typed must be right.
        if (row["mark"] + row["comment"]).strip() and (owner or not row["id"]):
            lack = "more than one student has that name" if students else "there is no such student"
            lack = lack if exercise in self.out_of else "there is no such exercise"
            raise ValueError(f"{self._where(row)}: {lack}. Spell it as grades.csv does.")
        return None

    def _facts(self, pair: Pair, outcome: Outcome) -> Row:
        why = "" if outcome.status == AWAITING else f"{outcome.status}. {outcome.detail}".strip()
        facts = {"student": pair[0], "exercise": pair[1], "id": _row_id(pair, outcome), "why": why}
        facts |= {"name": self.roll[pair[0]].name} if "name" in self.columns else {}
        return facts | {"answer": outcome.answer[:10_000]}

    def _decide(self, pair: Pair, outcome: Outcome, rows: Sequence[Row]) -> Outcome:
        """The outcome under the marker's rows: those for this answer, or else the last mark."""
        current, worth = _row_id(pair, outcome), self.out_of[pair[1]]
        versions = defaultdict(list)
        for row in rows:
            version = row["id"].partition("-")[2]
            if outcome.status != NOT_YET:
                if not row["id"] or version in outcome.versions:
                    row |= self._facts(pair, outcome)
                else:
                    row |= {
                        "student": pair[0],
                        "exercise": pair[1],
                        "id": f"{_id(*pair)}-{version}",
                    }
            if not (row["mark"].strip() and row["out of"].strip()):
                row["out of"] = show(worth)
            versions[row["id"]].append(row)
        marks = {version: self._mark(group) for version, group in versions.items()}
        given = [version for version, mark in marks.items() if mark]
        chosen = current if current in given else (given or [current])[-1]
        shown = [row for row in rows if row["id"] in (chosen, current) or not given]
        comments = dict.fromkeys(row["comment"].strip() for row in shown if row["comment"].strip())
        outcome = replace(outcome, comment="\n\n".join(comments))
        if not (mark := marks.get(chosen)):
            return outcome
        points, out_of, row = mark
        if not math.isclose(out_of, worth, abs_tol=1e-4):
            self.problems.append(
                f"{self._where(row)}: the mark is out of {show(out_of)}, but the exercise is now "
                f"worth {show(worth)}. Give the new mark, and set 'out of' to {show(worth)}."
            )
            status = f"marked out of {show(out_of)}, now worth {show(worth)}"
            return replace(outcome, points=None, status=status, detail="It must be marked again.")
        if chosen == current or outcome.status == NOT_YET:
            # The tests' reason still explains lost points. A reason for doubt is settled.
            detail = outcome.detail if outcome.points is not None and points < worth else ""
            is_stale = outcome.status == NOT_YET
            return replace(outcome, points=points, status=BY_HAND, detail=detail, is_stale=is_stale)
        status = f"{BY_HAND} for an earlier answer, now {outcome.status}"
        return replace(outcome, points=points, status=status, is_stale=True)

    def _mark(self, rows: Sequence[Row]) -> tuple[float, float, Row] | None:
        """The one mark in the rows for one answer, what it is out of, and its row."""
        found: list[tuple[float, float, Row]] = []
        for row in (row for row in rows if row["mark"].strip()):
            out_of = number(row["out of"])
            if out_of is None:
                raise ValueError(f"{self._where(row)}: 'out of' must be a number.")
            text, slash, whole = row["mark"].partition("/")
            mark = number(text) if not slash or number(whole) == out_of else None
            if mark is None or not 0 <= mark <= max(out_of, self.out_of.get(row["exercise"], 0)):
                raise ValueError(
                    f"{self._where(row)}: the mark {row['mark']!r} must be a number from 0 to "
                    f"{show(out_of)}."
                )
            if found and found[0][:2] != (mark, out_of):
                raise ValueError(
                    f"{self._where(row)} gives {show(mark)}, and row {found[0][2]['#']} gives "
                    f"{show(found[0][0])} for the same answer. Keep one of them."
                )
            found.append((mark, out_of, row))
        return found[0] if found else None

    def _orphans(
        self, rows: Sequence[Row], results: Mapping[str, Result], marked: set[Pair | None]
    ) -> dict[Pair, Outcome]:
        """Report marks for students who have gone, and hold back anyone whom they may be for."""
        heirs = {}
        for row in (row for row in rows if (row["mark"] + row["comment"]).strip()):
            exercise, version = row["exercise"].strip(), row["id"].partition("-")[2]
            same = [
                student
                for student, result in results.items()
                if exercise in result.outcomes and (student, exercise) not in marked
                if version in result.outcomes[exercise].versions
            ]
            advice = "If the folder was renamed, put the new name in the row's student cell."
            if len(same) == 1:
                advice = f"{same[0]} has the same answer. If it is theirs, make them its student."
                heirs[same[0], exercise] = replace(
                    results[same[0]].outcomes[exercise],
                    points=None,
                    status="marked under another name",
                    detail="The same answer has a mark or a comment under a name that has gone.",
                )
            self.problems.append(
                f"{self._where(row)} is kept but not counted: there is no such hand-in. {advice}"
            )
        return heirs


def _id(student: str, exercise: str) -> str:
    return f"id{folder.digest(student + exercise)[:12]}"


def _row_id(pair: Pair, outcome: Outcome) -> str:
    return f"{_id(*pair)}-{(outcome.versions or [folder.digest(outcome.status)[:6]])[0]}"


def _is_filled(row: Row) -> bool:
    return any(text.strip() for key, text in row.items() if key not in OURS)


def _is_mangled(written: str, found: str) -> bool:
    """Whether a spreadsheet can have made `found` of `written`.

    >>> _is_mangled("007", "7"), _is_mangled("123456789012", "1.23457E+11"), _is_mangled("12", "13")
    (True, True, False)
    """
    if re.fullmatch(r"\d{1,3}([,.\s]\d{3})+", found):  # separators between thousands
        return written == re.sub(r"\D", "", found)
    before, after = number(written), number(found)
    if before is not None and after is not None:
        return math.isclose(before, after, rel_tol=0.005 if "e" in found.lower() else 1e-14)
    if re.match(FORMULA, written):
        return after is not None or found.startswith("#")
    parts = [sorted(int(n) % 100 for n in re.findall(r"\d{1,9}", t)) for t in (written, found)]
    return parts[0] == parts[1] != [] and not re.search(r"[^\d\s./-]", written + found)  # a date
