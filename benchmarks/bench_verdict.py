"""How often `compare` says "helps": where unlabeled rows cannot help, and where they can.

In each null problem the rule for y is drawn independently of the distribution of X, and no
direction or cluster of X marks it, so knowing p(x) exactly would say nothing of the boundary.
"""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse

from benchmarks import trials
from benchmarks.harness import Row, save
from sslcore import datasets

N = 700
Problem = tuple[Any, np.ndarray]


def threshold(rng: np.random.Generator, signal: np.ndarray, share: float = 0.5) -> np.ndarray:
    """Class 1 for the top `share` of the signal, blurred by a little noise."""
    blurred = signal / signal.std() + 0.3 * rng.normal(size=N)
    return (blurred > np.quantile(blurred, 1 - share)).astype(int)


def random_labels(rng: np.random.Generator) -> Problem:
    return rng.normal(size=(N, 10)), rng.integers(2, size=N)


def flat_boundary(rng: np.random.Generator) -> Problem:
    X = rng.normal(size=(N, rng.choice([5, 20, 80])))
    return X, threshold(rng, X @ rng.normal(size=X.shape[1]))


def rare_class(rng: np.random.Generator) -> Problem:
    X = rng.normal(size=(N, 6))
    return X, threshold(rng, X @ rng.normal(size=6), share=0.1)


def curved_boundary(rng: np.random.Generator) -> Problem:
    X = rng.uniform(-1, 1, (N, 2))
    return X, threshold(rng, X[:, 1] - np.sin(5 * X[:, 0] + rng.uniform(0, 7)) / 2)


def unrelated_clusters(rng: np.random.Generator) -> Problem:
    X = rng.normal(size=(N, 5))
    X[:, :2] += 5 * rng.normal(size=(4, 2))[rng.integers(4, size=N)]
    return X, threshold(rng, X[:, 2:] @ rng.normal(size=3))


def four_classes(rng: np.random.Generator) -> Problem:
    X = rng.uniform(-1, 1, (N, 5))
    return X, (X @ rng.normal(size=(5, 4)) + 0.2 * rng.normal(size=(N, 4))).argmax(axis=1)


def mixed_table(rng: np.random.Generator) -> Problem:
    numbers, group = rng.normal(size=(N, 3)), rng.integers(4, size=N)
    y = threshold(rng, numbers @ rng.normal(size=3) + rng.normal(size=4)[group], share=0.3)
    cells = np.where(rng.random((N, 3)) < 0.05, np.nan, numbers * [1, 30, 1000])
    return pd.DataFrame(cells, columns=list("abc")).assign(group=np.array(list("pqrs"))[group]), y


def independent_words(rng: np.random.Generator) -> Problem:
    X = sparse.csr_array(rng.poisson(8 / np.arange(5, 505), (N, 500)).astype(float))
    return X, threshold(rng, X @ rng.normal(size=500))


def two_gaussians(rng: np.random.Generator) -> Problem:
    return datasets.gaussians(1000, dim=300, delta=1.8, seed=rng)


def spirals(rng: np.random.Generator) -> Problem:
    y, angle = rng.integers(2, size=1500), 6 * np.pi * np.sqrt(rng.uniform(0.02, 1, 1500))
    arms = np.c_[np.cos(angle), np.sin(angle)] * (angle * (2 * y - 1))[:, None]
    return arms + 0.2 * rng.normal(size=arms.shape), y


def two_moons(rng: np.random.Generator) -> Problem:
    return datasets.moons(N, seed=rng)


NULL = [random_labels, flat_boundary, rare_class, curved_boundary]
NULL += [unrelated_clusters, four_classes, mixed_table, independent_words]
HELPFUL = [two_gaussians, spirals, two_moons]


def trial(problem: Any, n_labels: int, repeat: int) -> Row:
    rng = np.random.default_rng([(NULL + HELPFUL).index(problem), n_labels, repeat])
    X, truth = problem(rng)
    y = np.full(len(truth), -1)
    while len(np.unique(y)) < 3:  # draw again if the labels show one class only
        y = np.where(rng.permutation(len(y)) < n_labels, truth, -1)
    row = {"null": problem in NULL, "problem": problem.__name__.replace("_", " ")}
    row |= {"labels": n_labels, "repeat": repeat} | trials.trial(X, y, truth)
    row["supervised"] = row.pop("plain")
    return row


CASES = [(p, n) for p in NULL for n in (20, 60, 300)] + [(p, n) for p in HELPFUL for n in (20, 100)]


def main() -> None:
    rows = Parallel(-1)(delayed(trial)(*case, i) for case in CASES for i in range(5))
    save("verdict", rows, in_book=True)
