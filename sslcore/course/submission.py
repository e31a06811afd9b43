"""Sort what is in submitted/ into one hand-in for each student."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from sslcore.course.files import Files, Node, Ungradable, leaves, on_disk, read_files
from sslcore.course.sites import Piece, recognise, worksheet

DOWNLOAD = re.compile(r"(?<![a-z])(submissions|downloads?|export|gradebook|class)(?![a-z])", re.I)
# What a student calls the parts or the versions of their own work. It is nobody's name.
OWN_PART = re.compile(
    r"(?<![a-z])(draft|final|old|new|backup|copy|release|original|latest|attempt|try|version|v(?=\d)"
    r"|part|untitled|solutions?|answers?|notebooks?)(?![a-z])|(?<!\d)48[._-]\d|\(\d\)",
    re.IGNORECASE,
)
EXERCISE = re.compile(rb"### Exercise ([\w.-]+):")


@dataclass
class HandIn:
    """One student's attempts, the latest first, and what their site says about the latest."""

    attempts: list[list[Node]]
    site: str = ""
    name: str = ""
    email: str = ""
    time: datetime | None = None
    late: bool | None = None
    aliases: set[str] = field(default_factory=set)  # the entries of submitted/ that hold them
    is_loose: bool = False

    def read(self) -> list[Files]:
        """The files of each attempt. One that a later attempt repeats is left out."""
        attempts = [read_files(self.attempts[0])]
        for nodes in self.attempts[1:]:
            try:
                files = read_files(nodes)
            except Ungradable:  # a damaged upload is a usual reason for another attempt
                continue
            if not any({*files.values()} <= {*later.values()} for later in attempts):
                attempts.append(files)
        return attempts


def students(submitted: Path, due: datetime | None = None) -> dict[str, HandIn]:
    """Every student's hand-in, under the site's id or else the name of their folder or file."""
    found: dict[str, list[tuple[Piece, Sequence[Node]]]] = defaultdict(list)
    for piece, place in _pieces(on_disk(submitted).children() if submitted.is_dir() else []):
        found[piece.student].append((piece, place))
    roll = {}
    for student, placed in sorted(found.items()):
        # A worksheet lists the whole class, and says only who was late.
        late = [p.late for p, _ in placed if p.site == "Moodle" and p.late is not None]
        if placed := [(p, place) for p, place in placed if p.site != "Moodle" or p.late is None]:
            roll[student] = hand_in = _hand_in(student, placed)
            if late:
                hand_in.late = late[-1]
            if due and hand_in.time:
                hand_in.late = hand_in.time > due
    return roll


def _pieces(nodes: Sequence[Node], *above: Node) -> Iterator[tuple[Piece, Sequence[Node]]]:
    """The pieces in a folder that holds a class, each with the entries that lead to it."""
    named = recognise(nodes)
    listed_only = named.keys() - {node.name for node in nodes}
    yield from ((piece, above) for entry in listed_only for piece in named[entry])
    for node in nodes:
        place, is_sheet = (*above, node), node.name.lower().endswith(".csv")
        if node.name in named:
            yield from ((piece, place) for piece in named[node.name])
        elif is_sheet and (lateness := worksheet(node)):
            yield from ((piece, place) for piece in lateness)
        elif _is_from_a_site(node):
            yield from _pieces(node.children(), *place)
        elif not above and (people := _people_in(node)):
            yield from _pieces(people, node)
        elif (
            node.listing or node.is_zip or ".ipynb" in node.name.lower() or not (named or is_sheet)
        ):
            yield Piece("", node.stem, [node]), place
        else:
            warnings.warn(
                f"{'/'.join(entry.name for entry in place)} is no student's, and was left out. "
                "If it is a hand-in, put it in a folder with the student's id for a name.",
                stacklevel=2,
            )


def _is_from_a_site(node: Node, depth: int = 0) -> bool:
    """Whether a folder or an archive holds a site's download, and is not one student's own."""
    inside = _children(node)
    named = recognise(inside)
    pieces = [piece for entry in named.values() for piece in entry]
    if {piece.site for piece in pieces} - {"Canvas"}:  # these names do not arise by chance
        is_one = len({piece.student for piece in pieces}) == 1
        return not (is_one and node.stem in (pieces[0].student, pieces[0].name))
    if 2 * len(named) > len(inside):
        is_many = len({(piece.name, piece.student) for piece in pieces}) > 1
        return is_many or node.is_zip or bool(DOWNLOAD.search(node.stem))
    return depth < 3 and any(_is_from_a_site(child, depth + 1) for child in inside)


