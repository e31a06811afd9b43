"""Co-training (48.4): two learners, each on its own view of the rows, teach each other."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.utils import _safe_indexing, check_random_state

from sslcore.estimators.learner import learner_for
from sslcore.estimators.validation import check_choice
from sslcore.estimators.wrapper import Wrapper, best_guess, count_rounds


class CoTraining(Wrapper):
    """Fit one classifier per view, and let what one is sure of become labels for the other.

    It assumes that either view could tell the classes apart, and that they err independently. With
    redundant views it is no better than self-training. A round costs two fits and two predictions.
    New rows get both learners' evidence, combined as if independent: p(y|x1) p(y|x2) / p(y).

    Parameters
    ----------
    estimator : classifier, or a pair of them (one per view), optional
        As for `SelfTraining`. The default is logistic regression on each view, rescaled.
    views : pair, optional
        Each view is a list of column positions or names, or a slice. A single name or position
        gives its learner a one-dimensional column, as a text pipeline needs. The default is the
        first and the second half of the columns.
    teacher : {"both", "other"}
        Whose confidence picks a learner's pseudo-labels. With "other" it is the other learner's
        alone, as in the textbook; a weak view then teaches its mistakes to a strong one. With
        "both" it is the combined prediction, in which the surer view prevails. That is safer,
        but gains less when both views are strong. If both are certain of every row, as
        unpruned trees are, only the rows on which they agree get a pseudo-label.
    fraction : float, optional
        As for `SelfTraining`, but 1/3 by default: a small first batch holds only extreme rows, on
        which a useless view looks decisive.
    threshold, balanced, reevaluate, max_iter, warm_start, random_state, verbose
        As for `SelfTraining`.

    Attributes
    ----------
    estimators_, views_ : list
        The two last fits, and their columns.
    round_labels_ : ndarray of shape (rounds + 1, 2, n)
        The labels that each learner trained on, as positions in `classes_`; -1 stands for none.
    history_ : dict of arrays
        For each round, the share of unlabeled rows in "disagreement", and the counts of
        `SelfTraining`, summed over both learners.

    Examples
    --------
    >>> X = [[0, 1], [1, 0], [2, 2], [7, 9], [8, 7], [9, 8]]
    >>> model = CoTraining(views=([0], [1])).fit(X, [0, -1, -1, -1, -1, 1])
    >>> model.transduction_, float(model.history_["disagreement"][-1])
    (array([0, 0, 0, 1, 1, 1]), 0.0)
    """

    _default_fraction = 1 / 3

    def __init__(
        self,
        estimator: Any = None,
        views: Any = None,
        *,
        teacher: str = "both",
        threshold: float | None = None,
        fraction: float | None = None,
        balanced: bool = False,
        reevaluate: bool = False,
        max_iter: int = 100,
        warm_start: bool = True,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.teacher = teacher
        self.threshold = threshold
        self.fraction = fraction
        self.balanced = balanced
        self.reevaluate = reevaluate
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        """Fit on labeled and unlabeled rows together."""
        self._check_options()
        check_choice("teacher", self.teacher, ("both", "other"))
        X, codes = self._check_fit(X, y, raw=self.estimator is not None)
        self.views_ = self._column_pair()
        rng = check_random_state(self.random_state)
        views = self._split(X)
        learners = self._learners = [
            learner_for(estimator, view, self.classes_, self.warm_start, rng)
            for estimator, view in zip(self._estimator_pair(), views, strict=True)
        ]
        views = [learner.prepare(view) for learner, view in zip(learners, views, strict=True)]
        pool = rng.permutation(np.flatnonzero(codes < 0))
        logits = np.zeros((2, len(pool), len(self.classes_)))
        disagreement = []

        def teach(labels: np.ndarray) -> Any:
            for learner, view, own, Z in zip(learners, views, labels, logits, strict=True):
                learner.fit(view, own)
                Z[:] = learner.logits(view)[pool]
            agree = np.equal(*logits.argmax(axis=2))
            disagreement.append(np.sum(~agree) / max(len(pool), 1))
            if self.teacher == "other":
                return [best_guess(softmax(Z, axis=1)) for Z in logits[::-1]]
            guess, confidence = best_guess(self._combine(logits))
            only_votes = np.allclose(logits.max(axis=2), 0)  # every probability is 0 or 1
            return 2 * [(guess, confidence * agree if only_votes else confidence)]

        self.round_labels_ = self._run_rounds(teach, np.stack([codes, codes]), pool)
        self.history_ = {**count_rounds(self.round_labels_), "disagreement": np.array(disagreement)}
        self.estimators_ = [learner.fitted for learner in learners]
        codes[pool] = self._combine(logits).argmax(axis=1)
        self.transduction_ = self.classes_[codes]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the two learners' combined class probabilities."""
        views = self._split(self._check_predict(X, raw=self.estimator is not None))
        pairs = zip(self._learners, views, strict=True)
        return self._combine([learner.logits(learner.prepare(view)) for learner, view in pairs])

    def _combine(self, logits: Any) -> np.ndarray:
        """Multiply the views' probabilities. Each holds the class prior: divide it out once."""
        log_prior = np.log([learner.prior for learner in self._learners]).mean(axis=0)
        return softmax(logits[0] + logits[1] - log_prior, axis=1)

    def _estimator_pair(self) -> Any:
        if not isinstance(self.estimator, list | tuple):
            return 2 * [self.estimator]
        if len(self.estimator) != 2 or None in self.estimator:
            raise ValueError(f"estimator={self.estimator!r}: give one classifier, or two.")
        return self.estimator

    def _column_pair(self) -> list[Any]:
        """Return the two views as column positions."""
        if not hasattr(self, "n_features_in_"):
            raise ValueError(
                "X has no columns to split into views. Pass a table, such as a DataFrame with "
                "one column of text per view, and name the columns in views."
            )
        columns = np.arange(self.n_features_in_)
        views = np.array_split(columns, 2) if self.views is None else self.views
        if self.views is None and len(columns) == 1:
            raise ValueError("X has 1 feature(s), and two views need two. Use SelfTraining.")
        if not isinstance(views, list | tuple | np.ndarray) or len(views) != 2:
            raise ValueError(f"views={views!r} is not a pair. Give two lists of columns.")
        table = pd.DataFrame([columns], columns=getattr(self, "feature_names_in_", None))
        keys = [list(view) if isinstance(view, range | pd.Index) else view for view in views]
        try:
            pair = [np.asarray(_safe_indexing(table, key, axis=1))[0] for key in keys]
        except (ValueError, IndexError, KeyError, TypeError) as error:
            raise ValueError(
                f"views={views!r} asks for a column that X does not have. Give positions from 0 "
                f"to {len(columns) - 1}, or the column names of a DataFrame."
            ) from error
        if min(map(np.size, pair)) == 0:
            raise ValueError(f"views={views!r} has an empty view. Give each at least one column.")
        return [np.atleast_1d(view) if self.estimator is None else view for view in pair]

    def _split(self, X: Any) -> list[Any]:
        table = pd.DataFrame(X) if isinstance(X, list | tuple) else X
        return [_safe_indexing(table, view.tolist(), axis=1) for view in self.views_]
