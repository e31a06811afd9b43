"""Read a notebook that was handed in: whose cell is which, and what the student wrote in it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from sslcore.course.cells import HOW_TO, IMPORT_CHECK, TEXT_STUB, cell_id, question_cells
from sslcore.course.exercise import Exercise, available, load
from sslcore.course.files import encodable

TAG = re.compile(r"ex-(.+)-(statement|given|answer|check|worked)")
HEADING = re.compile(r"### Exercise ([\w.-]+):.*(<summary>Hint|\bpoints?\b.*\*$)", re.S | re.M)
SELF_CHECK = re.compile(r"""^check\(["']([\w.-]+)["'][\w, ]*\)$""", re.MULTILINE)
# Lines that any handout may hold, whatever has happened to the exercise since.
LAYOUT = re.compile(
    r"# Exercises for .*|\*[^*]*\d points?\b[^*]*\*|Your answer may not call (`\w+`[,.] ?)+"
    r"|</?details>|<summary>\w+</summary>"
    r"|(This notebook needs|Saved from the book|Complete each function|Grading repeats)\b"
    r".*(self-checks|`|the project|not hold|not marked|the file)\."
)
CHECKER = re.compile(r"^(_checker = |exec\(.*, _checker\)$|check = _checker\[).*", re.MULTILINE)
NOT_A_NOTEBOOK = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class Cell:
    source: str
    kind: str  # "code", "markdown" or "raw"
    part: str  # "statement", "given", "answer", "check" or "intro"; "" if it was added
    own: str  # what the student wrote in it: all of a new or changed cell, or the added lines
    owners: frozenset[str] = frozenset()  # the exercises that it belongs to
    runs: bool = False
    attachments: dict[str, Any] = field(default_factory=dict)
    outputs: list[Any] = field(default_factory=list)

    @property
    def printed(self) -> str:
        """The text that it printed for the student."""
        return "".join("".join(output.get("text", "")) for output in self.outputs)


def handed_out(directory: Path, exercises: Sequence[Exercise]) -> frozenset[str]:
    """The text of every cell that students were given, the instructor's edits included."""
    # A notebook saved from the book holds the whole of a section, as the book has it.
    sections = {exercise.section for exercise in exercises}
    in_book = [load(number) for number in available() if number.rpartition(".")[0] in sections]
    cells = {"", TEXT_STUB, HOW_TO, IMPORT_CHECK}
    for exercise in [*exercises, *in_book]:
        cells |= {exercise.stub, exercise.given, question_cells(exercise)[0].source}
    for path in sorted((directory / "release").glob("*.ipynb")):
        try:
            cells |= {_source(cell) for cell in json.loads(path.read_bytes())["cells"]}
        except NOT_A_NOTEBOOK:
            continue
    # An instructor who tried a handout in place has not handed out the answers.
    solved = {c for c in cells for e in exercises if defines(c, e) and "YOUR CODE HERE" not in c}
    return frozenset(cells - {c for c in solved if not CHECKER.search(c)})


def read_cells(content: bytes, exercises: Sequence[Exercise], given: frozenset[str]) -> list[Cell]:
    """Give each cell to the exercise that it is tagged with, defines a function of, or follows."""
    by_slug = {cell_id(e, "")[3:-1]: e for e in exercises}
    lines = {_squeezed(line) for cell in given for line in cell.splitlines()}
    tagged = []
    for raw in json.loads(content)["cells"]:  # not nbformat: a notebook need not be valid to count
        source, kind = _source(raw), raw["cell_type"]
        slug, part = _tag(raw, source)
        own = "" if source in given or part == "worked" else source
        if part == "statement" or (part == "intro" and kind != "code"):
            added = [line for line in own.splitlines() if _squeezed(line) not in lines]
            own = "\n".join(line for line in added if not LAYOUT.fullmatch(line.strip())).strip()
        elif kind == "code" and (CHECKER.search(source) or part == "check"):
            rest = SELF_CHECK.sub("", CHECKER.sub("", source)).strip()
            own = own if rest and _squeezed(rest) not in lines else ""
        # We supply the stubs, the given code and the self-checks, but not the instructor's cells.
        is_ours = part in ("answer", "check") or bool(CHECKER.search(source))
        is_ours = is_ours or any(source == exercise.given for exercise in exercises)
        runs = kind == "code" and bool(own or not (is_ours or _is_stub(source)))
        outputs = [output for output in raw.get("outputs") or [] if isinstance(output, dict)]
        cell = Cell(source, kind, part, own, frozenset(), runs, dict(raw.get("attachments") or {}))
        tagged.append((slug, replace(cell, outputs=outputs)))

    slugs = {slug for slug, _ in tagged if slug}
    if slugs and slugs.isdisjoint(by_slug):
        return []  # another section's notebook, whatever its functions are called
    live = {e.number for e in exercises for _, c in tagged if c.runs and defines(c.own, e)}
    cells, current = [], ""
    for slug, cell in tagged:
        current = slug or current
        here = by_slug.get(current)
        if here and here.answer and cell.part == "answer" and cell.own and here.number not in live:
            cell = replace(cell, runs=True)  # it became a text cell by a slip of the hand
        owners = {e.number for e in exercises if defines(cell.own, e) and cell.part != "statement"}
        if here and (slug or here.answer or not owners):  # code for one is not another's essay
            owners.add(here.number)
        cells.append(replace(cell, owners=frozenset(owners)))
    return cells


def is_notebook(name: PurePosixPath) -> bool:
    return ".ipynb" in name.name.lower() and name.suffix.lower() not in (".html", ".pdf", ".py")


def is_from_page(content: bytes) -> bool:
    """Whether a notebook was saved from the book's page, where each exercise runs by itself."""
    try:
        return json.loads(content)["metadata"]["sslcore"]["saved_from"] == "page"
    except NOT_A_NOTEBOOK:
        return False


def free_prose(content: bytes) -> str:
    """The text cells of a notebook that did not start as a handout."""
    try:
        cells = json.loads(content)["cells"]
        if any(_tag(cell, _source(cell))[0] for cell in cells):
            return ""
        return "\n\n".join(_source(cell) for cell in cells if cell["cell_type"] != "code")
    except NOT_A_NOTEBOOK:
        return ""


def defines(source: str, exercise: Exercise) -> bool:
    """Whether the code defines or imports a function that the exercise asks for."""
    pattern = r"^[ \t]*((def|from .* import .*?)[ \t]*\b{0}\b|{0} *= *lambda\b)"
    return any(re.search(pattern.format(name), source, re.MULTILINE) for name in exercise.functions)


def _source(cell: dict[str, Any]) -> str:
    return encodable("".join(cell["source"])).replace("\r\n", "\n").strip()


def _squeezed(line: str) -> str:
    return " ".join(line.split())


def _is_stub(source: str) -> bool:
    return source in ("", IMPORT_CHECK) or "YOUR CODE HERE" in source


def _tag(cell: dict[str, Any], source: str) -> tuple[str, str]:
    """Editors drop or renew ids and metadata, so try each clue in turn."""
    metadata = cell.get("metadata") or {}  # Colab keeps a cell's id in here
    clues = metadata.get("nbgrader", {}).get("grade_id"), cell.get("id"), metadata.get("id")
    names = [str(clue) for clue in clues]
    for tag in filter(None, map(TAG.fullmatch, names)):
        return tag[1], tag[2]
    if heading := HEADING.match(source):
        return heading[1].replace(".", "-"), "statement"
    if cell["cell_type"] == "code" and (call := SELF_CHECK.fullmatch(source)):
        return call[1].replace(".", "-"), "check"
    is_intro = {"how-to", "exercises-how-to"} & {*names} or source.startswith("# Exercises for ")
    return "", "intro" if is_intro else ""
