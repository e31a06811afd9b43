"""Cross-validation on the real labels only."""

from collections.abc import Callable, Iterator
from functools import partial
from inspect import signature
from numbers import Integral

import numpy as np
import pandas as pd
from sklearn.metrics import get_scorer, make_scorer
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_random_state, check_scalar, column_or_1d, indexable

from sslcore.inputs.labels import UNLABELED, encode_labels, read_labels
from sslcore.inputs.rows import require_same_rows, take_rows
from sslcore.types import Features, Labels, Learner


class LabeledKFold(BaseCrossValidator):
    """Stratified folds of the labeled rows, with the unlabeled rows in training.

    A class's only label is never held out, so every training set has every class. If `split` is
    given `groups`, such as the patient that each row comes from, whole groups are held out, and
    their unlabeled rows leave the training set with them.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds, at least 2.
    random_state : int or None, default=0
        Seeds the order in which rows or groups are dealt to the folds.

    Examples
    --------
    >>> from sslcore import LabeledKFold
    >>> y = [0, 0, 1, 1, None, None]
    >>> [(len(train), len(test)) for train, test in LabeledKFold(2).split(y, y)]
    [(4, 2), (4, 2)]
    >>> sorted(test.tolist() for _, test in LabeledKFold(2).split(y, y, groups=list("ababab")))
    [[0, 2], [1, 3]]
    """

    __metadata_request__split = {"groups": True}  # for scikit-learn's metadata routing

    def __init__(self, n_splits: int = 5, *, random_state: int | None = 0) -> None:
        self.n_splits = n_splits
        self.random_state = random_state

    def get_n_splits(self, X: Features = None, y: Labels = None, groups: Labels = None) -> int:
        """Return the number of folds.

        Parameters
        ----------
        X : array-like, optional
            Not used.
        y : array-like, optional
            Not used.
        groups : array-like, optional
            Not used.
        """
        return self.n_splits

    def split(
        self, X: Features, y: Labels = None, groups: Labels = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the training rows and the held-out labeled rows of each fold.

        Parameters
        ----------
        X : array-like with n rows
            The rows to split.
        y : array-like of shape (n,)
            Their classes, with a missing value or -1 where there is none.
        groups : array-like of shape (n,), optional
            Rows with the same value are never on both sides of a fold.
        """
        check_scalar(self.n_splits, "n_splits", Integral, min_val=2)
        _, codes = encode_labels(y)
        require_same_rows(X, y)
        if groups is None:
            fold_of = self._deal_rows(codes)
        else:
            require_same_rows(X, groups, "groups")
            fold_of = self._deal_groups(codes, groups)
        for fold in range(self.n_splits):
            held = fold_of == fold
            yield np.flatnonzero(~held), np.flatnonzero(held & (codes != UNLABELED))

    def _deal_rows(self, codes: np.ndarray) -> np.ndarray:
        """Return each row's fold, or -1 for a row that always stays in training."""
        rows = np.flatnonzero(codes != UNLABELED)
        rows = rows[np.bincount(codes[rows])[codes[rows]] > 1]
        self._require_enough(len(rows), "label")
        # Shuffle, group by class, and deal out like cards. Classes are taken in the order in
        # which they come up, so that their names do not matter.
        rows = check_random_state(self.random_state).permutation(rows)
        rows = rows[np.argsort(pd.factorize(codes[rows])[0], kind="stable")]
        fold_of = np.full(len(codes), -1)
        fold_of[rows] = np.arange(len(rows)) % self.n_splits
        return fold_of

    def _deal_groups(self, codes: np.ndarray, groups: Labels) -> np.ndarray:
        """Give each group, the largest first, to the fold that has the least of its classes."""
        group, names = pd.factorize(column_or_1d(np.asarray(groups, dtype=object)))
        if (group < 0).any():
            raise ValueError(
                f"groups is missing in {np.sum(group < 0):,} rows, the first being row "
                f"{group.argmin()}. Give such a row a group of its own."
            )
        labeled = codes != UNLABELED
        counts = np.zeros((len(names), codes.max() + 1), int)
        np.add.at(counts, (group[labeled], codes[labeled]), 1)
        sizes, totals = counts.sum(axis=1), counts.sum(axis=0)
        order = check_random_state(self.random_state).permutation(np.flatnonzero(sizes))
        fold_of, held = np.full(len(names), -1), np.zeros((self.n_splits, len(totals)), int)
        for g in order[np.argsort(-sizes[order], kind="stable")]:
            allowed = np.flatnonzero((held + counts[g] < totals).all(axis=1))  # no whole class
            if len(allowed):
                # Ties go to the smaller fold, and then to the earlier one.
                best = np.lexsort((held[allowed].sum(axis=1), held[allowed] @ counts[g]))[0]
                fold_of[g] = allowed[best]
                held[fold_of[g]] += counts[g]
        self._require_enough(int(np.sum(fold_of >= 0)), "labeled group")
        return fold_of[group]

    def _require_enough(self, found: int, unit: str) -> None:
        if found < self.n_splits:
            raise ValueError(
                f"Only {found} {unit}s can be held out, too few for {self.n_splits} folds (a "
                f"class's only {unit} stays in training). Lower n_splits or label more rows."
            )


def labeled_scorer(scoring: str | Callable[..., float]) -> Callable[..., float]:
    """Make a scorer that looks at the labeled rows only.

    Parameters
    ----------
    scoring : str or callable
        The name of one of scikit-learn's scorers, such as "f1_macro"; a function
        ``scoring(model, X, y)``; or a function ``scoring(y_true, y_pred)``. Higher is better.

    Returns
    -------
    callable
        The `scoring` argument for `cross_val_score` or `GridSearchCV`.

    Examples
    --------
    >>> from sslcore import SelfTraining, labeled_scorer
    >>> X, y = [[0], [1], [8], [9]], ["low", None, None, "high"]
    >>> labeled_scorer("f1_macro")(SelfTraining().fit(X, y), X, y)
    1.0
    """
    if callable(scoring) and _takes_predictions(scoring):
        name, second = getattr(scoring, "__name__", ""), list(signature(scoring).parameters)[1]
        if name.endswith(("loss", "error")) or second.endswith(("score", "prob", "proba")):
            raise ValueError(
                f"{name} is a loss, or needs more than predicted classes. Wrap it in "
                "sklearn.metrics.make_scorer, with greater_is_better or response_method."
            )
        scoring = make_scorer(scoring)
    return partial(_score_labeled, get_scorer(scoring))


def _takes_predictions(function: Callable[..., float]) -> bool:
    """Tell a function of (y_true, y_pred) from a function of (model, X, y)."""
    try:
        signature(function).bind("model", "X", "y")
    except TypeError:
        return True
    return next(iter(signature(function).parameters)) == "y_true"


def _score_labeled(
    scorer: Callable[..., float],
    model: Learner,
    X: Features,
    y: Labels,
    sample_weight: np.ndarray | None = None,
) -> float:
    labeled, labels = read_labels(y, model.classes_)
    (X,) = indexable(X)
    require_same_rows(X, y if hasattr(y, "index") else labeled)
    if not labeled.any():
        raise ValueError(
            f"None of these {len(labeled)} rows is labeled, so there is nothing to score. "
            "To cross-validate, pass cv=sslcore.LabeledKFold()."
        )
    weights = {}
    if sample_weight is not None:
        require_same_rows(X, sample_weight, "sample_weight")
        weights["sample_weight"] = np.asarray(sample_weight)[labeled]
    score = scorer(model, take_rows(X, np.flatnonzero(labeled)), labels, **weights)
    return score if isinstance(score, dict) else float(score)
