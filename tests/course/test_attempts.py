"""Answers that a student might write, and the helpers that the exercises give them."""

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from sslcore.course.checking import PASSED, judge
from sslcore.course.exercise import load
from sslcore.maths.diffusion import harmonic_solution

# An exercise, a piece of its solution, and what the student wrote in its place.
WRONG = [
    ("48.1.1", "np.argmax(np.diff(x))", "np.searchsorted(x, (x[0] + x[-1]) / 2) - 1"),
    ("48.1.3", "hops > radius", "hops >= radius"),
    ("48.1.3", "cdist(X, X)", "abs(X[:, None] - X).sum(axis=2)"),
    ("48.2.2", "squared.min(axis=1, keepdims=True)", "squared.min()"),
    ("48.3.1", "confidence > tau", "confidence >= tau"),
    ("48.3.1", "(guess == c) & (confidence > tau)", "P[:, c] > tau"),
    ("48.3.1", "np.argsort(-confidence[rows])[:quota]", "np.argsort(confidence[rows])[-quota:]"),
    (
        "48.3.1",
        "np.argsort(-confidence[rows])[:quota]",
        "confidence[rows] >= np.sort(confidence[rows])[-quota] if quota else []",
    ),
    ("48.4.1", "while True:", "for _ in range(100):"),
    ("48.4.1", "memory.get(word, -1)", "memory.get(word) or -1"),
    (
        "48.5.2",
        "np.linalg.solve(np.eye(len(P_UU)) - P_UU, P_UL)",
        "sum(np.linalg.matrix_power(P_UU, t) for t in range(1000)) @ P_UL",
    ),
    ("48.6.2", "np.argsort(-z)[:k]", "z >= np.sort(z)[-k] if k else []"),
    ("48.6.2", "np.argsort(-z)[:k]", "np.argsort(z)[-k:]"),
    ("48.7.3", "> 4", ">= 4"),
    ("48.8.1", ">= tau", "> tau"),
    ("48.9.1", "int(np.ceil(", "1 + int(np.floor("),
    ("48.9.4", "second > 1", "second >= 1"),
    (
        "48.10.1",
        "reached = labeled.copy()",
        "return np.linalg.matrix_power(W + np.eye(len(W)), len(W)) @ labeled == 0",
    ),
    (
        "48.10.1",
        "reached = labeled.copy()",
        "return np.linalg.matrix_power(1.0 * (W > 0) + np.eye(len(W)), 100) @ labeled == 0",
    ),
    ("48.10.1", "> 0", "> 1e-100"),
    ("48.10.4", "hidden = y.copy()", "hidden = y"),
]
RIGHT = [
    ("48.1.1", "np.sort(x)", "sorted(set(x))"),
    ("48.1.3", "= 0", "= np.inf"),
    ("48.1.3", "indices=start)", "method='D', directed=False)[start].tolist()"),
    ("48.1.4", "12 * side, 2 * y", "1e4 + 900 * side, 40 * y"),
    ("48.2.4", "np.arange(1, q, -0.9 * q)[1:]", "list(np.linspace(q, 1, int(2 / q)))"),
    (
        "48.3.1",
        "np.argsort(-confidence[rows])[:quota]",
        "np.argsort(confidence[rows])[::-1][:quota]",
    ),
    ("48.4.3", "norm.sf(high - y)", "1 - norm.cdf(high, loc=y)"),
    ("48.6.2", "np.argsort(-z)[:k]", "np.argsort(z)[len(z) - k :]"),
    ("48.7.2", "norm.ppf(risk)", "norm.isf(risk)"),
    (
        "48.7.3",
        "step @ np.linalg.solve(Sigma, step) > 4",
        "np.linalg.norm(np.linalg.solve(np.linalg.cholesky(Sigma), step)) / 2 > 1",
    ),
    (
        "48.8.1",
        "(confidence >= tau) * np.log(confidence)",
        "np.log(np.where(confidence < tau, 1, confidence))",
    ),
    ("48.8.3", "norm.cdf(-d / sd)", "round(norm.sf(d, scale=sd), 6)"),
    ("48.9.1", "np.log(target / now)", "(np.log10(target) - np.log10(now)) * np.log(10)"),
    ("48.9.4", "first - second > 1 - F.sum(axis=1)", "list(first > second + (1 - F.sum(axis=1)))"),
    (
        "48.10.1",
        "reached = labeled.copy()",
        "return ~(np.linalg.matrix_power((W > 0) | np.eye(len(W), dtype=bool), len(W)) @ labeled)",
    ),
]


def given(number, *code):
    namespace = {}
    exec("\n".join([load(number).given, *code]), namespace)
    return namespace


def status(number, old, new):
    exercise = load(number)
    assert old in exercise.solution
    return judge(exercise, given(number, exercise.solution.replace(old, new))).status


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("number", "old", "new"), WRONG)
def test_a_plausible_mistake_fails(number, old, new):
    assert status(number, old, new) in ("failed", "failed a hidden test")


@pytest.mark.parametrize(("number", "old", "new"), RIGHT)
def test_another_right_answer_passes(number, old, new):
    assert status(number, old, new) == PASSED


@pytest.mark.parametrize("number", ["48.4.3", "48.7.2", "48.8.3"])
def test_the_given_normal_distribution_is_scipys(number):
    norm = given(number)["norm"]
    for name in {"cdf", "sf", "ppf", "isf"} & set(vars(norm)):
        x = [1e-9, 0.3, 0.99] if name in ("ppf", "isf") else [-20, 0.3, 9]
        ours, theirs = getattr(norm, name), getattr(stats.norm, name)
        np.testing.assert_allclose(ours(x, 1, 2), theirs(x, 1, 2), rtol=1e-10)


def test_the_given_distances_are_scipys():
    helpers, X = given("48.1.3"), np.random.default_rng(0).random((30, 2))
    np.testing.assert_allclose(helpers["cdist"](X[:4], X), cdist(X[:4], X))
    hops = np.triu(cdist(X, X) * (cdist(X, X) < 0.3))
    for directed in (True, False):
        options = {"directed": directed, "indices": [3, 9]}
        np.testing.assert_allclose(
            helpers["shortest_path"](hops, **options), shortest_path(hops, **options)
        )


@pytest.mark.parametrize("scale", [0.01, 1, 300])
def test_the_given_learners_are_scikit_learns(scale):
    helpers, rng = given("48.1.4"), np.random.default_rng(1)
    y = np.arange(200) % 2
    X = scale * (rng.normal(size=(200, 2)) + np.c_[6 * rng.integers(2, size=200), 2 * y])
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(X[:20], y[:20]).predict(X)
    assert np.array_equal(helpers["logistic_regression"](X, y[:20]), theirs)
    same = helpers["two_means"](X) == KMeans(2, n_init=10, random_state=0).fit_predict(X)
    assert same.all() or not same.any()


def test_the_given_score_is_that_of_label_propagation():
    helpers = given("48.5.4", load("48.5.4").solution)
    W = helpers["outvote"](3, 0.7)
    F_U = harmonic_solution(sparse.csr_array(W), np.eye(2), np.arange(len(W)) < 2).value
    assert helpers["victim_score"](W) == pytest.approx(F_U[0, 1])
    assert np.array_equal(helpers["edges_away"](W), shortest_path(W, indices=2))
