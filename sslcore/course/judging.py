"""Run an exercise's tests on a student's functions.

This one checker serves the notebooks, the book's pages and the grader. Handouts and pages carry a
copy of the file, so it imports the standard library alone.
"""

import ast
import json
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any, NamedTuple

PASSED = "passed"
PARTLY = "partly right"
UNANSWERED = "not answered"
UNDEFINED = "function not defined"
FORBIDDEN = "forbidden call"
MISSING_MODULE = "missing module"
OUT_OF_MEMORY = "out of memory"


class Verdict(NamedTuple):
    """A status of a few words, and a detail that is safe to show the student.

    `share` is the fraction of the points that a partly right answer earns. `fault` is the property
    that failed without this student's numbers, so that a class's faults can be counted.
    """

    status: str
    detail: str = ""
    share: float = 0.0
    fault: str = ""


class Part(NamedTuple):
    """Tests that earn their points together. Most exercises have one part, with no name."""

    name: str
    points: float
    check: str
    hidden: str


class Suite(NamedTuple):
    """All that it takes to test one exercise. It holds no solution."""

    number: str
    functions: Sequence[str]
    forbidden: Sequence[str]
    given: str
    parts: Sequence[Part]

    @classmethod
    def from_json(cls, fields: Sequence[Any]) -> "Suite":
        return cls(*fields)._replace(parts=[Part(*part) for part in fields[-1]])

    def public(self) -> "Suite":
        """The same without the hidden tests."""
        return self._replace(parts=[part._replace(hidden="") for part in self.parts])

    def call(self) -> str:
        """The line that a notebook runs for the self-check."""
        return f'check("{self.number}", {", ".join(self.functions)})'


class _Stop(BaseException):
    """Ends the tests with a verdict. A test's own `except Exception` does not catch it."""


def self_check(tests: Suite, functions: Sequence[Callable[..., Any]]) -> None:
    """Print the verdict of the self-check on `functions`."""
    if len(functions) != len(tests.functions):
        raise ValueError(f"Exercise {tests.number} is checked with {tests.call()}.")
    verdict = verdict_on(tests.public(), dict(zip(tests.functions, functions, strict=True)))
    print(f"{tests.number}: {verdict.status}. {verdict.detail}".strip())


def checker_of(carried: str) -> Callable[..., None]:
    """The function `check` of a handout, given a list of its exercises' tests as JSON."""
    known = {tests.number: tests for tests in map(Suite.from_json, json.loads(carried))}

    def check(number: str, *functions: Callable[..., Any]) -> None:
        if number not in known:
            raise ValueError(f"This notebook checks {', '.join(known)}, and not {number!r}.")
        self_check(known[number], functions)

    return check


def verdict_on(tests: Suite, namespace: Mapping[str, Any]) -> Verdict:
    """Test the functions in `namespace`, part by part."""
    verdicts = {part: _verdict_on_part(tests, part, namespace) for part in tests.parts}
    lost = {part: verdict for part, verdict in verdicts.items() if verdict.status != PASSED}
    if not lost:
        return Verdict(PASSED)
    doubtful = [verdict for verdict in lost.values() if verdict.status == MISSING_MODULE]
    tried = [verdict for verdict in lost.values() if verdict.status not in (UNANSWERED, UNDEFINED)]
    first = (doubtful or tried or list(lost.values()))[0]
    if doubtful or len(verdicts) == 1:
        return first
    detail = " ".join(f"Part {p.name}: {v.status}. {v.detail}".strip() for p, v in verdicts.items())
    share = 1 - sum(part.points for part in lost) / sum(part.points for part in verdicts)
    return Verdict(PARTLY if share else first.status, detail, share, first.fault)


def _verdict_on_part(tests: Suite, part: Part, namespace: Mapping[str, Any]) -> Verdict:
    verdict = run_tests(tests, part.check, namespace)
    if verdict.status != PASSED or not part.hidden:
        return verdict
    verdict = run_tests(tests, part.hidden, namespace)
    if verdict.status in (PASSED, UNANSWERED, UNDEFINED, FORBIDDEN, MISSING_MODULE):
        return verdict
    return Verdict(  # any other detail may quote a hidden input
        "failed a hidden test" if verdict.status == "failed" else verdict.status,
        "The self-check passes, but other inputs do not. Does your code cover the whole statement?",
    )


