"""Co-training (48.4): two learners, each on its own view of the rows, teach each other."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.utils import check_random_state

from sslcore.estimators.rare_classes import shifted
from sslcore.estimators.validation import check_choice
from sslcore.estimators.wrapper import Wrapper
from sslcore.inputs.learner import BaseLearner, read_fit_params
from sslcore.inputs.views import read_views, take_columns
from sslcore.maths.selection import most_probable
from sslcore.numerics.quiet import filters_restored
from sslcore.types import Features, Labels, Learner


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
    threshold : float, optional
        Admit rows on which the teacher's confidence is above this. With 1 nothing is admitted.
    fraction : float, optional
        As for `SelfTraining`, but 1/3 by default: a small first batch holds only extreme rows, on
        which a useless view looks decisive.
    balanced : bool
        Keep pseudo-labels in the class proportions of the real labels.
    reevaluate : bool
        Choose all pseudo-labels afresh in each round, instead of freezing them.
    max_iter : int
        Most rounds.
    warm_start : bool
        Start a `LogisticRegression` from its last weights.
    random_state : int
        Breaks ties in confidence, and seeds a learner that has no seed.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    estimators_ : list
        The two last fits.
    views_ : list
        The positions of their columns.
    round_labels_ : ndarray of shape (rounds + 1, 2, n)
        The labels that each learner trained on, as positions in `classes_`; -1 stands for none.
    class_shifts_ : ndarray of shape (C,)
        Added to the scores so that a rare class does not vanish; finding that out costs a second
        fit. Zero if no class is starved, or if `estimator`, `threshold` or weights are given.
    history_ : dict of arrays
        For each round, the share of unlabeled rows in "disagreement", and the counts of
        `SelfTraining`, summed over both learners.

    Examples
    --------
    >>> from sslcore import CoTraining
    >>> X = [[0, 1], [1, 0], [2, 2], [7, 9], [8, 7], [9, 8]]
    >>> model = CoTraining(views=([0], [1])).fit(X, [0, -1, -1, -1, -1, 1])
    >>> model.transduction_, float(model.history_["disagreement"][-1])
    (array([0, 0, 0, 1, 1, 1]), 0.0)
    """

    _default_fraction = 1 / 3

    def __init__(
        self,
        estimator: Learner | None = None,
        views: Sequence | None = None,
        *,
        teacher: str = "both",
        threshold: float | None = None,
        fraction: float | None = None,
        balanced: bool = False,
        reevaluate: bool = False,
        max_iter: int = 100,
        warm_start: bool = True,
        random_state: int | None = 0,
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

    @filters_restored()
    def fit(
        self, X: Features, y: Labels, sample_weight: np.ndarray | None = None, **params: Any
    ) -> Self:
        """Fit on labeled and unlabeled rows together.

        Parameters
        ----------
        X : array-like with n rows
            Numbers, or whatever `estimator` takes.
        y : array-like of shape (n,)
            Each row's class, with a missing value or -1 where there is none.
        sample_weight : array-like of shape (n,), optional
            How much each row counts in the learner's fits, once it has a label or a pseudo-label.
        **params : dict
            Passed on to the learner's `fit`. A value with one entry per row follows the rows.
        """
        self._check_options()
        check_choice("teacher", self.teacher, ("both", "other"))
        params = read_fit_params(X, sample_weight, params)
        rows, codes = self._check_fit(X, y, raw=self.estimator is not None)
        columns = getattr(self, "n_features_in_", None), getattr(self, "feature_names_in_", None)
        self.views_ = read_views(self.views, *columns)
        if self.estimator is None:
            self.views_ = [np.atleast_1d(view) for view in self.views_]
        rng = check_random_state(self.random_state)
        views = [take_columns(rows, view) for view in self.views_]
        learners = self._learners = [
            BaseLearner(estimator, view, codes, self.classes_, self.warm_start, rng)
            for estimator, view in zip(self._estimator_pair(), views, strict=True)
        ]
        views = [learner.prepare(view) for learner, view in zip(learners, views, strict=True)]
        U = rng.permutation(np.flatnonzero(codes < 0))  # ties go to the earlier row, so shuffle
        logits = np.zeros((2, len(U), len(self.classes_)))
        disagreement = []

        def fit_and_predict(labels: np.ndarray) -> np.ndarray:
            for k in (0, 1):
                learners[k].fit(views[k], labels[k], params)
                logits[k] = learners[k].logits(views[k])[U]
            agree = most_probable(logits[0]) == most_probable(logits[1])
            disagreement.append(np.sum(~agree) / max(len(U), 1))
            if self.teacher == "other":
                return softmax(logits[::-1], axis=2)
            P = self._combine(logits)
            if np.allclose(logits.max(axis=2), 0):  # every probability is 0 or 1
                P[~agree] = 0
            return np.stack([P, P])

        self._run_rounds(fit_and_predict, np.stack([codes, codes]), U)
        self.history_["disagreement"] = np.array(disagreement)
        self.estimators_ = [learner.fitted for learner in learners]
        final = codes.copy()
        final[U] = most_probable(self._combine(logits))
        self.transduction_ = self.classes_[final]
        self._keep_rare_classes(X, codes, params)
        return self

    def predict_proba(self, X: Features) -> np.ndarray:
        """Return the two learners' combined (m, C) class probabilities.

        Parameters
        ----------
        X : array-like of shape (m, p)
            Rows with the columns that `fit` saw.
        """
        X = self._check_predict(X, raw=self.estimator is not None)
        pairs = zip(self._learners, self.views_, strict=True)
        logits = [learner.logits(learner.prepare(take_columns(X, view))) for learner, view in pairs]
        return shifted(self._combine(np.array(logits)), self.class_shifts_)

    def _combine(self, logits: np.ndarray) -> np.ndarray:
        """Multiply the views' probabilities. Each holds the class prior: divide it out once."""
        log_prior = np.log([learner.prior for learner in self._learners]).mean(axis=0)
        return softmax(logits[0] + logits[1] - log_prior, axis=1)

    def _estimator_pair(self) -> Sequence:
        if not isinstance(self.estimator, list | tuple):
            return 2 * [self.estimator]
        if len(self.estimator) != 2 or any(e is None for e in self.estimator):
            raise ValueError(f"estimator={self.estimator!r}: give one classifier, or two.")
        return self.estimator
