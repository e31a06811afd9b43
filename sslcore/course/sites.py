"""How Canvas, Moodle, Blackboard and Gradescope name the files in a download."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile

import yaml

from sslcore.course.files import Node, Ungradable, clean
from sslcore.course.tables import parse_table

# {last}{first}[_LATE]_{user id}_{attachment id}_{file}, or ..._{user id}_text.html
CANVAS = re.compile(
    r"(?:(?P<name>[^\s.]*?)_)??(?P<late>(?:LATE|late)_)?"
    r"(?P<id>anon_[^\W_]+|(?<=_)(?!48_\d\d?_)[1-9]\d*)_"  # "ada_48_5_hw" names a section
    r"(?:(?P<serial>[1-9]\d*)_(?P<file>.+)|(?P<text>(?:text|link)\.html))"
)
# {full name}_{participant id}_assignsubmission_{plugin}[_], a folder or the start of a file's name
MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
# {assignment}_{username}_attempt_{time}_{file}, and a receipt that ends in {time}.txt
BLACKBOARD = re.compile(
    r"(?P<head>.+_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
GRADESCOPE = "submission_metadata.yml"  # it says whose each of these is:
SUBMISSION = re.compile(r"submission_\d+|\d+\.pdf")


@dataclass(frozen=True)
class Piece:
    """Some of one student's files, and what the site says about them."""

    site: str  # "" for a folder or file that the instructor named
    student: str  # the site's id
    nodes: Sequence[Node] = ()
    name: str = ""
    email: str = ""
    time: datetime | None = None
    late: bool | None = None
    serial: int = 0  # Canvas numbers the files as they arrive


def recognise(nodes: Sequence[Node]) -> dict[str, list[Piece]]:
    """The pieces in the entries of one folder, by entry, for those that a site has named."""
    for node in nodes:
        if node.name == GRADESCOPE and any(SUBMISSION.fullmatch(other.name) for other in nodes):
            return _gradescope(node, nodes)
    return _canvas(nodes) | _blackboard(nodes) | _moodle(nodes)


def _inside(node: Node, name: str | None) -> list[Node]:
    """The student's own files in an entry, without the site's prefix."""
    return [replace(node, name=(name or "").lstrip(".") or node.name)]


def _canvas(nodes: Sequence[Node]) -> dict[str, list[Piece]]:
    found = {node.name: (node, m) for node in nodes if (m := CANVAS.fullmatch(node.name))}
    # Students' own names can look alike, as in "ada_2027_1_hw" and "bob_2027_1_hw". On Canvas,
    # an attachment's number belongs to one file.
    names = defaultdict(set)
    for _, match in found.values():
        names[match["id"], match["serial"]].add((match["name"], match["file"]))
    return {
        entry: [
            Piece(
                "Canvas",
                match["id"],
                _inside(node, match["file"] or match["text"]),
                match["name"] or "",
                late=bool(match["late"]),
                serial=int(match["serial"] or 0),
            )
        ]
        for entry, (node, match) in found.items()
        if node.read and len(names[match["id"], match["serial"]]) == 1
    }


def _moodle(nodes: Sequence[Node]) -> dict[str, list[Piece]]:
    return {
        node.name: [Piece("Moodle", m["id"] or m["name"], _inside(node, m["file"]), m["name"])]
        for node in nodes
        if (m := MOODLE.fullmatch(node.name))
    }


def worksheet(node: Node) -> list[Piece]:
    """Who was late, if `node` is Moodle's grading worksheet. Its download does not say."""
    try:
        table = parse_table(node.content(), node.name, ["identifier", "status"])
    except (ValueError, Ungradable):
        return []
    return [
        Piece("Moodle", re.sub(r"\D", "", row["identifier"]), late=" late" in row["status"])
        for row in table.records()
    ]


def _blackboard(nodes: Sequence[Node]) -> dict[str, list[Piece]]:
    found = [(node, match) for node in nodes if (match := BLACKBOARD.fullmatch(node.name))]
    receipts = {m["head"]: _text(node) for node, m in found if not m["file"]}
    # Assignments and usernames may both hold "_". A receipt says where one ends; without it, the
    # assignment is what all the names share.
    heads = [match["head"].split("_")[:-1] for _, match in found]
    shared = sum(
        1 for _ in takewhile(lambda words: len(set(words)) == 1, zip(*heads, strict=False))
    )
    pieces = {}
    for node, match in found:
        head = match["head"]
        student, name = head.split("_", shared or head.count("_"))[-1], ""
        who = re.match(r"\W*\w+ ?: (.*) \((.+)\)\s*$", receipts.get(head, "").partition("\n")[0])
        if who and head.endswith(f"_{who[2]}"):
            name, student = who.groups()
        files = _inside(node, match["file"]) if match["file"] else _typed_into(node)
        try:
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            continue
        pieces[node.name] = [Piece("Blackboard", student, files, name, time=time)]
    return pieces


def _typed_into(receipt: Node) -> list[Node]:
    """What the student typed on Blackboard's page, as a file. Mostly there is nothing."""
    found = re.search(r"^Submission Field:(.*?)(^Files:|\Z)", _text(receipt), re.M | re.DOTALL)
    filler = r"^(Comments:|There (is|are) no student .*)\s*$"
    typed = re.sub(filler, "", found[1] if found else "", flags=re.MULTILINE).strip().encode()
    return [Node("text.html", receipt.modified, len(typed), lambda: typed)] if typed else []


def _gradescope(metadata: Node, nodes: Sequence[Node]) -> dict[str, list[Piece]]:
    """Each member of a group gets the group's files."""
    entries = {node.name: node for node in nodes}
    found: dict[str, list[Piece]] = {GRADESCOPE: []}
    try:  # the base loader builds only strings, so the id 007 keeps its zeros
        listed = yaml.load(metadata.content(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        emails = defaultdict(set)
        for who in (who for facts in listed.values() for who in facts[":submitters"]):
            emails[who.get(":sid")].add(who.get(":email"))
        for entry, facts in listed.items():
            stamp = re.sub(r"(?<=\d) (?=[Z+-])", "", facts.get(":created_at", ""))
            time = (
                datetime.fromisoformat(stamp).astimezone().replace(tzinfo=None) if stamp else None
            )
            files = _inside(entries[entry], None) if entry in entries else []
            for who in facts[":submitters"]:
                sid, email, name = (clean(who.get(key, "")) for key in (":sid", ":email", ":name"))
                student = (sid if len(emails[sid]) == 1 else "") or email or name or entry
                piece = Piece("Gradescope", student, files, name, email, time)
                found.setdefault(entry, []).append(piece)
    except (yaml.YAMLError, Ungradable, AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{GRADESCOPE} is damaged ({error}). Export it again.") from error
    return found


def _text(node: Node) -> str:
    try:
        return node.content().decode(errors="replace").replace("\r\n", "\n")
    except Ungradable:  # a damaged receipt must not stop the class
        return ""
