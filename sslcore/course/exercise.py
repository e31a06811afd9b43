"""Read an exercise from its one source file (the format is in docs/exercises.md)."""

import ast
import math
import re
import sys
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sslcore.course.judging import Part, Suite

KINDS = ("predict", "derive", "implement", "break")
DIFFICULTIES = ("easy", "medium", "hard")
FACTS = ("title", "points", "kind", "difficulty", "minutes", "forbidden")
PROSE = ("statement", "hint", "explanation")
CODE = ("given", "answer", "check", "hidden", "wrong")
DIVIDER = re.compile(r"^# ?%% *((?:check|hidden) +\S.*?|\w+)[ \t]*$", re.MULTILINE | re.IGNORECASE)
MARKER = re.compile(r"#+ *(BEGIN|END) SOLUTION[ \t]*$", re.MULTILINE | re.IGNORECASE)
SOLUTION = re.compile(r"^([ \t]*)# BEGIN SOLUTION\n.*?# END SOLUTION$", re.MULTILINE | re.DOTALL)
NUMBER = re.compile(r"\d+(\.\d+)+")
PIP_NAMES = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "pyyaml"}


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """The parts of one exercise. One without an `answer` is written, and marked by hand.

    `number` is its file's name: "48.5.2" in the book, any name for an instructor's own.
    """

    number: str
    source: str
    title: str
    points: float
    statement: str
    kind: str = ""
    difficulty: str = ""
    minutes: int = 0
    hint: str = ""
    explanation: str = ""
    forbidden: Sequence[str] = field(default=(), hash=False)
    given: str = ""
    answer: str = ""
    check: str = ""
    hidden: str = ""
    wrong: str = ""
    parts: tuple[Part, ...] = ()  # for partial credit

    def __post_init__(self) -> None:
        if self.kind not in ("", *KINDS) or self.difficulty not in ("", *DIFFICULTIES):
            raise ValueError(f"kind must be one of {KINDS}, and difficulty one of {DIFFICULTIES}")
        if isinstance(self.forbidden, str):
            raise ValueError(f'forbidden must be a list, such as ["{self.forbidden}"]')
        if not self.answer and (self.check or self.hidden or self.wrong or self.parts):
            raise ValueError("it has tests, but no '# %% answer' part")
        if self.answer and not self.functions:
            raise ValueError("no function in the answer has # BEGIN SOLUTION ... # END SOLUTION")
        markers = "".join(marker[0].upper() for marker in MARKER.findall(self.answer))
        if markers.replace("BE", "") or re.search("(?i)(BEGIN|END) SOLUTION", self.stub):
            raise ValueError("# BEGIN SOLUTION and # END SOLUTION must pair up, on their own lines")
        if self.answer and not any(part.check for part in self.tests.parts):
            raise ValueError("it has an answer, but no '# %% check' part")

    @property
    def section(self) -> str:
        """What its handout is called. An exercise with a name has a handout to itself."""
        return self.number.rpartition(".")[0] if NUMBER.fullmatch(self.number) else self.number

    @property
    def stub(self) -> str:
        """The answer as the student first sees it."""
        return SOLUTION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()", self.answer)

    @property
    def solution(self) -> str:
        """The answer without its markers."""
        return re.sub(r"\n[ \t]*# (BEGIN|END) SOLUTION", "", self.answer)

    @property
    def functions(self) -> list[str]:
        """The names of the functions that the student completes."""
        definitions = re.split(r"^def ", self.answer, flags=re.MULTILINE)[1:]
        return [text.partition("(")[0].strip() for text in definitions if SOLUTION.search(text)]

    @property
    def tests(self) -> Suite:
        """What the checker needs. The tests with no name run at the start of every named part."""
        parts = [
            part._replace(
                check=f"{self.check}\n{part.check}".strip(),
                hidden=f"{self.hidden}\n{part.hidden}".strip(),
            )
            for part in self.parts or [Part("", self.points, "", "")]
        ]
        return Suite(self.number, self.functions, self.forbidden, self.given, parts)


def parse(number: str, source: str) -> Exercise:
    """Split the text of an exercise file at its `# %% part` lines."""
    pieces = DIVIDER.split(source.replace("\r\n", "\n"))[1:]
    texts: dict[str, str] = {}
    for divider, text in zip(pieces[::2], pieces[1::2], strict=True):
        word, *name = divider.split()
        key = " ".join([word.lower(), *name])
        texts[key] = f"{texts.get(key, '')}\n{text}".strip()
    for key in ("about", "statement"):
        if key not in texts:
            raise ValueError(f"Exercise {number} lacks its '# %% {key}' part.")
    try:
        fields = {key: _read_part(key, text) for key, text in texts.items()}
        about = fields.pop("about")
        if isinstance(about["points"], dict):
            about["parts"] = tuple(_take_part(*item, fields) for item in about["points"].items())
            about["points"] = sum(about["points"].values())
        for key in fields.keys() - {*PROSE, *CODE}:
            raise ValueError(
                f"'# %% {key}' has no points. Write points = {{ {key.split(' ', 1)[1]} = 1, ... }}"
            )
        return Exercise(number=number, source=source, **about, **fields)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Exercise {number} is not well formed: {error}.") from error


