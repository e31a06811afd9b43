"""Cross-validation on the real labels only."""

from collections.abc import Callable, Iterator
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import _safe_indexing, check_random_state, check_scalar, indexable

from sslcore.inputs.labels import UNLABELED, encode_labels, read_labels
from sslcore.inputs.rows import require_same_length


class LabeledKFold(BaseCrossValidator):
    """Stratified folds of the labeled rows, with every unlabeled row always in training.

    A class's only label is never held out, so every training set has every class.

    >>> y = [0, 0, 1, 1, None, None]
    >>> [(len(train), len(test)) for train, test in LabeledKFold(2).split(y, y)]
    [(4, 2), (4, 2)]
    """

    def __init__(self, n_splits: int = 5, *, random_state: int | None = 0) -> None:
        self.n_splits = n_splits
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the training rows and the held-out labeled rows of each fold."""
        check_scalar(self.n_splits, "n_splits", Integral, min_val=2)
        _, codes = encode_labels(y)
        require_same_length(X, codes)
        rows = np.flatnonzero(codes != UNLABELED)
        rows = rows[np.bincount(codes[rows])[codes[rows]] > 1]
        if len(rows) < self.n_splits:
            raise ValueError(
                f"Only {len(rows)} labels can be held out, too few for {self.n_splits} folds (a "
                "class's only label stays in training). Lower n_splits or label more rows."
            )
        # Shuffle, group by class, and deal out like cards. Classes are taken in the order in
        # which they come up, so that their names do not matter.
        rows = check_random_state(self.random_state).permutation(rows)
        _, first, of_row = np.unique(codes[rows], return_index=True, return_inverse=True)
        rows = rows[np.argsort(first[of_row], kind="stable")]
        for fold in range(self.n_splits):
            test = np.sort(rows[fold :: self.n_splits])
            yield np.delete(np.arange(len(codes)), test), test


def labeled_scorer(scoring: str | Callable[..., float]) -> Callable[..., float]:
    """Make a scikit-learn scorer, such as "f1_macro", look at the labeled rows only."""
    return partial(_score_labeled, get_scorer(scoring))


def _score_labeled(scorer: Any, model: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    labeled, labels = read_labels(y, model.classes_)
    (X,) = indexable(X)
    require_same_length(X, labeled)
    if not labeled.any():
        raise ValueError(
            f"None of these {len(labeled)} rows is labeled, so there is nothing to score. "
            "To cross-validate, pass cv=sslcore.LabeledKFold()."
        )
    weight = None if sample_weight is None else np.asarray(sample_weight)[labeled]
    rows = _safe_indexing(X, np.flatnonzero(labeled))
    return float(scorer(model, rows, labels, sample_weight=weight))
