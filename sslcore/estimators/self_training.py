"""Self-training (48.3): a classifier learns from its own most confident predictions."""

from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from sslcore.estimators.rare_classes import shifted
from sslcore.estimators.validation import check_number
from sslcore.estimators.wrapper import Wrapper
from sslcore.inputs.learner import BaseLearner, read_fit_params
from sslcore.inputs.rows import take_rows
from sslcore.maths.losses import fit_temperature
from sslcore.maths.selection import most_confident, most_probable
from sslcore.numerics.quiet import filters_restored
from sslcore.types import Features, Labels, Learner


class SelfTraining(Wrapper):
    """Refit a classifier, round after round, on the unlabeled rows that it is surest of.

    It assumes that the classes form clusters which the first, supervised fit already roughly
    tells apart. Otherwise it learns its own mistakes and can end below that fit. A round costs one
    fit and one prediction; new rows go to the last fit.

    Parameters
    ----------
    estimator : classifier with `predict_proba` or `decision_function`, optional
        It receives rows of X untouched, so a pipeline may take texts or a DataFrame. Decision
        scores pass through a softmax. The default is logistic regression on rescaled X. A
        forest with no `n_jobs` grows its trees on all allowed cores, above 1,000 rows.
    threshold : float, optional
        Admit rows whose confidence is above this. Given alone, it is scikit-learn's rule. With 1
        this is the supervised fit; a lower threshold that admits nothing brings a warning.
    fraction : float, optional
        Admit this further share of each predicted class per round, the surest first. It needs no
        calibration, and so 0.2 is the default when there is no threshold.
    balanced : bool
        Keep pseudo-labels in the class proportions of the real labels.
    reevaluate : bool
        Choose all pseudo-labels afresh in each round, instead of freezing them.
    holdout : float
        Share of each class's real labels, at most 0.5, that is kept out of the rounds to fit a
        temperature before each selection. The last fit has them back.
    max_iter : int
        Most rounds.
    warm_start : bool
        Start a `LogisticRegression` from its last weights. The fit then differs only within its
        `tol`, which can tip a row that lies right at the threshold.
    random_state : int
        Breaks ties in confidence, and seeds a learner that has no seed.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    estimator_ : classifier
        The last fit.
    transduction_ : ndarray of shape (n,)
        Each row's real label, else its pseudo-label, else its prediction. Where `class_shifts_`
        are not zero, predictions replace the pseudo-labels.
    round_labels_ : ndarray of shape (rounds + 1, n)
        The labels trained on after each round, as positions in `classes_`; -1 stands for none.
    history_ : dict of arrays
        For each round, the number of pseudo-labels "admitted" so far, and of labels "changed".
    class_shifts_ : ndarray of shape (C,)
        Added to the scores so that a rare class does not vanish; finding that out costs a second
        fit. Zero if no class is starved, or if `estimator`, `threshold` or weights are given.
    temperature_ : float
        The divisor of the logits; 1 without `holdout`.

    Examples
    --------
    >>> from sslcore import SelfTraining
    >>> X = [[0], [1], [2], [7], [8], [9]]
    >>> SelfTraining().fit(X, ["low", None, None, None, None, "high"]).transduction_.tolist()
    ['low', 'low', 'low', 'high', 'high', 'high']
    """

    def __init__(
        self,
        estimator: Learner | None = None,
        threshold: float | None = None,
        *,
        fraction: float | None = None,
        balanced: bool = False,
        reevaluate: bool = False,
        holdout: float = 0.0,
        max_iter: int = 100,
        warm_start: bool = True,
        random_state: int | None = 0,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.threshold = threshold
        self.fraction = fraction
        self.balanced = balanced
        self.reevaluate = reevaluate
        self.holdout = holdout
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
        check_number("holdout", self.holdout, 0, 0.5)
        params = read_fit_params(X, sample_weight, params)
        rows, codes = self._check_fit(X, y, raw=self.estimator is not None)
        rng = check_random_state(self.random_state)
        learner = BaseLearner(self.estimator, rows, codes, self.classes_, self.warm_start, rng)
        rows = learner.prepare(rows)
        U = rng.permutation(np.flatnonzero(codes < 0))  # ties go to the earlier row, so shuffle
        held = self._held_out(codes, rng)
        P = np.zeros((len(U), len(self.classes_)))

        def fit_and_predict(labels: np.ndarray) -> np.ndarray:
            learner.fit(rows, labels, params)
            if len(held):
                learner.temperature = fit_temperature(
                    learner.logits(take_rows(rows, held)), codes[held]
                )
            undecided = (labels[U] < 0) | self.reevaluate  # a frozen row needs no prediction
            if undecided.any():
                P[undecided] = learner.proba(take_rows(rows, U[undecided]))
            return P

        start = codes.copy()
        start[held] = -1
        self._run_rounds(fit_and_predict, start, U)
        final = np.maximum(self.round_labels_[-1], codes)
        if len(held):
            learner.fit(rows, final, params)
        final[U] = np.where(final[U] < 0, most_probable(P), final[U])
        self._learner, self.estimator_, self.temperature_ = (
            learner,
            learner.fitted,
            learner.temperature,
        )
        self.transduction_ = self.classes_[final]
        self._keep_rare_classes(X, codes, params)
        return self

    def predict_proba(self, X: Features) -> np.ndarray:
        """Return the last fit's (m, C) class probabilities, at `temperature_`.

        Parameters
        ----------
        X : array-like with m rows
            Rows of the kind that `fit` saw.
        """
        X = self._check_predict(X, raw=self.estimator is not None)
        return shifted(self._learner.proba(self._learner.prepare(X)), self.class_shifts_)

    def _held_out(self, codes: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
        """Draw the labeled rows that fit the temperature."""
        rows = np.flatnonzero(codes >= 0)
        if self.holdout and (sizes := np.bincount(codes[rows])).min() < 2:
            raise ValueError(
                f"Class {self.classes_.tolist()[sizes.argmin()]!r} has one label, so none can be "
                "held out to fit a temperature. Label more rows, or set holdout=0."
            )
        return rows[most_confident(codes[rows], rng.random(len(rows)), fraction=self.holdout)]
