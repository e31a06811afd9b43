"""Find a student's answers among the files handed in. Nothing here runs their code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote

from sslcore.course import folder
from sslcore.course.cells import TEXT_STUB
from sslcore.course.exercise import Exercise
from sslcore.course.files import Files, Ungradable
from sslcore.course.passages import IMAGES, PICTURE, cell_passage, file_text, in_words, is_text
from sslcore.course.reading import NOT_A_NOTEBOOK, Cell, defines, is_notebook, read_cells
from sslcore.course.results import Outcome, Passage

DATA = (".csv", ".tsv", ".npy", ".npz", ".pkl", ".json", ".pyc", ".py", ".yml", ".toml", ".log")


@dataclass(frozen=True)
class Notebook:
    """The notebook that answers a section, and the other files beside it."""

    path: PurePosixPath
    cells: Sequence[Cell]
    files: Files
    notes: Sequence[str] = ()
    is_superseded: bool = False  # whether a later attempt holds documents and no notebook

    @property
    def is_untouched(self) -> bool:
        return not any(cell.own for cell in self.cells)

    def written_for(self, exercise: Exercise) -> list[Cell]:
        """The cells in which the student wrote something for `exercise`."""
        return [cell for cell in self.cells if exercise.number in cell.owners and cell.own]


def merge(attempts: Sequence[Files]) -> Files:
    """The latest attempt's files, and each earlier attempt's in a folder of its own."""
    return {
        _place(age) / name: content
        for age, files in enumerate(attempts)
        for name, content in files.items()
    }


def choose_notebook(
    attempts: Sequence[Files], exercises: Sequence[Exercise], given: frozenset[str]
) -> Notebook:
    """The notebook for one section, from the latest attempt that has work on it.

    A notebook is known by its cells, whatever it is called. Copies with the same work and untouched
    handouts are passed over; between two different versions in one attempt we do not guess.
    """
    named = re.compile(rf"(?<![\d.]){re.escape(exercises[0].section)}(?!\d)")
    everything, untouched = merge(attempts), None
    for age, files in enumerate(attempts):
        versions, unreadable = {}, []
        for name in filter(is_notebook, files):
            try:
                cells = read_cells(files[name], exercises, given)
            except NOT_A_NOTEBOOK:
                unreadable.append(name)
                continue
            if cells and (named.search(name.name) or any(cell.owners for cell in cells)):
                owned = any(cell.own and cell.owners for cell in cells)
                work = tuple(cell.own for cell in cells if cell.own)
                versions[owned, work] = _place(age) / name, cells
        worked = [version for (owned, _), version in versions.items() if owned]
        if len(worked) > 1:
            names = _names([name for name, _ in worked])
            raise Ungradable(f"ambiguous ({names})", "These are different versions. Keep only one.")
        if unreadable and not worked:
            raise Ungradable(f"unreadable notebook ({_names(unreadable)})", "It may be truncated.")
        if worked:
            notes = [f"ignored the unreadable {name}" for name in unreadable]
            notes += [f"{exercises[0].section} is from an earlier attempt"] * (age > 0)
            superseded = age > 0 and not any(map(is_notebook, attempts[0]))
            return Notebook(*worked[0], everything, notes, superseded and bool(attempts[0]))
        if versions and not untouched:
            untouched = Notebook(*versions[max(versions)], everything)
    if not untouched:
        names = _names(list(everything)) or "none"
        raise Ungradable("missing notebook", f"Files handed in: {names}.")
    return untouched


def documents(notebook: Notebook) -> list[PurePosixPath]:
    """The other files that may hold an essay. A picture that a cell shows belongs to that cell."""
    written = "\n".join(cell.own for cell in notebook.cells)
    return [
        name
        for name, content in notebook.files.items()
        if name != notebook.path and name.suffix.lower() not in DATA
        if not (name.suffix.lower() in IMAGES and _is_shown(name, written))
        if (file_text(name, content) if is_text(name) else content)
    ]


def _is_shown(picture: PurePosixPath, text: str) -> bool:
    links = (match["target"] or match["source"] for match in PICTURE.finditer(text))
    return any(picture.name in unquote(link[:1000]) for link in links if "attachment:" not in link)


def elsewhere(notebook: Notebook, exercise: Exercise) -> list[Cell]:
    """Cells outside an exercise that may hold its written answer."""
    mention = re.compile(rf"(?<![\w.]){re.escape(exercise.number)}(?!\w)")
    return [
        cell
        for cell in notebook.cells
        if cell.own and exercise.number not in cell.owners
        if mention.search(cell.own)
        or (not cell.runs and cell.part != "answer")
        or all(line.lstrip()[:1] in ("", "#") for line in cell.own.splitlines())
    ]


def code_files(files: Files, exercise: Exercise) -> list[PurePosixPath]:
    """The text files that define the exercise's function."""
    return [n for n in filter(is_text, files) if defines(file_text(n, files[n]), exercise)]


def attach(
    outcome: Outcome,
    notebook: Notebook,
    exercise: Exercise,
    strays: Sequence[Cell] = (),
    files: Sequence[PurePosixPath] = (),
) -> Outcome:
    """Put the answer into `outcome`: the exercise's own cells, `strays` and `files`."""
    own = notebook.written_for(exercise)
    passages = [
        cell_passage(cell, notebook.path.parent, notebook.files) for cell in [*own, *strays]
    ]
    for passage, cell in zip(passages, [*own, *strays], strict=True):
        if cell.part == "statement":
            passage.where = "typed into a question's cell"
        elif cell in strays:
            passage.where = "found elsewhere in the notebook"
    passages += _file_passages(notebook.files, files)
    outcome.passages = [passage for passage in passages if passage.text or passage.pictures]
    outcome.files = [str(name) for name in files]
    words = [in_words(passage) for passage in outcome.passages]
    words += [f"[file: {name}]" for name in files if not is_text(name) or is_notebook(name)]
    outcome.answer = "\n\n".join(words)

    # A plot that is drawn again may differ in its bytes, so only pasted pictures make a version.
    pasted = [passage.pictures for passage in passages if passage.kind == "markdown"]
    opaque = [folder.digest(notebook.files[n]) for n in files if not is_text(n)]
    texts = [passage.text for passage in outcome.passages]
    # Sheets from the first release know an answer by the text of its own cells alone.
    first = "\n\n".join(cell.own for cell in own if cell.part != "statement")
    first = first.replace(TEXT_STUB, "").strip()
    outcome.versions = [folder.digest(v)[:6] for v in (repr([texts, pasted, opaque]), first)]
    return outcome


def _file_passages(files: Files, names: Sequence[PurePosixPath]) -> Iterator[Passage]:
    for name in names:
        if is_text(name):
            kind = {".md": "markdown", ".ipynb": "markdown", ".py": "code"}.get(
                name.suffix.lower(), "text"
            )
            yield Passage(kind, file_text(name, files[name]), where=f"from the file {name.name}")


def _place(age: int) -> PurePosixPath:
    return PurePosixPath(f"earlier-{age}" if age else "")


def _names(paths: Sequence[PurePosixPath]) -> str:
    return ", ".join(map(str, paths[:10]))
