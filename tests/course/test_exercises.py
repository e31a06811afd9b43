"""Every exercise, held to the same rules. For one section: pytest THIS_FILE -k "48.5." """

import ast
import contextlib
import functools
import importlib
import inspect
import pkgutil
from collections import Counter

import joblib
import numpy as np
import pytest

from sslcore.course.checking import PASSED, UNANSWERED, Verdict, judge
from sslcore.course.exercise import KINDS, available, load, needs, select, shipped
from sslcore.course.judging import run_tests, verdict_on


def each(numbers):
    """Those that fit the package's estimators take seconds."""
    marks = {number: [pytest.mark.slow] * (number in NEED_JUPYTER) for number in numbers}
    return pytest.mark.parametrize("number", [pytest.param(n, marks=marks[n]) for n in numbers])


def source_has(number, text):
    """Look at the raw text, so that one malformed file fails its own tests and no others."""
    return text in (shipped("exercises") / f"{number}.py").read_text(encoding="utf-8")


NEED_JUPYTER = ["48.6.4", "48.7.4", "48.9.3", "48.10.3"]
GRADED = [number for number in available() if source_has(number, "# %% answer")]
GUARDED = [number for number in GRADED if source_has(number, "\nforbidden = ")]


def answer_with(exercise, *sources):
    namespace = {}
    for source in (exercise.given, *sources):
        exec(source, namespace)
    return namespace


@functools.cache
def find(entry):
    """The function or class that an entry of `forbidden` names."""
    root, _, name = entry.rpartition(".")
    package = importlib.import_module(root or "sslcore")
    for info in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if not any(part.startswith(("_", "test", "conftest")) for part in info.name.split(".")):
            with contextlib.suppress(ImportError):
                if callable(found := getattr(importlib.import_module(info.name), name, None)):
                    return found
    pytest.fail(f"{entry} is forbidden, but no such function or class exists")


@each(available())
def test_is_well_formed(number):
    exercise = load(number)
    assert min(exercise.minutes, exercise.points) > 0
    assert all([exercise.title, exercise.statement, exercise.hint, exercise.explanation])
    assert exercise.kind and exercise.difficulty
    assert bool(exercise.answer) == bool(exercise.hidden) == bool(exercise.wrong)
    assert "SOLUTION" not in exercise.stub + exercise.given
    assert "assert_" not in exercise.check, "numpy's assert_* messages print the expected answer"
    for node in ast.walk(ast.parse(exercise.check)):
        assert not isinstance(node, ast.Assert) or node.msg, "each assert must name its property"


@each(GRADED)
def test_solution_earns_full_marks(number):
    exercise = load(number)
    namespace = answer_with(exercise, exercise.solution)
    for tests in (exercise.check, exercise.hidden):
        assert run_tests(exercise.tests, tests, namespace) == Verdict(PASSED)


@each(GRADED)
def test_stub_earns_nothing(number):
    exercise = load(number)
    assert judge(exercise, answer_with(exercise, exercise.stub)).status == UNANSWERED


@each(GRADED)
def test_the_self_check_rejects_the_wrong_answer(number):
    exercise = load(number)
    namespace = answer_with(exercise, exercise.solution, exercise.wrong)
    verdict = verdict_on(exercise.tests.public(), namespace)
    assert verdict.status == "failed" and "wrong type" not in verdict.detail, verdict


@each([number for number in GRADED if number != "48.10.4"])  # its statement says to leave y alone
def test_a_right_answer_may_overwrite_its_arguments(number):
    exercise = load(number)
    solution = answer_with(exercise, exercise.solution)

    def careless(name, *args):
        result = solution[name](*args)
        for array in args:
            if isinstance(array, np.ndarray):
                array[...] = 7
        return result

    namespace = {name: functools.partial(careless, name) for name in exercise.functions}
    assert judge(exercise, namespace) == Verdict(PASSED)


@each(GRADED)
def test_a_question_in_words_is_said_to_be_for_thought(number):
    assert "?" not in load(number).statement.partition("\n\n**For thought.** ")[0]


def test_the_rest_need_numpy_alone_and_so_run_in_the_page():
    assert [n for n in GRADED if set(needs([load(n)], hidden=True)) - {"numpy"}] == NEED_JUPYTER


@each(GRADED)
def test_answers_copied_from_the_self_check_earn_nothing(number):
    exercise = load(number)
    solution = answer_with(exercise, exercise.solution)
    seen = {name: {} for name in exercise.functions}

    def key(args, kwargs):
        return joblib.hash([value for value in (*args, *kwargs.values()) if not callable(value)])

    def record(name, /, *args, **kwargs):
        return seen[name].setdefault(key(args, kwargs), solution[name](*args, **kwargs))

    def replay(name, /, *args, **kwargs):
        return seen[name].get(key(args, kwargs), next(iter(seen[name].values())))

    run_tests(
        exercise.tests, exercise.check, {name: functools.partial(record, name) for name in seen}
    )
    assert all(seen.values()), "the self-check must call every function"
    copied = {name: functools.partial(replay, name) for name in seen}
    assert run_tests(exercise.tests, exercise.hidden, copied).status != PASSED


@pytest.mark.slow
@each(GUARDED)
def test_right_answer_that_calls_a_forbidden_function_earns_nothing(number):
    exercise = load(number)
    name = exercise.functions[0]
    solution = answer_with(exercise, exercise.solution)

    def shortcut(alias, /, *args, **kwargs):
        needed = [p for p in inspect.signature(alias).parameters.values() if p.default is p.empty]
        with contextlib.suppress(Exception):
            alias(
                *[None for p in needed if p.kind <= p.POSITIONAL_OR_KEYWORD],
                **{p.name: None for p in needed if p.kind is p.KEYWORD_ONLY},
            )
        return solution[name](*args, **kwargs)

    for entry in exercise.forbidden:
        namespace = solution | {name: functools.partial(shortcut, find(entry))}
        assert judge(exercise, namespace).status == "forbidden call", entry


@each(GRADED)
def test_names_do_not_clash_within_a_section(number):
    """A section's exercises share one notebook, so a later one could replace an earlier answer."""
    exercise = load(number)
    for other in map(load, set(select(exercise.section)) - {number}):
        assert set(exercise.functions).isdisjoint(answer_with(other, other.stub)), other.number


def test_the_set_covers_the_book():
    exercises = [load(number) for number in available()]
    per_section = Counter(exercise.section for exercise in exercises)
    assert all(per_section[f"48.{section}"] >= 3 for section in range(1, 11))
    assert len(exercises) >= 45
    assert len(GRADED) >= 30
    assert {exercise.kind for exercise in exercises} == set(KINDS)