def _people_in(node: Node) -> list[Node]:
    """The entries of a class's archive that no site made; none if it is one student's own.

    With no site's names to go by, a class is several people's answers to the same exercise.
    """
    inside = _children(node)
    for _ in range(3):  # an archive often wraps everything in one more folder
        if len(inside) == 1 and inside[0].listing:
            inside = _children(inside[0])
    is_download = DOWNLOAD.search(node.stem)
    people = [child for child in inside if is_download or child.listing or child.is_zip]
    people = [child for child in people if not OWN_PART.search(child.stem)]
    enough = 2 if is_download or node.is_zip else 3
    if len(people) < enough:
        return []
    answered = Counter(number for child in people for number in _exercises_in(child))
    return inside if max(answered.values(), default=0) >= enough else []


def _children(node: Node) -> list[Node]:
    try:
        return node.children()
    except Ungradable:  # it becomes a student's row, which says what is wrong
        return []


def _exercises_in(node: Node) -> set[bytes]:
    try:
        notebooks = [leaf for path, leaf in leaves([node]) if path.suffix.lower() == ".ipynb"]
        return {number for leaf in notebooks for number in EXERCISE.findall(leaf.content())}
    except Ungradable:
        return set()


def _hand_in(student: str, placed: Sequence[tuple[Piece, Sequence[Node]]]) -> HandIn:
    """Group one student's pieces into attempts."""
    sites = {piece.site for piece, _ in placed} - {""}
    if len(sites) > 1:
        raise ValueError(f"{student} is an id on {' and '.join(sorted(sites))}. Keep one download.")
    # Canvas adds -1, -2 to the name of a notebook that is handed in again.
    serials = defaultdict(set)
    for piece, _ in placed:
        serials[_first_name(piece)].add(piece.serial)
    attempts = defaultdict(list)
    for piece, place in placed:
        download = tuple(node.name for node in place[:-1])
        later = [s for s in serials[_first_name(piece)] if s > piece.serial and _first_name(piece)]
        attempts[download, piece.site, piece.time, piece.late, len(later)].append((piece, place))

    def age(attempt: Sequence[tuple[Piece, Sequence[Node]]]) -> tuple:
        """What the instructor put there by hand comes last, as it corrects a download."""
        piece, place = attempt[0]
        nodes = [node for piece, _ in attempt for node in piece.nodes]
        return (
            not piece.site and len(place) == 1,
            piece.time or datetime.min,
            max(piece.serial for piece, _ in attempt),
            _modified(nodes) if len(attempts) > 1 else 0,
            place[0].modified if place else 0,
        )

    ordered = [[p for p, _ in attempt] for attempt in sorted(attempts.values(), key=age)[::-1]]
    pieces = [piece for attempt in ordered for piece in attempt]
    latest = next((piece for piece in pieces if piece.site), pieces[0])
    return HandIn(
        [[_opened(node) for piece in attempt for node in piece.nodes] for attempt in ordered],
        latest.site,
        next((piece.name for piece in pieces if piece.name), ""),
        latest.email,
        latest.time,
        latest.late,
        {place[0].stem for piece, place in placed if len(place) == 1},
        not latest.site and not any(node.listing for piece in pieces for node in piece.nodes),
    )


def _opened(node: Node) -> Node:
    """A student's folder has no name in their paths, so that renaming it changes nothing."""
    return replace(node, name="") if node.listing else node


def _first_name(piece: Piece) -> str:
    """The name of a notebook on Canvas as it was first handed in; "" for any other piece."""
    name = piece.nodes[0].name if piece.serial else ""
    return re.sub(r"(-\d+)?\.ipynb$", "", name) if name.endswith(".ipynb") else ""


def _modified(nodes: Sequence[Node]) -> float:
    try:
        return max((leaf.modified for _, leaf in leaves(nodes)), default=0)
    except Ungradable:
        return max(node.modified for node in nodes)
