"""The loop that self-training and co-training share: fit, predict, admit, repeat."""

import warnings
from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, get_tags
from tqdm import tqdm

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.validation import check_choice, check_number
from sslcore.maths.selection import most_confident


class Wrapper(SemiSupervisedClassifier):
    """The admission rule and the stopping rule. `SelfTraining` describes the options."""

    estimator: Any
    threshold: float | None
    fraction: float | None
    balanced: bool
    reevaluate: bool
    max_iter: int
    verbose: bool
    _default_fraction = 0.2

    def _check_options(self) -> None:
        if self.threshold is not None:
            check_number("threshold", self.threshold, 0, 1)
        if self.fraction is not None:
            check_number("fraction", self.fraction, 0, 1, ends="(]")
        check_number("max_iter", self.max_iter, 0, integer=True)
        for name in ("balanced", "reevaluate", "warm_start"):
            check_choice(name, getattr(self, name), (True, False))

    def _run_rounds(
        self, teach: Callable[[np.ndarray], Any], start: np.ndarray, pool: np.ndarray
    ) -> np.ndarray:
        """Return the labels that each learner trains on after each round, (rounds + 1, k, n).

        `start`, (k, n), holds the codes of the real labels for k learners. `teach(labels)` fits
        them, and returns for each its teacher's guess at the rows of `pool`, and its confidence in
        each guess. Ties in confidence go to the earlier row of `pool`, so shuffle it.
        """
        step = self.fraction or (self._default_fraction if self.threshold is None else 1)
        proportions = np.bincount(start[0][start[0] >= 0]) if self.balanced else None
        by_schedule = self.threshold is None and not (self.balanced or self.reevaluate)
        history = [start.astype(np.min_scalar_type(-len(self.classes_)))]
        advice = teach(history[0])
        for t in tqdm(count(1), "Rounds", disable=not self.verbose, leave=False):
            labels = history[-1].copy()
            for own, (guess, confidence) in zip(labels, advice, strict=True):
                own[pool] = self._admit(guess, confidence, own[pool], t * step, proportions)
            settled = np.array_equal(labels, history[-1])
            if settled and t * step >= 1:
                break
            if t > self.max_iter:
                warnings.warn(
                    f"Pseudo-labels were still changing after max_iter={self.max_iter} rounds. "
                    "Raise max_iter or fraction, or freeze the labels with reevaluate=False.",
                    ConvergenceWarning,
                    stacklevel=3,
                )
                break
            history.append(labels)
            advice = teach(labels)
            if by_schedule and t * step >= 1:
                break
        self.n_iter_ = max(len(history) - 1, 1)
        return np.array(history)

    def _admit(
        self,
        guess: np.ndarray,
        confidence: np.ndarray,
        held: np.ndarray,
        share: float,
        proportions: np.ndarray | None,
    ) -> np.ndarray:
        """Return the pool's new pseudo-labels, given those it holds now; -1 stands for none."""
        frozen = (held >= 0) & (not self.reevaluate)
        guess, confidence = np.where(frozen, held, guess), np.where(frozen, np.inf, confidence)
        chosen = most_confident(guess, confidence, self.threshold or 0, share, proportions)
        return np.where(chosen | frozen, guess, -1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def best_guess(P: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's most probable class, and its probability."""
    guess = P.argmax(axis=1)
    return guess, P[np.arange(len(P)), guess]


def count_rounds(labels: np.ndarray) -> dict[str, np.ndarray]:
    """Summarize (rounds + 1, ..., n) training labels: how many are pseudo-labels, and changed."""
    flat = labels.reshape(len(labels), -1)
    return {
        "admitted": ((flat >= 0) & (flat[0] < 0)).sum(axis=1),
        "changed": (np.diff(flat, axis=0, prepend=flat[:1]) != 0).sum(axis=1),
    }
