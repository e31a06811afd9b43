"""The textbook's two-moons experiment (48.9), and variations on it."""

from itertools import islice

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

from sslcore.datasets import hide_labels, moons
from sslcore.estimators.label_propagation import LabelPropagation
from sslcore.estimators.label_spreading import LabelSpreading
from sslcore.maths.diffusion import harmonic_solution, propagation_steps
from sslcore.maths.neighbors import Neighbors
from sslcore.types import Matrix


def accuracy_table(X: np.ndarray, y: np.ndarray, y_true: np.ndarray) -> pd.DataFrame:
    """Score 1-NN, propagation and spreading on the rows where y is -1, as Table 48.2 does.

    Parameters
    ----------
    X : ndarray of shape (n, p)
        The points.
    y : ndarray of shape (n,)
        The observed classes, with -1 where there is no label.
    y_true : ndarray of shape (n,)
        The true classes, used only for scoring.

    Examples
    --------
    >>> from sslcore import datasets
    >>> from sslcore.evaluation import simulation
    >>> simulation.accuracy_table(*datasets.chapter_moons())["accuracy"].round(3).tolist()
    [0.939, 0.995, 0.995]
    """
    return pd.DataFrame(
        {
            "uses unlabeled data": ["no", "yes", "yes"],
            "accuracy": accuracies(X, y, y_true),
        },
        index=pd.Index(["Supervised 1-NN", "Label propagation", "Label spreading"], name="method"),
    )


def accuracies(
    X: np.ndarray, y: np.ndarray, y_true: np.ndarray, bandwidth: str | float = "median"
) -> np.ndarray:
    """Return the accuracies of 1-NN, propagation and spreading on the rows where y is -1.

    Parameters
    ----------
    X : ndarray of shape (n, p)
        The points.
    y : ndarray of shape (n,)
        The observed classes, with -1 where there is no label.
    y_true : ndarray of shape (n,)
        The true classes, used only for scoring.
    bandwidth : "median", "local" or float, default="median"
        The width of the edge weights, as in `LabelPropagation`.

    Examples
    --------
    >>> from sslcore import datasets
    >>> from sslcore.evaluation import simulation
    >>> simulation.accuracies(*datasets.chapter_moons()).round(3)
    array([0.939, 0.995, 0.995])
    """
    hidden, neighbors = y == -1, Neighbors(X, 10)
    answers = [
        KNeighborsClassifier(1).fit(X[~hidden], y[~hidden]).predict(X),
        LabelPropagation(bandwidth=bandwidth).fit(X, y, neighbors=neighbors).transduction_,
        LabelSpreading(bandwidth=bandwidth).fit(X, y, neighbors=neighbors).transduction_,
    ]
    return (np.array(answers) == y_true)[:, hidden].mean(axis=1)


def fresh_draw(seed: int, noise: float = 0.1) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Draw 400 new points and six new labels: X, the observed y and the true y.

    Parameters
    ----------
    seed : int
        Seeds the points and the labels.
    noise : float, default=0.1
        The standard deviation of the noise in each coordinate.

    Examples
    --------
    >>> from sslcore.evaluation import simulation
    >>> X, y, y_true = simulation.fresh_draw(0)
    >>> int((y != -1).sum())
    6
    """
    rng = np.random.default_rng(seed)
    X, y_true = moons(400, noise, rng)
    return X, hide_labels(y_true, 3, rng), y_true


def noisy_labels(
    y_true: np.ndarray, per_class: int = 20, flips: int = 4, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Reveal labels of classes 0 and 1, and flip some of each. Return y and the flipped mask.

    Parameters
    ----------
    y_true : ndarray of shape (n,)
        The true classes, 0 and 1.
    per_class : int, default=20
        How many labels of each class to reveal.
    flips : int, default=4
        How many of those to give the other class.
    seed : int or numpy.random.Generator, default=0
        Seeds the draw.

    Examples
    --------
    >>> from sslcore import datasets
    >>> from sslcore.evaluation import simulation
    >>> y, flipped = simulation.noisy_labels(datasets.moons()[1])
    >>> int(flipped.sum())
    8
    """
    rng = np.random.default_rng(seed)
    y, flipped = hide_labels(y_true, per_class, rng), np.zeros(len(y_true), bool)
    for c in (0, 1):
        flipped[rng.choice(np.flatnonzero(y == c), flips, replace=False)] = True
    return np.where(flipped, 1 - y, y), flipped


def unsettled(W: Matrix, y: np.ndarray, steps: int) -> np.ndarray:
    """Count, after each step of propagation from zero, the points not in their final class.

    Parameters
    ----------
    W : sparse array of shape (n, n)
        The weights of the graph.
    y : ndarray of shape (n,)
        The observed classes, with -1 where there is no label.
    steps : int
        How many steps to take.
    """
    labeled = y != -1
    Y_L = 1.0 * (y[labeled, None] == np.unique(y[labeled]))
    final = harmonic_solution(W, Y_L, labeled).value.argmax(axis=1)
    iterates = islice(propagation_steps(W, Y_L, labeled), steps)
    return np.array([np.count_nonzero(F_U.argmax(axis=1) != final) for F_U in iterates])