def _read_part(key: str, text: str) -> Any:
    """The facts, the prose or the code in one part of the file."""
    if key.split()[0] not in ("about", *PROSE, *CODE):
        raise ValueError(f"'# %% {key}' is not one of the parts {('about', *PROSE, *CODE)}")
    try:
        if key == "about":
            return _read_facts(text)
        if key in PROSE:
            prose = ast.literal_eval(text) if text.lstrip("rR")[:1] in ('"', "'") else None
            if not isinstance(prose, str):
                raise ValueError('put the text in one raw string, r"""like this"""')
            return prose.strip()
        ast.parse(text, "that part")
        return MARKER.sub(lambda marker: f"# {marker[1].upper()} SOLUTION", text)
    except (SyntaxError, ValueError) as error:
        raise ValueError(f"in '# %% {key}', {error}") from error


def _read_facts(text: str) -> dict[str, Any]:
    facts = tomllib.loads(text)
    for name in facts.keys() - FACTS:
        raise ValueError(f"{name} is not one of {FACTS}")
    for name in {"title", "points"} - facts.keys():
        raise ValueError(f"{name} is missing")
    points = facts["points"]
    shares = list(points.values()) if isinstance(points, dict) else [points]
    if not all(type(share) in (int, float) and 0 <= share < math.inf for share in shares):
        raise ValueError("points must be a number, or a number for each part, and not negative")
    if isinstance(points, dict) and not sum(shares):
        raise ValueError("the parts have no points between them")
    return facts


def _take_part(name: str, points: float, fields: dict[str, Any]) -> Part:
    part = Part(name, points, fields.pop(f"check {name}", ""), fields.pop(f"hidden {name}", ""))
    if not part.check and not part.hidden:
        raise ValueError(f"{name} has points, but no '# %% check {name}' part")
    return part


def needs(exercises: Iterable[Exercise], *, hidden: bool = False) -> list[str]:
    """The packages to install for these exercises and their self-checks, or all their tests.

    >>> needs([load("48.1.1")])
    ['numpy']
    """
    modules = set()
    for exercise in exercises:
        tests = exercise.tests if hidden else exercise.tests.public()
        code = [exercise.given, exercise.solution, *(f"{p.check}\n{p.hidden}" for p in tests.parts)]
        for node in ast.walk(ast.parse("\n".join(code))):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                modules.add(node.module)
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    return sorted(PIP_NAMES.get(package, package) for package in packages)


def shipped(name: str) -> Path:
    """The folder `exercises` or `chapters`: inside an installed package, or beside a checkout's."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parent / name


def in_order(numbers: Iterable[str]) -> list[str]:
    """Sort section or exercise numbers as the book does. Names come after them.

    >>> in_order(["48.10.1", "my-own", "48.9.2"])
    ['48.9.2', '48.10.1', 'my-own']
    """

    def place(number: str) -> tuple[list[float], str]:
        words = number.split(".")
        return [*map(int, words)] if all(map(str.isdecimal, words)) else [math.inf], number

    return sorted(numbers, key=place)


def available() -> list[str]:
    """The number of every exercise in the package."""
    return in_order(path.stem for path in shipped("exercises").glob("[0-9]*[0-9].py"))


def select(selection: str) -> list[str]:
    """The exercises that a section ("48.5") or an exercise number ("48.5.2") stands for."""
    numbers = available()
    chosen = [number for number in numbers if selection in (number, number.rpartition(".")[0])]
    if not chosen:
        sections = ", ".join(in_order({number.rpartition(".")[0] for number in numbers}))
        raise ValueError(
            f"There is no section or exercise {selection!r}. "
            f"Name a section ({sections}) or one exercise, such as {numbers[0]}."
        )
    return chosen


def load(number: str, folder: Path | None = None) -> Exercise:
    """Read one exercise from `folder`, by default the package's own."""
    path = (folder or shipped("exercises")) / f"{number}.py"
    if not path.is_file():
        raise ValueError(f"There is no exercise {number} in {path.parent}.")
    return parse(number, path.read_text(encoding="utf-8-sig"))