def run_tests(tests: Suite, code: str, namespace: Mapping[str, Any]) -> Verdict:
    """Run `code` in a namespace of its own, which takes only the answers from the student's."""
    scope: dict[str, Any] = {}
    raised: dict[BaseException, Verdict] = {}
    with default_settings():
        exec(tests.given, scope)
        for name in tests.functions:
            scope[name] = _watched(name, namespace.get(name), tests.forbidden, raised)
        compiled = compile(code, "<tests>", "exec", optimize=0)  # keep asserts under python -O
        try:
            exec(compiled, scope)
        except _Stop as stop:
            return stop.args[0]
        except (Exception, SystemExit) as error:
            if error in raised:
                return raised[error]
            if isinstance(error, ImportError):
                return Verdict(MISSING_MODULE, f"The tests raised {_describe(error)}")
            if isinstance(error, AssertionError):
                fault = _property(code, _line(error, "<tests>"))
                return Verdict("failed", str(error), fault=fault)
            fault = "The result has the wrong type or shape"
            return Verdict("failed", f"{fault} ({_describe(error)}).", fault=f"{fault}.")
    return Verdict(PASSED)


@contextmanager
def default_settings() -> Iterator[None]:
    """Set aside what a notebook may have switched on for itself, such as `np.seterr`."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filters = [rule for rule in warnings.filters if rule[0] != "error"]
        stack.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        sys.setrecursionlimit(max(1000, sys.getrecursionlimit()))
        if numpy := sys.modules.get("numpy"):
            stack.enter_context(numpy.errstate(all="warn", under="ignore"))
            stack.enter_context(numpy.printoptions(precision=8, threshold=1000, legacy=False))
        if special := sys.modules.get("scipy.special"):
            stack.enter_context(special.errstate(all="ignore"))
        if sklearn := sys.modules.get("sklearn"):
            stack.enter_context(sklearn.config_context(transform_output="default"))
        yield


def _watched(
    name: str, function: Any, entries: Sequence[str], raised: dict[BaseException, Verdict]
) -> Callable[..., Any]:
    """Wrap an answer, to notice its calls to forbidden code and to file its errors in `raised`.

    Watching the calls, rather than reading the source, sees through aliases and helpers.
    """
    dotted = [entry.split(".") if "." in entry else ["sslcore", entry] for entry in entries]
    forbidden = {(words[0], words[-1]) for words in dotted}
    packages = {package for package, _ in forbidden}
    file = getattr(getattr(function, "__code__", None), "co_filename", "")
    used: set[tuple[str, str]] = set()

    def watch(frame: FrameType, event: str, built_in: Any) -> None:
        if event == "call":
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            if package in packages:
                owners = [cls.__name__ for cls in type(frame.f_locals.get("self")).__mro__]
                used.update(forbidden & {(package, n) for n in [frame.f_code.co_qualname, *owners]})
        elif event == "c_call" and frame.f_code.co_filename == file:
            used.update(
                forbidden & {(str(built_in.__module__).partition(".")[0], built_in.__name__)}
            )

    def call(*args: Any, **kwargs: Any) -> Any:
        if not callable(function):
            raise _Stop(Verdict(UNDEFINED, f"Your code must define a function called {name}."))
        profiler = sys.getprofile()
        try:
            with default_settings():  # again, for what the answer itself switches on
                sys.setprofile(watch if forbidden else profiler)
                try:
                    result = function(*args, **kwargs)
                finally:
                    sys.setprofile(profiler)
        except MemoryError:
            raise _Stop(Verdict(OUT_OF_MEMORY, f"{name} asked for too much memory.")) from None
        except (Exception, SystemExit) as error:
            if type(error) is NotImplementedError:  # input() without a keyboard raises a subclass
                raise _Stop(Verdict(UNANSWERED, f"Complete {name}, and run its cell.")) from None
            status = MISSING_MODULE if isinstance(error, ModuleNotFoundError) else "error"
            where = f" (line {line})" if (line := _line(error, file)) else ""
            fault = f"{name} raised {type(error).__name__}."
            raised[error] = Verdict(status, f"{name} raised {_describe(error)}{where}", fault=fault)
            raise  # a test may expect it
        if used:
            fault = f"{name} uses {min(used)[1]}; work it out without that."
            raise _Stop(Verdict(FORBIDDEN, fault, fault=fault))
        if result is None:
            fault = f"{name} returned None. Is a return statement missing?"
            raise _Stop(Verdict("failed", fault, fault=fault))
        return result

    return call


def _line(error: BaseException, file: str) -> int:
    """The last line of `file` on the way to the error, or 0."""
    steps = traceback.walk_tb(error.__traceback__)
    return [0, *(line for frame, line in steps if frame.f_code.co_filename == file)][-1]


def _property(code: str, line: int) -> str:
    """The message of the assert on that line, with an ellipsis for each value in it."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Assert) and node.lineno <= line <= (node.end_lineno or 0):
            pieces = node.msg.values if isinstance(node.msg, ast.JoinedStr) else [node.msg]
            return "".join(
                str(p.value) if isinstance(p, ast.Constant) else "…" for p in pieces if p
            )
    return ""


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error)[:300]}"
