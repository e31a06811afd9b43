"""The loop of self-training and co-training (48.3, 48.4): fit, guess, admit the surest, repeat."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

DIGITS = 12
"""Probabilities that agree to this many decimals are a tie: the rest is rounding error."""


def self_train(
    fit_and_predict: Callable[[np.ndarray], np.ndarray],
    labels: np.ndarray,
    U: np.ndarray,
    rule: "Rule",
    max_iter: int = 100,
) -> tuple[np.ndarray, bool]:
    """Return the labels that each round trained on, and whether they stopped changing.

    `labels`, (n,), is -1 at the unlabeled rows U. `fit_and_predict(labels)` fits a model on the
    rows that have a label, and returns its (u, C) class probabilities for U. In co-training both
    arrays have a first axis for the two learners, and each gets its teacher's probabilities.

    >>> x = np.array([0.0, 1, 4, 8, 9])
    >>> def nearest_mean(labels):
    ...     weights = np.exp([-abs(x[1:4] - x[labels == c].mean()) for c in (0, 1)]).T
    ...     return weights / weights.sum(axis=1, keepdims=True)
    >>> self_train(nearest_mean, np.array([0, -1, -1, -1, 1]), np.array([1, 2, 3]), Rule(0.73))[0]
    array([[ 0, -1, -1, -1,  1],
           [ 0,  0,  0,  1,  1]])
    """
    history = []
    for t in range(1, max_iter + 2):
        history.append(labels)
        P = fit_and_predict(labels)
        labels = labels.copy()
        for k in np.ndindex(labels.shape[:-1]):  # once, or once for each of two learners
            labels[k][U] = rule.admit(P[k], labels[k][U], t)
        if t * rule.fraction >= 1 and np.array_equal(labels, history[-1]):
            return np.array(history), True
    return np.array(history), False


class Rule(NamedTuple):
    """Which rows get a pseudo-label. `SelfTraining` describes the options."""

    threshold: float = 0.0
    fraction: float = 1.0
    proportions: np.ndarray | None = None
    reevaluate: bool = False

    def admit(self, P: np.ndarray, held: np.ndarray, t: int) -> np.ndarray:
        """Return the pseudo-labels of round t, given those `held` so far; -1 stands for none."""
        only_a_schedule = not self.threshold and self.proportions is None and not self.reevaluate
        if only_a_schedule and (t - 1) * self.fraction >= 1:
            return held
        frozen = (held >= 0) & (not self.reevaluate)
        guess = np.where(frozen, held, most_probable(P))
        confidence = np.where(frozen, np.inf, P.max(axis=1))
        chosen = most_confident(
            guess, confidence, self.threshold, t * self.fraction, self.proportions
        )
        return np.where(chosen | frozen, guess, -1)


def most_probable(P: np.ndarray) -> np.ndarray:
    """Return each row's most probable class. A tie goes to the first class."""
    return P.round(DIGITS).argmax(axis=1)


def most_confident(
    guess: np.ndarray,
    confidence: np.ndarray,
    threshold: float = 0.0,
    fraction: float = 1.0,
    proportions: np.ndarray | None = None,
) -> np.ndarray:
    """Return the mask of rows to admit, given each row's predicted class code and its confidence.

    A row must lie above `threshold` and in the top `fraction` of its predicted class, so that an
    easy class cannot crowd out the others. With `proportions`, one per class, only as many are
    taken as keeps the classes in those proportions. Ties go to the earlier row.

    >>> guess, confidence = np.array([0, 0, 0, 0, 1, 1]), np.array([0.9, 1, 0.8, 0.95, 0.6, 0.7])
    >>> np.flatnonzero(most_confident(guess, confidence, fraction=0.5))
    array([1, 3, 5])
    >>> np.flatnonzero(most_confident(guess, confidence, 0.65, proportions=np.array([1, 1])))
    array([1, 5])
    """
    passing = confidence > threshold
    if fraction >= 1 and proportions is None:
        return passing
    sizes = np.bincount(guess, minlength=0 if proportions is None else len(proportions))
    quota = np.bincount(guess[passing], minlength=len(sizes))
    quota = np.minimum(quota, np.ceil(fraction * sizes - 1e-9))
    if proportions is not None:
        quota = np.round(proportions * (quota / proportions).min())
    order = np.lexsort((-confidence.round(DIGITS), ~passing, guess))  # by class, the surest first
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return rank < quota[guess]
