"""Fill the totals into the gradebook sheet that a course site exported."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sslcore.course import folder
from sslcore.course.classroom import Classroom
from sslcore.course.results import NOT_YET
from sslcore.course.submission import HandIn
from sslcore.course.tables import Table, number, parse_table, plain, show

# The headers that tell each site's sheet, and the one that holds the id in its downloads.
SHEETS = {
    "Canvas": (["id", "section"], "id"),
    "Moodle": (["identifier"], "identifier"),
    "Gradescope": (["sid", "email"], "sid"),
    "Blackboard": (["username"], "username"),
}
# Ids that mean the same on every site. Canvas's and Moodle's own numbers mean nothing elsewhere.
SHARED = ["sis user id", "sis login id", "username", "student id", "id number", "sid"]
SHARED += ["email", "email address"]
EXCUSED = ("ex", "excused", "exempt")

Row = dict[str, Any]


@dataclass
class Filled:
    """The sheet that was written, and everyone who needs a second look, by the reason."""

    path: Path
    column: str
    count: int = 0
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def export(
    directory: str | Path,
    sheet: str | Path,
    *,
    column: str | None = None,
    scale: bool | None = None,
    unfinished: bool = False,
    encoding: str | None = None,
) -> Filled:
    """Write a copy of `sheet` into `directory`, with the totals in it and nothing else changed.

    Parameters
    ----------
    directory : str or Path
        A course folder that has been graded. No student's code is run.
    sheet : str or Path
        The gradebook, as Canvas, Moodle, Blackboard or Gradescope exported it.
    column : str, optional
        The assignment's name or id, if the sheet has several.
    scale : bool, optional
        Whether to scale the totals, if the site's maximum is not the homework's.
    unfinished : bool
        Whether to fill in a total while some of the student's work is unmarked.
    encoding : str, optional
        The encoding of `sheet`, if it is not UTF-8.
    """
    directory, sheet = Path(directory), Path(sheet)
    classroom = Classroom(directory, folder.read_record(directory).get("options", {}).get("due"))
    statuses = {o.status for result in classroom.results.values() for o in result.outcomes.values()}
    if NOT_YET in statuses:
        raise ValueError(f"Some work is not graded as it stands. Run: sslcore grade {directory}")
    wanted = [headers for headers, _ in SHEETS.values()]
    table = parse_table(sheet.read_bytes(), sheet, *wanted, encoding=encoding)
    headers = [plain(header) for header in table.headers]
    site = next(site for site, (needed, _) in SHEETS.items() if set(needed) <= set(headers))
    index = _column(table, site, column, directory.resolve().name)
    rows = [row for row in table.records() if site != "Canvas" or row["id"].strip()]
    matches = _match(classroom.roll, rows, site)
    if not any(matches.values()):
        raise ValueError(f"No student in {directory} is in {sheet}. Is it this class's sheet?")

    worth = sum(exercise.points for exercise in classroom.exercises)
    stated = _maximum(table, site, index)
    maximum = number(stated) or worth
    if scale is None and not math.isclose(maximum, worth, abs_tol=0.005):
        raise ValueError(
            f"The homework has {show(worth)} points, but {table.headers[index]} is out of "
            f"{show(maximum)}. Change it on the site, or pass --scale or --no-scale."
        )
    point = "," if "," in stated or (table.delimiter == ";" and "." not in stated) else "."

    filled = Filled(directory / f"{sheet.stem}-filled{sheet.suffix}", table.headers[index])
    for student, result in classroom.report().items():
        name = classroom.roll[student].name
        who = f"{name} ({student})" if name else student
        if not matches[student]:
            filled.remarks["Handed in, but not matched to a row of the sheet"].append(who)
        elif result.total is None or (result.open and not unfinished):
            reason = "Left as they were, because some of their work is not marked yet"
            filled.remarks[reason].append(f"{who}: {' '.join(result.open)}")
        else:
            total = round(result.total * maximum / worth, 2) if scale and worth else result.total
            for row in matches[student]:
                before = [*table.rows[row["#"] - 1], *[""] * len(headers)][index].strip()
                if plain(before) in EXCUSED:
                    filled.remarks["Left as they were, because they are excused"].append(who)
                    continue
                if number(before) not in (None, total):
                    filled.remarks["Changed"].append(f"{who}: from {before} to {show(total)}")
                if classroom.roll[student].late or " late" in row.get("status", ""):
                    filled.remarks["Late, with no penalty applied"].append(who)
                if result.open:
                    filled.remarks["Filled in, though not fully marked"].append(who)
                table.put(row["#"], index, show(total).replace(".", point))
                filled.count += 1
    matched = {row["#"] for found in matches.values() for row in found}
    for row in (row for row in rows if row["#"] not in matched):
        who = f"{_name(row)} ({row[SHEETS[site][1]]})".strip()
        filled.remarks["In the sheet, but with no hand-in"].append(who)
    folder.write(filled.path, table.content())
    return filled


def _column(table: Table, site: str, wanted: str | None, course: str) -> int:
    """The column to fill. A site that does not find its id in the header would make a new one."""
    pattern = {
        "Canvas": r"(.*) \((\d+)\)",
        "Moodle": r"(grade)()",
        "Blackboard": r"(?!.*\bpts: up to )(.*?) ?(?:\[[^\[\]]*\])? ?\| ?(\d+)",
        "Gradescope": r"(total score)()",
    }[site]
    headers = [plain(header) for header in table.headers]
    names = {i: m.groups() for i, h in enumerate(headers) if (m := re.fullmatch(pattern, h))}
    if site == "Gradescope":  # the sheet for a whole course has a group of columns per assignment
        names |= {i: (h, "") for i, h in enumerate(headers) if f"{h} - max points" in headers}
    if wanted:
        exact = [i for i in names if plain(wanted) in (headers[i], *names[i])]
        found = exact or [i for i in names if plain(wanted) in headers[i]]
    else:
        namesakes = [i for i in names if names[i][0].replace(" ", "") == plain(course)]
        found = namesakes or list(names)
    if len(found) == 1:
        return found[0]
    if not names:
        raise ValueError(f"This {site} sheet has no assignment's column. Export it with one.")
    choices = "".join(f"\n  {table.headers[i]}" for i in found or names)
    raise ValueError(f"Say which column to fill, with --column and its name or id:{choices}")


def _maximum(table: Table, site: str, index: int) -> str:
    """What the site marks the assignment out of, as it wrote it; "" if it does not say."""
    header = plain(table.headers[index])
    if site == "Blackboard":
        return found[1] if (found := re.search(r"\[total pts: ([\d.,]+)", header)) else ""
    for row in table.records():
        if site != "Canvas":
            for name in ("maximum grade", "max points", f"{header} - max points"):
                if row.get(name, "").strip():
                    return row[name]
        elif plain(table.rows[row["#"] - 1][0]) == "points possible":
            return row[header]
    return ""


def _match(roll: Mapping[str, HandIn], rows: list[Row], site: str) -> dict[str, list[Row]]:
    """Each student's row, or a group's rows. A row that two students fit is given to neither."""
    by_id, by_shared, by_name, by_group = (defaultdict(list) for _ in range(4))
    for row in rows:
        own = plain(row[SHEETS[site][1]]).removesuffix(".0")
        by_id[re.sub(r"^\D+", "", own) if site == "Moodle" else own].append(row)
        for key in {plain(row.get(header, "")) for header in SHARED}:
            by_shared[key].append(row)
        by_name[_words(_name(row))].append(row)
        by_group[_words(row.get("group", ""))].append(row)
    by_id[""] = by_shared[""] = by_name[()] = by_group[()] = []

    matches = {}
    for student, hand_in in roll.items():
        key, name = plain(student), _words(hand_in.name)
        if hand_in.site in ("Canvas", "Moodle"):
            found = by_id[key] if hand_in.site == site else []
        else:
            found = by_shared[plain(hand_in.email)] or by_shared[key]
            if not hand_in.site:  # a folder that the instructor named
                both = {row["#"]: row for row in found + by_id[key]}
                found = list(both.values()) or by_name[_words(student)]
        if hand_in.site == site == "Moodle" and name != ("participant",):  # as in blind marking
            # Groups and participants are numbered apart, so the names must agree too.
            found = [r for r in found if not r.get("full name") or {*name} & {*_words(_name(r))}]
            if by_group[name]:
                matches[student] = by_group[name]
                continue
        matches[student] = found if len(found) == 1 else []
    claims = defaultdict(list)
    for student, found in matches.items():
        for row in found:
            claims[row["#"]].append(student)
    return {s: [row for row in found if len(claims[row["#"]]) == 1] for s, found in matches.items()}


def _name(row: Row) -> str:
    parts = ["student", "full name", "name", "first name", "firstname", "last name", "lastname"]
    return " ".join(row[part] for part in parts if row.get(part))


def _words(name: str) -> tuple[str, ...]:
    """A name, whichever way round it is written."""
    return tuple(sorted(re.findall(r"[^\W_]+", plain(name))))
