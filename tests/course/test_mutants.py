"""Small changes to each model solution: the tests must notice every one that changes the answer.

An exercise of the kind "break" has many right answers, so most of its mutants are right too.
"""

import ast
import copy
import signal

import pytest

from sslcore.course.checking import PASSED, judge
from sslcore.course.exercise import available, load

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq],
}
NAMES = {
    "min": ["max"],
    "max": ["min", "mean"],
    "argmin": ["argmax"],
    "argmax": ["argmin"],
    "minimum": ["maximum"],
    "maximum": ["minimum"],
    "sum": ["mean", "max"],
    "mean": ["sum", "max"],
    "any": ["all"],
    "all": ["any"],
    "ceil": ["floor", "round"],
    "log": ["log2"],
    "std": ["var"],
    "cdf": ["sf"],
    "sf": ["cdf"],
}


def changes(node):
    """Slips that someone could make in place of this expression."""
    match node:
        case ast.BinOp(left, op, right):
            yield from (ast.BinOp(left, other(), right) for other in OPERATORS.get(type(op), []))
            yield from (left, right)
        case ast.Compare(left, [op], right):
            yield from (ast.Compare(left, [new()], right) for new in OPERATORS.get(type(op), []))
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + step) for step in (-1, 1))
        case ast.Attribute(value, name):
            yield from (ast.Attribute(value, other, ast.Load()) for other in NAMES.get(name, []))
        case ast.Name(name):
            yield from (ast.Name(other, ast.Load()) for other in NAMES.get(name, []))
        case ast.Call(_, [first, *_]):
            yield first


def mutants(source):
    """Each changed line, with the whole of the changed source."""
    tree = ast.parse(source)
    lines = set(ast.unparse(tree).splitlines())
    for place, node in enumerate(ast.walk(tree)):
        for change in changes(node):
            mutant = copy.deepcopy(tree)
            target = list(ast.walk(mutant))[place]
            target.__class__, target.__dict__ = type(change), vars(change)
            text = ast.unparse(mutant)
            yield " ".join(line.strip() for line in text.splitlines() if line not in lines), text


def passes(exercise, source):
    """A mutant that loops for ever is ended after a second of processor time."""

    def give_up(*_):
        raise TimeoutError

    namespace = {}
    exec(f"{exercise.given}\n{source}", namespace)
    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1)
    try:
        return judge(exercise, namespace).status == PASSED
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


STILL_RIGHT = {
    "48.1.3": ["hops[hops > radius] = -1"],
    "48.2.1": ["return (right[y_observed <= -1].mean(), right.mean())"],
    "48.3.3": ["p = 1 / (1 + np.exp(z))"],
    "48.4.1": ["memory = dict(zip(words[y >= 0], y[y >= 0], strict=False))"],
    "48.5.1": ["climbed = np.r_[0, np.cumsum(2 / w)]"],
    "48.5.3": ["laplacian = np.diag(W.sum(axis=0)) - W", "J = np.diag(Y.max(axis=1))"],
    "48.7.2": ["return np.ceil((norm.ppf(risk) / delta) ** 2)"],
    "48.9.1": ["return max(0, np.ceil(np.log(target / now) / log_rho))"],
    "48.10.1": ["if (grown <= reached).all():"],
    "48.12.1": [
        "return chosen",
        "distance = np.mean((X[rows] - X[rows].mean(axis=0)) ** 2, axis=1)",
    ],
    "48.12.3": [
        "support = np.sum(W * (y[:, None] == y), axis=1) / W.sum(axis=0)",
        "support = np.sum(W * (y[:, None] == y), axis=0) / W.sum(axis=1)",
        "support = np.sum(W * (y[:, None] == y), axis=1) / W.mean(axis=1)",
        "support = np.mean(W * (y[:, None] == y), axis=1) / W.sum(axis=1)",
    ],
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "number", [n for n in available() if load(n).answer and load(n).kind != "break"]
)
def test_only_right_mutants_earn_points(number):
    exercise = load(number)
    assert passes(exercise, exercise.solution)
    survivors = {line for line, text in mutants(exercise.solution) if passes(exercise, text)}
    assert survivors == set(STILL_RIGHT.get(number, [])), "test for these, or list them as right"
